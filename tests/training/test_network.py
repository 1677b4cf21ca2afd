import numpy as np
import pytest
import torch
from training_samples import BYTES, GOLDEN, VARIANTS, random_network

from salstm.languages import LANGUAGES
from salstm.modelfile import load_model, save_model
from salstm.nodes import node_types
from salstm.rows import Rows
from salstm.runtime import Runtime
from salstm.training.completion import features_of
from salstm.training.export import export, restore, update_node_types
from salstm.training.loss import token_loss


@pytest.fixture(scope="module")
def bundled():
    model = load_model()
    return model, restore(model), Runtime()


@torch.no_grad()
def float_path(network, ids):
    features = features_of(network, np.array([ids], np.uint16))[0]
    return network.token_logits(features).log_softmax(1).numpy(), features


def distance(rows, path, expected):
    """The total variation between the two distributions, at each row."""
    found = np.stack([prediction.log_probabilities for prediction in rows.predict(path)])
    return np.abs(np.exp(found) - np.exp(expected)).sum(1) / 2


@pytest.mark.parametrize("case", GOLDEN, ids=lambda case: case["language"])
def test_float_network_gives_the_golden_probabilities(bundled, case):
    ids = case["ids"]
    found = float_path(bundled[1], ids)[0][np.arange(len(ids) - 1), ids[1:]]
    np.testing.assert_allclose(found, case["log_probability_of_next"], atol=1e-3)


@pytest.mark.parametrize("case", GOLDEN, ids=lambda case: case["language"])
def test_int8_path_follows_the_bundled_float_network(bundled, case):
    _, network, runtime = bundled
    rows = Rows(runtime, len(case["ids"]))
    distances = distance(rows, rows.read([case["ids"]])[0], float_path(network, case["ids"])[0])
    assert distances.mean() < 0.025
    assert distances.max() < 0.2


@pytest.mark.parametrize("variant", VARIANTS)
def test_int8_path_follows_the_float_network_along_branches_and_after_pruning(variant, tmp_path):
    save_model(export(random_network(VARIANTS[variant]), BYTES), tmp_path / "model")
    network, runtime = restore(load_model(tmp_path / "model")), Runtime(tmp_path / "model")
    trunk = [1, 17, 65, 20, 66, 16, 67, 18, 19, 68]
    branches = [[17, 69, 21, 70], [71, 16, 17, 17, 21], [2, 17, 72]]
    rows = Rows(runtime, 40)

    def check(path, ids):
        assert distance(rows, path, float_path(network, ids)[0][-len(path) :]).max() < 0.025

    check(stem := rows.read([trunk])[0], trunk)
    for path, branch in zip(paths := rows.read(branches, stem[-1]), branches, strict=True):
        check(path, trunk + branch)
    rows.prune(paths[1][1])
    ids = [*trunk, *branches[1][:2], 73, 17, 17, 21, 74]
    check(path := rows.read([ids])[0], ids)
    assert len(rows) == len(ids)

    expected = network.nodes(float_path(network, ids)[1][-1], "java").softmax(0).tolist()
    found = dict(runtime.next_nodes(rows.predict(path[-1:])[0].features, "java"))
    assert found == pytest.approx(dict(zip("cde", expected, strict=True)), abs=0.025)


def test_the_variants_differ_by_more_than_the_int8_noise():
    with_stack, without = random_network(VARIANTS["summarization"]), random_network(VARIANTS["no_stack"])
    without.load_state_dict(with_stack.state_dict(), strict=False)
    first, second = (
        np.exp(float_path(network, [1, 65, 66, 20, 67, 68, 69, 21])[0]) for network in (with_stack, without)
    )
    np.testing.assert_allclose(first[:-1], second[:-1], atol=1e-6)
    assert np.abs(first[-1] - second[-1]).sum() / 2 > 0.05


def test_restoring_and_exporting_changes_no_bit(bundled):
    model, network, _ = bundled
    again = export(network, model.pieces)
    assert again.weights.keys() == model.weights.keys()
    assert [name for name, value in model.weights.items() if value.tobytes() != again.weights[name].tobytes()] == []


def test_the_bundled_model_knows_every_node_type(bundled):
    assert bundled[0].config.nodes == {name: node_types(LANGUAGES[name]) for name in ("python", "c", "java")}


def test_new_node_types_keep_the_weights_of_the_old():
    network = random_network(VARIANTS["summarization"])
    features = torch.randn(32)
    before = network.nodes(features, "java")
    update_node_types(network, ["c"])
    assert network.nodes(features, "c").tolist() == [0] * len(node_types(LANGUAGES["c"]))
    torch.testing.assert_close(network.nodes(features, "java"), before)


def test_the_token_loss_is_cross_entropy():
    inputs = features, embedding = torch.randn(3, 13, 8, requires_grad=True), torch.randn(50, 8, requires_grad=True)
    targets = torch.randint(50, (3, 13))
    losses = token_loss(*inputs, targets), torch.nn.functional.cross_entropy((features @ embedding.T).mT, targets)
    torch.testing.assert_close(*((loss, *torch.autograd.grad(loss * 3, inputs)) for loss in losses))
