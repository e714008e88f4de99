import re

from temps_rag.cli import main


def shown(capsys, monkeypatch, *words):
    monkeypatch.setenv("COLUMNS", "300")
    assert main(["demo", *words]) == 0
    return capsys.readouterr().out


def test_time_brings_each_answer_to_the_top(capsys, monkeypatch):
    firsts = re.findall(r"│ 1 │ (.*?) *│ (.*?) *│", shown(capsys, monkeypatch))
    answers = ["Tobias Renk", "A power cut", "no faults", "Ines Palmqvist"]
    assert [
        (answer in before, answer in after) for answer, (before, after) in zip(answers, firsts, strict=False)
    ] == [(False, True)] * 4
    assert firsts[4][0] == firsts[4][1]


def test_markup_and_control_characters_in_a_question_stay_text(capsys, monkeypatch):
    assert "[bold]Who[/red] ran it\\x1b[2J in 1970?" in shown(
        capsys, monkeypatch, "[bold]Who[/red] ran it\x1b[2J in 1970?"
    )
