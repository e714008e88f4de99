import copy
import json
import pickle
from pathlib import Path
from zipfile import ZipFile

import pytest

from temps_rag.index import TemporalIndex
from temps_rag.index.vectors import Vectors
from temps_rag.ranker import TemporalRanker
from temps_rag.scoring import passage

AXIS = [1, 0, 0]
IN_1996 = "Who managed the mill in 1996?"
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
    twin = duplicate(mill)
    assert twin.search(IN_1996, AXIS) == mill.search(IN_1996, AXIS)
    assert (twin.delete(["ilse"]), len(twin), len(mill)) == (1, 2, 3)


def test_a_search_reads_no_passage_again(mill, saved, monkeypatch):
    expected = mill.search(IN_1996, AXIS)
    passage.forget_passages()
    monkeypatch.delattr(passage, "scan")
    assert TemporalIndex.load(saved, ranker=CALENDAR).search(IN_1996, AXIS) == expected


def test_a_folder_is_no_place_to_save(mill, tmp_path):
    with pytest.raises(IsADirectoryError, match="saved as one file"):
        mill.save(tmp_path)


def test_an_empty_index_saves_and_loads(index, tmp_path):
    index.save(tmp_path / "new" / "empty")
    assert len(TemporalIndex.load(tmp_path / "new" / "empty")) == 0


def test_format_1_still_opens():
    index = TemporalIndex.load(Path(__file__).parents[1] / "fixtures" / "index_v1.zip", ranker=CALENDAR)
    hits = index.search(IN_1996, AXIS)
    assert (hits[0].id, hits[0].metadata, len(hits)) == ("ilse", {"tenant": "b"}, 3)
    assert hits[0].date == {"start": "2015-01-01", "end": "2015-12-31"}


def test_a_newer_format_is_refused(saved):
    rewrite(saved, "index.json", lambda content: json.dumps({"format_version": 2}))
    with pytest.raises(ValueError, match=r"format version 2, newer .* Upgrade"):
        TemporalIndex.load(saved)


def test_a_changed_byte_is_reported_or_harmless(mill, saved):
    whole, expected, reported = saved.read_bytes(), mill.search(IN_1996, AXIS), 0
    for at in range(0, len(whole), 3):
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            assert TemporalIndex.load(saved, ranker=CALENDAR).search(IN_1996, AXIS) == expected
        except ValueError as error:
            assert "mill.index is damaged" in str(error)
            reported += 1
    assert reported > len(whole) / 6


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


def test_conventions_are_saved_and_a_clash_is_refused(tmp_path):
    TemporalIndex(ranker=TemporalRanker(day_first=True)).save(tmp_path / "uk")
    assert TemporalIndex.load(tmp_path / "uk").ranker.conventions.day_first
    with pytest.raises(ValueError, match="day_first=True"):
        TemporalIndex.load(tmp_path / "uk", ranker=CALENDAR)
