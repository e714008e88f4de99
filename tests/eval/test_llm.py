"""The client under faults, against a stand-in server."""

import pytest

from temps_rag.eval.llm import Answer, ChatModel, RequestFailed
from temps_rag.eval.prompt import Prompt

PROMPT = Prompt("Who?", ("word " * 400, "short"))


def connect(stand_in, **options):
    return ChatModel(stand_in.url, "stand-in", **{"retries": 2} | options)


def test_greedy_decoding_and_the_penalty_for_vllm_only(stand_in):
    connect(stand_in).answer(PROMPT)
    stand_in.card |= {"owned_by": "vllm", "max_model_len": 4096}
    model = connect(stand_in)
    model.answer(PROMPT)
    usual = {"model": "stand-in", "messages": PROMPT.messages, "temperature": 0, "max_tokens": 32}
    assert stand_in.asked == [usual, usual | {"repetition_penalty": 1.0}]
    assert model.context_tokens == 4096


@pytest.mark.parametrize("fault", [(429, {}), (500, {}), (503, b"<html>busy</html>"), None])
def test_passing_faults_are_retried(stand_in, fault):
    stand_in.fault = lambda body: fault if len(stand_in.asked) == 1 else False
    assert connect(stand_in).answer(PROMPT) == Answer("John Major", "stop", cut=False)
    assert len(stand_in.asked) == 2


@pytest.mark.parametrize(
    ("fault", "message", "tries"),
    [
        ((500, {"error": {"message": "engine died"}}), "HTTP 500, engine died", 3),
        ((400, {"message": "bad role"}), "HTTP 400, bad role", 1),
        ((409, {"error": "conflict"}), "HTTP 409, conflict", 1),
        ((422, {"detail": "odd field"}), "HTTP 422, odd field", 1),
        ((200, b"<html>"), "not a chat completion", 1),
        ((200, {"choices": []}), "not a chat completion", 1),
        ((200, {"choices": [{"message": {"content": None}}]}), "no whole text", 1),
        ((200, {"choices": [{"message": {"content": "Jo"}, "finish_reason": "abort"}]}), "abort", 1),
    ],
)
def test_lasting_faults_fail_in_the_servers_words(stand_in, fault, message, tries):
    stand_in.fault = lambda body: fault
    with pytest.raises(RequestFailed, match=message):
        connect(stand_in).answer(PROMPT)
    assert len(stand_in.asked) == tries


def test_a_prompt_is_cut_to_the_stated_context(stand_in):
    stand_in.card["max_model_len"] = 500
    assert connect(stand_in).answer(PROMPT).cut
    assert 1300 < sum(len(message["content"]) for message in stand_in.asked[0]["messages"]) <= 3 * (500 - 32)
    assert "<passage>short</passage>" in stand_in.prompts[0]


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "This model's maximum context length is 512 tokens."}},
        {"message": "The decoder prompt (length 900) is longer than the maximum model length of 512."},
        {"detail": "The prompt has 900 tokens, but the model takes at most 512, prompt and answer together."},
    ],
)
def test_an_overlong_prompt_is_halved_until_it_fits(stand_in, body):
    stand_in.fault = lambda _: len(stand_in.prompts[-1]) > 700 and (400, body)
    assert connect(stand_in).answer(PROMPT).cut
    assert len(stand_in.asked) == 3
    stand_in.fault = lambda _: (400, body)
    with pytest.raises(RequestFailed, match="512"):
        connect(stand_in).answer(PROMPT)


@pytest.mark.parametrize("variable", ["VLLM_API_KEY", "OPENAI_API_KEY"])
def test_the_key_comes_from_the_environment(stand_in, monkeypatch, variable):
    stand_in.key = "made-up"
    with pytest.raises(PermissionError, match=f"HTTP 401, Unauthorized.*{variable}"):
        connect(stand_in)
    monkeypatch.setenv(variable, "made-up")
    assert connect(stand_in).answer(PROMPT).text == "John Major"


def test_loopback_is_not_sent_through_a_proxy(stand_in, dead_url, monkeypatch):
    monkeypatch.setenv("http_proxy", dead_url)
    monkeypatch.setenv("no_proxy", "")
    assert connect(stand_in).answer(PROMPT).text == "John Major"


def test_a_wrong_address(stand_in, local_server):
    with pytest.raises(ValueError, match="must look like http://"):
        ChatModel(stand_in.url.removeprefix("http://"), "stand-in")
    with pytest.raises(OSError, match="end in /v1"):
        ChatModel(stand_in.url.removesuffix("/v1"), "stand-in")
    with local_server(lambda *_: (200, b"<html>")) as url, pytest.raises(OSError, match="not an OpenAI"):
        ChatModel(url, "stand-in")
