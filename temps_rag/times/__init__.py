"""From text or metadata to runs of days."""

from temps_rag.times.days import day_number
from temps_rag.times.expressions import TimeExpression, find_times
from temps_rag.times.interval import Conventions, Interval, Mention
from temps_rag.times.lexicon.tables import read_number, support
from temps_rag.times.metadata import DateKey, find_dates
from temps_rag.times.scanner import compile_rules, scan
from temps_rag.times.values import read_date, time_of_day

__all__ = [
    "Conventions",
    "DateKey",
    "Interval",
    "Mention",
    "TimeExpression",
    "compile_rules",
    "day_number",
    "find_dates",
    "find_times",
    "read_date",
    "read_number",
    "scan",
    "support",
    "time_of_day",
]
