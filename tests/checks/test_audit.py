import copy
import json
import pickle
import random

import pytest

from temps_rag.cli import main

NOW = "2025-01-01"


def prose(seed, words=120):
    draw = random.Random(seed)
    return " ".join("".join(draw.choices("bcdfgklmnprstvz", k=6)) for _ in range(words))


def corpus(kit, rows):
    return [
        kit.chunk(**{"text": prose(at), "source": f"note-{'abcdefghijkl'[at]}.md"} | row)
        for at, row in enumerate(rows)
    ]


def only(report, kind):
    (found,) = [each for each in report["findings"] if each["kind"] == kind]
    return found


def kinds(report):
    return [each["kind"] for each in report["findings"]]


def test_it_says_what_dates_each_chunk(kit):
    rows = [
        {"created_at": (day := "2021-03-04"), "published": day},
        {"valid_from": "2021-01-01", "valid_to": "2021-06-30"},
        {"source": "minutes/2022-05-06.md"},
        {"source": "log.md", "text": "## 2023-02-01\n\nThe pump was oiled."},
        {"source": "log.md", "text": "It ran well."},
        {"text": "The mill was sold in 2020."},
        {"text": "The mill is red."},
        {"date": "2023-07-08", "text": "# Minutes, 8 July 2023\n\nAll agreed."},
    ]
    chunks = corpus(kit, rows)
    before = copy.deepcopy(chunks)
    report = kit.audit(iter(chunks), now=NOW)
    assert report["dated_by"] == {
        "key 'published'": 1,
        "key 'valid_from' to 'valid_to'": 1,
        "file name": 1,
        "heading": 2,
        "text": 1,
        "nothing": 1,
        "key 'date'": 1,
    }
    assert (report["chunks"], report["documents"], report["dated_share"]) == (8, 7, 7 / 8)
    bars = {start: count for start, count in report["histogram"].items() if count}
    assert bars == {"2020-01": 1, "2021-01": 2, "2022-04": 1, "2023-01": 2, "2023-07": 1}
    assert kinds(report) == ["undated", "not stamped"]
    assert only(report, "undated")["example"] == "note-g.md: The mill is red."
    assert kinds(kit.audit(kit.stamp(chunks), now=NOW)) == ["undated"]
    assert chunks == before
    assert json.loads(json.dumps(report)) == pickle.loads(pickle.dumps(report)) == report
    assert "87.5% dated" in str(report)


def test_a_sound_corpus_has_no_findings(kit):
    rows = [
        {"date": f"202{n}-02-03", "title": f"Budget 202{n}", "version": f"1.{n}.10", "start_index": 2000 + n}
        | {"words": 1990 + n, "tags": ["a", "b"], "author": "May", "language": "en", "extra": None}
        for n in range(1, 5)
    ]
    report = kit.audit(corpus(kit, rows), now=NOW)
    assert report["findings"] == []
    assert str(report).endswith("Nothing looks wrong.")


YEARS = range(2020, 2024)


@pytest.mark.parametrize(
    ("kind", "rows", "count", "example", "options"),
    [
        (
            "unused key",
            [{"reviewed": f"{y}-03-15"} for y in YEARS],
            4,
            "2020-03-15",
            {"date_key": "reviewed"},
        ),
        (
            "unused key",
            [{"closedAt": 1_600_000_000 + y} for y in YEARS],
            4,
            "16000",
            {"date_key": "closedAt"},
        ),
        ("unused key", [{"meta": {"day": "2020-03-15"}}], 1, "2020-03-15", {"date_key": "meta.day"}),
        (
            "unused key",
            [{"on": "2020-03-15"}, {"date": "2021-01-01"}],
            1,
            "2020",
            {"date_key": ["on", "date"]},
        ),
        (
            "same date",
            [{"created_at": f"2024-06-01T10:0{y % 10}", "issued": f"{y}-03-15"} for y in YEARS],
            4,
            "note-a.md",
            {"date_key": "issued"},
        ),
        ("ambiguous", [{"date": "03/04/2021"}, {"date": "25/04/2021"}], 1, "03/04/2021", {"day_first": True}),
        ("ambiguous", [{"text": "It was signed on 03/04/2021."}], 1, "03/04/2021", {"day_first": True}),
        ("ambiguous", [{"source": "memo 03-04-2021.md"}], 1, "03-04-2021", {"day_first": True}),
        (
            "future",
            [{"date": f"{y + 4}-03-15", "issued": f"{y}-03-15"} for y in YEARS],
            3,
            "2025-03-15",
            {"date_key": "issued"},
        ),
        (
            "conflict",
            [
                {"date": f"2024-0{y % 10 + 1}-01", "source": f"{y}-03-15.md", "held": f"{y}-03-15"}
                for y in YEARS
            ],
            4,
            "2024-01-01 against 2020-03-15",
            {"date_key": "held"},
        ),
        (
            "versions",
            [
                {
                    "text": f"{prose(name)} The fee is {y % 7}.",
                    "date": f"{y}-01-01",
                    "lang": "en",
                    "policy": name,
                }
                for name in ("leave", "travel")
                for y in YEARS
            ],
            8,
            "(2023-01-01)",
            {"version_key": "policy"},
        ),
    ],
)
def test_a_finding_has_an_example_and_the_option_that_mends_it(kit, kind, rows, count, example, options):
    chunks = corpus(kit, rows)
    found = only(kit.audit(chunks, now=NOW), kind)
    ((name, value),) = options.items()
    assert found["count"] == count
    assert example in found["example"]
    assert f"{name}={value!r}" in found["remedy"]
    after = kit.audit(chunks, now=NOW, **options)["findings"]
    assert found["message"] not in [each["message"] for each in after]
    assert kind == "unused key" or kind not in [each["kind"] for each in after]


def test_a_time_of_loading_is_not_offered_in_place_of_real_dates(kit):
    rows = [{"date": f"{y}-03-15", "creation_date": f"2024-06-0{y % 9 + 1}", "synced": NOW} for y in YEARS]
    remedies = [each["remedy"] for each in kit.audit(corpus(kit, rows))["findings"]]
    assert ["best left unused" in each for each in remedies] == [True, True]


def test_a_heading_is_at_odds_with_the_key_only_if_none_agrees(kit):
    entries = ["## 2019-05-01\n\nThe pump broke.", "## 2024-01-10\n\nIt was mended."]
    log = [{"source": "log.md", "date": "2024-01-10", "text": text} for text in entries]
    assert "conflict" not in kinds(kit.audit(corpus(kit, log), now=NOW))
    found = only(kit.audit(corpus(kit, log[:1]), now=NOW), "conflict")
    assert found["example"] == "log.md: 2024-01-10 against 2019-05-01"


def test_copies_are_no_versions_and_a_key_that_all_share_is_not_offered(kit):
    copies = [{"text": prose("one"), "date": "2020-01-01"}] * 2
    assert kit.audit(corpus(kit, copies))["findings"] == []
    rows = [{"text": f"{prose(y % 2)} {y % 7}", "date": f"{y}-01-01", "lang": "en"} for y in YEARS]
    assert "version_key='KEY'" in only(kit.audit(corpus(kit, rows)), "versions")["remedy"]


def test_the_stampers_warnings_become_findings(kit, caplog):
    report = kit.audit(corpus(kit, [{"date": "soon"}, {"date": "TBC!"}, {"date": 44_200}]))
    assert only(report, "unreadable")["count"] == 3
    assert "cannot read 'TBC!'" in only(report, "unreadable")["example"]
    assert "'dat'" in only(kit.audit(corpus(kit, [{}]), date_key="dat"), "unreadable")["example"]
    assert "no source" in kinds(kit.audit([kit.chunk("## 2023-02-01\n\nOiled."), kit.chunk("It ran.")]))
    assert not caplog.records


def test_outliers_do_not_flatten_the_histogram(kit):
    dates = ["1066", *(f"2024-{month:02}-15" for month in range(1, 13) for _ in range(5))]
    report = kit.audit([kit.chunk("Rain.", source=f"n{at}x", date=date) for at, date in enumerate(dates)])
    assert report["histogram"] == {"earlier": 1} | {f"2024-{month:02}": 5 for month in range(1, 13)}


def test_users_text_stays_text(kit):
    shown = str(kit.audit([kit.chunk("[/bold] \x1b[2J :smile:\nnext", source="[red]a\x07.md")]))
    assert r"Example: [red]a\x07.md: [/bold] \x1b[2J :smile: next" in shown
    assert "key '[/b]:smile:'" in str(
        kit.audit([kit.chunk("a", **{"[/b]:smile:": 2020})], date_key="[/b]:smile:")
    )


def test_bad_input(kit):
    with pytest.raises(ValueError, match="no chunks"):
        kit.audit([])
    with pytest.raises(TypeError, match="but got str"):
        kit.audit(["text"])
    with pytest.raises(ValueError, match="date_keys"):
        kit.audit([kit.chunk("a")], date_keys="day")


def test_the_command(tmp_path, capsys):
    files = {
        "2021-05-06 notes.md": "The pump was oiled.",
        "log.md": "## 2023-02-01\n\nIt ran.\n\n## 2031-02-01\n\nIt broke.",
        "plain.txt": "The mill is red.\n\nIt was sold in 2020.",
        "post.md": "---\ndate: 2022-01-02\nreview due: 2023-01-02\n---\n\nA post.",
        "rows.csv": "date,text\n03/04/2021,Paid.\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert main(["audit", str(tmp_path), "--json", "--now", NOW]) == 1
    report = json.loads(capsys.readouterr().out)
    assert report["dated_by"] == {"file name": 1, "heading": 2, "nothing": 1, "text": 1, "key 'date'": 1}
    assert kinds(report) == ["ambiguous", "unused key", "undated", "future"]
    assert "--date-key 'review due'" in only(report, "unused key")["remedy"]
    assert main(["audit", str(tmp_path), "--day-first"]) == 0
    assert "7 chunks of 5 documents: 85.7% dated" in capsys.readouterr().out
    (tmp_path / "empty").mkdir()
    assert main(["audit", str(tmp_path / "empty")]) == 1
    assert "no text to audit" in capsys.readouterr().err
