"""The days that place a retrieved passage in time."""

from dataclasses import replace
from functools import cached_property

from temps_rag.intents import Question
from temps_rag.scoring.candidate import Candidate
from temps_rag.timeline.messages import scan_by_message
from temps_rag.timeline.passage import anchor_of
from temps_rag.times import Conventions, Interval, scan
from temps_rag.times.values import in_order_of, real_date


class PassageDays:
    """Each kind is read on first use, since most passages are placed by their date alone."""

    def __init__(self, candidate: Candidate, question: Question, conventions: Conventions) -> None:
        self.candidate, self._question, self._conventions = candidate, question, conventions

    @cached_property
    def own(self) -> list[Interval]:
        """The dates of its sections, or else that of its document."""
        if self.candidate.sections:
            return list(self.candidate.sections)
        conventions = in_order_of(self._question.language, self.candidate.date, self._conventions)
        try:
            date = real_date(self.candidate.date, conventions, self._question.zone)
        except ValueError:
            return []
        return [date] if date else []

    @cached_property
    def named(self) -> list[Interval]:
        """The times in its text and headings."""
        candidate = self.candidate
        anchor = anchor_of(next(iter(self.own), None))
        conventions = replace(
            self._conventions, fiscal_start=candidate.fiscal_start or self._conventions.fiscal_start
        )
        mentions = candidate.mentions
        if mentions is None:
            mentions = scan_by_message(candidate.text, anchor, conventions)
        mentions = [*mentions, *scan(candidate.context, anchor, conventions)]
        return [Interval(each.first, each.last) for each in mentions if each.form != "present"]
