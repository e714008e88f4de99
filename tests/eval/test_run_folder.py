import json
import shutil
from pathlib import Path

import pytest

from temps_rag.eval.llm import Answer
from temps_rag.eval.run_folder import open_run

SETTINGS = {"model": "small", "versions": {"openai": "1.0"}, "prompt": ["a"]}
ANSWERS = {"k1": Answer("Brasília", "stop", cut=False), "k2": Answer("It was", "length", cut=True)}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "fixtures" / "run_v1", tmp_path / "run")


def test_format_1_opens(folder):
    with open_run(folder, SETTINGS) as answers:
        assert answers.by_key == ANSWERS


def test_a_later_release_resumes_and_a_closed_run_takes_nothing(folder):
    with open_run(folder, SETTINGS | {"versions": {"openai": "1.0", "temps-rag": "9"}}) as answers:
        pass
    answers.add("late", ANSWERS["k1"])
    with open_run(folder, SETTINGS) as answers:
        assert answers.by_key == ANSWERS


def test_a_kill_at_any_byte_loses_only_an_unfinished_answer(folder):
    path = folder / "answers.jsonl"
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        with open_run(folder, SETTINGS) as answers:
            answers.add("k3", ANSWERS["k1"])
        with open_run(folder, SETTINGS) as answers:
            assert list(answers.by_key) == [*list(ANSWERS)[: whole[:size].count(b"}")], "k3"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "large"}, "model was small, is large"),
        ({"versions": {"openai": "2.0"}}, "versions: openai was 1.0, is 2.0"),
        ({"prompt": ["b"]}, "prompt differs"),
    ],
)
def test_other_settings_are_refused(folder, change, message):
    with pytest.raises(ValueError, match=message), open_run(folder, SETTINGS | change):
        pass


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("run.json", json.dumps({"format": 2}), "format 2 is newer"),
        ("run.json", "{", r"run\.json: not valid JSON"),
        ("answers.jsonl", "damaged\n", r"answers\.jsonl, line 1"),
    ],
)
def test_newer_or_damaged_files_are_refused_and_kept(folder, name, content, message):
    (folder / name).write_text(content)
    with pytest.raises(ValueError, match=message), open_run(folder, SETTINGS):
        pass
    assert (folder / name).read_text() == content


def test_one_run_at_a_time(folder):
    with open_run(folder, SETTINGS), pytest.raises(OSError, match="another run"), open_run(folder, SETTINGS):
        pass
