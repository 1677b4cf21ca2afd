from dataclasses import replace

import numpy as np
import pytest
import torch

from salstm.paper.batches import pad
from salstm.paper.classifier import Classifier
from salstm.paper.completion import scores
from salstm.paper.encoders import SequenceEncoder, TreeEncoder
from salstm.paper.fitting import Example
from salstm.paper.predictors import POINTER_WINDOW, PointerMixture, Predictor
from salstm.paper.recipe import NETWORKS, PRESETS, Shape
from salstm.paper.words import Words

WORDS = Words(list("abcd"))
LONG, SHORT = "a ⟨ b ⟨ c d ⟩ c a ⟨ b ⟩ ⟩".split(), "b ⟨ z ⟩".split()  # noqa: SIM905


def recipe(**shape):
    torch.manual_seed(0)
    return replace(PRESETS["classification"]["cpu"], network=Shape(width=8, **shape))


def test_the_defaults_are_the_sizes_of_the_paper():
    sizes = {
        task: (preset.network.layers, preset.network.width, preset.training.window, preset.network.vocabulary)
        for task in PRESETS
        for preset in [PRESETS[task]["paper"]]
    }
    assert list(sizes.values()) == [(2, 200, 400, 5000), (1, 600, 600, 1000), (1, 128, 300, 50000)]


def test_the_lstm_row_is_a_plain_lstm():
    encoder, plain = SequenceEncoder(recipe(kind="lstm").network, WORDS.size, 0), torch.nn.LSTM(8, 8, batch_first=True)
    layer, ids = encoder.layers[0], pad([WORDS.encode(LONG)])
    weights = layer.input.weight, layer.recurrent.view(32, 8), layer.input.bias, torch.zeros(32)
    plain.load_state_dict(dict(zip(plain.state_dict(), weights, strict=True)))
    torch.testing.assert_close(encoder(ids), plain(encoder.embedding(torch.tensor(ids)))[0])


def test_the_tree_lstm_follows_its_equations():
    encoder = TreeEncoder(recipe().network, WORDS.size, 0)

    def node(word, *children):
        gates, forget = encoder.input(encoder.embedding(torch.tensor(WORDS.encode([word])[0]))).split([24, 8])
        i, o, u = (gates + encoder.from_children(sum((h for h, _ in children), torch.zeros(8)))).chunk(3)
        cell = i.sigmoid() * u.tanh() + sum((forget + encoder.from_child(h)).sigmoid() * c for h, c in children)
        return o.sigmoid() * cell.tanh(), cell

    roots = node("a", node("b", node("c"), node("d")), node("c"), node("a", node("b"))), node("b", node("z"))
    states = encoder(pad([WORDS.encode(LONG), WORDS.encode(SHORT)]))
    torch.testing.assert_close(states[:, 0], torch.stack([h for h, _ in roots]))


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("kind", NETWORKS["classification"])
def test_a_label_does_not_depend_on_the_rest_of_the_batch(kind, pooled):
    classifier = Classifier(recipe(kind=kind, pooled=pooled), WORDS, Words(["x", "y"]))
    short, long = WORDS.encode(SHORT), WORDS.encode(LONG)
    torch.testing.assert_close(classifier([long, short])[1], classifier([short])[0])


@pytest.mark.parametrize("kind", NETWORKS["completion"])
def test_no_predictor_sees_ahead(kind):
    network = (PointerMixture if kind == "pointer-mixture" else Predictor)(recipe(kind=kind, layers=2), WORDS.size)
    whole = WORDS.encode_openly([*LONG[:4], "z", "z", *LONG[4:]])
    (ranks,) = network.ranks([whole])
    assert [network.ranks([whole[: end + 1]])[0][-1] for end in range(1, len(whole))] == ranks.tolist()


def test_only_the_pointer_gives_an_unknown_word_and_only_from_its_window():
    ids = WORDS.encode_openly(["a", "z", "b", "z", "y", *["c"] * POINTER_WINDOW, "y"])
    plain, pointer = (kind(recipe(), WORDS.size).ranks([ids])[0] > 0 for kind in (Predictor, PointerMixture))
    assert plain[[0, 1, 2, 3, -1]].tolist() == [False, True, False, False, False]
    assert pointer[[0, 1, 2, 3, -1]].tolist() == [False, True, True, False, False]


def test_the_pointer_is_trained_on_the_probabilities_that_it_is_ranked_by():
    network, ids = PointerMixture(recipe(), WORDS.size), WORDS.encode_openly(["a", "⟨", "z", "b", "z", "⟩"])
    with torch.no_grad():
        shares = network._scores(ids[:-1], network._states(ids[None, :-1])[0])
    wanted = np.concatenate([WORDS.encode(["⟨", "z", "b"]), ids[4:]])
    torch.testing.assert_close(shares.exp().sum(1), torch.ones(5))
    torch.testing.assert_close(network.loss([Example(ids, ids[:0])]), -shares[range(5), wanted].mean())


def test_scores_count_an_unknown_word_as_a_miss_and_pass_over_brackets():
    targets = ["call", "⟨", "name('a')", "name('b')", "name('c')", "name('d')", "⟩", "call"]
    assert scores(np.array([1, 1, 1, 0, 2, 11, 1, 10]), targets) == pytest.approx(
        {"NT accuracy": 0.5, "T accuracy": 0.25, "NT MRR": 0.55, "T MRR": 0.375}
    )
