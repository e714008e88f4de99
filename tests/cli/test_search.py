import json

import pytest

from temps_rag.cli import main
from temps_rag.embedding import Embedder


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.setattr("temps_rag.embedding.cache_folder", lambda: tmp_path / "cache")
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "mill.md").write_text(
        "# The mill\n\nPiet Osei was manager from 2004 to 2011.\n\n"
        "Ilse Varga was manager from 1990 to 2003.\n"
    )
    (folder / "log.csv").write_text(
        "date;text\n04/03/2024;The pump \x1b[31mfailed.\x1b[2J\n25/11/2024;The boiler failed.\n"
    )
    return folder


def test_hits_show_their_place_and_reason_and_embeddings_are_cached(notes, capsys, monkeypatch):
    command = ["search", str(notes), "Who ran the mill in 1996?", "-k", "1"]
    assert main(command) == 0
    first = capsys.readouterr()
    place, context, text, reason = first.out.strip().split("\n   ")
    assert place.startswith("1. mill.md:5 · undated")
    assert (context, text) == ("The mill", "Ilse Varga was manager from 1990 to 2003.")
    assert "1990 to 2003" in reason
    assert "4/4" in first.err

    monkeypatch.delattr(Embedder, "_compiled")
    assert main(command) == 0
    assert capsys.readouterr().out == first.out


def test_the_files_day_order_reads_the_question(notes, capsys):
    assert main(["search", str(notes), "What failed on 04/03/2024?", "--json", "--scorer", "calendar"]) == 0
    hit = json.loads(capsys.readouterr().out.splitlines()[0])
    assert (hit["file"], hit["line"], hit["date"]) == ("log.csv", 2, "2024-03-04")


@pytest.mark.parametrize(("question", "line"), [("Who ran the mill in 1996?", 4), ("Who ran it in 2006?", 2)])
def test_the_line_of_the_matching_sentence_is_cited(notes, capsys, question, line):
    (notes / "a.txt").write_text(
        "The river is wide.\nPiet ran the mill from 2004\nto 2011. Herons nest here.\n"
        "Ilse ran the mill from 1990 to 2003.\n"
    )
    assert main(["search", str(notes / "a.txt"), question, "--json", "--no-reader"]) == 0
    hit = json.loads(capsys.readouterr().out)
    assert (hit["line"], hit["page"]) == (line, None)


def test_options_reach_the_ranker(notes, monkeypatch):
    given = []

    def ranker(**options):
        given.append(
            (options["reader"], options["prefer_current"], options["language"], options["day_first"])
        )
        raise KeyboardInterrupt

    monkeypatch.setattr("temps_rag.ranker.TemporalRanker", ranker)
    for flags in ([], ["--no-reader", "--prefer-current"], ["--reader", "mine", "--language", "en-GB"]):
        main(["search", str(notes / "mill.md"), "Who?", *flags])
    assert given == [(None, False, None, None), (False, True, None, None), ("mine", False, "en-GB", True)]


def test_a_doubtful_date_in_running_text_gets_a_warning(notes, caplog):
    (notes / "memo.txt").write_text("The pump failed on 04/03/2024.")
    assert main(["search", str(notes / "memo.txt"), "What failed?"]) == 0
    assert "memo.txt: line 1: '04/03/2024' could be day first" in caplog.text


def test_a_bad_file_is_reported_and_the_rest_is_searched(notes, capsys, caplog):
    (notes / "old.txt").write_bytes(b"caf\xe9")
    assert main(["search", str(notes), "What failed yesterday?", "--now", "2024-03-05", "-k", "1"]) == 1
    assert r"The pump failed.\x1b[2J" in capsys.readouterr().out
    assert "left out old.txt: it is not UTF-8" in caplog.text


@pytest.mark.parametrize(
    ("path", "words", "message"),
    [
        ("nowhere", ["Who?"], "does not exist"),
        ("empty", ["Who?"], "no text to search"),
        ("mill.md", ["Who? " * 3000], "over the limit"),
        ("mill.md", ["Who?", "--language", "xx"], "unknown language 'xx'"),
        ("mill.md", ["Who?", "--half-life", "0"], "half_life must be a positive number"),
        ("mill.md", [" "], "the question is empty"),
        ("mill.md", ["Who?", "--now", "soon"], "not an ISO date"),
        ("mill.md", ["Who was manager on 04/03/1996?"], "the question, '04/03/1996', could be day first"),
    ],
)
def test_bad_input_names_the_cause(notes, capsys, path, words, message):
    (notes / "empty").mkdir()
    assert main(["search", str(notes / path), *words]) == 1
    assert message in capsys.readouterr().err


def test_files_of_other_kinds_are_named_once(notes, caplog):
    for name in ("plan.docx", *(f"{number}.png" for number in range(7))):
        (notes / "empty" / name).parent.mkdir(exist_ok=True)
        (notes / "empty" / name).touch()
    main(["search", str(notes / "empty"), "Who?"])
    assert caplog.messages == [
        "skipped 8 file(s) of a kind that is not read: "
        "0.png, 1.png, 2.png, 3.png, 4.png and 2 more; plan.docx"
    ]


def test_a_half_life_puts_the_newer_first(notes, capsys):
    (notes / "a.csv").write_text("date,text\n2020-01-01,The pump failed.\n2024-01-01,A pump was loud.\n")
    for flags, line in (([], 2), (["--half-life", "90"], 3)):
        main(["search", str(notes / "a.csv"), "The pump failed", "--json", "--now", "2024-02-01", *flags])
        assert json.loads(capsys.readouterr().out.splitlines()[0])["line"] == line
