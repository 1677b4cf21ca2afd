import errno
import math
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from training_samples import source_text

from salstm.languages import LANGUAGES
from salstm.modelfile import load_model
from salstm.rows import Rows
from salstm.runtime import Runtime
from salstm.training import pretrain, trainer
from salstm.training.export import restore


def command(trained, out, *options):
    return ["train", f"{trained}/corpus", f"--out={out}", f"--recipe={trained}/recipe.toml", *options]


def weights(path):
    return {name: value.tobytes() for name, value in load_model(path).weights.items()}


@pytest.fixture
def interrupted(salstm, trained, tmp_path, monkeypatch):
    """The command of a run that trained to its end, but could not write its model over an earlier one."""
    (tmp_path / "model").write_text("earlier")
    arguments = command(trained, tmp_path / "model", "--steps=2")
    save_model = pretrain.save_model

    def save_to_a_full_disk(*model_and_path):
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full_disk)
            save_model(*model_and_path)

    with monkeypatch.context() as patch:
        patch.setattr(pretrain, "save_model", save_to_a_full_disk)
        assert "No space left" in salstm(*arguments, fails=True)
    return arguments


def full_disk(_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_trained_model_has_learned_and_is_served(trained):
    runtime = Runtime(trained / "model")
    ids = runtime.vocabulary.encode(source_text("unseen"), LANGUAGES["python"], "project/part.py").tolist()
    rows = Rows(runtime, len(ids))
    predictions = rows.predict(rows.read([ids])[0])
    loss = -np.mean([found.log_probabilities[token] for found, token in zip(predictions, ids[1:], strict=False)])
    assert loss < 0.6 * math.log(len(runtime.vocabulary.pieces))
    assert runtime.next_nodes(predictions[ids.index(16) - 1].features, "python")[0][0] == "parameters"
    assert (trained / "model.png").read_bytes().startswith(b"\x89PNG")
    assert not (trained / "model.checkpoint").exists()


def test_resuming_after_kills_gives_the_weights_of_an_unbroken_run(salstm, trained, tmp_path):
    arguments, checkpoint = (
        command(trained, tmp_path / "model", "--steps=150", "--resume"),
        tmp_path / "model.checkpoint",
    )
    for delay in 0.013, 0.11:
        seen = checkpoint.stat().st_mtime_ns if checkpoint.exists() else 0
        with subprocess.Popen([sys.executable, "-m", "salstm.cli", *arguments], stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not (checkpoint.exists() and checkpoint.stat().st_mtime_ns > seen):
                time.sleep(0.002)
            time.sleep(delay)
            process.kill()
        assert not (tmp_path / "model").exists()
    assert "Resuming" in salstm(*arguments)
    assert weights(tmp_path / "model") == weights(trained / "model")


def test_the_seed_matters_and_validation_is_printed(salstm, trained, tmp_path):
    for seed in 0, 1:
        printed = salstm(*command(trained, tmp_path / f"{seed}", "--steps=2", f"--seed={seed}"))
    assert weights(tmp_path / "0") != weights(tmp_path / "1")
    first_loss = float(printed.partition("step 1: c tokens ")[2].partition(",")[0])
    assert first_loss == pytest.approx(math.log(400), abs=0.2)


def test_minutes_take_the_place_of_the_presets_steps(salstm, trained, tmp_path):
    printed = salstm(*command(trained, tmp_path / "model", "--minutes=0.01"))
    assert 0 < int(printed.rpartition(": ")[2].partition(" steps")[0]) < 400


def test_two_processes_and_several_passes_learn_what_one_does(salstm, trained, tmp_path, monkeypatch):
    recipe = (trained / "recipe.toml").read_text().replace("dropout = 0.1", 'optimizer = "adamw"')
    (tmp_path / "recipe.toml").write_text(recipe)
    options = f"--recipe={tmp_path}/recipe.toml", "--steps=8"
    torchrun = ["-m", "torch.distributed.run", "--nnodes=1", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "-m", "salstm.cli"]
    arguments = command(trained, tmp_path / "two", *options)
    done = subprocess.run([sys.executable, *torchrun, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Wrote") == 1
    assert "2,048 tokens" in done.stdout
    salstm(*command(trained, tmp_path / "one", *options))
    monkeypatch.setitem(trainer.Task.tokens_a_pass, "cpu", 3 * 64)
    salstm(*command(trained, tmp_path / "passes", *options))
    # This matrix starts at zero, so it is made of the updates alone.
    one, *others = (
        restore(load_model(tmp_path / name)).layers[0].output.weight.detach() for name in ("one", "two", "passes")
    )
    for other in others:
        assert np.linalg.norm(other - one) < 0.03 * np.linalg.norm(one)


def test_a_full_disk_loses_nothing(salstm, interrupted, tmp_path):
    assert (tmp_path / "model").read_text() == "earlier"
    assert sorted(os.listdir(tmp_path)) == ["model", "model.checkpoint"]
    salstm(*interrupted, "--resume")
    assert load_model(tmp_path / "model").config.layers == "SAM"


def test_a_checkpoint_is_not_overwritten_by_another_run(salstm, interrupted, tmp_path):
    checkpoint = tmp_path / "model.checkpoint"
    saved = checkpoint.read_bytes()
    assert "Add --resume" in salstm(*interrupted, fails=True)
    assert "seed was 0" in salstm(*interrupted, "--resume", "--seed=1", fails=True)
    assert checkpoint.read_bytes() == saved


def test_a_checkpoint_that_is_newer_or_cut_short_is_refused(salstm, interrupted, tmp_path):
    checkpoint = tmp_path / "model.checkpoint"
    with safe_open(checkpoint, "np") as file:
        metadata = file.metadata()
    save_file(
        {name: value.copy() for name, value in load_file(checkpoint).items()}, checkpoint, metadata | {"version": "2"}
    )
    assert "Upgrade salstm" in salstm(*interrupted, "--resume", fails=True)
    os.truncate(checkpoint, 9000)
    assert "damaged" in salstm(*interrupted, "--resume", fails=True)


def test_a_bad_output_path_is_refused_before_training(salstm, trained, tmp_path):
    assert "is a folder" in salstm(*command(trained, tmp_path), fails=True)
    assert "is not a folder" in salstm(*command(trained, tmp_path / "gone" / "model"), fails=True)


def test_a_run_that_diverges_writes_no_model(salstm, trained, tmp_path):
    (tmp_path / "recipe.toml").write_text((trained / "recipe.toml").read_text() + "learning_rate = 1e30\n")
    arguments = command(trained, tmp_path / "model", f"--recipe={tmp_path}/recipe.toml", "--steps=10")
    assert "diverged" in salstm(*arguments, fails=True)
    assert not (tmp_path / "model").exists()


def test_without_the_extra_the_message_says_how_to_install_it(salstm, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[train]"' in salstm("eval", ".", fails=True)
