"""Guarded access to a framework's private attributes, which any release of it may rename."""

from typing import Any


class MissingNameError(AttributeError):
    """A retriever that meets this makes the user's own request, and warns."""


class PrivateView:
    """Shows an object's private attributes under the names that a subclass declares."""

    def __init__(self, target: object) -> None:
        self.target = target


class PrivateName:
    """One attribute of a `PrivateView`. Setting one that is gone raises too, or it would do nothing."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, view: PrivateView | None, kind: type | None = None) -> Any:
        if view is None:
            return self
        if not hasattr(view.target, self.name):
            raise MissingNameError(
                f"this release of {type(view.target).__name__} has no {self.name}. Upgrade temps-rag"
            )
        return getattr(view.target, self.name)

    def __set__(self, view: PrivateView, value: object) -> None:
        self.__get__(view)
        vars(view.target)[self.name] = value
