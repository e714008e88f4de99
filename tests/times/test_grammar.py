"""Texts and their days. docs/dates.md carries more, which are run here too."""

import re
from datetime import date, datetime
from pathlib import Path

import pytest

from temps_rag import find_times
from temps_rag.times import day_number, scan

TODAY = day_number(date(2021, 11, 9))
DOCS = (Path(__file__).parents[2] / "docs" / "dates.md").read_text(encoding="utf-8")
DOCUMENTED = re.findall(r"^\|[^|\n]*\| `([^`]+)` \| ([-\d./ W]+|nothing) \|$", DOCS, re.M)
NOT_TIMES = Path(__file__).with_name("not_times.txt").read_text(encoding="utf-8").splitlines()

CASES = """
2021-03-04T10:00:00Z | 2021-03-04
Friday, the 4th of January 2019 | 2019-01-04
notes dated 2021.04 | 2021-04
Febuary 2020, lst yr and tmrw | 2020-02 2020 2021-11-10
the end of 2019 | 2019-11/2019-12
the 1994–95 season | 1994-07/1995-06
What shipped in week 12? | 2021-03-22/2021-03-28
the years ended June 30, 2021 and 2020 | 2020-07/2021-06 2019-07/2020-06
Six Months Ended June 30, 2021 2020 | 2021-01/2021-06 2020-01/2020-06
We will discuss third-quarter results. | 2021-07/2021-09
2020-08-11/12 and 1914–18 | 2020-08-11/2020-08-12 1914/1918
It applies from June. | 2021-06/..
The receipt is from June. | 2021-06
the day before yesterday | 2021-11-07
We launch in 3 weeks' time. | 2021-11-30
earlier this year | 2021
the last five working days | 2021-11-03/2021-11-09
Compare May 2021 with the same month a year earlier. | 2021-05 2020-05
How did Q2 2021 do year on year? | 2021-04/2021-06 2020-04/2020-06
gas bill March vs July? | 2021-03 2021-07
In May 1940 they invaded. In June Paris fell. | 1940-05 1940-06
one month after 31 January 2020 | 2020-02-29
JANUARY 5TH, 2020 | 2020-01-05
on the twenty-first of March, 2005 | 2005-03-21
８ Ｎｏｖ ２０２１ | 2021-11-08
5\u00a0May\u202f1990‒7\u00a0June\u00a01991 | 1990-05-05/1991-06-07
May 5 , 1990 – June 7 , 1991 | 1990-05-05/1991-06-07
Tue, 09 Nov 2021 | 2021-11-09
20210304T101500Z | 2021-03-04
15 March 44 BC | -0043-03-15
25 December 800 | 0800-12-25
01.02.2019 - 15.03.2019 | 2019-02-01/2019-03-15
2019-01-01/2019-06-30 | 2019-01/2019-06
05/2018 - 03/2020 | 2018-05/2020-03
It ran Dec 28 - Jan 3, 2020. | 2019-12-28/2020-01-03
between the 21st and 23rd of June | 2021-06-21/2021-06-23
He played there from 1998-99 to 2003-04. | 1998/2004
from Monday to Wednesday last week | 2021-11-01/2021-11-03
from 27 BC to AD 14 | -0026/0014
Q3 2022 to 44 BC | 2022-07/2022-09 -0043
He won in 1994, 1996 and 1998. | 1994 1996 1998
in May, June and July 1944 | 1944-05 1944-06 1944-07
Jan 2020 - Present | 2020/..
(1999–) | 1999/..
from 2010 onwards | 2010/..
post-2008 rules and pre-1990 cars | 2009/.. ../1989
no later than 30 June 2022 | ../2022-06
after the 1994 election | 1994
a letter from 1994 | 1994
the 1960s and 70s | 1960/1969 1970/1979
the mid-to-late 1980s | 1983/1989
in the 5th century BC | -0499/-0400
in the winter of 1941-42 | 1941-12/1942-02
3Q22, Q3'22, FY22 Q3 and 2022Q3 | 2022-07/2022-09 2022-07/2022-09 2022-07/2022-09 2022-07/2022-09
Q1-Q3 2021 | 2021-01/2021-09
the 4th quarter of last year | 2020-10/2020-12
the 2018–19 Premier League | 2018-07/2019-06
ISO week 53 of 2020 | 2020-12-28/2021-01-03
the first three months of 2021 | 2021-01/2021-03
Thanksgiving 2021 | 2021-11-25
Labor Day 2021 weekend | 2021-09-04/2021-09-06
next Tuesday, last Tuesday, this Tuesday | 2021-11-16 2021-11-02 2021-11-09
last November, next November, this November | 2020-11 2022-11 2021-11
last winter | 2020-12/2021-02
trailing twelve months revenue | 2020-11-09/2021-11-09
Net rose 12% from the year-earlier quarter. | 2020-07/2020-09
We need it by end of month. | 2021-11-23/2021-11-30
late nineties web design | 1997/1999
I saw her last week. | 2021-11-01/2021-11-07
It's next week. | 2021-11-15/2021-11-21
In a Friday statement he quit. | 2021-11-05
two and a half years ago | 2019-05
a week ago today | 2021-11-02
a week from Friday | 2021-11-19
The results are due in a month. | 2021-12-09
Officials said Monday that the vote will be held Thursday. | 2021-11-08 2021-11-11
As of Sunday evening, all four are in hospital. | 2021-11-07
The company said it would close the plant in March. | 2022-03
Can we meet on Friday? | 2021-11-12
What did I cook on Friday? | 2021-11-05
what happened in may? | 2021-05
How did January compare with June? | 2021-01 2021-06
Who won the World Cup 2018? | 2018
I went on March 15th and again on the 22nd. | 2021-03-15 2021-03-22
They won 9–7 in 1983. | 1983
It is based on the original 1965 design. | 1965
The hall dates back to 1476. | 1476
from 664 b.c.e. to 250 c.e. | -0663/0250
The 2019 edition of the festival sold out. | 2019
It struck at 4:24 (2024 Friday, UTC). | 2021-11-05
a year after 29 February 2020 | 2021-02-28
3 days before 1 March 2020 | 2020-02-27
6 year and 1 month before Jul, 1638 | 1632-06
on 2016 10 16 | 2016-10-16
20161016 | 2016-10-16
notes from 2021.04 | 2021-04
dated 04.2021 | 2021-04
It shipped on 10/28. | 2021-10-28
05-Aug-16 | 2016-08-05
Sep-23-2020 | 2020-09-23
2020/23/Sep | 2020-09-23
September-2020-23 | 2020-09-23
15 April of 87 | 1987-04-15
on twenty five January 1986 | 1986-01-25
Jan, 2010 | 2010-01
Dec. 31 , 1994 | 1994-12-31
on January twenty five, 1986 | 1986-01-25
2019/Aug/01 | 2019-08-01
23-2020-September | 2020-09-23
It shipped in October. | 2021-10
the last business day of October 2021 | 2021-10-29
the '90s | 1990/1999
the nineteen-sixties | 1960/1969
1H21 | 2021-01/2021-06
the third quarter of 2022 | 2022-07/2022-09
quarter 3 of 2021 | 2021-07/2021-09
2022-Q3 | 2022-07/2022-09
the 2019 fiscal year | 2019
academic year 2019-2020 | 2019-07/2020-06
week 3 of 2027 | 2027-01-18/2027-01-24
the second half of the 19th century | 1850/1899
in the late 1970s | 1977/1979
at the end of 2019 | 2019-11/2019-12
by year-end | 2021-11/2021-12
the turn of the 20th century | 1895/1904
the rest of the year | 2021-11-09/2021-12-31
the first Monday of June 2020 | 2020-06-01
the week of 3 March 2021 | 2021-03-01/2021-03-07
next week on Wednesday | 2021-11-17
It failed on Friday night. | 2021-11-05
the summer of 1969 | 1969-06-01/1969-08-31
in 2019 spring | 2019-03-01/2019-05-31
YTD 2021 | 2021-01-01/2021-11-09
Sales rose in the latest quarter. | 2021-07/2021-09
Sales rose during the year. | 2021
yesterday evening | 2021-11-08
It rained over the weekend. | 2021-11-06/2021-11-07
at the moment | 2021-11-09
three days ago | 2021-11-06
AD 79 | 0079
the Song dynasty (960–1279) | 0960/1279
in the year 800 | 0800
in two thousand and five | 2005
DEC. 31 , 1994 | 1994-12-31
Sept 2019 | 2019-09
Smith,12/25/2001,5 | 2001-12-25
in nineteen ninety-six | 1996
the 19th century | 1800/1899
summer 2020 | 2020-06/2020-08
the first half of 2021 | 2021-01/2021-06
FY21 | 2021
the first week of March 2020 | 2020-03-01/2020-03-07
Segment 2021 2020 2019 | 2021 2020 2019
from March to May 2020 | 2020-03/2020-05
1914–18 | 1914/1918
2017–present | 2017/..
after 1998 | 1999/..
last spring | 2021-03/2021-05
these two weeks | 2021-10-26/2021-11-09
currently | 2021-11-09
the previous working day | 2021-11-08
the same month last year | 2020-11
Q1 vs Q3? | 2021-01/2021-03 2021-07/2021-09
It was done on Friday, 28-year-old Khan said. | 2021-11-05
I wore them on the 2nd and 5th. | 2021-11-02 2021-11-05
What changed in the past day? | 2021-11-08/2021-11-09
three mths ago and lst fall | 2021-08 2020-09/2020-11
31 February 2020, 29 February 2021, 2021-13-45 and 2021-W53 |
99999999 years ago |
the past 99999999 years |
"""

STORIES = [
    ("It began on 7 December 1941. In January they met.", "1941-12-07 1942-01"),
    (
        "On 5 May 1990 he left. The next day he was back. Two weeks later he died.",
        "1990-05-05 1990-05-06 1990-05-20",
    ),
    (
        "She left in 1990. The following year she married. That summer they moved.",
        "1990 1991 1991-06/1991-08",
    ),
    ("She left in 1990. The next day she married.", "1990"),
    ("In April 2003 it fell, as Kabul had a year earlier. In May it was over.", "2003-04 2002 2003-05"),
    (
        "On 10 March 1975 he attacked, ahead of a campaign in 1976. It ended on 11 March. "
        "By 30 April 1975 all was over.",
        "1975-03-10 1976 1975-03-11 1975-04-30",
    ),
    ("In the 2019/20 season he scored. The following season he left.", "2019-07/2020-06 2020-07/2021-06"),
    ("# 2018\nIn March we moved.\nIn November we hired.", "2018 2018-03 2018-11"),
    ("March 2020:\n- On the 5th we closed.", "2020-03 2020-03-05"),
    (
        "## 2019-03-04\nWe fixed it yesterday.\n## 2019-04-01\nWe ship tomorrow.",
        "2019-03-04 2019-03-03 2019-04-01 2019-04-02",
    ),
]


def test_the_docs_tables_are_found():
    assert len(DOCUMENTED) == len(re.findall(r"^\|[^|\n]*\| `[^`]+` \|[^|\n]*\|$", DOCS, re.M)) > 40


@pytest.mark.parametrize(("text", "expected"), DOCUMENTED)
def test_documented_example(reads, text, expected):
    reads(text, expected.replace("nothing", ""))


@pytest.mark.parametrize("line", CASES.strip().split("\n"))
def test_case(reads, line):
    text, expected = line.split(" |")
    reads(text, expected)


@pytest.mark.parametrize("text", NOT_TIMES)
def test_not_a_time(reads, text):
    reads(text, "")


@pytest.mark.parametrize("anchor", ["2021-11-09", None])
@pytest.mark.parametrize(("text", "expected"), STORIES)
def test_story_goes_on_from_its_own_times(reads, text, expected, anchor):
    reads(text, expected, anchor)


def test_a_heading_holds_until_the_next_of_its_rank(reads):
    text = "## 2019-03-04\n### Notes\nIt broke today.\n## Plans\nWe ship tomorrow."
    reads(text, "2019-03-04 2019-03-04 2021-11-10")


def test_report_goes_from_its_own_day(reads):
    reads("The firm, founded in 1985, said yesterday that sales rose in October.", "1985 2021-11-08 2021-10")


def test_no_anchor_leaves_relative_words_out(reads):
    reads("Yesterday, last week, now, two days ago, on Friday, in March, and in 1994.", "1994", None)


@pytest.mark.parametrize(
    ("text", "anchor", "expected"),
    [
        ("last month", "2021-03-31", "2021-02"),
        ("in one month", "2020-01-31", "2020-02-29"),
        ("yesterday", "2020-03-01", "2020-02-29"),
        ("It broke on 29 February.", "2021-11-09", "2020-02-29"),
        ("last week", "2021-01-01", "2020-12-21/2020-12-27"),
        ("this winter", "2021-01-15", "2020-12/2021-02"),
    ],
)
def test_month_ends_and_leap_days(reads, text, anchor, expected):
    reads(text, expected, anchor)


def test_day_order_is_settled_by_the_text_before_the_option(reads):
    reads("03/04/2021", "2021-03-04")
    reads("03/04/2021", "2021-04-03", day_first=True)
    reads("03/04/2021 or 13/04/2021", "2021-04-03 2021-04-13")
    reads("03/04/2021 or 04/13/2021", "2021-03-04 2021-04-13", day_first=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FY2021", "2020-10/2021-09"),
        ("Q1 FY21", "2020-10/2020-12"),
        ("the second quarter of fiscal 2021", "2021-01/2021-03"),
        ("this fiscal year", "2021-10/2022-09"),
        ("Q1 2021", "2021-01/2021-03"),
    ],
)
def test_fiscal_start(reads, text, expected):
    reads(text, expected, fiscal_start=10)


@pytest.mark.parametrize(
    ("text", "words", "form", "anchored"),
    [
        ("He led it in 1994.", "1994", "period", False),
        ("He led it from 1994 to 1998.", "from 1994 to 1998", "range", False),
        ("He has led it since last year.", "since last year", "since", True),
        ("He led it until 1998.", "until 1998", "until", False),
        ("He led it before the 1990s.", "before the 1990s", "before", False),
        ("He led it after May 1998.", "after May 1998", "after", False),
        ("He leads it now.", "now", "present", True),
        ("He will lead it in two weeks.", "in two weeks", "period", True),
    ],
)
def test_mention_fields(text, words, form, anchored):
    (mention,) = scan(text, TODAY)
    assert (text[mention.start : mention.end], mention.form, mention.anchored) == (words, form, anchored)
    assert (mention.opening is None) == (form in ("until", "before"))
    assert (mention.closing is None) == (form in ("since", "after"))


def test_only_an_offset_has_slack():
    assert [mention.slack for mention in scan("two months ago, not on 5 May 2020", TODAY)] == [15, 0]


@pytest.mark.parametrize("anchor", [date(2021, 11, 9), datetime(2021, 11, 9, 23, 59), "9 Nov 2021"])
def test_anchor_forms(reads, anchor):
    reads("today", "2021-11-09", anchor)


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="text must be a string"):
        find_times(b"1994")
    with pytest.raises(ValueError, match="anchor must be one day"):
        find_times("today", "2021")
    with pytest.raises(ValueError, match="cannot read 'soon'"):
        find_times("today", "soon")
    with pytest.raises(ValueError, match="fiscal_start"):
        find_times("today", fiscal_start=13)
