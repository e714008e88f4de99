"""Telling a store that refuses the time filter from one that is down."""

import re
from json import JSONDecodeError

# Qdrant's strict mode and MongoDB say so, under several statuses and over gRPC.
_NO_INDEX = re.compile("index required|needs to be indexed", re.IGNORECASE)
_BAD_REQUEST = 400, 422
# What the HTTP clients call theirs, which are no OSErrors.
_TRANSPORT = re.compile("Connect|Timeout|Transport")


def is_refusal(error: BaseException) -> bool:
    """Whether `error` rejects a request as it is written. Ask only if it worked without the filter."""
    causes: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in causes:
        causes.append(cause)
        cause = cause.__cause__ or cause.__context__
    if any(_NO_INDEX.search(str(cause)) for cause in causes):
        return True
    if statuses := [status for status in map(_status, causes) if status]:
        return statuses[0] in _BAD_REQUEST
    # A client that cannot write the filter raises these. So do some that wrap a lost connection.
    return isinstance(error, ValueError | NotImplementedError) and not any(map(_is_outage, causes))


def _status(error: BaseException) -> int | None:
    """The HTTP status, wherever the client keeps it."""
    holders = error, getattr(error, "response", None)
    values = (getattr(holder, name, None) for holder in holders for name in ("status_code", "status"))
    return next((value for value in values if isinstance(value, int)), None)


def _is_outage(error: BaseException) -> bool:
    names = " ".join(kind.__name__ for kind in type(error).__mro__)
    return isinstance(error, OSError | JSONDecodeError) or bool(_TRANSPORT.search(names))
