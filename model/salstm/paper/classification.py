"""Program classification: from labelled programs to a classifier and its accuracy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from salstm.errors import SalstmError
from salstm.languages import Language
from salstm.paper.classifier import Classifier, as_read, stream
from salstm.paper.fitting import Example, Run, fit
from salstm.paper.records import read_records
from salstm.paper.splits import Program, Splits, split_by_target
from salstm.paper.storage import save
from salstm.paper.words import Words

_LENGTHS = [0, 200, 300, 400, 500, 600, 800]  # where each band of program lengths begins


def read(paths: Sequence[Path], language: Language | None) -> Splits:
    splits = split_by_target([record for path in paths for record in read_records(path, "label", language)], stream)
    if len({program.target for program in splits.training}) < 2:
        raise SalstmError("All programs have the same label. A classifier needs two or more.")
    return splits


def train(run: Run) -> dict[str, Any]:
    splits, window = run.splits, run.recipe.training.window
    words = Words.commonest((program.words[:window] for program in splits.training), run.recipe.network.vocabulary)
    labels = Words(sorted({program.target for program in splits.training}))
    training, validation = (
        [Example(words.encode(as_read(program.words, run.recipe)), labels.encode([program.target])) for program in part]
        for part in (splits.training, splits.validation)
    )
    classifier, cost = fit(run, lambda: Classifier(run.recipe, words, labels), training, validation)
    save(classifier, splits.languages, run.out)
    right = _right(classifier, splits.test)
    bands = np.digitize([len(program.words) for program in splits.test], _LENGTHS) - 1
    by_length = [
        {"from": _LENGTHS[band], "programs": int((bands == band).sum()), "accuracy": right[bands == band].mean()}
        for band in np.unique(bands)
    ]
    scores = {"validation accuracy": _right(classifier, splits.validation).mean(), "test accuracy": right.mean()}
    return cost | {"scores": scores, "by_length": by_length}


def _right(classifier: Classifier, programs: Sequence[Program]) -> Any:
    labels = classifier.predict([program.words for program in programs])
    return np.array([label == program.target for (label, _), program in zip(labels, programs, strict=True)])
