"""The report of an audit: what dates the chunks, how they spread over time, and what looks wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from temps_rag.clock import Now, read_clock
from temps_rag.display import one_line
from temps_rag.documents.audit.findings import Checks, Finding, counted, from_warnings
from temps_rag.documents.audit.survey import UNDATED, Document, survey
from temps_rag.documents.chunks import Chunk
from temps_rag.eval.report import Summary, Table
from temps_rag.times import Conventions, DateKey

_MOST_BARS, _BAR_WIDTH = 16, 40
# Each width of a bar, as a numpy unit and a number of them.
_STEPS = [("D", 1), ("D", 7), ("M", 1), ("M", 3), *(("Y", years) for years in (1, 2, 5, 10, 25, 100, 1000))]


class Audit(Summary):
    def _parts(self) -> Iterator[Table | str]:
        totals = f"{counted(self['chunks'], 'chunk')} of {counted(self['documents'], 'document')}"
        yield Table(
            f"{totals}: {_percent(self['dated_share'])} dated",
            [
                {"dated by": source, "chunks": f"{count:,}", "share": _percent(count / self["chunks"])}
                for source, count in self["dated_by"].items()
            ],
        )
        most = max(self["histogram"].values(), default=1)
        yield Table(
            "Over time",
            [
                {"from": start, "chunks": f"{count:,}", "": "#" * -(-count * _BAR_WIDTH // most)}
                for start, count in self["histogram"].items()
            ],
        )
        for number, finding in enumerate(self["findings"], start=1):
            lines = f"{number}. {finding['message']}", f"Example: {finding['example']}", finding["remedy"]
            yield "\n   ".join(one_line(line, 400) for line in lines)
        if not self["findings"]:
            yield "Nothing looks wrong."


def audit_chunks(
    chunks: Sequence[Chunk],
    date_key: DateKey,
    conventions: Conventions,
    *,
    now: Now,
    version_key: str | None,
    progress: bool,
) -> Audit:
    if not chunks:
        raise ValueError("There are no chunks to audit. Pass what your splitter returned.")
    today, documents = read_clock(now).today, []
    warnings: set[str] = set()
    with tqdm(total=len(chunks), desc="auditing", unit="chunk", delay=1, disable=not progress) as bar:
        for document in survey(chunks, date_key, conventions, warnings.add):
            documents.append(document)
            bar.update(len(document.chunks))
        checks = Checks(documents, conventions, today, version_key)
        return summarise(documents, [*from_warnings(warnings), *checks.findings()])


def summarise(documents: Sequence[Document], findings: Iterable[Finding]) -> Audit:
    chunks = [chunk for document in documents for chunk in document.chunks]
    sources = Counter(chunk.dated_by for chunk in chunks)
    starts = (next((day for day in chunk.days or () if day is not None), None) for chunk in chunks)
    return Audit(
        chunks=len(chunks),
        documents=len(documents),
        dated_share=1 - sources[UNDATED] / len(chunks) if chunks else 0.0,
        dated_by=dict(sources.most_common()),
        histogram=_histogram([day for day in starts if day is not None]),
        findings=list(findings),
    )


def _histogram(days: Sequence[int]) -> dict[str, int]:
    """Chunks by the start of each period. Far outliers get their own bars, so as not to hide the rest."""
    if not days:
        return {}
    dates = np.sort(np.array(days, "M8[D]"))
    low, high = dates[len(dates) // 50], dates[-1 - len(dates) // 50]
    usual = dates[(low - (high - low) / 2 <= dates) & (dates <= high + (high - low) / 2)]
    for unit, width in _STEPS:
        # Bars start on round years and on Mondays, and numpy counts from Thursday, 1970-01-01.
        shift = {"Y": 1970, "D": 3}.get(unit, 0)
        first, last = (usual[[0, -1]].astype(f"M8[{unit}]").astype(int) + shift) // width
        if last - first < _MOST_BARS:
            break
    edges: Any = (np.arange(first, last + 2) * width - shift).astype(f"M8[{unit}]")
    earlier, *counts, later = np.diff(
        [0, *np.searchsorted(dates, edges.astype("M8[D]")), len(dates)]
    ).tolist()
    bars = dict(zip(map(str, edges), counts, strict=False))
    return ({"earlier": earlier} if earlier else {}) | bars | ({"later": later} if later else {})


def _percent(share: float) -> str:
    """Never 0% or 100% unless that is exact."""
    return f"{min(max(share, 0.001), 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"
