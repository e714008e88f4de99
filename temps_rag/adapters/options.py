"""The components' options, as pydantic fields that both frameworks' base classes can mix in."""

import os
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    field_serializer,
    model_validator,
)

from temps_rag.arguments import MAX_POOL_PASSAGES
from temps_rag.clock import Now, read_clock
from temps_rag.intents import Question
from temps_rag.old_pickles import old_options
from temps_rag.ranker import ScorerName, TemporalRanker
from temps_rag.reach.versions import VersionKey
from temps_rag.times import Conventions, find_dates
from temps_rag.times.metadata import Metadata
from temps_rag.warn import WarnOnce

Clock = Now | Callable[[], Now]
During = tuple[Any, Any] | None

POOL_SIZE = 50

_PRIVATE = "__pydantic_private__"
_READING = "day_first", "fiscal_start", "language"
_RANKING = *_READING, "scorer", "alpha", "model", "device", "reader", "strict", "prefer_current", "half_life"


def checked_clock(clock: Clock) -> Clock:
    if not callable(clock):
        read_clock(clock)
    return clock


def _checked_date_key(date_key: Any) -> Any:
    find_dates([], date_key)
    return date_key


def _list_as_tuple(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value


def _as_text(moment: object) -> object:
    return moment.isoformat() if isinstance(moment, date) else moment


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class DateOptions(BaseModel):
    """Where a passage's date is."""

    model_config = ConfigDict(extra="forbid")

    date_key: Annotated[Any, AfterValidator(_checked_date_key)] = None
    """Where a passage's date is: a metadata key, several, or a function of the metadata. None looks in
    the keys that loaders use."""

    _warned: WarnOnce = PrivateAttr(default_factory=lambda: WarnOnce(__name__))

    @abstractmethod
    def _conventions(self) -> Conventions: ...

    def _dates(self, metadatas: Sequence[Metadata]) -> list[object]:
        return find_dates(metadatas, self.date_key, self._conventions(), warn=self._warn_once)

    def _warn_once(self, message: str, *arguments: object) -> None:
        self._warned(message, *arguments)

    def __getstate__(self) -> dict[str, Any]:
        """The fields, without our private attributes. Those of a user's subclass stay."""
        state = BaseModel.__getstate__(self)
        return state | {_PRIVATE: self._users_private(state[_PRIVATE])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An option that the pickle's release did not have takes its default."""
        fields = old_options(state["__dict__"])
        defaults = {
            name: info.get_default(call_default_factory=True)
            for name, info in type(self).model_fields.items()
            if name not in fields and not info.is_required()
        }
        private = {
            name: each.default_factory() if each.default_factory else each.default
            for name, each in self._our_private().items()
        }
        private |= self._users_private(state[_PRIVATE])
        BaseModel.__setstate__(self, state | {"__dict__": defaults | fields, _PRIVATE: private})

    def _our_private(self) -> dict[str, Any]:
        ours: Any = next(each for each in type(self).__mro__ if each.__module__.startswith("temps_rag."))
        return ours.__private_attributes__

    def _users_private(self, private: dict[str, Any] | None) -> dict[str, Any]:
        theirs = self.__private_attributes__.keys() - self._our_private().keys()
        return {name: value for name, value in (private or {}).items() if name in theirs}


class ReadingOptions(DateOptions):
    """How a passage's times are read."""

    day_first: bool | None = None
    """Whether 03/04/2021 is 3 April, where the text leaves it open. None is the language's own order."""
    fiscal_start: int = 1
    """The month in which the fiscal year starts."""
    language: str | list[str] | None = None
    """The code of the texts' language, or several. None detects it."""

    @model_validator(mode="after")
    def _check_conventions(self) -> Self:
        self._conventions()
        return self

    def _conventions(self) -> Conventions:
        return Conventions(**{name: getattr(self, name) for name in _READING})


class AskingOptions(DateOptions):
    """When a question is asked, about when, and how its results are shown."""

    # Not typed as a date: pydantic would read "2015" as a second in 1970.
    now: Annotated[Any, AfterValidator(checked_clock)] = None
    """A date, a datetime, an ISO string, or a function that returns one. None is the time of each call."""
    during: Annotated[Any, AfterValidator(_list_as_tuple)] = None
    """A window `(start, end)` that overrides the question's own time. Either end may be None."""
    show_dates: bool = False
    """Whether each result's text starts with its date, and has its relative words resolved."""
    version_key: Annotated[str, Field(min_length=1)] | None = None
    """The metadata key whose value the versions of one document share. Only the version in force at the
    asked time is returned, or the current one if no time is asked."""
    # Not typed as a number: pydantic would take True for one day.
    half_life: Any = None
    """For a question with no time: the age, in days, at which a passage's score is halved."""

    @field_serializer("now")
    def _now_as_text(self, now: Any) -> Any:
        return _as_text(now)

    @field_serializer("during")
    def _during_as_text(self, during: Any) -> Any:
        return during and [_as_text(end) for end in during]

    @model_validator(mode="after")
    def _check_during(self) -> Self:
        if self.during is not None:
            self._ranker().parse("", during=self.during)
        return self

    @abstractmethod
    def _ranker(self) -> TemporalRanker: ...

    def _conventions(self) -> Conventions:
        return self._ranker().conventions

    def _read(self, query: str, now: Clock = None, during: During = None) -> Question:
        """The question of one request, whose own clock and window outrank the component's."""
        clock = now or self.now
        window = self.during if during is None else during
        return self._ranker().parse(query, now=clock() if callable(clock) else clock, during=window)

    def _versions(self) -> VersionKey | None:
        return VersionKey(self.version_key, self._warn_once) if self.version_key else None

    def _reorders(self, question: Question) -> bool:
        """Whether ranking can change anything. If not, no dates are read and no pool is widened."""
        return question.timed or bool(self.version_key or self.half_life)

    def _with_now(self, now: Clock) -> Self:
        return self.model_copy(update={"now": checked_clock(now)})

    def _with_during(self, start: Any, end: Any) -> Self:
        during = tuple(start) if isinstance(start, tuple | list) and end is None else (start, end)
        self._ranker().parse("", during=during)
        return self.model_copy(update={"during": during})


@dataclass(frozen=True)
class _Built:
    """A ranker and the options that it was built from. It has no say in whether components are equal."""

    options: dict[str, Any] = field(compare=False)
    ranker: TemporalRanker = field(compare=False)


class RankingOptions(AskingOptions, ReadingOptions):
    """`TemporalRanker`'s options, beside those of reading and asking."""

    scorer: ScorerName = "combined"
    """`calendar` uses the dates that the rules read, `temps` the learned module, `combined` both
    and a relevance reader."""
    alpha: float | None = None
    """The weight of time, from 0, the retriever's order, to 1. None is the ranker's default."""
    model: Annotated[Any, BeforeValidator(_path_as_text)] = None
    """A model folder, a hub name or a `TemporalModel`. None is the bundled model."""
    device: Annotated[str | None, BeforeValidator(lambda device: device and str(device))] = None
    """A torch device. None is the CPU."""
    reader: Annotated[Any, BeforeValidator(_path_as_text)] = None
    """A cross-encoder's name or folder, or a function `(question, texts) -> scores`. None is the default
    reader, and False is no reader."""
    strict: bool = False
    """Whether to leave out what clashes with the asked time."""
    prefer_current: bool = False
    """Whether a question with no time asks for what still holds."""

    _built: _Built | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _check_ranker(self) -> Self:
        self._ranker()
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._ranker()

    def load(self) -> Self:
        """Load the models now, so that the first request does not wait for them."""
        self._ranker().load()
        return self

    def _ranker(self) -> TemporalRanker:
        # An assignment or `model_copy(update=...)` may have changed a field since the last call.
        options, built = {name: getattr(self, name) for name in _RANKING}, self._built
        if built is None or built.options != options:
            self._built = built = _Built(options, TemporalRanker(**options))
        return built.ranker


class PoolOptions(RankingOptions):
    """What a retriever takes beyond a reranker."""

    # Two requests must fit in one of the ranker's pools.
    pool_size: Annotated[int, Field(gt=0, le=MAX_POOL_PASSAGES // 2)] = POOL_SIZE
    """How many passages to ask the child for when the question has a time."""
    time_filter: Any = None
    """Whether to make further requests, filtered by time. None makes them where the child runs in this
    process, or the first request returns a stamped passage."""
