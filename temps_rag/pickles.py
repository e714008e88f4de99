"""A pickle holds only options and data, under public names, so that private code is free to move."""

import dataclasses
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Self

from temps_rag.old_pickles import ranker_state


def publish(package: str) -> None:
    """Make pickle name the classes in a package's `__all__` by that package, not by their own modules."""
    names = vars(sys.modules[package])
    for kind in (names.get(name) for name in names["__all__"]):
        if isinstance(kind, type):
            kind.__module__ = package
            if dataclasses.is_dataclass(kind):
                kind.__setstate__ = _restore_fields  # type: ignore[attr-defined]


def _restore_fields(result: Any, values: Sequence[object]) -> None:
    """A result pickles its fields in order. Those that a later release appended take their defaults."""
    for position, field in enumerate(dataclasses.fields(result)):
        default = field.default_factory() if callable(field.default_factory) else field.default
        object.__setattr__(result, field.name, values[position] if position < len(values) else default)


class ShallowCopied:
    """Keeps `copy.copy` cheap for a class that unpickling builds anew."""

    def __copy__(self) -> Self:
        clone = object.__new__(type(self))
        vars(clone).update(vars(self))
        return clone


class PickledAsOptions(ShallowCopied):
    """Pickles the arguments of `__init__` and calls it again, so an option added later takes its default."""

    def _keep_options(self, arguments: Mapping[str, Any]) -> None:
        """Call this with `locals()` on the first line of `__init__`."""
        self._options = {
            name: value for name, value in arguments.items() if name not in ("self", "__class__")
        }

    def __getstate__(self) -> dict[str, Any]:
        fresh = object.__new__(type(self))
        fresh._initialize(self._options)
        built = vars(fresh)
        # What a subclass added, and the options that were assigned after construction.
        attributes = {
            name: value
            for name, value in vars(self).items()
            if name not in built or (name in self._options and value != built[name])
        }
        return {"options": self._options, "attributes": attributes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "conventions" in state:
            state = ranker_state(state)
        self._initialize(state["options"])
        vars(self).update(state["attributes"])

    def _initialize(self, options: Mapping[str, Any]) -> None:
        """Run our own `__init__`. A user's subclass may take other arguments."""
        ours: Any = next(kind for kind in type(self).__mro__ if PickledAsOptions in kind.__bases__)
        ours.__init__(self, **options)
