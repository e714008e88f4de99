"""Warnings that are worth giving once."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

Warn = Callable[[str], object]
"""Takes a warning: a `WarnOnce`, or anything that collects them."""

_MOST_MESSAGES = 10_000
"""A message with no arguments may quote a value, so there may be no end of them."""


@dataclass
class WarnOnce:
    """Logs each message the first time that it is given, whatever its arguments.

    What has been given has no say in equality, so that it does not tell two components apart.
    """

    name: str
    _given: dict[str, object] = field(default_factory=dict, compare=False, repr=False)

    def __call__(self, message: str, *arguments: object) -> None:
        mine, has_room = object(), bool(arguments) or len(self._given) < _MOST_MESSAGES
        # One step, so that racing threads warn once.
        if has_room and self._given.setdefault(message, mine) is mine:
            logging.getLogger(self.name).warning(message, *arguments)
