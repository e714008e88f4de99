import copy
import json
import pickle
import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from temps_rag import TemporalRanker
from temps_rag.eval import timeqa
from temps_rag.eval.retrievers import retrieve
from temps_rag.model import TempsModel
from temps_rag.model.bert import Bert
from temps_rag.model.compiled import CompiledModule
from temps_rag.model.folder import ModelFolder
from temps_rag.model.hub import BACKBONE, BUNDLED, ENCODER_FILES, fetch
from temps_rag.model.network import TempsNetwork

FIXTURES = Path(__file__).parents[1] / "fixtures"
QUERY, PASSAGES = "Who led it in 1996?", ["She led it in 2011.", "He led it from 1994 to 1998."]
TEXTS = [
    "Hi.", "He led the firm from 1994 to 1998, and then retired to Ürümqi.", "", "It closed last month.",
    "She joined in May 2003.", "until last Friday?", "\ud800 1984 " * 500, "since the 1990s",
]  # fmt: skip


@pytest.fixture(scope="module")
def model():
    return TempsModel.from_pretrained()


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(BUNDLED, tmp_path / "model"))


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def randomised(folder):
    generator = torch.Generator().manual_seed(0)
    weights = load_file(folder / "model.safetensors")
    noise = {name: 0.1 * torch.randn(each.shape, generator=generator) for name, each in weights.items()}
    save_file(noise, folder / "model.safetensors")
    return folder


@pytest.mark.parametrize(
    "shape",
    [
        None,
        {"backbone_layers": 6, "mixing_layers": 0, "spells_numbers": False, "dimensions": 32},
        {"backbone_layers": 0, "mixing_layers": 1, "token_width": 8, "max_tokens": 5},
    ],
    ids=["bundled", "paper", "shallow"],
)
def test_onnx_runtime_computes_what_torch_does(model, shape, tmp_path):
    if shape:
        torch.manual_seed(0)
        network = TempsNetwork(replace(model._network.config, **shape), model._backbone.width)
        model = TempsModel(model._backbone, network)
    model.save_pretrained(tmp_path)
    compiled = CompiledModule(ModelFolder(tmp_path), Bert(fetch(BACKBONE, ENCODER_FILES)), int8=False)
    anchors = [None, 18_000] * 4
    expected = TempsModel.from_pretrained(tmp_path, device="cpu")._read(TEXTS, anchors)
    for ours, theirs in zip(compiled.read(TEXTS, anchors), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3)


def test_int8_reads_the_same_times_and_a_text_the_same_in_any_company(model):
    compiled = CompiledModule(ModelFolder(None), Bert(fetch(BACKBONE, ENCODER_FILES)))
    texts = [f"It closed in {month} {year}." for month in ("May", "October") for year in range(1901, 2030, 7)]
    anchors = [None] * len(texts)
    ours, theirs = (read(texts, anchors) for read in (compiled.read, model._read))
    # The span's middle, in days. The other two facets are far wider, so rounding moves them more.
    np.testing.assert_allclose([each.mean[0] for each in ours], [each.mean[0] for each in theirs], atol=10)
    assert compiled.read(texts[:1], [None])[0].mean.tolist() == ours[0].mean.tolist()


def test_the_anchor_moves_relative_words_and_no_others(model):
    anchors = [date(2020, 11, 9), date(2021, 11, 9)]
    means, _ = model.encode(["It closed last month."] * 2 + ["It closed in May 1994."] * 2, anchors * 2)
    days = means[:, 0, 0].astype("M8[D]")
    misses = days - np.array(["2020-10-16", "2021-10-16", "1994-05-16", "1994-05-16"], dtype="M8[D]")
    assert np.abs(misses.astype(int)).max() < 20


def test_an_undated_text_is_wide(model):
    _, deviations = model.encode(["The firm makes glass.", "The firm made glass in 1994."], [None, None])
    assert (deviations[0] > 20 * deviations[1]).all()


def test_a_pickle_names_no_private_class_and_reads_the_same(model):
    pickled = pickle.dumps(model)
    assert b"temps_rag.model." not in pickled
    np.testing.assert_array_equal(
        pickle.loads(pickled).encode(TEXTS[:1], [None]), model.encode(TEXTS[:1], [None])
    )


def test_the_first_release_s_pickled_state_reads_the_same(model):
    """Rebuilt here, since a real one has 100 MB."""
    backbone, restored = copy.copy(model._backbone), TempsModel.__new__(TempsModel)
    del backbone._cut
    backbone._layers = [pickle.loads(b"ctemps_rag.model.backbone\n_Layer\n.")()]
    restored.__setstate__({"_backbone": backbone, "_network": model._network})
    np.testing.assert_array_equal(restored.encode(TEXTS[:1], [None]), model.encode(TEXTS[:1], [None]))


def test_a_saved_model_with_its_backbone_reads_the_same(model, tmp_path, monkeypatch):
    model.save_pretrained(tmp_path, with_backbone=True)
    assert (tmp_path / "model.safetensors").stat().st_mode == (tmp_path / "config.json").stat().st_mode
    monkeypatch.setattr("temps_rag.model.hub._from_hub", None)
    loaded = TempsModel.from_pretrained(tmp_path)
    np.testing.assert_allclose(
        loaded.encode(PASSAGES, [None] * 2), model.encode(PASSAGES, [None] * 2), rtol=1e-5
    )
    assert TemporalRanker(scorer="temps", model=tmp_path).rank(QUERY, PASSAGES)[0].index == 1


def test_a_folder_of_format_1_still_opens_and_reads_the_same():
    expected = json.loads((FIXTURES / "model_v1/expected.json").read_text())
    model = TempsModel.from_pretrained(FIXTURES / "model_v1", device="cpu")
    found = model.encode(expected["texts"], [date(2021, 11, 9)] * len(expected["texts"]))
    np.testing.assert_allclose(found, [expected["means"], expected["deviations"]], rtol=1e-3)


def test_random_weights_change_the_defaults_ranking(folder):
    rows = [json.loads(line) for line in (FIXTURES / "ranking_more.jsonl").read_text("utf-8").splitlines()]
    asked = [(row["query"], row["passages"], row.get("dates")) for row in rows]
    trained, noise = (
        [ranker.rank(query, passages, dates=dates, now="2026-12-25") for query, passages, dates in asked]
        for ranker in (TemporalRanker(reader=False), TemporalRanker(reader=False, model=randomised(folder)))
    )
    assert sum(ours != theirs for ours, theirs in zip(trained, noise, strict=True)) > 10


def test_random_weights_change_the_defaults_ranking_on_timeqa(folder, shared_data):
    found = retrieve(timeqa.load("train", shared_data / "timeqa"), "bm25")[::40]
    trained, noise = (
        [[result.index for result in ranker.rank(each.query, each.texts, top_n=5)] for each in found]
        for ranker in (TemporalRanker(), TemporalRanker(model=randomised(folder)))
    )
    assert sum(ours != theirs for ours, theirs in zip(trained, noise, strict=True)) >= 3


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), "has no model.safetensors"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"\x10" * 100), "truncated or damaged"),
        (lambda folder: (folder / "config.json").write_text("{"), "config.json is damaged"),
        (lambda folder: (folder / "config.json").write_text("{}"), "not a temps-rag model"),
        (lambda folder: edit_config(folder, format_version=2), "format version 2, newer"),
        (lambda folder: edit_config(folder, anchor_base=float("nan")), "unexpected anchor_base = nan"),
        (lambda folder: edit_config(folder, width=7), "does not fit its config.json"),
        (lambda folder: edit_config(folder, backbone_fingerprint="0"), "wrong backbone"),
        (lambda folder: edit_config(folder, backbone="/no/backbone"), 'scorer="calendar" needs no model'),
    ],
)
def test_a_damaged_folder_names_the_cause(folder, damage, cause):
    damage(folder)
    with pytest.raises((ValueError, OSError), match=cause):
        TemporalRanker(model=folder).rank(QUERY, PASSAGES)
    with pytest.raises((ValueError, OSError), match=cause):
        TempsModel.from_pretrained(folder)


def test_a_backbone_that_cannot_be_downloaded_names_the_calendar_scorer(folder, monkeypatch):
    edit_config(folder, backbone="temps-rag-tests/absent")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(OSError, match=r'scorer="calendar".*cannot be downloaded'):
        TemporalRanker(model=folder).load()


def test_an_unknown_device_is_named():
    with pytest.raises(ValueError, match="device='abacus'"):
        TemporalRanker(device="abacus").load()


class Shouting:
    """A foreign model, to which only shouting matters."""

    def __init__(self, deviation=1.0):
        self.deviation = deviation

    def encode(self, texts, anchors):
        means = torch.tensor([[5.0 * text.count("HE")] * 4 for text in texts], requires_grad=True)
        return means, np.full((len(texts), 4), self.deviation)


def test_any_object_that_gives_gaussians_is_a_model():
    passages = ["HE led it in 1996.", "She led it in 2011."]
    assert TemporalRanker(scorer="temps", model=Shouting()).rank(QUERY, passages)[0].index == 1
    assert TemporalRanker(model=Shouting()).rank(QUERY, passages)[0].used_module
    with pytest.raises(ValueError, match="deviation that is not positive"):
        TemporalRanker(model=Shouting(0.0)).rank(QUERY, passages)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_cuda_reads_as_the_cpu_does():
    on_cpu, on_gpu = (
        TempsModel.from_pretrained(device=name).encode(PASSAGES, [None] * 2) for name in ("cpu", "cuda")
    )
    np.testing.assert_allclose(on_gpu, on_cpu, rtol=1e-2)
