"""The small networks that weigh a model's probabilities against the evidence. benchmarks/fit.py fits them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from salstm.runtime import Floats

SCORERS = Path(__file__).parent.parent / "data" / "scorers.safetensors"


class Scorer:
    """Gives each candidate, from its features, the chance that it is right. What is left is the chance that none is."""

    def __init__(self, weights: Mapping[str, Floats], name: str) -> None:
        count = sum(key.startswith(f"{name}.") for key in weights) // 2
        self._layers = [(weights[f"{name}.{n}.weight"].T.copy(), weights[f"{name}.{n}.bias"]) for n in range(count)]

    def logits(self, features: Floats) -> Floats:
        for weight, bias in self._layers[:-1]:
            features = np.maximum(features @ weight + bias, 0)
        weight, bias = self._layers[-1]
        logits: Floats = (features @ weight + bias)[:, 0]
        return logits


def chances(logits: Floats) -> Floats:
    peak = logits.max(initial=0)
    odds = np.exp(logits - peak)
    shares: Floats = odds / (odds.sum() + np.exp(-peak))
    return shares


def load_scorers() -> tuple[Scorer, Scorer]:
    """The one for whole names, and the one for the pieces of a line."""
    weights = load_file(SCORERS)
    return Scorer(weights, "names"), Scorer(weights, "pieces")
