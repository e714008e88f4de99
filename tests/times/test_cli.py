import io
import json
from datetime import date

from temps_rag.cli import main


def test_prints_a_line_for_each_time(capsys):
    assert main(["times", "It", "broke yesterday, as it had\nbefore\n1990.", "--anchor", "2021-11-09"]) == 0
    assert (
        capsys.readouterr().out == "2021-11-08  2021-11-08  yesterday\nopen        1989-12-31  before 1990\n"
    )


def test_anchor_is_today_unless_turned_off(capsys):
    before = date.today()
    main(["times", "today"])
    assert before <= date.fromisoformat(capsys.readouterr().out[:10]) <= date.today()
    assert main(["times", "today", "--no-anchor"]) == 0
    assert capsys.readouterr() == ("", "No time found.\n")


def test_json_from_standard_input_with_options(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\ufeff03/04/2021; since FY2021".encode())))
    main(["times", "-", "--json", "--day-first", "--fiscal-start", "10"])
    assert [json.loads(line) for line in capsys.readouterr().out.splitlines()] == [
        {"text": "03/04/2021", "span": [0, 10], "first_day": "2021-04-03", "last_day": "2021-04-03"},
        {"text": "since FY2021", "span": [12, 24], "first_day": "2020-10-01", "last_day": None},
    ]


def test_bad_anchor_is_named(capsys):
    assert main(["times", "today", "--anchor", "soon"]) == 1
    assert "cannot read 'soon' as a date" in capsys.readouterr().err


def test_language_and_order(capsys):
    for options, day in (
        ([], "03-04"),
        (["--language", "es"], "04-03"),
        (["--language", "es", "--month-first"], "03-04"),
    ):
        main(["times", "03/04/2021", *options])
        assert capsys.readouterr().out.startswith(f"2021-{day}")
    assert main(["times", "ayer", "--language", "xx"]) == 1
    assert "unknown language 'xx'. Full support: en, es" in capsys.readouterr().err
