from hypothesis import given
from hypothesis import strategies as st

from temps_rag.model.frames import CLASSES, FIELDS, IMPOSSIBLE, STARTS, name_day, namings


@given(st.integers(-200_000, 100_000), st.integers(-40_000, 40_000), st.booleans())
def test_every_naming_of_a_day_reads_back_as_that_day(anchor, offset, anchored):
    day, checked = anchor + offset // 17 ** (offset % 3), 0
    for naming in namings(day, anchor if anchored else None, day + abs(offset) % 900):
        if naming[0][0] == IMPOSSIBLE:
            continue
        for alternative in range(3):
            fields = dict.fromkeys(FIELDS, 0)
            for classes in naming:
                chosen = classes[alternative] if classes[alternative] < CLASSES else classes[0]
                for name, start in STARTS.items():
                    if start <= chosen < start + FIELDS[name]:
                        fields[name] = chosen - start
            assert name_day(fields, anchor, day + abs(offset) % 900) == day
            checked += 1
    assert checked
