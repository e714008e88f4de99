"""The components' options, as pydantic fields that both frameworks' base classes can mix in."""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, field_serializer, model_validator

from temps_rag.ranker import RankedPassage, TemporalRanker
from temps_rag.times import find_dates
from temps_rag.times.interval import Conventions

Moment = date | str | None
Clock = Moment | Callable[[], Moment]
Metadata = Mapping[str, Any]


def _checked_date_key(date_key: Any) -> Any:
    find_dates([], date_key)
    return date_key


DateKeyField = Annotated[Any, AfterValidator(_checked_date_key)]


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class ReadingOptions(BaseModel):
    """How a passage's times are read."""

    model_config = ConfigDict(extra="forbid")

    date_key: DateKeyField = None
    """Where a passage's date is: a metadata key, several, or a function of the metadata. None looks in
    the keys that loaders use."""
    day_first: bool = False
    """Whether 03/04/2021 is 3 April, where the text leaves it open."""
    fiscal_start: int = 1
    """The month in which the fiscal year starts."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._ranker()
        return self

    def _ranker(self) -> TemporalRanker:
        return TemporalRanker(scorer="calendar", day_first=self.day_first, fiscal_start=self.fiscal_start)

    def _conventions(self) -> Conventions:
        return Conventions(day_first=self.day_first, fiscal_start=self.fiscal_start)

    def _dates(self, metadatas: Sequence[Metadata]) -> list[object]:
        return find_dates(metadatas, self.date_key, self._conventions())


def _checked_clock(now: Any) -> Any:
    if not callable(now):
        TemporalRanker(scorer="calendar").rank("", [], now=now)
    return now


def read_clock(now: Clock) -> Moment:
    """What the clock says. Read it once a request."""
    return now() if callable(now) else now


class ClockOptions(BaseModel):
    """When the question is asked."""

    model_config = ConfigDict(extra="forbid")

    # Not typed as a date: pydantic would read "2015" as a second in 1970.
    now: Annotated[Any, AfterValidator(_checked_clock)] = None
    """A date, a datetime, an ISO string, or a function that returns one. None is the time of each call."""

    @field_serializer("now")
    def _now_as_text(self, now: Any) -> Any:
        return now.isoformat() if isinstance(now, date) else now


class RankingOptions(ReadingOptions, ClockOptions):
    """`TemporalRanker`'s options, a date key and a clock."""

    scorer: str = "combined"
    """Which scorer ranks: combined, calendar or temps."""
    alpha: float | None = None
    """The weight of time, from 0 to 1. None is the ranker's default."""
    model: Annotated[str | None, BeforeValidator(_path_as_text)] = None
    """A folder or hub name with TEMPS weights. None is the bundled ones."""
    device: Annotated[str | None, BeforeValidator(lambda device: device and str(device))] = None
    """Where the module runs. None is CUDA where there is one."""

    def load(self) -> Self:
        """Load the model now, so that the first request does not wait for it."""
        self._ranker().load()
        return self

    def _ranker(self) -> TemporalRanker:
        # Built anew from the fields, so that no copy or assignment leaves a stale one. Models are shared.
        return TemporalRanker(
            scorer=self.scorer,
            alpha=self.alpha,
            model=self.model,
            device=self.device,
            day_first=self.day_first,
            fiscal_start=self.fiscal_start,
        )

    def _rank(
        self,
        query: str,
        texts: Sequence[str],
        metadatas: Sequence[Metadata],
        *,
        scores: Sequence[float | None] | None,
        now: Moment,
        top_n: int | None,
    ) -> list[RankedPassage]:
        dates = self._dates(metadatas)
        return self._ranker().rank(query, texts, scores=scores, dates=dates, now=now, top_n=top_n)
