"""temps-rag-slim's metadata and messages. `.ci/run` installs it, and runs it with no torch."""

import runpy
import sys
import tomllib
from pathlib import Path

import pytest

import temps_rag.model
from temps_rag import TemporalRanker, cli
from temps_rag.embedding import Embedder

ROOT = Path(__file__).parents[1]


def test_it_has_the_same_requirements_but_for_those_that_bring_torch():
    full = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    slim = runpy.run_path(str(ROOT / "slim/slim_backend.py"))["slim_pyproject"]()["project"]
    assert (slim["name"], slim["version"]) == ("temps-rag-slim", full["version"])

    def left_out(whole, part):
        return sorted(each.partition(">")[0] for each in set(whole) ^ set(part))

    assert left_out(full["dependencies"], slim["dependencies"]) == ["torch", "transformers"]
    extras = slim["optional-dependencies"]
    assert {name: left_out(full["optional-dependencies"][name], extras[name]) for name in extras} == {
        "langchain": [],
        "llama-index": [],
        "faiss-cpu": [],
        "faiss-gpu": [],
        "search": ["sentence-transformers"],
        "eval": ["sentence-transformers"],
    }


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda _: temps_rag.model.TempsModel, "TempsModel runs on torch.*pip install torch transformers"),
        (
            lambda _: TemporalRanker(device="cuda:7").load(),
            "device='cuda:7' runs on torch.*pip install torch",
        ),
        (
            lambda folder: Embedder("owner/model", cache_dir=folder).embed_queries(["Rain."]),
            "'owner/model' runs on torch.*pip install sentence-transformers",
        ),
    ],
)
def test_what_needs_torch_says_how_to_get_it(use, message, monkeypatch, tmp_path):
    for name in ("torch", "sentence_transformers"):
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, "temps_rag.model.module", raising=False)
    with pytest.raises(ModuleNotFoundError, match=message):
        use(tmp_path)


@pytest.mark.parametrize("missing", ["ir_measures", "scipy"])
def test_a_benchmark_asks_for_its_extra_before_it_reads_any_data(missing, monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, missing, None)
    assert cli.main(["eval", "beir", "--data", str(tmp_path)]) == 1
    assert "with its 'eval' extra" in capsys.readouterr().err
