"""Sentences to put a time phrase in. Every fifth frame, verb and prose sentence is kept for validation."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def _listed(text: str) -> list[str]:
    return [" ".join(item.split()) for item in text.split(",")]


_SUBJECTS = _listed("""he, she, they, we, I, the company, the club, the council, our team, the ship,
    Mara Quill, the minister, Dr Okafor, the band, my sister, the school, Tomas Reyl, the regiment,
    the agency, the firm""")
_OBJECTS = _listed("""the board, the college, the national side, the ministry, the factory, the Lisbon office,
    the party, the orchestra, the project, the old stadium, the navy, the newspaper, the service, the policy,
    the department, the senate, the laboratory, the railway, the contract, the league""")
# By role: the time starts a state, ends one, or does neither.
_VERBS = {
    1: _listed("""joined, became head of, was appointed to, took over, founded, moved to, was elected to,
        signed with, began working for, was named chair of, took charge of, enrolled at, launched,
        was promoted to lead, opened, started at, took the reins at, was installed at, came to, set up,
        was hired by, acquired, inherited, was put in charge of, went to work for, assumed command of,
        was made director of, returned to, took up a post at, was recruited by, introduced, settled at,
        was transferred to, was chosen to run, bought, came on board at"""),
    -1: _listed("""left, resigned from, retired from, stepped down from, was dismissed from, quit, closed,
        sold, was sacked by, withdrew from, gave up, parted ways with, graduated from, was released by,
        bowed out of, walked away from, abolished, was expelled from, shut down, handed over, stood down from,
        was removed from, wound up, lost control of, dissolved, was voted out of, ended ties with,
        pulled out of, scrapped, abandoned, was let go by, finished at, said goodbye to,
        was forced out of"""),
    0: _listed("""visited, wrote about, criticised, worked for, was at, met, reported on, paid, played for,
        led, audited, praised, spoke to, sued, thanked, toured, called, served in, photographed, beat,
        reviewed, ran, heard from, discussed, won a prize from, inspected, mentioned, emailed, argued with,
        studied at"""),
}  # fmt: skip
_STATEMENTS = [
    "{s} {v} {o} {t}", "{t}, {s} {v} {o}", "{t} {s} {v} {o}", "{s} {v} {o} {t} and was glad of it",
    "it was {t} that {s} {v} {o}", "{t} , {s} {v} {o} .", "records show that {s} {v} {o} {t}",
    "{s} {v} {o} {t}, according to a statement", "after a long dispute {s} {v} {o} {t}",
    "{s}, who {v} {o} {t}, declined to comment", "{t}, amid some doubt, {s} {v} {o}",
    "{s} then {v} {o} {t} .", "as expected, {s} {v} {o} {t} without ceremony",
    "guess what, {s} {v} {o} {t}!", "{t}: {s} {v} {o}",
]  # fmt: skip
_LEADS = _listed("""company, team, happened, do, work, it, for, office, there, say, club, open, manager,
    sales, of, position, was, buy, play, hold, station, go, name, revenue, failed, live, school, ship, us,
    change""")


def share_of(items: Sequence[T], *, held_out: bool) -> list[T]:
    """Every fifth item, or all the others."""
    return [item for position, item in enumerate(items) if (position % 5 == 4) == held_out]


class Sentences:
    """Writes sentences from the frames of training or of validation."""

    def __init__(self, undated: Sequence[str], *, held_out: bool) -> None:
        self._undated = share_of(undated, held_out=held_out)
        self._statements = share_of(_STATEMENTS, held_out=held_out)
        self._leads = share_of(_LEADS, held_out=held_out)
        self._verbs = {role: share_of(verbs, held_out=held_out) for role, verbs in _VERBS.items()}

    def question(self, rng: random.Random, phrase: str) -> str:
        """The shape of `windows.question_window`."""
        words = rng.choice(self._undated).split() if self._undated and rng.random() < 0.5 else self._leads
        lead = "" if phrase.startswith(("in ", "on ")) and rng.random() < 0.7 else rng.choice(words)
        return f"{lead} {phrase}?".strip()

    def statement(self, rng: random.Random, phrase: str) -> tuple[str, int | None]:
        """A sentence with `phrase` in it, and the role of the time if that is known."""
        if rng.random() < 0.08:  # A heading, or a passage's date.
            return phrase, None
        if self._undated and rng.random() < 0.4:
            words = rng.choice(self._undated).split()[: rng.randint(2, 16)]
            at = rng.choice([0, len(words), rng.randint(0, len(words))])
            return " ".join([*words[:at], phrase, *words[at:]]).strip(), None
        role = rng.choice([1, -1, 0])
        parts = {"s": rng.choice(_SUBJECTS), "v": rng.choice(self._verbs[role]), "o": rng.choice(_OBJECTS)}
        return " ".join(rng.choice(self._statements).format(t=phrase, **parts).split()), role

    def undated(self, rng: random.Random) -> str:
        """A sentence that names no time."""
        return (
            rng.choice(self._undated) if self._undated and rng.random() < 0.7 else self.statement(rng, "")[0]
        )
