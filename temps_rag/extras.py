"""Optional dependencies: a missing one says what to install."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports that an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        from importlib.metadata import distributions

        # Installing one distribution over the other would leave both owning the same files.
        is_slim = any(distributions(name="temps-rag-slim"))
        name, folder = ("temps-rag-slim", "./slim") if is_slim else ("temps-rag", ".")
        raise ModuleNotFoundError(
            f"{error.name} is not installed. Install {name} with its '{extra}' extra: "
            f'pip install "{folder}[{extra}]" in a clone.',
            name=error.name,
        ) from error


@contextmanager
def needs_torch(feature: str, packages: str = "torch transformers") -> Iterator[None]:
    """Wrap the imports of torch and of what is built on it, which temps-rag-slim leaves out."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{feature} runs on torch, and {error.name} is not installed: pip install {packages}",
            name=error.name,
        ) from error
