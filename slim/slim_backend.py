"""Builds temps-rag-slim from the source and the dependencies of temps-rag, less those that bring torch.

setuptools cannot package files above a project's folder, so the project is laid out in a temporary one.
"""

import re
import shutil
import tomllib
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
_BRING_TORCH = {"torch", "transformers", "sentence-transformers"}
_FULL_ONLY_EXTRAS = {"vllm", "test", "docs", "lint"}


def slim_pyproject() -> dict[str, Any]:
    full = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project = full["project"]
    extras = project["optional-dependencies"]
    project["name"] += "-slim"
    project["description"] += " Without torch."
    project["dependencies"] = _without_torch(project["dependencies"])
    project["optional-dependencies"] = {
        name: _without_torch(needs) for name, needs in extras.items() if name not in _FULL_ONLY_EXTRAS
    }
    return full


def _without_torch(requirements: list[str]) -> list[str]:
    return [each for each in requirements if re.split(r"[^\w.-]", each)[0] not in _BRING_TORCH]


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    from setuptools import build_meta

    return _build(build_meta.build_wheel, wheel_directory)


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    from setuptools import build_meta

    return _build(build_meta.build_sdist, sdist_directory)


def _build(hook: Callable[[str], str], directory: str) -> str:
    import tomli_w

    target = Path(directory).resolve()
    with TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(ROOT / "temps_rag", "temps_rag", ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("README.md", "LICENSE"):
            shutil.copy(ROOT / name, name)
        Path("pyproject.toml").write_text(tomli_w.dumps(slim_pyproject()), encoding="utf-8")
        return hook(str(target))
