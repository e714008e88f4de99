from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from hypothesis import given, settings
from hypothesis import strategies as st

from temps_rag import find_times
from temps_rag.times import Conventions, day_number, scan
from temps_rag.times.days import civil, one_day
from temps_rag.times.lexicon.tables import vocabulary_of

DAYS = st.dates(date(1100, 1, 1), date(2099, 12, 31))
DAY_FORMS = [
    "{0:%Y-%m-%d}",
    "{0:%Y/%m/%d}",
    "{0:%m/%d/%Y}",
    "{0.day} {0:%B %Y}",
    "{0:%B} {0.day}, {0.year}",
    "{0:%B} {0.day} , {0.year}",
    "{0:%A, %d %b %Y}",
    "{0:%d-%b-%Y}",
    "the {1} of {0:%B}, {0.year}",
]
MONTH_FORMS = ["{0:%B %Y}", "{0:%b, %Y}", "{0:%B} of {0.year}"]
RANGES = ["from {} to {}", "between {} and {}", "{} – {}", "{}—{}", "from {} until {}", "{} through {}"]
CASES = st.sampled_from([str, str.lower, str.upper])
SPACES = st.sampled_from([" ", "\u00a0", "  ", "\u2009"])

WORDS = sorted(
    word for word, roles in vocabulary_of("en").words.items() if not roles.keys() <= {"quantity", "label"}
)
SOUP = st.lists(
    st.one_of(
        st.sampled_from(WORDS),
        st.sampled_from(["-", ",", ".", "/", "\n", "'", "(", "#", "from", "since", "before", "will", "that"]),
        st.integers(0, 2200).map(str),
    ),
    max_size=14,
).flatmap(lambda words: st.sampled_from([" ".join(words), " ".join(words).title(), "".join(words)]))


def written(day, form):
    suffix = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return form.format(day, f"{day.day}{suffix}")


def only(text, anchor=None):
    (found,) = find_times(text, anchor)
    return found.first_day.item(), found.last_day.item()


@given(DAYS, st.sampled_from(DAY_FORMS), CASES, SPACES)
def test_a_day_reads_back(day, form, case, space):
    assert only(case(f"It was signed on {written(day, form)}.").replace(" ", space)) == (day, day)


@settings(max_examples=400)
@given(DAYS, st.integers(1, 9000), st.sampled_from(DAY_FORMS), st.sampled_from(RANGES), CASES)
def test_a_range_of_days_reads_back(first, length, form, link, case):
    last = first + timedelta(length)
    assert only(case(f"It ran {link.format(written(first, form), written(last, form))}.")) == (first, last)


@given(DAYS, st.integers(1, 300), st.sampled_from(MONTH_FORMS), st.sampled_from(RANGES), CASES)
def test_a_range_of_months_reads_back(day, length, form, link, case):
    first, last = day.replace(day=1), day + relativedelta(months=length, day=31)
    assert only(case(f"It ran {link.format(written(first, form), written(last, form))}.")) == (first, last)


@given(DAYS, st.integers(1, 99), st.sampled_from(["days", "weeks", "months", "years"]), st.booleans())
def test_offsets_agree_with_dateutil(day, count, unit, later):
    moved = day + relativedelta(**{unit: count if later else -count})
    assert only(f"{count} {unit} {'after' if later else 'before'} {day:%d %B %Y}") == (moved, moved)


@given(st.dates())
def test_day_numbers_agree_with_datetime(day):
    assert one_day(day.year, day.month, day.day) == (day_number(day),) * 2
    assert civil(day_number(day)) == (day.year, day.month, day.day)


@settings(max_examples=1500)
@given(SOUP | st.text(), st.none() | st.dates().map(day_number), st.booleans(), st.integers(1, 12))
def test_any_text_gives_ordered_spans_and_days(text, anchor, question, fiscal_start):
    floor = 0
    for mention in scan(text, anchor, Conventions(fiscal_start=fiscal_start), question=question):
        assert floor <= mention.start < mention.end <= len(text)
        assert (mention.first, mention.last) != (None, None)
        assert mention.first is None or mention.last is None or mention.first <= mention.last
        floor = mention.end
