"""Completion on syntax trees: how well the next non-terminal and the next terminal are predicted."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from salstm.languages import Language
from salstm.paper.batches import in_batches
from salstm.paper.fitting import Example, Run, fit
from salstm.paper.predictors import PointerMixture, Predictor
from salstm.paper.records import Record, read_records
from salstm.paper.splits import Splits, split_by_target
from salstm.paper.trees import CLOSE, OPEN, flatten, text_of
from salstm.paper.words import WordIds, Words

_MRR_DEPTH = 10


def read(paths: Sequence[Path], language: Language | None, window: int) -> Splits:
    """Programs are cut before they are compared, so no test stream is also a training stream."""

    def stream(record: Record) -> list[str]:
        words = list(islice(flatten(record.code, record.language), window + 1))
        return words if len(words) > 1 else []

    return split_by_target([record for path in paths for record in read_records(path, None, language)], stream)


def train(run: Run) -> dict[str, Any]:
    splits, shape = run.splits, run.recipe.network
    words = Words.commonest((program.words for program in splits.training), shape.vocabulary)
    training, validation, test = (
        [Example(ids := words.encode_openly(program.words), ids[:0]) for program in part]
        for part in (splits.training, splits.validation, splits.test)
    )
    kind = PointerMixture if shape.kind == "pointer-mixture" else Predictor
    network, cost = fit(run, lambda: kind(run.recipe, words.size), training, validation)
    ranks = in_batches(network.ranks, [example.ids for example in test])
    targets = [word for program in splits.test for word in program.words[1:]]
    return cost | {"scores": scores(np.concatenate(ranks), targets)}


def scores(ranks: WordIds, targets: Sequence[str]) -> dict[str, float]:
    """Brackets are rivals in the ranking, but are not scored."""
    is_terminal = np.array([text_of(word) is not None for word in targets])
    is_bracket = np.array([word in (OPEN, CLOSE) for word in targets])
    reciprocal = np.where((ranks > 0) & (ranks <= _MRR_DEPTH), 1 / np.maximum(ranks, 1), 0)
    parts = {"NT": ~is_terminal & ~is_bracket, "T": is_terminal}
    return {
        f"{name} {measure}": float(values[part].sum() / max(1, part.sum()))
        for measure, values in (("accuracy", ranks == 1), ("MRR", reciprocal))
        for name, part in parts.items()
    }
