"""Optional dependencies: a missing one says what to install."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports that an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is not installed. Install temps-rag with its '{extra}' extra: "
            f'pip install ".[{extra}]" in a clone.',
            name=error.name,
        ) from error
