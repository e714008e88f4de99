"""Made-up pools whose right answer is beyond doubt, for every kind of question.

The real data sets hold few questions of some kinds. Fitting on these beside them keeps the weights
true to the rules of behaviour: above all, that the right time wins from any place in a pool.
"""

import calendar
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

NOW = date(2026, 6, 15)

MEASURES = [
    "the entry fee",
    "the harvest",
    "the school roll",
    "the water rate",
    "the fleet size",
    "ticket revenue",
]
POSTS = [
    ("Who directed the observatory", "directed the observatory", "became director of the observatory"),
    ("Who captained the ferry", "captained the ferry", "was appointed captain of the ferry"),
    ("Who edited the gazette", "was the editor of the gazette", "took over as editor of the gazette"),
    ("Who coached the rowing club", "coached the rowing club", "joined the rowing club as coach"),
]
REWORDED = [
    ("What was the tram fare", "the tram fare was set at {} cents", "a ride on the tram cost {} cents"),
    ("How many pupils did the school have", "the school had {} pupils", "{} children attended the school"),
    ("Where did the club meet", "the club met in room {}", "gatherings were moved to hall {} of the club"),
    ("What did the dentist say", "the dentist said to return in {} days",
     "my dental check found {} fillings"),
    ("How big was the apple harvest", "the apple harvest was {} tonnes",
     "the orchard gave {} tonnes of apples"),
    ("What was the monthly rent", "the monthly rent rose to {} pounds", "tenants paid {} pounds a month"),
]  # fmt: skip
UPDATES = [
    ("Where does {} live now?", "{} lives in {} Street.", "{} has moved to {} Road."),
    ("Which bank does {} currently use?", "{} uses the bank {}.", "{} switched to {}."),
    ("Who is the current treasurer?", "The treasurer is {1}.", "{1} has taken over from {2}."),
]
REPORTS = ["roof survey", "safety audit", "stock count", "soil test", "budget review"]
FINDINGS = [
    "no faults",
    "two defects",
    "a leak",
    "minor wear",
    "a missing label",
    "some rust",
    "an old crack",
]
ASIDES = [
    "the canteen began serving soup", "a storm flooded the car park", "the choir toured Wales",
    "someone adopted a stray cat", "the mural was repainted", "a new bus route opened",
]  # fmt: skip
SURNAMES = [first + last for first in ("Ab", "Dol", "Ker", "Mun", "Tor", "Wes", "Yal") for last in (
    "ari", "den", "ova", "berg", "ico", "ston", "umi", "quez", "lin",
)]  # fmt: skip


@dataclass(frozen=True)
class Drill:
    """One `rank` call and its answer."""

    kind: str
    query: str
    passages: Sequence[str]
    dates: Sequence[date | None]
    scores: Sequence[float]
    gold: int


Item = tuple[str, date | None]
Made = tuple[str, list[Item], int]


def _years(rng: random.Random, size: int) -> Made:
    measure, start, gold = rng.choice(MEASURES), rng.randint(1900, 1960), rng.randrange(size)
    by_date, asked = rng.random() < 0.4, start + gold
    items: list[Item] = [
        (f"{measure} stands at {rng.randint(2, 99)}.", date(year, rng.randint(1, 12), rng.randint(1, 28)))
        if by_date
        else (f"In {year}, {measure} was {rng.randint(2, 99)}.", None)
        for year in range(start, start + size)
    ]
    return f"What was {measure} in {asked}?", items, gold


def _months(rng: random.Random, size: int) -> Made:
    report, gold, style = rng.choice(REPORTS), rng.randrange(size), rng.randrange(3)
    days = [date(2019 + month // 12, month % 12 + 1, rng.randint(1, 28)) for month in range(size)]
    when = [f" of {day.day} {calendar.month_name[day.month]} {day.year}" * (style == 0) for day in days]
    items = [
        (f"The {report}{words} found {rng.choice(FINDINGS)}.", day if style else None)
        for day, words in zip(days, when, strict=True)
    ]
    return (
        f"What did the {report} find in {calendar.month_name[days[gold].month]} {days[gold].year}?",
        items,
        gold,
    )


def _days(rng: random.Random, size: int) -> Made:
    report, gold = rng.choice(REPORTS), rng.randrange(size)
    days = [NOW - timedelta(back + 1) for back in range(size)]
    told = rng.random() < 0.5
    items: list[Item] = [
        (f"The {report} found {rng.choice(FINDINGS)}{' yesterday' * told}.", day + timedelta(told))
        for day in days
    ]
    return f"What did the {report} find on {days[gold]}?", items, gold


def _span_of_years(rng: random.Random, size: int) -> Made:
    measure, start = rng.choice(MEASURES), rng.randint(1930, 1960)
    years = [start + 2, *(start - 1 - n // 2 if n % 2 else start + 5 + n // 2 for n in range(size - 1))]
    items: list[Item] = [(f"In {year}, {measure} changed to {rng.randint(2, 99)}.", None) for year in years]
    return f"How did {measure} change between {start} and {start + 4}?", items, 0


def _succession(rng: random.Random, size: int) -> tuple[str, list[Item], list[int], list[str]]:
    """Holders of one post, told either by their terms or by their starts alone."""
    asking, held, began = rng.choice(POSTS)
    names, starts = rng.sample(SURNAMES, size), [2020]
    for _ in range(size):
        starts.insert(0, starts[0] - rng.randint(3, 9))
    by_terms = rng.random() < 0.5
    items: list[Item] = [
        (f"{name} {held} from {start} to {end - 1}." if by_terms else f"{name} {began} in {start}.", None)
        for name, start, end in zip(names, starts, starts[1:], strict=False)
    ]
    if by_terms and rng.random() < 0.5:
        items[-1] = f"{names[-1]} has {held.replace('was', 'been')} since {starts[-2]}.", None
    return asking, items, starts, names


def _in_force(rng: random.Random, size: int) -> Made:
    asking, items, starts, _ = _succession(rng, size)
    gold = rng.randrange(size)
    year = rng.randrange(starts[gold], starts[gold + 1])
    if year + 1 < starts[gold + 1] and rng.random() < 0.4:
        return f"{asking} from {year} to {year + 1}?", items, gold
    return f"{asking} {rng.choice(['in', 'in', 'in', 'as of'])} {year}?", items, gold


def _boundary(rng: random.Random, size: int) -> Made:
    asking, items, starts, _ = _succession(rng, size)
    gold = rng.randrange(size)
    words = rng.choice([f"before {starts[gold + 1]}", f"after {starts[gold] - 1}", f"since {starts[gold]}"])
    return f"{asking} {words}?", items, gold


def _event(rng: random.Random, size: int) -> Made:
    asking, items, _, names = _succession(rng, size)
    earlier = rng.randrange(size - 1)
    if rng.random() < 0.5:
        return f"{asking} after {names[earlier]}?", items, earlier + 1
    return f"{asking} before {names[earlier + 1]}?", items, earlier


def _extreme(rng: random.Random, size: int) -> Made:
    report = rng.choice(REPORTS)
    days = sorted(NOW - timedelta(back) for back in rng.sample(range(1, 3000), size))
    items: list[Item] = [(f"The {report} found {rng.choice(FINDINGS)}.", day) for day in days]
    word, gold = rng.choice([("latest", size - 1), ("last", size - 1), ("first", 0), ("earliest", 0)])
    return f"What did the {word} {report} find?", items, gold


def _as_of(rng: random.Random, size: int) -> Made:
    measure, gold = rng.choice(MEASURES), rng.randrange(size)
    items: list[Item] = [
        (f"{measure} is {rng.randint(2, 99)}.", date(1900 + 2 * n, 3, 1)) for n in range(size)
    ]
    return f"What was {measure} {rng.choice(['as of', 'as of', 'in'])} May {1901 + 2 * gold}?", items, gold


def _reworded(rng: random.Random, size: int) -> Made:
    """The answer shares few words with the question, and older and newer passages share them all."""
    (asking, plain, reworded), year = rng.choice(REWORDED), rng.randint(1970, 2010)
    years = [year, *rng.sample([*range(year - 30, year), *range(year + 1, year + 15)], min(size, 6) - 1)]
    texts = [(plain if n else reworded).format(rng.randint(2, 99)) for n in range(len(years))]
    by_date = rng.random() < 0.5
    items: list[Item] = [
        (f"{text}.", date(when, 4, 9)) if by_date else (f"In {when} {text}.", None)
        for text, when in zip(texts, years, strict=True)
    ]
    return f"{asking} in {year}?", items, 0


def _reworded_term(rng: random.Random, size: int) -> Made:
    """The same for terms of office."""
    (asking, held, _), names, start = (
        rng.choice(POSTS),
        rng.sample(SURNAMES, min(size, 5)),
        rng.randint(1900, 1980),
    )
    gold, reworded = (
        rng.randrange(len(names)),
        f"{rng.choice(['led', 'headed', 'ran'])} the {asking.split()[-1]}",
    )
    items: list[Item] = [
        (f"{name} {reworded if n == gold else held} from {start + 8 * n} to {start + 8 * n + 7}.", None)
        for n, name in enumerate(names)
    ]
    return f"{asking} in {start + 8 * gold + rng.randint(2, 5)}?", items, gold


def _only_undated(rng: random.Random, size: int) -> Made:
    """The one passage on the topic names no time, and those that name the asked time are off it."""
    (asking, held, _), year = rng.choice(POSTS), rng.randint(1950, 2020)
    items: list[Item] = [(f"{rng.choice(SURNAMES)} {held} for many years.", None)]
    items += [(f"In {year + n} {aside}.", None) for n, aside in enumerate(rng.sample(ASIDES, min(size, 4)))]
    return f"{asking} in {year}?", items, 0


def _near_miss(rng: random.Random, size: int) -> Made:
    """The one passage on the topic is from near the asked day, and those from that day are off it."""
    report, day = rng.choice(REPORTS), NOW - timedelta(rng.randint(5, 300))
    items: list[Item] = [(f"The {report} found {rng.choice(FINDINGS)}.", day - timedelta(rng.randint(1, 4)))]
    items += [(f"{aside}.", day) for aside in rng.sample(ASIDES, min(size - 1, 4))]
    return f"What did the {report} find on {day}?", items, 0


def _other_subject(rng: random.Random, size: int) -> Made:
    """Passages with the asked year are about other firms, and the one about the asked firm names no year."""
    measure, year, (asked, *others) = (
        rng.choice(MEASURES),
        rng.randint(1990, 2020),
        rng.sample(SURNAMES, min(size, 6)),
    )
    items: list[Item] = [(f"At {asked} Mills {measure} was {rng.randint(2, 99)}.", None)]
    items += [(f"At {name} Mills {measure} was {rng.randint(2, 99)} in {year}.", None) for name in others]
    return f"What was {measure} at {asked} Mills in {year}?", items, 0


def _update(rng: random.Random, size: int) -> Made:
    """The newest passage tells of a change, in other words than the question's."""
    (asking, plain, changed), name = rng.choice(UPDATES), rng.choice(SURNAMES)
    days = sorted(NOW - timedelta(back) for back in rng.sample(range(9, 3000), min(size, 4)))
    places = rng.sample(SURNAMES, len(days) + 1)
    items: list[Item] = [
        (plain.format(name, place), day) for place, day in zip(places, days[:-1], strict=False)
    ]
    items.append((changed.format(name, places[-1], places[len(days) - 2]), days[-1]))
    return asking.format(name), items, len(days) - 1


def _next(rng: random.Random, size: int) -> Made:
    report, gold = rng.choice(REPORTS), rng.randrange(size)
    days = [NOW + timedelta(40 * (n - gold) + 9) for n in range(size)]
    items: list[Item] = [(f"{report} on {day.day} {day:%B %Y}.", None) for day in days]
    return f"When is the next {report}?", items, gold


def _only_a_time(rng: random.Random, size: int) -> Made:
    items: list[Item] = [(f"{rng.choice(ASIDES)}.", NOW - timedelta(4))]
    items += [
        (f"I was working on the {rng.choice(REPORTS)}.", NOW - timedelta(rng.randint(15, 400)))
        for _ in range(size - 1)
    ]
    return "What was I working on last week?", items, 0


def _window(rng: random.Random, size: int) -> Made:
    report, by_date, excluded = rng.choice(REPORTS), rng.random() < 0.5, rng.random() < 0.5
    days = [date(rng.randint(2015, 2024), 5, 1), *(date(2026, rng.randint(1, 5), 1) for _ in range(size - 1))]
    items: list[Item] = [
        (
            f"The {report}{f' of {day:%B %Y}' * (not by_date)} found {rng.choice(FINDINGS)}.",
            day if by_date else None,
        )
        for day in days
    ]
    return f"Which {report} {'was not in 2026' if excluded else 'is older than a year'}?", items, 0


_MAKERS: list[Callable[[random.Random, int], Made]] = [
    _years, _months, _days, _span_of_years, _in_force, _boundary, _event, _extreme, _as_of, _reworded,
    _only_undated, _reworded_term, _near_miss, _other_subject, _update, _next, _only_a_time, _window,
]  # fmt: skip


def drills(count: int, seed: int) -> Iterator[Drill]:
    """`count` pools of 2 to 60 passages. The answer is last in half of them; half also hold asides."""
    rng = random.Random(seed)
    for number in range(count):
        maker = _MAKERS[number % len(_MAKERS)]
        query, items, gold = maker(rng, rng.choice([2, 3, 5, 12, 30, 60]))
        answer = items.pop(gold)
        # Half of the time, the answer's nearest neighbours in time come first.
        distances = [abs(at + 0.5 - gold) for at in range(len(items))]
        items = [item for _, item in sorted(zip(distances, items, strict=True), key=lambda each: each[0])]
        if rng.random() < 0.5:
            rng.shuffle(items)
        place = len(items) if rng.random() < 0.5 else rng.randint(0, len(items))
        place *= maker not in (_only_undated, _near_miss, _other_subject)
        items.insert(place, answer)
        if rng.random() < 0.5 and maker is not _only_a_time:
            # Off the topic, but from the answer's day, from today and from long ago.
            year = next((word.strip(".,?") for word in query.split() if word.strip(".,?").isdigit()), "1890")
            asides = [(f"{rng.choice(ASIDES)}.", day) for day in (answer[1], NOW, date(1890, 1, 1))]
            for aside in (*asides, (f"In {year} {rng.choice(ASIDES)}.", None)):
                items.insert(at := rng.randint(max(len(items) - 2, 1), len(items)), aside)
                place += at <= place
        texts = [text[0].upper() + text[1:] for text, _ in items]
        scores = sorted((rng.uniform(0.3, 0.9) for _ in items), reverse=True)
        yield Drill(maker.__name__[1:], query, texts, [day for _, day in items], scores, place)
