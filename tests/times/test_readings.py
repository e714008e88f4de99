"""Accounts, working days, matching periods, search words, and digits that only look like times."""

import json
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from temps_rag import find_times
from temps_rag.times import Conventions, day_number, scan
from temps_rag.times.days import working_day

TODAY = day_number(date(2021, 11, 9))

# Written on Tuesday 2021-11-09. A "¶" is a line break.
CASES = """
EPS was 9.29¶Year Ended December 31, 2020 => 2020
Total 45¶Years Ended December 31, 2020 => 2020
Three months ended July 1, 2023 => 2023-04-02/2023-07-01
for the nine¶months ended September 30,¶2020 => 2020-01/2020-09
the quarter ended March 31, 2021 => 2021-01/2021-03
The year ended 31 March 2018 has been restated. => 2017-04/2018-03
For the quarterly period ended July 1, 2023 => 2023-04-02/2023-07-01
the half-year ended 30 June 2021 => 2021-01/2021-06
the 13 weeks ended May 1, 2021 => 2021-01-31/2021-05-01
the fifty-two weeks ended January 30, 2021 => 2020-02-02/2021-01-30
the six-month period ended June 30, 2021 => 2021-01/2021-06
the year ended 2020-06-30 => 2019-07/2020-06
the year ended March 2019 => 2018-04/2019-03
Sales rose in the quarter ended September 30. => 2021-07/2021-09
Profit rose in the six months to 30 June 2021. => 2021-01/2021-06
It was extended by three months to 30 June 2021. => 2021-06-30
The school year ended in June 2020. => 2020-06
The year ended¶with a loss in March 2020. => 2020-03
six months ended June 30, 2021 and 2020 => 2021-01/2021-06 2020-01/2020-06
years ended February 29, 2020, 2019, and 2018 => 2019-03/2020-02 2018-03/2019-02 2017-03/2018-02
Years Ended May 26, 2019 and May 27, 2018 => 2018-05-27/2019-05-26 2017-05-28/2018-05-27
fiscal years ended 2019 and 2018 => 2019 2018
the three- and six-month periods ended June 30, 2021 => 2021-04/2021-06 2021-01/2021-06
In the year ended June 30, 2001, 2000 employees left. => 2000-07/2001-06
Three Months Ended September 30, 2020 2019¶Sales 775 662 => 2020-07/2020-09 2019-07/2019-09
| Years Ended March 31, | ¶ | 2019 | 2018¶Sales | 12 | 7 => 2018-04/2019-03 2017-04/2018-03
| Year Ended | ¶ | June 30, 2019 | June 30, 2018 => 2018-07/2019-06 2017-07/2018-06
| Three months ended | ¶ | 31 December | 31 December¶ | 2019 | 2018 => 2019-10/2019-12 2018-10/2018-12
Three Months Ended¶March 31,¶Percentage¶Change¶2021 2020 => 2021-01/2021-03 2020-01/2020-03
Six Months Ended¶December 31, Year Ended December 31,¶2021 2022 2023 => 2021-07/2021-12 2022 2023
Segment 2021 2020 2019¶Cloud 1,200 900 700 => 2021 2020 2019
Share Price Range 2018 2017 => 2018 2017
No interest is earned¶2019 | £m | £m => 2019
Call 020 2019 2020 for help. =>
Card 4111 2019 2020 1234 was declined. =>
in either 2018 or 2019 => 2018 2019
the third quarters of 2021 and 2020 => 2021-07/2021-09 2020-07/2020-09
Our YTD 2020 revenue fell. => 2020
We will go through third-quarter results. => 2021-07/2021-09
Welcome to our third quarter call. Revenue was good. => 2021-07/2021-09
Sales beat those of 2020. Third-quarter margin widened. => 2020 2021-07/2021-09
In 2020, third-quarter sales fell. => 2020 2020-07/2020-09
The firm grew in 1998. Its third-quarter sales fell. => 1998 1998-07/1998-09
We expect first-quarter revenue to rise. => 2022-01/2022-03
Sales rose during the quarter. => 2021-07/2021-09
He scored twice in the third quarter. =>
What happened in the second quarter? => 2021-04/2021-06
Who scored in the second quarter? =>
What shipped on the prior business day? => 2021-11-08
It cleared two working days ago. => 2021-11-05
It came 7 workdays ago. => 2021-10-29
What moved in the past 10 trading days? => 2021-10-27/2021-11-09
What is due in the next four business days? => 2021-11-10/2021-11-15
It will arrive in four business days. => 2021-11-15
We will call on the next working day. => 2021-11-10
It failed on 5 November 2021. The next business day it worked. => 2021-11-05 2021-11-08
five business days after 1 March 2021 => 2021-03-08
the last working day before Christmas 2020 => 2020-12-24
the first business day of May 2021 => 2021-05-03
Refunds take five business days. =>
Orders ship the next business day. =>
We offer next-business-day delivery. =>
It was his last working day. =>
Pay is due on the last working day of the month. =>
Where were we this time last year? => 2020-10-26/2020-11-23
What was I doing at this time last week? => 2021-11-02
What did I write on this day two years ago? => 2019-11-09
What sold in the same week last year? => 2020-11-09/2020-11-15
What did we spend in the same month in 2018? => 2018-11
How did Q2 2021 compare with the same quarter of the previous year? => 2021-04/2021-06 2020-04/2020-06
Compare February 2021 and the same period a year ago. => 2021-02 2020-02
Was last month better than the same month the year before? => 2021-10 2020-10
Sales in May 2021 beat the same month last year, as costs did the year-ago month. => 2021-05 2020-05 2020-05
Sales were up on the same period last year. => 2020
Sales rose 4% year on year in May 2021. => 2021-05
Where is purchase order PO 2019? =>
has flight lh 2014 landed? =>
Was UA 1998 cancelled? =>
What did the UK 2019 election change? => 2019
What was GE 2019 revenue? => 2019
Is GeForce NOW any good? =>
We watched Apocalypse Now on tape. =>
NOW TV raised its prices. =>
Who runs Arcadia now? => 2021-11-09
WHO RUNS ARCADIA NOW? => 2021-11-09
Who Runs Arcadia Now? => 2021-11-09
17,12/25/2001,5 => 2001-12-25
3,2001/12/25,4.50 => 2001-12-25
a,20011225,7 => 2001-12-25
9,25 Dec 2001,12 => 2001-12-25
9,Dec 25 2001,12 => 2001-12-25
rent,2021-03,950 => 2021-03
Minutes 2021.04 => 2021-04
the statement for 04.2021 => 2021-04
from 2020.11 to 2021.02 => 2020-11/2021-02
Which invoices were paid in 2020.10? => 2020-10
We upgraded to 2021.04 without trouble. =>
It needs version 2021.04 or so. =>
We ship Toolkit 2021.04 to them. =>
The total came to 2021.04 with tax. =>
It cost $2021.04 in all. =>
She sent 2020.10 euros. =>
Gold 1987.55 2011.04 1999.20 =>
The receipt is from June. => 2021-06
It applies from June. => 2021-06/..
It's probably from 1994. => 1994
Are these slides from March 2020? => 2020-03
Is this rule valid from March 2020? => 2020-03/..
Which payslips from 2019 are missing? => 2019
What was the change in costs from 2019 to 2018? => 2019 2018
In July 2022 we will publish the Q3 report. => 2022-07 2022-07/2022-09
He was mayor from 1994. => 1994/..
"""

KEYWORDS = """
standup notes August => 2021-08
standup notes august => 2021-08
gas bill March vs July => 2021-03 2021-07
gas bill march vs july => 2021-03 2021-07
may v june rainfall => 2021-05 2021-06
April gas bill => 2021-04
expenses may => 2021-05
oct payslip => 2021-10
board pack sept draft => 2021-09
Q1 vs Q3 => 2021-01/2021-03 2021-07/2021-09
electricity q2 => 2021-04/2021-06
h1 vs h2 signups => 2021-01/2021-06 2021-07/2021-12
FY22 donations => 2022
fy20 grants => 2020
Was it colder in the flat March or April? => 2021-03 2021-04
h1 vs h2 tags =>
audi q3 review =>
theresa may resignation =>
lunch with April =>
march madness rules =>
foods that may contain nuts =>
salt march =>
"""


def rows(table):
    return [line.replace("¶", "\n").split(" =>") for line in table.strip().split("\n")]


def days(text, anchor=TODAY, question=False, **options):
    found = scan(text, anchor, Conventions(**options), question=question)
    return [(str(np.datetime64(each.first, "D")), str(np.datetime64(each.last, "D"))) for each in found]


@pytest.mark.parametrize(("text", "expected"), rows(CASES))
def test_case(reads, text, expected):
    reads(text, expected)


@pytest.mark.parametrize(("text", "expected"), rows(KEYWORDS))
def test_search_words(parse_days, text, expected):
    assert days(text, question=True) == [tuple(map(str, parse_days(each))) for each in expected.split()]


@pytest.mark.parametrize(
    "head",
    [
        "Three Months Ended\nJune 30,\nSix Months Ended\nJune 30,\n2021 2020 2021 2020",
        "Three Months Ended Six Months Ended\n(In Millions) " + "Jun 30, 2021 Jun 30, 2020 " * 2,
        "Three Months Ended Six Months Ended\n" + "June 30,\n2021\nJune 30,\n2020\n" * 2,
        "Three Months Ended Six Months Ended\nJune 30, June 30, June 30, June 30,\n2021 2020 2021 2020",
        "\tThree months ended 30 June\t\tSix months ended 30 June\r\n\t2021\t2020\t2021\t2020",
    ],
)
def test_each_column_takes_the_length_above_it(reads, head):
    reads(f"{head}\nSales 2,012 1,995", "2021-04/2021-06 2020-04/2020-06 2021-01/2021-06 2020-01/2020-06")


@pytest.mark.parametrize(
    ("text", "fiscal"),
    [
        ("Q2 FY23", [True]),
        ("FY23 Q2", [True]),
        ("fiscal Q2 2023", [True]),
        ("the second quarter of fiscal year 2023", [True]),
        ("the second fiscal quarter of 2023", [True]),
        ("fiscal 2023 and 2022", [True, True]),
        ("since last fiscal year", [True]),
        ("from Q1 FY21 to Q3 FY21", [True]),
        ("the fiscal year ended June 30, 2021", [True]),
        ("Q2 2023 and the year ended June 30, 2021", [False, False]),
    ],
)
def test_what_is_marked_fiscal(text, fiscal):
    assert [mention.fiscal for mention in scan(text, TODAY)] == fiscal


@pytest.mark.parametrize(
    "text", ["the second quarter of 2021", "Q2 2021", "2Q21", "2021-Q2", "Second-quarter sales rose."]
)
def test_unmarked_quarters_can_be_fiscal(text):
    assert days(text, fiscal_start=10) == [("2021-04-01", "2021-06-30")]
    assert days(text, fiscal_start=10, fiscal_quarters=True) == [("2021-01-01", "2021-03-31")]


def test_a_calendar_quarter_stays_one():
    found = days("the second quarter of calendar 2021", fiscal_start=10, fiscal_quarters=True)
    assert found == [("2021-04-01", "2021-06-30")]


def test_the_fourth_quarter_is_reported_in_the_next_year(reads):
    reads("We will present fourth-quarter earnings.", "2020-10/2020-12", "2021-02-01")


def test_working_days_from_a_weekend(reads):
    reads("the last business day", "2021-11-12", "2021-11-14")
    reads("the last five working days", "2021-11-08/2021-11-12", "2021-11-14")


@given(st.integers(-50_000, 50_000), st.integers(-400, 400).filter(bool))
def test_working_days_agree_with_numpy(day, count):
    wanted = np.busday_offset(np.datetime64(day, "D"), count, "backward" if count > 0 else "forward")
    assert working_day(day, count) == wanted.astype(int)


def test_the_shared_cases(shared_data):
    for line in (shared_data.parent / "cases" / "times.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        found = [[str(each.first_day), str(each.last_day)] for each in find_times(row["text"], row["anchor"])]
        assert found == row["expected"], row["text"]
