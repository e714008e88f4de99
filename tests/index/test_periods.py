import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from temps_rag.index.periods import FOREVER, SLOTS, Periods, slots

spans = st.tuples(st.integers(-99, 99), st.integers(0, 9)).map(lambda pair: (pair[0], sum(pair)))


@given(st.lists(spans, max_size=8), spans)
def test_no_overlap_is_missed_and_few_spans_are_kept_exactly(named, window):
    periods = Periods()
    periods.put(periods.free_rows(1), [slots(named)])
    overlaps = any(first <= window[1] and last >= window[0] for first, last in named)
    if overlaps or len(named) <= SLOTS:
        assert periods.overlap(window)[0] == overlaps


def test_the_narrowest_gaps_are_bridged():
    assert slots([(0, 0), (50, 50), (53, 53), (90, 90)]) == [(0, 0), (50, 53), (90, 90)]


def test_a_deleted_row_overlaps_nothing_and_is_used_again():
    periods = Periods()
    periods.put(periods.free_rows(3), [slots([(1, 2)]), slots([(1, 2)]), slots([])])
    periods.remove(np.array([1]))
    assert periods.overlap((-FOREVER, FOREVER)).tolist() == [True, False, False]
    assert periods.free_rows(2).tolist() == [1, 3]
