import copy
import json
import pickle
from pathlib import Path
from zipfile import ZipFile

import pytest

from temps_rag.index import TemporalIndex
from temps_rag.index.vectors import Vectors
from temps_rag.ranker import TemporalRanker
from temps_rag.times import scan

AXIS = [1, 0, 0]
IN_1996 = "Who managed the mill in 1996?"
FIXTURES = Path(__file__).parents[1] / "fixtures"
CALENDAR = TemporalRanker(scorer="calendar")


@pytest.fixture
def saved(mill, tmp_path):
    mill.save(tmp_path / "mill.index")
    return tmp_path / "mill.index"


def rewrite(path, name, change):
    with ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, change(content) if member == name else content)


def test_a_loaded_index_gives_the_same_hits_and_can_change(mill, saved):
    mill.delete(["piet"])
    mill.save(saved)
    loaded = TemporalIndex.load(saved, ranker=CALENDAR)
    assert loaded.search(IN_1996, AXIS) == mill.search(IN_1996, AXIS)
    loaded.add(["Ruth managed the mill in 1980."], [AXIS], ids=["ruth"])
    assert [hit.id for hit in loaded.search("Who managed the mill?", AXIS)] == ["ruth", "ilse", "paint"]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_gives_the_same_hits_and_is_its_own(mill, duplicate):
    copied = duplicate(mill)
    assert copied.search(IN_1996, AXIS) == mill.search(IN_1996, AXIS)
    assert (copied.delete(["ilse"]), len(copied), len(mill)) == (1, 2, 3)


def test_the_ranker_gets_the_times_that_were_read_on_adding(index, tmp_path, monkeypatch):
    text = "Sales rose in Q2 FY23, after the lull from 1990 to 2003."
    index.add([text], [AXIS])
    index.save(tmp_path / "sales")
    given = []
    monkeypatch.setattr(TemporalRanker, "rank", lambda _, __, pool, **options: given.extend(pool) or [])
    TemporalIndex.load(tmp_path / "sales").search(IN_1996, AXIS)
    assert given[0].mentions == scan(text, None) != []


def test_a_folder_is_no_place_to_save(mill, tmp_path):
    with pytest.raises(IsADirectoryError, match="saved as one file"):
        mill.save(tmp_path)


def test_an_empty_index_saves_and_loads(index, tmp_path):
    index.save(tmp_path / "new" / "empty")
    assert len(TemporalIndex.load(tmp_path / "new" / "empty")) == 0


@pytest.mark.parametrize("options", [{}, {"day_first": False}, {"language": "en"}])
def test_format_1_still_opens_and_saves_as_the_new_one(options, tmp_path):
    ranker = TemporalRanker(scorer="calendar", **options)
    index = TemporalIndex.load(FIXTURES / "index_v1.zip", ranker=ranker)
    hits = index.search(IN_1996, AXIS)
    assert (hits[0].id, hits[0].metadata, len(hits)) == ("ilse", {"tenant": "b"}, 3)
    assert hits[0].date == {"start": "2015-01-01", "end": "2015-12-31"}
    painted = index.search("What was repainted on 9 February 2021?", AXIS, now="2022-01-01T00:00Z")[0]
    assert (painted.id, painted.date) == ("paint", "2021-02-10T23:30:00+00:00")
    index.save(tmp_path / "new")
    assert TemporalIndex.load(tmp_path / "new", ranker=ranker).search(IN_1996, AXIS) == hits


def test_format_2_opens():
    index = TemporalIndex.load(FIXTURES / "index_v2.zip", ranker=CALENDAR)
    assert index.search(IN_1996, AXIS)[0].id == "ilse"
    wheel = index.search("What was fixed at the mill in March 2019?", AXIS)[0]
    assert (wheel.id, wheel.metadata["fiscal_start"], len(index)) == ("wheel", 10, 4)


def test_a_newer_format_is_refused(saved):
    rewrite(saved, "index.json", lambda content: json.dumps({"format_version": 3}))
    with pytest.raises(ValueError, match=r"format version 3, newer .* Upgrade"):
        TemporalIndex.load(saved)


def test_a_changed_byte_is_reported_or_harmless(mill, saved):
    whole, expected, reported = saved.read_bytes(), mill.search(IN_1996, AXIS), 0
    for at in range(0, len(whole), 5):
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            assert TemporalIndex.load(saved, ranker=CALENDAR).search(IN_1996, AXIS) == expected
        except ValueError as error:
            assert "mill.index is damaged" in str(error)
            reported += 1
    assert reported > len(whole) / 10


@pytest.mark.parametrize("kept", [0, 100, -10])
def test_a_truncated_file_is_reported(saved, kept):
    saved.write_bytes(saved.read_bytes()[:kept])
    with pytest.raises(ValueError, match="damaged"):
        TemporalIndex.load(saved)


def test_parts_that_disagree_are_reported(saved):
    rewrite(saved, "passages.jsonl", lambda content: content.partition(b"\n")[2])
    with pytest.raises(ValueError, match="different numbers of passages"):
        TemporalIndex.load(saved)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        TemporalIndex.load(tmp_path / "nowhere")


def test_a_failed_save_leaves_the_old_file_whole(mill, saved, monkeypatch):
    def disk_full(self, file):
        file.write(b"half")
        raise OSError("No space left on device")

    before = saved.read_bytes()
    mill.delete(["ilse"])
    monkeypatch.setattr(Vectors, "write", disk_full)
    with pytest.raises(OSError, match="No space"):
        mill.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("options", [{"day_first": True}, {"fiscal_start": 4}, {"language": ["de", "en"]}])
def test_conventions_are_saved_and_a_clash_is_refused(tmp_path, options):
    ranker = TemporalRanker(scorer="calendar", **options)
    TemporalIndex(ranker=ranker).save(tmp_path / "own")
    assert TemporalIndex.load(tmp_path / "own").ranker.conventions == ranker.conventions
    with pytest.raises(ValueError, match="was built with"):
        TemporalIndex.load(tmp_path / "own", ranker=CALENDAR)
