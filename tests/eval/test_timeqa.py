import hashlib
import json
from dataclasses import replace
from datetime import date

import pytest

from temps_rag.eval import timeqa


def test_each_answer_is_a_query_over_its_article(timeqa_file):
    queries = timeqa.load(path=timeqa_file).queries
    assert len(queries) == 8
    assert (queries[1].answer, queries[1].gold, queries[1].now) == (
        "Edward Heath",
        {"a0p2": 1},
        date(2021, 11, 9),
    )
    assert queries[1].pool.passages[0].text == "Downing Street"


def test_train_leaves_out_test_articles_and_one_corpus_keeps_unasked_ones(timeqa_file):
    (article,) = json.loads(timeqa_file.read_text())
    others = [article | {"link": "/wiki/Helen_Clark"}, article | {"questions": []}]
    timeqa_file.write_text(json.dumps([article, *others]))
    train = timeqa.load("train", timeqa_file, one_corpus=True)
    assert [query.split for query in train.queries] == ["tune"] * 8
    assert (len(train.queries[0].pool.passages), train.pool_size) == (18, 200)


def test_mid_span(timeqa_file):
    benchmark = timeqa.load(path=timeqa_file)
    texts = [
        "Who from Feb 1912 to Aug 1947?",
        "Between 1990 and 1992, who?",
        "Who from 1990 to 1991?",
        "Who in 1990?",
    ]
    asked = replace(
        benchmark, queries=tuple(replace(benchmark.queries[0], id=text, text=text) for text in texts)
    )
    assert [query.text for query in timeqa.mid_span(asked).queries] == ["Who in 1929?", "in 1991, who?"]


def test_samples_are_seeded_and_nested(timeqa_file):
    benchmark = timeqa.load(path=timeqa_file)

    def ids(size, seed):
        return {query.id for query in benchmark.sample(size, seed).queries}

    assert ids(3, 1) == ids(3, 1) != ids(3, 2)
    assert ids(3, 1) < ids(5, 1) < ids(99, 1) == ids(None, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[\n{", "not valid JSON at line 2, column 2"),
        ('[{"paras": [null], "questions": []}]', "article 1: a passage must be a string, not None"),
        ('[{"paras": []}]', "article 1: the field 'questions' is missing"),
        ('[{"paras": ["a"], "questions": [["q", [{"para": 3, "answer": "x"}]]]}]', "paragraph 3"),
        ('[{"paras": ["a"], "questions": [["q", [{"para": "0", "answer": "x"}]]]}]', "whole number, not '0'"),
        ("[]", "no judged queries"),
    ],
)
def test_a_malformed_file(timeqa_file, content, message):
    timeqa_file.write_text(content)
    with pytest.raises(ValueError, match=message):
        timeqa.load(path=timeqa_file)


def test_a_local_copy_under_the_published_name_is_verified(timeqa_file):
    timeqa_file.rename(timeqa_file.with_name("human_annotated_test.json"))
    with pytest.raises(ValueError, match="bad checksum"):
        timeqa.load(path=timeqa_file.parent)


def test_one_split_is_never_taken_for_the_other(timeqa_file, monkeypatch):
    monkeypatch.setitem(timeqa.SHA256, "test", hashlib.sha256(timeqa_file.read_bytes()).hexdigest())
    with pytest.raises(ValueError, match="test file, not its train file; use --split test"):
        timeqa.load("train", timeqa_file)


def test_download_verifies_caches_and_repairs(timeqa_file, local_server, monkeypatch):
    content, paths = timeqa_file.read_bytes(), []
    replies = [(500, b""), (200, content[:-1]), (200, content), (200, content)]

    def reply(path, *_):
        paths.append(path)
        return replies.pop(0)

    with local_server(reply) as address:
        monkeypatch.setattr(timeqa, "SOURCE", address)
        monkeypatch.setitem(timeqa.SHA256, "test", hashlib.sha256(content).hexdigest())
        with pytest.raises(OSError, match=r"cannot download .* --data"):
            timeqa.download()
        with pytest.raises(ValueError, match="bad checksum"):
            timeqa.download()
        assert not (timeqa_file.parent / "cache").exists()
        cached = timeqa.download()
        assert len(timeqa.load().queries) == 8
        assert paths == ["/human_annotated_test.json"] * 3
        cached.write_text("damaged")
        assert timeqa.download().read_bytes() == content


def test_the_published_counts(shared_data):
    test = timeqa.load("test", shared_data / "timeqa", one_corpus=True)
    assert (len(test.queries), len(timeqa.mid_span(test).queries)) == (887, 540)
    assert len(test.queries[0].pool.passages) == 13_335
    files = [
        (shared_data / "timeqa" / f"human_annotated_{split}.json").read_text() for split in timeqa.SHA256
    ]
    test_links, train_links = ({article["link"] for article in json.loads(file)} for file in files)
    assert test_links & train_links == timeqa._ALSO_IN_TEST
