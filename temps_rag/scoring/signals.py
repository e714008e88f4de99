"""How each time in a pool stands to the asked time. Every signal runs from 0, no sign, to 1."""

import numpy as np
from numpy.typing import NDArray

from temps_rag.scoring.gaussians import Floats, nearness
from temps_rag.scoring.pool import Timeline
from temps_rag.times.interval import Mention

Signals = dict[str, Floats]

_YEAR = 365.0
# Days over which a state fades to a half: one that is said to begin or end, and any other.
_STATE_FADES, _EVENT_FADES = 25 * _YEAR, 4 * _YEAR
# News of a day is mostly told within this many days.
_TOLD_WITHIN = 10.0


def during(times: Timeline, asked: Mention, rivalry: Floats, plausible: Floats) -> Signals:
    """Signs that each time falls in the asked period or was in force during it.

    A time ends an earlier state as far as it is its rival. News from the asked period need only be
    `plausible`.
    """
    first = -np.inf if asked.first is None else asked.first
    last = np.inf if asked.last is None else asked.last
    overlap = (np.minimum(times.last, last) - np.maximum(times.first, first) + 1).clip(0)
    length, asked_length = times.last - times.first + 1, last - first + 1
    gap = np.maximum(times.first - last, first - times.last).clip(0)
    slack = times.slack + asked.slack
    # "Two months ago" is as good as met a few days either side of its day.
    met = np.maximum(
        overlap / np.minimum(length, asked_length), (slack > 0) * 0.5 ** ((gap / slack.clip(1)) ** 2)
    )
    met = np.nan_to_num(met, nan=1.0)
    published = times.is_date & times.is_period
    narrower = length <= asked_length + 2 * slack + 1
    beyond_end = np.where(np.isinf(times.last), first - times.first, times.last - last).clip(0)
    vague = np.where(times.is_period, 1 / (1 + (np.log(length / asked_length).clip(0) / 4) ** 2), 1)
    within = met * narrower
    likeness = np.nan_to_num(overlap / (length + asked_length - overlap)) * ~published
    # "Since 1990" in a text is a state that may have ended since, which is what `holds` weighs.
    stated = np.where(np.isinf(times.last) & ~times.is_date, 0.2, 1) * _fade(beyond_end, times.reach)
    signals = {
        "inside_range" if asked.form == "range" else "inside": within * ~published,
        "published": met * published * vague,
        "contains": met * ~narrower * ~published * vague * stated,
        "likeness": likeness,
        "same_range": likeness * ~times.is_period,
        "near": np.where(gap > 0, _near_end(times, first, last), met * vague),
        "told_soon_after": published * (times.first > last) * _fade(gap, _TOLD_WITHIN) ** 2,
        **_either_side(times, first, last, plausible * (met > 0.5) * narrower, met > 0.5, rivalry),
    }
    if asked.form == "range" and asked.opening and asked.closing:
        signals |= {"holds_over_range": signals.pop("holds"), **_ends(times, asked.opening, asked.closing)}
    return signals


def _near_end(times: Timeline, first: float, last: float) -> Floats:
    """Nearness of the asked period to the end of each time that faces it."""
    earlier = times.last < first
    facing = [
        np.where(earlier, closing, opening)
        for opening, closing in zip(times.opening, times.closing, strict=True)
    ]
    return np.nan_to_num(nearness(first, last, *facing))


def _either_side(
    times: Timeline, first: float, last: float, ousts: Floats, meets: NDArray[np.bool_], rivalry: Floats
) -> Signals:
    """Signs of a state that began before the asked period and has no stated end, or ends after it."""
    fades = np.where(times.role != 0, _STATE_FADES, _EVENT_FADES) * (1 + 4 * times.is_date)
    open_ended = np.isinf(times.last)
    began = np.where(open_ended, times.first <= last, times.is_period & (times.last < first))
    began = began * (1 + times.role.clip(-1, 0)) * _fade((first - times.opening[1]).clip(0), fades)
    ahead = (times.is_period | np.isinf(times.first)) & ~times.is_date & (times.closing[0] > last)
    ahead = ahead * (1 - 0.5 * times.role.clip(0, 1)) * _fade((times.closing[0] - last).clip(0), fades)
    began, ahead = np.nan_to_num(began), np.nan_to_num(ahead)
    # Whatever began later, and no later than the asked period, has taken over.
    successors = np.maximum(((times.first < first) | meets) * rivalry, ousts) * np.isfinite(times.first)
    age = np.where(np.isfinite(times.first), -times.first, 0)
    holds = began * _lead(age, successors, rivalry) ** 2
    return {
        "began": began * ~times.is_date,
        "started": began * (times.role > 0),
        "holds": holds,
        "ahead": ahead,
    }


def _ends(times: Timeline, opening: tuple[int, int], closing: tuple[int, int]) -> Signals:
    """Signs that a time is the start or the end of an asked range."""

    def near(asked: tuple[int, int], ends: tuple[Floats, Floats]) -> Floats:
        precise = ends[1] - ends[0] < max(asked[1] - asked[0] + 1, 2 * _YEAR)
        return np.nan_to_num(nearness(*asked, *ends)) * precise * ~(times.is_date & times.is_period)

    opens = near(opening, times.opening) * np.where(times.role < 0, 0.5, 1)
    closes = near(closing, times.closing) * np.where(times.role > 0, 0.25, 1)
    return {
        "opens": opens,
        # The same month says more than the same year.
        "opens_exactly": opens * (np.maximum(times.opening[1] - times.opening[0], np.ptp(opening)) < 100),
        "opens_a_state": opens * (times.role > 0),
        "closes": closes,
        "closes_a_state": closes * (times.role < 0),
    }


def towards(times: Timeline, boundary: float, direction: int, rivalry: Floats) -> Signals:
    """Signs that each time lies on one side of a day, that day included, and is the nearest that does.

    `direction` is 1 for the days after `boundary` and -1 for those before it.
    """
    first, last = _horizon(times)
    near, far = (first - boundary, last - boundary) if direction > 0 else (boundary - last, boundary - first)
    share = ((far + 1) / (far - near + 1)).clip(0, 1)
    side = np.where(far >= 0, np.minimum(2 * share**0.5, 1), 0)
    # A time that straddles the boundary is nearest, unless it is only the same month or year.
    side *= np.where(times.is_period & (near < 0), share, 1)
    # What ends on the far side of the boundary belongs to the near side.
    side *= 1 + 0.5 * times.is_period * (direction > 0) * times.role.clip(-1, 0)
    return {"side": side, "nearest": side * _lead(near.clip(0), rivalry * side, rivalry)}


def sequence(
    times: Timeline, pivot: int, direction: int, clock: Floats, rivalry: Floats, eligible: Floats
) -> Signals:
    """Signs that each time comes after the row `pivot` (`direction` 1) or before it (-1), and is the next."""
    first, last = _horizon(times)
    first = first + clock * times.is_date
    # Of two times that start together, the one that ends sooner comes first.
    step = direction * (first - first[pivot] + 1e-6 * (last - last[pivot]))
    side = (step > 0) * eligible
    # What was said to end by the time the pivot began is before it, even in the same year.
    ends = times.is_period & (times.role < 0)
    side = np.where(
        ends & (step == 0), (direction < 0) * eligible, side * np.where(ends & (direction > 0), 0.5, 1)
    )
    return {"side": side, "nearest": side * _lead(step, rivalry * side, rivalry)}


def in_force(times: Timeline, first: float, last: float, clock: Floats, rivalry: Floats) -> Signals:
    """Signs that each time is the last to have begun by the day `last`, and was not over by `first`."""
    start, _ = _horizon(times)
    over = ~times.is_period & (times.last < first)
    ended = np.where(over, 1, -times.role.clip(-1, 0) * times.is_period * (times.last < first))
    side = (start <= last) * (1 - 0.6 * ended)
    # A stated end is news too, but what began at that time is newer.
    latest = np.where(over, times.closing[0], start) + clock * times.is_date - ended
    still = ~times.is_period & (start <= last) & (times.last >= first) & np.isfinite(times.last)
    age = np.where(still, 0, last + 1 - latest)
    return {"side": side, "nearest": side * _lead(age, rivalry * side, rivalry)}


def earliest(times: Timeline, clock: Floats, rivalry: Floats) -> Signals:
    """Signs that each time is the first."""
    start, _ = _horizon(times)
    return {"side": np.ones(len(times)), "nearest": _lead(start + clock * times.is_date, rivalry, rivalry)}


def _horizon(times: Timeline) -> tuple[Floats, Floats]:
    """Each time's days, with an open end closed a few years out."""
    reach = np.minimum(times.reach, _EVENT_FADES)
    first = np.where(np.isinf(times.first), times.last - reach, times.first)
    return first, np.where(np.isinf(times.last), first + reach, times.last)


def _lead(distance: Floats, rivals: Floats, own: Floats) -> Floats:
    """1 where no rival is strictly nearer, 1/2 behind one that is as much on topic, 1/3 behind two."""
    order = np.argsort(distance, kind="stable")
    nearer = np.concatenate([[0], np.cumsum(rivals[order])])[np.searchsorted(distance[order], distance)]
    return 1 / (1 + nearer / own.clip(1e-6))


def _fade(days: Floats, half_life: Floats | float) -> Floats:
    return 1 / (1 + np.nan_to_num(days / half_life))
