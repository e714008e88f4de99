"""What the ranker learns from a chunk's metadata."""

import numpy as np
import pytest

from temps_rag.documents import as_candidates
from temps_rag.times import Conventions
from temps_rag.warn import WarnOnce


def read(metadata, date_key=None):
    return as_candidates(["Fixed."], [metadata], date_key, Conventions(), WarnOnce("temps_rag"))[0]


def iso(days):
    return days and "/".join(dict.fromkeys(str(np.datetime64(day, "D")) for day in days))


@pytest.mark.parametrize(
    ("metadata", "sections"),
    [
        ({"Header 1": "Changelog", "Header 2": "v1.2 (2024-03-04)", "Header 3": "Fixes"}, ["2024-03-04"]),
        ({"h2": "4 March", "h1": "2024"}, ["2024-03-04"]),
        ({"header_path": "/Changelog/[1.2](https://a.example/2019/) - 2024-03-04/Fixes/"}, ["2024-03-04"]),
        ({"header_path": "/Minutes/25/11/2024/Budget/"}, ["2024-11-25"]),
        ({"title": "Board meeting, 4 March 2024"}, ["2024-03-04"]),
        ({"title": "Minutes of 4 March 2024", "created_at": "2026-01-01"}, ["2024-03-04"]),
        ({"title": "The flood of 1 March 2024", "date": "2024-03-04"}, []),
        ({"Header 1": "Notes", "Header 2": "Plans for 2025", "date": "2024-03-04"}, []),
        ({"Header 2": "1.10.12"}, []),
        ({"Header 2": "2024-02-30"}, []),
        ({"title": None, "header_path": "/", "headers": {"a": 1}, 3: "x"}, []),
    ],
)
def test_titles_and_headers_date_a_chunk(metadata, sections):
    assert [iso(each) for each in read(metadata).sections] == sections


def test_the_context_is_the_title_and_then_the_headers():
    candidate = read({"Header 2": "Fixes", "title": "Pump", "Header 1": "v1.2", "sent": "2024"}, "sent")
    assert (candidate.context, candidate.date) == ("Pump\nv1.2\nFixes", "2024")


@pytest.mark.parametrize(
    ("metadata", "reported"),
    [
        ({"title": "Q3 2023 earnings call"}, "2023-07-01/2023-09-30"),
        ({"title": "Third quarter earnings call", "date": "2023-11-01"}, "2023-07-01/2023-09-30"),
        ({"title": "Q3 FY2023 earnings call", "fiscal_start": 10}, "2023-04-01/2023-06-30"),
        ({"title": "Q3 2023 planning"}, None),
    ],
)
def test_a_title_may_name_the_reported_period(metadata, reported):
    assert iso(read(metadata).reported) == reported


@pytest.mark.parametrize("month", range(1, 13))
def test_a_fiscal_start_may_be_a_number_or_a_name(month):
    name = np.datetime64(f"2000-{month:02}").item().strftime("%B")
    for value in (month, float(month), f"{month:02}", np.int64(month), name, name[:3].lower()):
        assert read({"fiscal_start": value}).fiscal_start == month


def test_a_bad_fiscal_start_is_ignored_with_one_warning(caplog):
    candidates = as_candidates(
        ["a", "b"], [{"fiscal_start": 13}] * 2, None, Conventions(), WarnOnce("temps_rag")
    )
    assert [each.fiscal_start for each in candidates] == [None, None]
    (warning,) = caplog.messages
    assert "'fiscal_start' must be a month from 1 to 12, not 13" in warning
