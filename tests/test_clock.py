import sys
import time
from datetime import date

import pytest

from temps_rag import TemporalRanker
from temps_rag.clock import read_clock
from temps_rag.times import day_number, read_date

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs tzset")


@pytest.fixture
def machine_zone(monkeypatch):
    def move(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("zone", "moment", "day"),
    [
        # Whatever the season of the test's run, one of each pair is in the other.
        ("Europe/Berlin", "2024-07-14T22:30:00Z", "2024-07-15"),
        ("Europe/Berlin", "2024-01-14T22:30:00Z", "2024-01-14"),
        ("CET-1CEST,M3.5.0,M10.5.0/3", "2024-07-14T22:30:00Z", "2024-07-15"),
        ("CET-1CEST,M3.5.0,M10.5.0/3", "2024-01-14T22:30:00Z", "2024-01-14"),
        ("America/Sao_Paulo", "2018-01-15T02:30:00Z", "2018-01-15"),  # It has had no summer time since.
        ("UTC+3", "2024-01-15T02:30:00Z", "2024-01-14"),  # POSIX counts hours to the west.
    ],
)
def test_the_default_now_counts_days_by_the_machine_s_rules(zone, moment, day, machine_zone):
    machine_zone(zone)
    assert read_date(moment, zone=read_clock(None).zone).first == day_number(date.fromisoformat(day))


@pytest.mark.parametrize(("month", "best"), [(7, 1), (1, 0)])
def test_a_message_near_midnight_falls_on_its_own_day(month, best, machine_zone):
    machine_zone("Europe/Berlin")
    dates = [f"2024-0{month}-15T22:30:00Z", f"2024-0{month}-14T22:30:00Z"]
    ranker = TemporalRanker(scorer="calendar")
    ranked = ranker.rank(f"Who called on 2024-0{month}-15?", ["Ada called.", "Bo called."], dates=dates)
    assert [each.index for each in ranked if each.fit == "match"] == [best]
