import time
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from temps_rag.times import Conventions, find_dates, read_date, time_of_day
from temps_rag.times.values import read_moment
from temps_rag.warn import WarnOnce

DAY = "2021-11-09/2021-11-09"
YEAR = "2015-01-01/2015-12-31"


def days(value, **options):
    interval = read_date(value, **options)
    return interval and "/".join(".." if day is None else str(np.datetime64(day, "D")) for day in interval)


def dated(metadata, date_key=None):
    return days(find_dates([metadata], date_key)[0])


@pytest.mark.parametrize(
    "value",
    [
        date(2021, 11, 9),
        datetime(2021, 11, 9, 10),
        np.datetime64("2021-11-09T10:00"),
        time.gmtime(1636452000),
        list(time.gmtime(1636452000)),
        1636452000,
        1636452000.5,
        1636452000000,
        20211109,
        *"1636452000 1636452000000 2021-11-09 2021-11-09T10:00:00.123456789Z 11/09/2021 11/9/21".split(),
        " 9 November 2021\n",
        "Tue, 9 Nov 2021 23:30:00 -0800 (PST)",
        "Tue Nov  9 10:00:00 2021",
        "Tue Nov 09 20:19:24 +0000 2021",
        "2021:11:09 10:00:00",
        "D:20211109080000Z00'00'",
        "20211109080000Z00'00'",
        "20211109080000+01'00'",
        "Tue, 9 Nov 21 10:00:00 GMT",
        "２０２１－１１－０９",
        "\u200f2021-11-09\u200e",
        Decimal("1636452000.5"),
        b"2021-11-09",
        ["2021-11-09"],
        {date(2021, 11, 9)},
        np.array(["2021-11-09"]),
    ],
    ids=repr,
)
def test_value_forms(value):
    assert days(value) == DAY


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((value, YEAR) for value in (2015, 2015.0, "2015", "D:2015", np.datetime64("2015"))),
        *(
            (value, "2020-02-01/2020-02-29")
            for value in ("2020-02", "Feb 2020", 202002, "2020.02", "02.2020")
        ),
        ("2020-Q1", "2020-01-01/2020-03-31"),
        ({"start": "2015", "end": "2015-06"}, "2015-01-01/2015-06-30"),
        (("2015", None), "2015-01-01/.."),
        (("2015", "present"), "2015-01-01/.."),
        *((blank, None) for blank in ("", "--", None, "n/a", float("nan"), np.datetime64("NaT", "D"), [], 0)),
    ],
    ids=repr,
)
def test_precision_is_kept(value, expected):
    assert days(value) == expected


@pytest.mark.parametrize(
    "value",
    [
        "Mon, 8 Nov 2021 23:30:00 -0800",
        "2021-11-08T23:30:00-08:00",
        "2021-11-08 23:30 PST",
        "Nov 8, 2021 11:30 PM GMT-8",
        "D:20211108233000-08'00'",
        "20211108233000-08'00'",
        "Mon, 8 Nov 2021 11:30 PM PST",
        "Mon, 8 Nov 2021 11:30:00 p.m. (PST)",
        "Mon Nov  8 23:30:00 PST 2021",
        "Mon Nov 08 2021 23:30:00 GMT-0800 (Pacific Standard Time)",
        "8 Nov 2021 23:30 GMT-8",
        "2021-11-08T23:30:00 PST",
        "2021-11-08T23:30:00-08:00[America/Los_Angeles]",
        [b"2021-11-08T23:30:00-08:00"],
        datetime(2021, 11, 8, 23, 30, tzinfo=timezone(timedelta(hours=-8))),
    ],
)
def test_zone_is_kept(value):
    assert days(value) == "2021-11-08/2021-11-08"
    assert days(value, zone=UTC) == DAY
    assert time_of_day(value, Conventions(), UTC) == 7.5 / 24


@pytest.mark.parametrize(
    "value",
    [
        "yesterday",
        "May 5",
        "2021-02-30",
        "v1.2",
        12345,
        True,
        float("inf"),
        ("2020", "2019"),
        object(),
        b"\xff",
        Decimal("sNaN"),
        "present",
        np.zeros((2, 2)),
    ],
)
def test_unreadable_value(value):
    with pytest.raises(ValueError, match="cannot read"):
        read_date(value)


@pytest.mark.parametrize(
    "key",
    [
        *"date published publish_date published_at timestamp created_at internalDate year".split(),
        *"creationdate moddate lastmod when modified updated".split(),
        *"created createdAt created_time dateCreated publishedAt article:published_time updatedAt".split(),
        "Date published",
    ],
)
def test_usual_keys(key):
    assert dated({key: "2015"}) == YEAR


@pytest.mark.parametrize(
    "key",
    ["creation_date", "last_modified_date", "last_modified", "last_accessed_at", "processing_timestamp"],
)
def test_load_times_count_only_when_asked_for(key):
    assert dated({key: "2015"}) is None
    assert dated({key: "2015"}, key) == YEAR


def test_trusted_key_then_path_then_weak_key():
    metadata = {"modified": "2015", "source": Path("notes/2021-11-09.md")}
    assert dated({**metadata, "date": "2019-05-01"}) == "2019-05-01/2019-05-01"
    assert dated({**metadata, "date": "--"}) == DAY
    assert dated({**metadata, "source": "notes.md"}) == YEAR


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("IMG_20211109_101500.jpg", DAY),
        ("https://example.org/2021/11/09/post?page=2019", DAY),
        ("C:\\docs\\2015\\9Nov2021.txt", DAY),
        ("minutes_march_2020.docx", "2020-03-01/2020-03-31"),
        ("Q3_2022_results.pdf", "2022-07-01/2022-09-30"),
        *((path, DAY) for path in ("diary/2021/11/09.md", "2021/Nov/9.txt", "log/2021/11-09 standup.md")),
        *((f"2020/{name}", "2020-03-01/2020-03-31") for name in ("march.md", "03/45.md", "03/10-best-tips")),
        ("book/2015/11.md", YEAR),
        ("budget2015.xlsx", YEAR),
        ("reports/2015/notes.md", YEAR),
        *((path, None) for path in ("rfc1918.txt", "IMG_2019.jpg", "v2021.3.1.md", "photo_1920x1080.png")),
        *((f"https://example.org/{path}", None) for path in ("issues/2019", "abs/2004.01234")),
    ],
)
def test_date_in_a_path(path, expected):
    assert dated({"source": path}) == expected


def test_notion_writes_one_day_as_a_start_with_no_end():
    assert dated({"date": {"start": "2021-11-09", "end": None}}) == DAY


@pytest.mark.parametrize(
    ("date_key", "expected"),
    [
        ("sent", DAY),
        ("post.year", YEAR),
        (["blank", "sent", "valid_from"], DAY),
        (("sent", "valid_from"), DAY),
        (lambda metadata: metadata["post"]["year"], YEAR),
        (("valid_from", "valid_to"), "2015-01-01/2016-06-30"),
        ({"start": "valid_from", "end": "sent"}, "2015-01-01/2021-11-09"),
        ({"start": "valid_from", "end": "blank"}, "2015-01-01/.."),
    ],
)
def test_date_key_forms(date_key, expected):
    metadata = {
        "sent": "2021-11-09",
        "blank": "",
        "valid_from": 2015,
        "valid_to": "2016-06",
        "post": {"year": 2015},
    }
    assert dated({**metadata, "date": "1999"}, date_key) == expected


@pytest.mark.parametrize("date_key", [5, [], ["date", 5], {"from": "a", "to": "b"}])
def test_bad_date_key(date_key):
    with pytest.raises((TypeError, ValueError), match="date_key"):
        find_dates([], date_key)


def test_unreadable_value_is_named_once(caplog):
    warn = WarnOnce("temps_rag")
    for _ in range(2):
        assert find_dates([{"date": "soon"}, {"date": "soon"}, {"date": 2015}], warn=warn) == [
            None,
            None,
            2015,
        ]
    assert caplog.messages == ["metadata key 'date': cannot read 'soon' as a date, so it is ignored"]


def test_absent_date_key_is_named_once(caplog):
    warn = WarnOnce("temps_rag")
    find_dates([{"sent": None}, {}], "sent", warn=warn)
    assert not caplog.messages
    for _ in range(2):
        assert find_dates([{"date": 2015}], "sent", warn=warn) == [None]
    assert caplog.messages == ["no document has the date_key 'sent', so all count as undated"]


@pytest.mark.parametrize(
    ("value", "utc"),
    [
        ("Mon, 8 Nov 2021 11:30 PM EST", "2021-11-09 04:30"),
        ("Tue, 9 Nov 2021 00:30:00 CET", "2021-11-08 23:30"),
        ("Tue, 9 Nov 2021 04:30:00 +0530", "2021-11-08 23:00"),
        ("Tue, 9 Nov 2021 04:30:00 -0000", "2021-11-09 04:30"),
        ("Nov 9, 2021 12:15 AM", "2021-11-09 00:15"),
        ("Nov 9, 2021 10:00-11:00", "2021-11-09 10:00"),
        (np.datetime64("2021-11-09T10:20:00.000000001"), "2021-11-09 10:20"),
    ],
)
def test_clock_time_is_kept(value, utc):
    assert f"{read_moment(value, zone=UTC):%Y-%m-%d %H:%M}" == utc


NO_END = [
    *"9999-12-31T23:59:59Z 9999-12-31 12/31/9999 31.12.9999 31-DEC-9999 99991231 9999".split(),
    datetime.max.replace(tzinfo=UTC),
    date.max,
    np.datetime64("9999-12-31"),
    253402300799,
    253402300799999,
]


@pytest.mark.parametrize("hours", [-12, 14])
@pytest.mark.parametrize("end", [*NO_END, "Present", " current ", "to date", "heute", "至今"], ids=repr)
def test_no_end_is_open(end, hours):
    (found,) = find_dates([{"valid_from": "2015", "valid_to": end}], ("valid_from", "valid_to"))
    assert days(found, zone=timezone(timedelta(hours=hours))) == "2015-01-01/.."


@pytest.mark.parametrize("hours", [-12, 14])
@pytest.mark.parametrize("value", [*NO_END, "0001-01-01T00:00:00Z"], ids=repr)
def test_a_placeholder_is_no_date(value, hours, caplog):
    zone = timezone(timedelta(hours=hours))
    assert days(value, zone=zone) == days(value)
    assert 0 <= time_of_day(value, Conventions(), zone) < 1
    assert dated({"date": value, "year": 2015}) == YEAR
    assert not caplog.messages


@pytest.mark.parametrize("value", [44509, "44509", 44509.75])
def test_a_spreadsheet_serial_is_named(value, caplog):
    assert find_dates([{"date": value}], warn=WarnOnce("temps_rag")) == [None]
    assert "a spreadsheet's number for 2021-11-09" in caplog.text


def test_bedrock_nests_its_metadata():
    found = {"score": 0.5, "source_metadata": {"x-amz-bedrock-kb-source-uri": "s3://docs/2015/a.pdf"}}
    assert dated(found) == YEAR
    found["source_metadata"] |= {"date": "2021-11-09", "signed": 2015}
    assert dated(found) == DAY
    assert dated(found, "signed") == dated(found, "source_metadata.signed") == YEAR
    assert dated({**found, "date": 2015}) == YEAR


def first_days(key, rows, date_key=None):
    found = find_dates([{key: value, "source": path} for value, path in rows], date_key)
    return [days(value)[:10] for value in found]


LOADED = [
    ("2024-05-01T09:00:00Z", "diary/2022/11/29.md"),
    ("2024-05-01T09:00:02Z", "diary/2022/11/30.md"),
    ("2024-05-01T09:00:03Z", "diary/2024/index.md"),
    ("2024-05-01T09:00:04Z", "diary/about.md"),
    ("2023-01-05T18:00:00Z", "diary/2023/01/04.md"),
]


@pytest.mark.parametrize("key", ["created_at", "createdAt", "created", "timestamp"])
def test_paths_outrank_a_time_of_loading(key):
    assert first_days(key, LOADED) == ["2022-11-29", "2022-11-30", "2024-05-01", "2024-05-01", "2023-01-05"]


def test_a_key_stands_unless_paths_show_it_to_be_the_time_of_loading():
    as_written = [value[:10] for value, _ in LOADED]
    assert first_days("created_at", LOADED, "created_at") == first_days("published", LOADED) == as_written
    assert first_days("created_at", LOADED[:1] * 2) == as_written[:2]


@pytest.mark.parametrize(
    ("language", "value"),
    [
        ("de", "Dienstag, 9. November 2021 um 10:30 Uhr"),
        ("es", "09/11/2021"),
        ("fr", "9 novembre 2021"),
        ("ja", "令和3年11月9日"),
        ("pl", "9 listopada 2021"),
        ("zh", "Tue Nov  9 10:00:00 2021"),
        (None, "9 de noviembre de 2021"),
        (None, "2021年11月9日 10:30"),
    ],
)
def test_values_in_other_languages(language, value):
    assert days(value, conventions=Conventions(language=language)) == DAY


def test_a_short_month_needs_no_language():
    assert days("9. Okt. 2021") == "2021-10-09/2021-10-09"
    assert dated({"source": "Protokoll_9._März_2021.pdf"}) == "2021-03-09/2021-03-09"


@pytest.mark.parametrize(
    ("value", "day"),
    [("202603141015", "2026-03-14"), (202603141015, "2026-03-14"), (202699999999, "1976-06-04")],
)
def test_twelve_digits_are_a_minute_if_they_can_be(value, day):
    assert np.datetime64(read_date(value).first, "D") == np.datetime64(day)
