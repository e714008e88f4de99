"""Telling a store that is down from one that refuses a request as it is written."""

import re
from json import JSONDecodeError

# Qdrant's strict mode and MongoDB say so under several statuses, and over gRPC.
_NO_INDEX = re.compile("index required|needs to be indexed", re.IGNORECASE)
_BAD_REQUEST = 400, 404, 413, 414, 422
# What clients call their errors of transport, which are no OSErrors.
_CLASS_NAME = re.compile(
    "Connect|Reconnect|Timeout|Transport|Unavailable|RateLimit|Authentication|Operational"
    "|ServiceRe(?:quest|sponse)|ResponseHandling"
)
# Clients over gRPC or a protocol of their own have one class of error, and only its words tell.
_MESSAGE = re.compile(
    "unavailable|restarting|starting up|shutting down|timed out|deadline.exceeded|rate limit"
    "|authentication failed|unauthenticated|connection (?:refused|reset|closed|lost)",
    re.IGNORECASE,
)


def is_outage(error: BaseException) -> bool:
    """Whether `error` shows that the store is out of reach, overloaded or closed to us, whatever we ask."""
    causes: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in causes:
        causes.append(cause)
        cause = cause.__cause__ or cause.__context__
    if any(_NO_INDEX.search(str(cause)) for cause in causes):
        return False
    if statuses := [status for status in map(_status, causes) if status]:
        return statuses[0] not in _BAD_REQUEST
    return any(map(_is_transport, causes))


def _status(error: BaseException) -> int | None:
    """The HTTP status, wherever the client keeps it."""
    holders = error, getattr(error, "response", None)
    values = (getattr(holder, name, None) for holder in holders for name in ("status_code", "status"))
    return next((value for value in values if isinstance(value, int)), None)


def _is_transport(error: BaseException) -> bool:
    names = " ".join(kind.__name__ for kind in type(error).__mro__)
    return isinstance(error, OSError | JSONDecodeError) or bool(
        _CLASS_NAME.search(names) or _MESSAGE.search(str(error))
    )
