"""A model's files, from a folder or the Hugging Face Hub."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

BUNDLED = Path(__file__).with_name("bundled")
CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
ENCODER_FILES = CONFIG, WEIGHTS, TOKENIZER
TOKENIZER_SETTINGS = "tokenizer_config.json", "special_tokens_map.json"

BACKBONE = "sentence-transformers/all-MiniLM-L6-v2"
READER = "cross-encoder/ms-marco-MiniLM-L6-v2"
FAST_READER = "cross-encoder/ms-marco-TinyBERT-L2-v2"
REVISIONS = {
    BACKBONE: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    READER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    FAST_READER: "81d1926f67cb8eee2c2be17ca9f793c7c3bd20cc",
}
"""The defaults are pinned, so that a change on the Hub changes no ranking."""


def is_hub_name(name: str) -> bool:
    """Whether `name` has the form "owner/model" and is not a path here."""
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not Path(name).is_dir()


def fetch(name: str, needs: Sequence[str], *, also: Sequence[str] = ()) -> Path:
    """The folder that holds the files in `needs`. Only a hub name not yet cached touches the network.

    A download brings those of `also` that exist.
    """
    folder = _from_hub(name, needs, also) if is_hub_name(name) else Path(name).expanduser()
    if not folder.is_dir():
        raise FileNotFoundError(f"the model folder {name} does not exist")
    for file in needs:
        if not (folder / file).is_file():
            raise FileNotFoundError(f"the model folder {name} has no {file}")
    return folder


def version(name: str) -> tuple[int, ...] | None:
    """Changes when a folder's weights do, so that a ranker built after training gets the new ones."""
    try:
        status = os.stat(Path(name, WEIGHTS).expanduser())  # noqa: PTH116
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def cached(name: str, needs: Sequence[str], revision: str) -> Path | None:
    """The folder of a revision, if the Hub's local cache has all that is needed of it."""
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(name, file, revision=revision) for file in needs]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _from_hub(name: str, needs: Sequence[str], also: Sequence[str]) -> Path:
    by_name = cached(name, needs, "main")
    # Any cached snapshot of the backbone will do, since its fingerprint is checked.
    if folder := cached(name, needs, REVISIONS.get(name, "main")) or (name == BACKBONE and by_name):
        return folder

    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=REVISIONS.get(name), allow_patterns=[*needs, *also]))
    except Exception as error:  # The hub's errors have no common base.
        if by_name:  # An offline machine cached it before it was pinned.
            return by_name
        raise OSError(
            f"{name} is no folder, and cannot be downloaded from the Hugging Face Hub: {error}"
        ) from error
