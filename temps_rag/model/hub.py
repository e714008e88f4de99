"""A model's files, from a folder or the Hugging Face Hub."""

import re
from collections.abc import Sequence
from pathlib import Path

BUNDLED = Path(__file__).with_name("bundled")
CONFIG, WEIGHTS = "config.json", "model.safetensors"


def is_hub_name(name: str) -> bool:
    """Whether `name` has the form "owner/model" and is not a path here."""
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not Path(name).is_dir()


def fetch(name: str, files: Sequence[str], *, needs: Sequence[str]) -> Path:
    """The folder that holds the files in `needs`. Only a hub name not yet cached touches the network."""
    folder = _from_hub(name, files, needs) if is_hub_name(name) else Path(name).expanduser()
    if not folder.is_dir():
        raise FileNotFoundError(f"the model folder {name} does not exist")
    for file in needs:
        if not (folder / file).is_file():
            raise FileNotFoundError(f"the model folder {name} has no {file}")
    return folder


def _from_hub(name: str, files: Sequence[str], needs: Sequence[str]) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    cached = [try_to_load_from_cache(name, file) for file in needs]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    try:
        return Path(snapshot_download(name, allow_patterns=list(files)))
    except Exception as error:  # The hub's errors have no common base.
        raise OSError(
            f"{name} is no folder, and cannot be downloaded from the Hugging Face Hub: {error}"
        ) from error
