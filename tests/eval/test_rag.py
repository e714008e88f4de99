"""`eval/run_rag.py`: answers from a real server, and faults from a stand-in."""

import json
import subprocess
import sys
import threading
import time

import pytest

from temps_rag.eval import timeqa
from temps_rag.eval.arms import RANKERS, rerank
from temps_rag.eval.frameworks import FRAMEWORKS
from temps_rag.eval.retrievers import retrieve


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def words(timeqa_file, stand_in, out):
    server = ["--llm-url", stand_in.url, "--model", "stand-in", "--retries", "0"]
    return [
        *server,
        "--data",
        timeqa_file,
        "--retriever",
        "bm25",
        "--arms",
        "retriever",
        "gold",
        "--out",
        out,
    ]


def test_a_real_server(run_rag, timeqa_file, free_url, out, read_tables, capsys):
    server = (
        "--serve",
        "transformers",
        "--llm-url",
        free_url,
        "--model",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
    )
    options = (
        "--retriever",
        "minilm",
        "--arms",
        "retriever",
        "combined",
        "gold",
        "--limit",
        2,
        "--max-tokens",
        8,
    )
    assert run_rag(*server, *options, "--data", timeqa_file, "--out", out) == 0
    saved = read_tables(out)
    arms = {row["arm"]: row for row in saved["Answers"]}
    assert [(row["answered"], row["failed"]) for row in arms.values()] == [(2, 0)] * 3
    assert arms["combined"]["gold given"] == 1
    assert arms["gold"]["containment"] > 0
    assert [len(row["passages"]) for row in saved["queries"]] == [5, 5, 1] * 2
    assert "| arm | EM | F1 | containment |" in (out / "report.md").read_text()
    assert "containment" in capsys.readouterr().out
    assert "prime minister" not in (out / "report.json").read_text()


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize("arm", RANKERS)
def test_each_framework_gives_the_rankers_top_five(timeqa_file, framework, arm):
    found = retrieve(timeqa.load(path=timeqa_file), "bm25")
    expected = [ranking.order[:5].tolist() for ranking in rerank(arm, found, {})]
    assert [FRAMEWORKS[framework](each, 5, RANKERS[arm]) for each in found] == expected


def test_equal_prompts_are_asked_once_and_arms_can_be_added(run_rag, words, stand_in, out, read_tables):
    words += ["--top-k", 1, "--framework", "llama-index"]
    assert run_rag(*words, "--arms", "no-passages") == 0
    assert run_rag(*words, "--arms", "no-passages", "calendar", "gold") == 0
    assert len(stand_in.prompts) == len(set(stand_in.prompts)) == 16  # calendar's top passage is the gold
    assert [(row["EM"], row["gold given"]) for row in read_tables(out)["Answers"]] == [
        (1 / 8, 0),
        (1 / 8, 1),
        (1 / 8, 1),
    ]
    settings = json.loads((out / "run.json").read_text())["settings"]
    assert settings.keys() >= {"SHA-256", "versions", "prompt", "model", "retriever", "limit"}


def test_failures_are_counted_not_scored_and_retried_later(
    run_rag, words, stand_in, out, read_tables, capsys
):
    stand_in.fault = lambda body: "in 1965?" in body["messages"][-1]["content"] and (500, {"error": "no"})
    assert run_rag(*words) == 1
    assert "2 of the requests failed" in capsys.readouterr().err
    saved = read_tables(out)
    assert [(row["EM"], row["answered"], row["failed"]) for row in saved["Answers"]] == [(1 / 7, 7, 1)] * 2
    assert saved["Failed requests"] == [{"prompts": 2, "reason": "HTTP 500, no"}]
    assert saved["queries"][0]["EM"] is None
    stand_in.fault = lambda body: False
    assert run_rag(*words) == 0
    assert len(stand_in.asked) == 16 + 2


def test_cuts_are_counted_and_concurrency_is_bounded(run_rag, words, stand_in, out, read_tables):
    slots, crowded = threading.Semaphore(2), []

    def busy(body):
        crowded.append(not slots.acquire(blocking=False))
        time.sleep(0.01)
        slots.release()
        return len(body["messages"][-1]["content"]) > 300 and (400, {"message": "the prompt is too long"})

    stand_in.fault = busy
    assert run_rag(*words, "--concurrency", 2) == 0
    assert [row["cut"] for row in read_tables(out)["Answers"]] == [8, 0]
    assert not any(crowded)


def test_a_killed_run_resumes(rag_script, run_rag, words, stand_in, out):
    def kill_on_the_sixth(body):
        if len(stand_in.asked) != 6:
            return False
        process.kill()
        return None

    stand_in.fault = kill_on_the_sixth
    process = subprocess.Popen([sys.executable, rag_script, *words, "--concurrency", "1"])
    assert process.wait(120) == -9
    with (out / "answers.jsonl").open("a") as file:
        file.write('{"key": "half')
    assert run_rag(*words) == 0
    answered = stand_in.prompts[:5] + stand_in.prompts[6:]
    assert len(answered) == len(set(answered)) == 16


def test_sigterm_waits_for_no_request(rag_script, words, stand_in, out):
    exited = threading.Event()

    def hang_on_the_third(body):
        if len(stand_in.asked) < 3:
            return False
        process.terminate()
        exited.wait()
        return None

    stand_in.fault = hang_on_the_third
    process = subprocess.Popen([sys.executable, rag_script, *words, "--concurrency", "1", "--retries", "5"])
    try:
        assert process.wait(120) == 130
    finally:
        exited.set()
        process.kill()
    assert (len(stand_in.asked), len((out / "answers.jsonl").read_text().splitlines())) == (3, 2)


@pytest.fixture
def answered(beir_folder):
    path = beir_folder / "queries.jsonl"
    rows = [json.loads(line) | {"answer": "sales"} for line in path.read_text().splitlines()]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return ["--data-set", "beir", "--data", beir_folder, "--now", "2024-06-01"]


def test_dates_are_shown_in_their_own_arm_alone(run_rag, words, answered, stand_in, out, read_tables):
    assert run_rag(*words, *answered, "--top-k", 1, "--no-reader", "--arms", "combined", "show-dates") == 0
    question = "</passage>\nQuestion: Today is 2024-03-20. Sales report from last month"
    assert f"<passage>Sales Sales report.{question}" in stand_in.prompts
    assert f"<passage>2024-02-15: Sales Sales report.{question}" in stand_in.prompts
    assert read_tables(out)["Paired gains over the retriever"][0]["arm"] == "show-dates, over combined"


def test_a_model_in_this_process(run_rag, words, out, read_tables):
    local = "--in-process", "--model", "google/flan-t5-small", "--context-tokens", 60
    assert run_rag(*words, *local, "--limit", 2) == 0
    retriever, gold = read_tables(out)["Answers"]
    assert (retriever["cut"], gold["cut"], gold["EM"]) == (2, 0, 1)


def test_only_options_that_were_given_are_part_of_a_run(run_rag, words, out, tmp_path):
    given = "--no-reader", "--language", "en,de", "--prefer-current", "--out", tmp_path / "other"
    assert run_rag(*words) == run_rag(*words, *given) == 0
    options = [json.loads((f / "run.json").read_text())["settings"]["options"] for f in (out, given[-1])]
    assert options == [{}, {"reader": False, "language": ["en", "de"], "prefer_current": True}]


def test_a_server_that_dies_stops_the_run(run_rag, words, stand_in, out, capsys):
    def die_after_three(body):
        stand_in.down = len(stand_in.asked) == 3
        return False

    stand_in.fault = die_after_three
    assert run_rag(*words, "--concurrency", 1) == 1
    assert "no server answers" in capsys.readouterr().err.splitlines()[-1]
    assert len((out / "answers.jsonl").read_text().splitlines()) == 3


def test_bad_input_gives_one_message_and_keeps_results(run_rag, words, stand_in, dead_url, out, capsys):
    assert run_rag(*words) == 0
    before = {path: path.read_bytes() for path in out.iterdir()}
    capsys.readouterr()
    for change, message in [
        (["--llm-url", dead_url], "no server answers"),
        (["--model", "other"], "does not serve 'other'; it has stand-in"),
        (["--limit", 3], "limit was None, is 3"),
        (["--alpha", 2], "alpha"),
    ]:
        assert run_rag(*words, *change) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert message in line
    assert {path: path.read_bytes() for path in out.iterdir()} == before
    assert len(stand_in.asked) == 16
