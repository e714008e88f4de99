import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from temps_rag.files import replacing, write_whole

KILLED = """
import os, pathlib, sys
from temps_rag.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os._exit(9)
"""


def names(folder):
    return sorted(each.name for each in folder.iterdir())


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_whole(path := tmp_path / "made" / "notes.txt", "Ürümqi")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text("utf-8"), names(path.parent)) == ("Ürümqi", ["notes.txt"])


def test_the_next_save_clears_what_a_killed_one_left(tmp_path):
    write_whole(path := tmp_path / "index", "old")
    assert subprocess.run([sys.executable, "-c", KILLED, path]).returncode == 9
    assert (path.read_text(), len(names(tmp_path))) == ("old", 2)
    write_whole(path, "new")
    assert (path.read_text(), names(tmp_path)) == ("new", ["index"])


def test_saves_at_once_leave_each_others_drafts_alone(tmp_path):
    with replacing(tmp_path / "slow") as draft:
        draft.write_text("slow")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(write_whole, [tmp_path / "quick"] * 20, ["quick"] * 20))
    assert [each.read_text() for each in sorted(tmp_path.iterdir())] == ["quick", "slow"]


def test_a_link_and_permissions_are_kept(tmp_path):
    write_whole(real := tmp_path / "real", "old")
    real.chmod(0o640)
    (link := tmp_path / "link").symlink_to(real)
    write_whole(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_a_folder_replaces_a_folder_but_a_file_does_not(tmp_path):
    for name in ("old", "new"):
        with replacing(tmp_path / "model") as draft:
            write_whole(draft / name, name)
    with pytest.raises(IsADirectoryError):
        write_whole(tmp_path / "model", "text")
    assert (names(tmp_path), names(tmp_path / "model")) == (["model"], ["new"])
