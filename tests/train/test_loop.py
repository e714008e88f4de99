import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from temps_rag import TemporalRanker
from temps_rag.cli import main
from temps_rag.train import loop
from temps_rag.train.corpus import build_corpus

FIXTURES = Path(__file__).parents[1] / "fixtures"
TINY = (FIXTURES / "tiny_recipe.toml").read_text()
PROSE = "The kiln was lit on 3 May 1994. It burned from 1994 to 1998. Nobody knows who first lit the kiln.\n"


def arguments(folder, settings=TINY, *more):
    path = folder.with_suffix(".toml")
    path.write_text(settings)
    return [
        "train",
        str(folder),
        "--recipe",
        "short",
        "--settings",
        str(path),
        "--no-timeqa",
        "--device",
        "cpu",
        *more,
    ]


def weights(folder):
    return torch.cat([each.flatten() for _, each in sorted(load_file(folder / "model.safetensors").items())])


def log(folder):
    return [json.loads(line) for line in (folder / "validation.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("train") / "model"
    assert main(arguments(folder)) == 0
    return folder


def test_training_lowers_the_loss_and_leaves_a_model_with_a_card(trained):
    assert log(trained)[-1]["loss"] < 0.8 * log(trained)[0]["loss"]
    assert "not the authors' weights" in (trained / "README.md").read_text()
    assert TemporalRanker(model=trained).rank("Who in 1996?", ["in 1996"])[0].used_module


def test_a_run_interrupted_while_saving_resumes_to_the_same_weights(trained, tmp_path, monkeypatch):
    from temps_rag.train import checkpoint

    folder, save = tmp_path / "model", checkpoint.save_file

    def dies_the_second_time(tensors, path, metadata):
        if (folder / checkpoint.CHECKPOINT).exists():
            path.write_bytes(b"half")
            raise KeyboardInterrupt
        save(tensors, path, metadata)

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "save_file", dies_the_second_time)
        assert main(arguments(folder)) == 130
    assert main(arguments(folder)) == 0
    assert [row["step"] for row in log(folder)] == [row["step"] for row in log(trained)]
    torch.testing.assert_close(weights(folder), weights(trained), atol=1e-2, rtol=0)


def test_a_checkpoint_of_format_1_still_resumes(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    shutil.copy(FIXTURES / "model_v1/checkpoint.safetensors", folder)
    assert main(arguments(folder)) == 0
    assert torch.equal(weights(folder), weights(FIXTURES / "model_v1"))


def test_resuming_under_other_settings_is_refused(trained, tmp_path, capsys):
    folder = Path(shutil.copytree(trained, tmp_path / "model"))
    assert main(arguments(folder, TINY, "--seed", "7")) == 1
    assert "another seed" in capsys.readouterr().err


def test_two_processes_under_torchrun(trained, tmp_path):
    folder = tmp_path / "model"
    launch = [
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
        "--nproc-per-node",
        "2",
    ]
    subprocess.run([sys.executable, *launch, "-m", "temps_rag", *arguments(folder)], check=True, timeout=600)
    assert [row["step"] for row in log(folder)] == [row["step"] for row in log(trained)]
    # The second process's batches are others, so they show in the weights.
    assert (weights(folder) - weights(trained)).abs().max() > 0.02


def test_the_papers_recipe_trains_one_free_gaussian(tmp_path):
    folder = tmp_path / "model"
    assert (
        main(arguments(folder, "shards = 2\ngroups_per_shard = 4\ngroups_per_batch = 4", "--recipe", "paper"))
        == 0
    )
    means, _ = loop.TempsModel.from_pretrained(folder).encode(["in 1996"], [None])
    assert means.shape == (1, 1, 32)
    assert log(folder)[-1]["step"] == 6


def test_the_bundled_model_adapts_to_unlabelled_text(tmp_path):
    (tmp_path / "notes.md").write_text(PROSE)
    folder, settings = tmp_path / "model", "groups_per_shard = 16\npasses = 1\nlearning_rate = 1e-4"
    assert (
        main(arguments(folder, settings, "--start-from", "bundled", "--text", str(tmp_path / "notes.md")))
        == 0
    )
    assert "notes.md" in (folder / "README.md").read_text()
    assert (
        TemporalRanker(scorer="temps", model=folder).rank("Who in 1996?", ["in 1997", "in 1996"])[0].index
        == 1
    )


def test_prose_as_people_save_it_gives_the_same_corpus(tmp_path):
    (tmp_path / "clean.txt").write_text(PROSE)
    (tmp_path / "SAVED.TXT").write_bytes(PROSE.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "rows.jsonl").write_text(f"\n{json.dumps({'text': PROSE})}\n\n")
    clean, *others = (
        build_corpus([tmp_path / name], None) for name in ("clean.txt", "SAVED.TXT", "rows.jsonl")
    )
    assert len(clean.dated) == 2
    assert all((each.dated, each.undated) == (clean.dated, clean.undated) for each in others)


@pytest.mark.parametrize(
    ("settings", "text", "cause"),
    [
        (TINY, "", "is empty"),
        (TINY, "Nothing here names a time.", "is empty"),
        ("learning_rat = 1", PROSE, "unknown setting 'learning_rat'"),
        ("passes = 0", PROSE, "passes = 0 is out of range"),
        ('loss = "hinge"', PROSE, "loss must be one of"),
        ("passes =", PROSE, "model.toml"),
        (TINY.replace("learning_rate = 0.01", "learning_rate = 1e15"), PROSE, "turned to NaN"),
    ],
)
def test_bad_input_names_the_cause(tmp_path, capsys, settings, text, cause):
    (tmp_path / "notes.txt").write_text(text)
    assert main(arguments(tmp_path / "model", settings, "--text", str(tmp_path / "notes.txt"))) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "model/model.safetensors").exists()
