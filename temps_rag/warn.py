"""Warnings that are worth giving once."""

import logging


class WarnOnce:
    """Logs each message the first time that it is given, whatever its arguments."""

    def __init__(self, name: str) -> None:
        self._logger = logging.getLogger(name)
        self._given: dict[str, object] = {}

    def __call__(self, message: str, *arguments: object) -> None:
        mine = object()
        if self._given.setdefault(message, mine) is mine:  # One step, so that racing threads warn once.
            self._logger.warning(message, *arguments)
