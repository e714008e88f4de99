"""Weak labels: texts with the times that the rules read in them, in groups to be ranked."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from temps_rag.model.decoding import facets_of
from temps_rag.times import Mention, scan
from temps_rag.times.days import Days, around, civil, index_of, month_start, shift
from temps_rag.train.phrases import WEEKDAYS, mistype, random_phrase, spell
from temps_rag.train.sentences import Sentences, share_of
from temps_rag.train.settings import Settings


class Example(NamedTuple):
    """One input of the module, with its labels. `mention` is None where the text names no time."""

    text: str
    anchor: int | None
    mention: Mention | None
    role: int | None = None
    names_weekday: bool = False

    @property
    def span(self) -> Days:
        return facets_of(self.mention, self.anchor)[0]


@dataclass(frozen=True)
class Group:
    """Questions and the passages that they choose among. A passage is one or more windows."""

    questions: Sequence[Example]
    passages: Sequence[Sequence[Example]]
    gold: Sequence[int] | None = None
    """Each question's answer, where people labelled one. Otherwise the times decide."""


def label(text: str, anchor: int | None, role: int | None = None) -> Example | None:
    """`text` with the rules' reading of it; None if they find several times."""
    mentions = scan(text, anchor, question=text.endswith("?"))
    if len(mentions) > 1:
        return None
    mention = mentions[0] if mentions else None
    words = text[mention.start : mention.end].title() if mention else ""
    role = role if mention and mention.form == "period" else None
    return Example(text, anchor, mention, role, any(weekday in words for weekday in WEEKDAYS))


class Generator:
    """Makes groups from templates and prose, either for training or from what is held out of it."""

    def __init__(
        self, settings: Settings, dated: Sequence[Example], undated: Sequence[str], *, held_out: bool = False
    ) -> None:
        self._settings = settings
        self._prose = share_of(dated, held_out=held_out)
        self._sentences = Sentences(undated, held_out=held_out)
        self._held_out = held_out

    def group(self, rng: random.Random) -> Group:
        """A question, a passage that fits it, then the near and the random negatives."""
        settings = self._settings
        from_prose = bool(self._prose) and rng.random() < settings.prose_share
        asks = not from_prose and rng.random() < 0.4
        while True:
            seed = rng.choice(self._prose) if from_prose else self.written(rng, asks=asks)
            exact = settings.labels == "paper" or rng.random() < 0.5
            other = self.spelt(rng, seed.span if exact else _nested(rng, seed.span), asks=not asks)
            near = [self.spelt(rng, _beside(rng, seed.span)) for _ in range(settings.near_negatives)]
            if other and all(near):
                break
            from_prose = False
        question, positive = (seed, other) if asks else (other, seed)
        far = [
            self._undated(rng) if rng.random() < settings.undated_share else self.written(rng)
            for _ in range(settings.random_negatives)
        ]
        return Group([question], [[passage] for passage in (positive, *near, *far) if passage])

    def written(self, rng: random.Random, *, asks: bool = False) -> Example:
        """A random phrase in a sentence, under a random anchor."""
        while True:
            phrase = random_phrase(rng, self._year(rng), paper_only=self._settings.templates == "paper")
            # A tenth of the phrases with a number in them are never trained on, however they are framed.
            reserved = zlib.crc32(phrase.encode()) % 10 == 0 and any(map(str.isdigit, phrase))
            if (self._held_out or not reserved) and (example := self._frame(rng, phrase, asks)):
                return example

    def spelt(self, rng: random.Random, days: Days, *, asks: bool = False) -> Example | None:
        """A sentence that names exactly `days`; None if the rules would not read it so."""
        if not 100 <= civil(days[0])[0] <= civil(days[1])[0] < 2600:
            return None
        example = self._frame(rng, spell(rng, days), asks)
        return example if example and example.span == days else None

    def _frame(self, rng: random.Random, phrase: str, asks: bool) -> Example | None:
        text, role = (
            (self._sentences.question(rng, phrase), None) if asks else self._sentences.statement(rng, phrase)
        )
        example = label(text, self._anchor(rng), role)
        if not example or not example.mention:
            return None
        if rng.random() < self._settings.typo_share:
            example = example._replace(text=text.replace(phrase, mistype(rng, phrase)))
        if not asks and rng.random() < (0.03 if example.mention and example.mention.anchored else 0.6):
            # A passage with no date: its relative words mean nothing.
            keeps = example.mention and not example.mention.anchored
            example = example._replace(anchor=None) if keeps else Example(example.text, None, None)
        return example

    def _undated(self, rng: random.Random) -> Example | None:
        return label(self._sentences.undated(rng), self._anchor(rng) if rng.random() < 0.4 else None)

    def _anchor(self, rng: random.Random) -> int:
        return month_start(self._year(rng), 1) + rng.randrange(365)

    def _year(self, rng: random.Random) -> int:
        first, last = self._settings.first_year, self._settings.last_year
        if rng.random() < self._settings.modern_share:
            first = max(first, last - rng.choice([50, 140, 140, 340]))
        return rng.randint(first, last)


def unit_of(days: Days) -> tuple[str, int]:
    """The largest unit that `days` are whole in, and how many of it they hold."""
    whole = (
        unit for unit in ("year", "month") if (around(days[0], unit)[0], around(days[1], unit)[1]) == days
    )
    unit = next(whole, "day")
    return unit, index_of(days[1], unit) - index_of(days[0], unit) + 1


def _beside(rng: random.Random, days: Days) -> Days:
    """A near miss: the same length, one to three lengths away."""
    unit, length = unit_of(days)
    return moved(days, rng.choice([-3, -2, -1, -1, 1, 1, 2, 3]) * length, unit)


def moved(days: Days, count: int, unit: str) -> Days:
    """`days`, `count` units later."""
    return shift(days[0], count, unit), shift(days[1] + 1, count, unit) - 1


def _nested(rng: random.Random, days: Days) -> Days:
    """A time inside `days`, or one that contains them."""
    length = days[1] - days[0] + 1
    if length > 1 and rng.random() < 0.5:
        unit = "year" if length > 800 else "month" if length > 80 and rng.random() < 0.7 else "day"
        return around(rng.randint(*days), unit)
    if length < 28:
        return around(days[0], "month")[0], around(days[1], "month")[1]
    return around(days[0], "year", -rng.randrange(4))[0], around(days[1], "year", rng.randrange(4))[1]
