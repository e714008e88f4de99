"""Headings and datelines as people and tools write them, and lines that only look like them."""

import random
import re

import numpy as np
import pytest

from temps_rag.documents.outline import dating, outline
from temps_rag.documents.reports import issuer, reported_period
from temps_rag.times import Conventions, read_date


def iso(days):
    return days and "/".join(dict.fromkeys(str(np.datetime64(day, "D")) for day in days))


def dates(text, date=None, **options):
    """The date of each ALPHA, BETA and GAMMA in `text`."""
    sections = outline(text, read_date(date), Conventions(), **options)
    found = []
    for word in re.finditer("ALPHA|BETA|GAMMA", text):
        (above,) = (each.above for each in sections if each.start <= word.start() < each.end)
        heading = dating(above, read_date(date))
        found.append(heading and iso(heading.date.days))
    return found


SPELLINGS = {
    "iso": ("2024-11-25", "2024-03-14"),
    "us": ("November 25, 2024", "March 14, 2024"),
    "uk": ("25 Nov 2024", "14 Mar 2024"),
    "day": ("Mon Nov 25 2024", "Thu Mar 14 2024"),
    "slash": ("25/11/2024", "14/03/2024"),
}
SHAPES = [
    "## v{v} ({iso})\n\n### Fixes\n\n* {x}\n",
    "## [{v}] - {iso}\n### Added\n- {x}\n",
    "## [{v}](https://a.example/compare/2019.1.1...v{v}) ({iso})\n\n\n## Bug Fixes\n\n* {x}\n",
    "### [{v}] ({iso})\n\n### Features\n\n* New.\n\n### Bug Fixes\n\n* {x}\n",
    "# {v} ({us})\n\n- {x}\n",
    "##{v} – {uk}\n- {x}\n",
    "## {iso}, Version {v} 'Iron' (LTS), @someone\n\n* {x}\n",
    "## {v}\n\n_{us}_\n\n### Changes\n\n{x}\n",
    "## {v}\n> {uk}\n\n{x}\n",
    "## {v}\n\n<sub>{iso}</sub>\n\n{x}\n",
    "## {v}\n\n`{iso}`\n\n- {x}\n",
    "## {v}\n\n**Release date:** {iso}\n\n#### Core\n\n{x}\n",
    "## {v}\n\nReleased on {us}.\n\n{x}\n",
    "## {v}\n\nThis version was released on {us}.\n\n{x}\n",
    '<h2 id="a">{v} ({iso})</h2>\n\n{x}\n',
    "== {v} ({iso})\n\n* {x}\n",
    "= {v} - {iso} =\n* {x}\n",
    "{v} / {iso}\n==================\n\n  * {x}\n",
    "{v} ({iso})\n++++++++++++++++++++\n\nBugfixes\n~~~~~~~~\n\n- {x}\n",
    "Version {v}\n--------------\n\nReleased {iso}, codename Plum\n\n-   {x}\n",
    "==============\nRelease {v}\n==============\n\n*{us}*\n\nFixes\n=====\n\n{x}\n",
    "What's New in Mill {v}?\n===========================\n\n*Release date: {iso}*\n\nCore\n----\n\n- {x}\n",
    ".. _v{v}:\n\n`{v}`_ - {iso}\n~~~~~~~~~~~~~~~~~~~~~~~~~\n\n.. note:: {x}\n",
    "Release {v} (released {us})\n=========================================\n\n* {x}\n",
    "{v} ({iso})\n\n- {x}\n",
    "{v}  {day}\n    - {x}",
    "v{v}, {uk} -- {x}\n",
    "**{v}** ({iso})\n\n{x}\n",
    "Version {v} - {slash}\n  * {x}",
    "Version {v}\n{us}\n\n  * {x}\n",
    "- {v} ({iso})\n  - {x}",
    "Changes with mill {v}                       {uk}\n\n    *) {x}\n",
    "Changes between 0.9.1 and {v} [{uk}]\n\n  *) {x}\n",
    "* Noteworthy changes in release {v} ({iso}) [stable]\n\n** Bug fixes\n\n  {x}\n",
    "{iso}  Dana Reyes  <dana@example.com>\n\n\t* mill.c: {x}\n",
    "{iso} Dana Reyes\n\n\t* mill.c: Mended.\n\n\t* {x}\n",
    "Overview of changes in {v}, {slash}\n\n* {x}\n",
    "Release 2024c - {iso} 12:42:14 -0700\n\n  {x}\n",
    "* {day} Dana Reyes <dana@example.com> - {v}-1\n- {x}\n",
    "mill ({v}-1) unstable; urgency=low\n\n  * {x}\n\n -- Dana <d@example.com>  {uk} 10:00:00 +0100\n",
    "# Board meeting, {us}\n\n## Budget\n\n{x}\n",
    "# Board meeting\n\n* Meeting date: {iso}\n\n## Budget\n\n{x}\n",
    "# Board meeting\n\n| Date | {iso} |\n|---|---|\n\n## Budget\n\n{x}\n",
    "## {iso}\n\n## Attendees\n\nAll.\n\n## Budget\n\n{x}\n",
    "## Notes from {uk}\n\n### Approval of the minutes of 5 February 2024\n\n{x}\n",
    "Date: {iso}\n\n# Board meeting\n\n## Budget\n\n{x}\n",
    "MINUTES OF THE MEETING HELD ON {uk}\n\n1. Budget\n\nNext meeting: 2 December 2025\n\n{x}\n",
    "Minutes of the meeting of the council held in the hall on {uk} at 7.30pm.\n\n{x}\n",
    "BOARD OF TRUSTEES\nRegular Meeting\n{us}\n\nPresent: all.\n\n{x}\n",
    "Board meeting\nDate: {us}, 10:00 to 11:30\nPresent: all\n\n{x}\n",
    "{iso} weekly sync\n\nWe met.\n\n{x}\n",
    "**{us}**\n\nIt rained.\n\n{x}\n",
    "--- {iso} ---\n{x}\n",
    "[{iso} 09:15] Kim: {x}",
    "From: Lee\nDate: {uk} 09:15:00 +0000\nSubject: Pump\n\nHi.\n\n{x}\n",
    "SAN JOSE, Calif., {us} /Wire/ -- Mill opened.\n\n{x}\n",
    "## Protokoll vom {slash}\n\n{x}\n",
]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_section_has_its_own_date(shape, newline):
    parts = (
        shape.format(v=version, x=word, **{name: both[at] for name, both in SPELLINGS.items()})
        for at, (version, word) in enumerate([("1.10.12", "ALPHA"), ("1.9.3", "BETA")])
    )
    assert dates("\n".join(parts).replace("\n", newline)) == ["2024-11-25", "2024-03-14"]


BODIES = {
    "de": "Die Pumpe wurde repariert und wir haben das Dach geprüft.",
    "es": "Se reparó la bomba y revisamos el techo de la casa.",
    "fr": "La pompe a été réparée et nous avons vérifié le toit.",
    "ja": "ポンプを修理して、屋根も点検しました。",
    "pl": "Pompa została naprawiona i sprawdziliśmy dach, ale nie jest dobrze.",
    "zh": "我们修好了水泵，也检查了屋顶。",
}


@pytest.mark.parametrize(
    ("language", "heading"),
    [
        ("de", "## 04.03.2024"),
        ("de", "4. März 2024"),
        ("de", "Protokoll der Sitzung vom 4. März 2024"),
        ("de", "## 1.2\n\nVeröffentlicht am 4. März 2024"),
        ("de", "## 1.2 (March 4, 2024)"),
        ("es", "Acta de la reunión del 4 de marzo de 2024"),
        ("es", "Fecha: 04/03/2024"),
        ("fr", "## Réunion du 4 mars 2024"),
        ("fr", "Date : 04/03/2024"),
        ("fr", "Le 4 mars 2024"),
        ("ja", "## 令和6年3月4日"),
        ("ja", "2024年3月4日（月）"),
        ("pl", "## 4 marca 2024"),
        ("zh", "## v1.2（2024年3月4日）"),
        ("zh", "发布日期：2024-03-04"),
    ],
)
def test_a_heading_is_read_in_its_documents_language(language, heading):
    assert dates(f"{heading}\n\n{BODIES[language]}\n\nALPHA") == ["2024-03-04"]


def test_a_git_log():
    log = "commit 4f2a\nAuthor: Dana <d@example.com>\nDate:   Thu Mar 14 10:00:00 2024 +0100\n\n    ALPHA\n"
    assert dates(log) == ["2024-03-14"]


@pytest.mark.parametrize(
    "heading", ["## 1.10.12", "## Unreleased", "## 2024-02-30", "## v1.1 (2024-13-45)", "## Staff", "# Other"]
)
def test_a_heading_with_no_readable_date_ends_the_one_before(heading):
    assert dates(f"## v1.2 (2024-03-14)\n\nALPHA\n\n{heading}\n\nBETA") == ["2024-03-14", None]


@pytest.mark.parametrize("line", ["Version 1.1", "1.10.12", "Unreleased", "1.1 (2024-02-30)"])
def test_so_does_such_a_line_in_plain_text(line):
    assert dates(f"1.2 (2024-03-14)\n\nALPHA\n\n{line}\n\nBETA") == ["2024-03-14", None]


@pytest.mark.parametrize(
    "line",
    [
        "Kim left on\n3 May 2020.",
        "[notes]: /blog/2020/05/03/call-notes",
        "This post covers the meeting that took place on 3 May 2020.",
        "4.1 Minutes of 3 May 2020",
        "Deadline: 3 May 2020",
        "The meeting was moved to 3 May 2020",
        "Sent 3 May 2020 to all members, it went unread.",
        "* Bump the parser to 1.2.0 (2020-05-03)",
        "* 2020-05-03: a talk on pumps",
        "* 2020-05-03",
        "Revenue 12.5 3 May 2020 13.1 14.2",
        "```\n## 2020-05-03\n```",
        "```python\nnever closed",
        "### Errors in the 2020 edition",
        "### Plans for 2025",
        "### Due 3 May 2020",
        "### [Report](https://a.example/2020-05-03/)",
        "### From 3 May 2020 to 9 June 2021",
        "Last updated: 3 May 2020",
    ],
)
def test_other_dates_are_not_carried(line):
    assert dates(f"## 2024-03-14\n\nALPHA\n\n{line}\n\nBETA") == ["2024-03-14"] * 2


@pytest.mark.parametrize(
    "top",
    [
        "# Meeting of 2024-03-14",
        "# Meeting\n\nDate: 2024-03-14",
        "# Meeting\n\n## Date\n\n14 March 2024",
        "---\ntitle: Meeting\ndate: 2024-03-14\nupdated: 2025-01-01\n---",
    ],
)
def test_the_only_date_at_the_top_holds_throughout(top):
    assert dates(f"{top}\n\n## Budget\n\nALPHA\n\n# Actions\n\nBETA") == ["2024-03-14"] * 2


def test_a_fence_that_is_never_closed_hides_nothing():
    assert dates("## 2024-11-25\n```\nALPHA\n## 2024-03-14\nBETA") == ["2024-11-25", "2024-03-14"]


def test_minutes_may_recall_the_meeting_before():
    text = "Words. " * 300 + "\n\nMinutes of 5 February 2024\n\nALPHA"
    assert (dates(text, "2024-03-14"), dates(text)) == ([None], ["2024-02-05"])


def test_a_subsection_returns_to_the_date_around_it():
    text = "# 2024\n\nALPHA\n\n## 14 March\n\nBETA\n\n## Staff\n\nGAMMA"
    assert dates(text) == ["2024-01-01/2024-12-31", "2024-03-14", "2024-01-01/2024-12-31"]


def test_a_year_among_other_words_yields_to_the_documents_date():
    assert dates("## Plans for 2025\n\nALPHA") == ["2025-01-01/2025-12-31"]
    for heading in ("Plans for 2025", "We take four interns in May 2026", "2024"):
        assert dates(f"## {heading}\n\nALPHA", "2024-03-14") == [None]


def test_in_a_report_a_lone_date_is_a_column_head():
    text = "Date: 2023-08-03\n\n" + "Words. " * 300 + "\n\nSeptember 24, 2022\n\nALPHA"
    assert dates(text, report=True) == ["2023-08-03"]


@pytest.mark.parametrize(
    ("opening", "period"),
    [
        ("FORM 10-Q\nFor the quarterly period ended\nJuly 1, 2023\nor", "2023-04-02/2023-07-01"),
        ("QUARTERLY REPORT\nFor the Quarterly Period Ended June 30, 2023", "2023-04-01/2023-06-30"),
        ("ANNUAL REPORT\nFor the fiscal year ended September 24, 2022", "2021-09-25/2022-09-24"),
        ("Interim report for the six months ended 30 June 2023", "2023-01-01/2023-06-30"),
        ("Annual Report 2022\n\nDear members,", "2022-01-01/2022-12-31"),
        ("Operator: Good day. Welcome to the Mill third quarter earnings call.", "2023-07-01/2023-09-30"),
        ("Operator: Hello, and welcome to our Q3 2023 results conference call.", "2023-07-01/2023-09-30"),
        ("We met at noon.\nThe police reported the results of a 2005 inquiry.", None),
        ("Sales for the year ended 30 June 2023 were up.", None),
    ],
)
def test_the_period_that_a_document_reports_on(opening, period):
    assert iso(reported_period("", opening, read_date("2023-11-01"), Conventions())) == period


def test_the_cover_of_a_filing_names_its_company():
    assert issuer("FORM 10-Q\n**Mill Inc.**\n\n(Exact name of Registrant as specified)") == "Mill Inc."


def test_any_text_is_covered_once_and_never_raises():
    chance = random.Random(0)
    parts = (
        re.findall(r"\n|[^\s{}]+| +", " ".join(SHAPES)) + [*SPELLINGS["iso"], "14 March", "0001-01-01"] * 40
    )
    for _ in range(1000):
        text = "".join(chance.choices(parts, k=chance.randrange(60)))
        sections = outline(text, chance.choice([None, read_date("2024")]), Conventions())
        assert "".join(text[each.start : each.end] for each in sections) == text
        assert all(each.start <= each.body <= each.end for each in sections)
