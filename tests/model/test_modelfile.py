import random
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file

from salstm import modelfile
from salstm.errors import SalstmError
from salstm.modelfile import BUNDLED, load_model, save_model
from salstm.trial import load_runtime


@pytest.fixture(scope="module")
def small():
    model = load_model()
    return replace(model, weights={"gain": model.weights["gain"]}, pieces=model.pieces[:300])


def test_the_bundled_model_is_one_small_file():
    assert BUNDLED.stat().st_size <= 30_000_000
    assert set(load_model().config.nodes) == {"python", "c", "java"}


def test_what_is_saved_loads_the_same(small, tmp_path):
    save_model(small, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert (loaded.config, loaded.pieces, loaded.graphs) == (small.config, small.pieces, small.graphs)
    assert np.array_equal(loaded.weights["gain"], small.weights["gain"])


def test_damage_anywhere_is_noticed(small, tmp_path):
    path, dice = tmp_path / "model", random.Random(0)
    save_model(small, path)
    good = path.read_bytes()
    for _ in range(300):
        at = dice.randrange(dice.choice([len(good), 3000]))
        damaged = dice.choice([good[:at], good[:at] + bytes([good[at] ^ 1 << dice.randrange(8)]) + good[at + 1 :]])
        path.write_bytes(damaged)
        with pytest.raises(SalstmError, match=path.name):
            load_model(path)


def test_a_later_format_asks_for_an_upgrade(small, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(modelfile, "VERSION", 2)
        save_model(small, tmp_path / "model")
    with pytest.raises(SalstmError, match=r"format 2.*Upgrade salstm"):
        load_model(tmp_path / "model")


def test_a_weight_that_is_not_finite_is_noticed(tmp_path):
    model = load_model()
    scales = np.where(np.arange(len(model.pieces)) == 999, np.float32(np.inf), model.weights["embedding.scale"])
    save_model(replace(model, weights=model.weights | {"embedding.scale": scales}), tmp_path / "model")
    with pytest.raises(SalstmError, match="is damaged"):
        load_runtime(tmp_path / "model")


def test_other_files_are_told_apart(tmp_path):
    save_file({"x": np.zeros(1)}, tmp_path / "other")
    with pytest.raises(SalstmError, match="is not a salstm model"):
        load_model(tmp_path / "other")
    with pytest.raises(SalstmError, match="is missing"):
        load_model(tmp_path / "absent")
