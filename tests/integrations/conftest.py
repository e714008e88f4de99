import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def example():
    """A script in integrations/, as a module."""
    folder = Path(__file__).parents[2] / "integrations"
    return lambda name: SimpleNamespace(**runpy.run_path(str(folder / f"{name}.py")))
