"""`temps-rag times TEXT`: show the times that a text names."""

import argparse
import json
import sys
from datetime import date

from temps_rag.display import one_line
from temps_rag.times import find_times


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("text", nargs="+", help="the text, or - to read it from standard input as UTF-8")
    anchor = parser.add_mutually_exclusive_group().add_argument
    anchor("--anchor", "--now", metavar="DATE", help="the day on which it was written (default: today)")
    anchor("--no-anchor", action="store_true", help="read it as an undated passage: leave relative words out")
    order = parser.add_mutually_exclusive_group().add_argument
    order(
        "--day-first",
        action="store_true",
        default=None,
        help="03/04/2020 is 3 April, unless the text shows otherwise",
    )
    order("--month-first", action="store_false", default=None, dest="day_first", help="03/04/2020 is March 4")
    add("--language", metavar="CODES", help="a code such as de, or several with commas (default: detected)")
    add("--fiscal-start", type=int, default=1, metavar="MONTH", help="the fiscal year's first month, 1 to 12")
    add("--json", action="store_true", help="print a JSON object for each time")


def run(arguments: argparse.Namespace) -> None:
    text = (
        sys.stdin.buffer.read().decode("utf-8-sig") if arguments.text == ["-"] else " ".join(arguments.text)
    )
    anchor = None if arguments.no_anchor else arguments.anchor or date.today()
    found = find_times(
        text,
        anchor,
        day_first=arguments.day_first,
        fiscal_start=arguments.fiscal_start,
        language=arguments.language,
    )
    for each in found:
        first, last = (None if day is None else str(day) for day in (each.first_day, each.last_day))
        if arguments.json:
            print(json.dumps({"text": each.text, "span": each.span, "first_day": first, "last_day": last}))
        else:
            print(f"{first or 'open':<10}  {last or 'open':<10}  {one_line(each.text)}")
    if not found:
        print("No time found.", file=sys.stderr)
