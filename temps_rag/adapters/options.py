"""The components' options, as pydantic fields that both frameworks' base classes can mix in."""

import os
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PrivateAttr,
    field_serializer,
    model_validator,
)

from temps_rag.clock import Now, read_clock
from temps_rag.ranker import RankedPassage, ScorerName, TemporalRanker
from temps_rag.times import Conventions, find_dates

Clock = Now | Callable[[], Now]
Metadata = Mapping[str, Any]


def request_time(clock: Clock) -> date | str:
    """What the clock says. Read it once a request, so that every step has the same day."""
    now = clock() if callable(clock) else clock
    return datetime.now().astimezone() if now is None else now


def checked_clock(clock: Clock) -> Clock:
    if not callable(clock):
        read_clock(clock)
    return clock


def _checked_date_key(date_key: Any) -> Any:
    find_dates([], date_key)
    return date_key


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


@dataclass(frozen=True)
class _Warned:
    """The warnings that a component has given. They have no say in whether components are equal."""

    dates: set[str] = field(default_factory=set, compare=False)
    pools: dict[str, object] = field(default_factory=dict, compare=False)


class DateOptions(BaseModel):
    """Where a passage's date is."""

    model_config = ConfigDict(extra="forbid")

    date_key: Annotated[Any, AfterValidator(_checked_date_key)] = None
    """Where a passage's date is: a metadata key, several, or a function of the metadata. None looks in
    the keys that loaders use."""

    _warned: _Warned = PrivateAttr(default_factory=_Warned)

    @abstractmethod
    def _conventions(self) -> Conventions: ...

    def _dates(self, metadatas: Sequence[Metadata]) -> list[object]:
        return find_dates(metadatas, self.date_key, self._conventions(), warned=self._warned.dates)


class ReadingOptions(DateOptions):
    """How a passage's times are read."""

    day_first: bool = False
    """Whether 03/04/2021 is 3 April, where the text leaves it open."""
    fiscal_start: int = 1
    """The month in which the fiscal year starts."""

    @model_validator(mode="after")
    def _check_conventions(self) -> Self:
        self._conventions()
        return self

    def _conventions(self) -> Conventions:
        return Conventions(day_first=self.day_first, fiscal_start=self.fiscal_start)


class ClockOptions(BaseModel):
    """When the question is asked."""

    model_config = ConfigDict(extra="forbid")

    # Not typed as a date: pydantic would read "2015" as a second in 1970.
    now: Annotated[Any, AfterValidator(checked_clock)] = None
    """A date, a datetime, an ISO string, or a function that returns one. None is the time of each call."""

    @field_serializer("now")
    def _now_as_text(self, now: Any) -> Any:
        return now.isoformat() if isinstance(now, date) else now


@dataclass(frozen=True)
class _Built:
    """A ranker and the options that it was built from. It has no say in whether components are equal."""

    options: dict[str, Any] = field(compare=False)
    ranker: TemporalRanker = field(compare=False)


class RankingOptions(ReadingOptions, ClockOptions):
    """`TemporalRanker`'s options, a date key and a clock."""

    scorer: ScorerName = "combined"
    """`calendar` uses the dates that the rules read, `temps` the learned module, `combined` both."""
    alpha: float | None = None
    """Time's share of the fused score, from 0 to 1. None is the ranker's default."""
    model: Annotated[Any, BeforeValidator(_path_as_text)] = None
    """A model folder, a hub name or a `TemporalModel`. None is the bundled model."""
    device: Annotated[str | None, BeforeValidator(lambda device: device and str(device))] = None
    """A torch device. None is CUDA where there is one."""

    _built: _Built | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _check_ranker(self) -> Self:
        self._ranker()
        return self

    def load(self) -> Self:
        """Load the model now, so that the first request does not wait for it."""
        self._ranker().load()
        return self

    def _ranker(self) -> TemporalRanker:
        # An assignment or `model_copy(update=...)` may have changed a field since the last call.
        names = "scorer", "alpha", "model", "device", "day_first", "fiscal_start"
        options, built = {name: getattr(self, name) for name in names}, self._built
        if built is None or built.options != options:
            self._built = built = _Built(options, TemporalRanker(**options))
        return built.ranker

    def _rank(
        self,
        query: str,
        texts: Sequence[str],
        metadatas: Sequence[Metadata],
        *,
        scores: Sequence[float | None] | None,
        now: Now,
        top_n: int | None,
    ) -> list[RankedPassage]:
        ranker = self._ranker()
        dates = self._dates(metadatas) if ranker.asks_time(query, now=now) else None
        return ranker.rank(query, texts, scores=scores, dates=dates, now=now, top_n=top_n)
