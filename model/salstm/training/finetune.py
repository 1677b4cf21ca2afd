"""Teach a trained model a project's own code."""

import math
import random
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from salstm.errors import SalstmError
from salstm.languages import LANGUAGES
from salstm.modelfile import ModelFile
from salstm.stream import Vocabulary
from salstm.training.completion import Completion
from salstm.training.evaluation import Scores, evaluate
from salstm.training.examples import Example, Reader, find_sources
from salstm.training.export import export, restore, update_node_types
from salstm.training.recipe import Thinning, Training
from salstm.training.trainer import train

_TOP = Training(batch=2, window=1024, optimizer="adamw", learning_rate=0.001, warmup_steps=5, weight_decay=0)
_NODES = replace(_TOP, batch=3, learning_rate=0.001, gradient_limit=10, decay_share=1)
_HELD_OUT_SHARE = 0.1
# These two bound the time spent on reading files and on scoring them.
_READ_TOKENS_A_MINUTE, _HELD_OUT_TOKENS_A_MINUTE = 1_000_000, 6000
_LONGEST_HELD_OUT = 8192  # tokens; one very long file must not decide alone
# In a few minutes the top layers alone gain more than the whole network: a step takes half as long, and upsets less.
_TUNED_LAYERS = 2
_MAX_EPOCHS = 4  # a small project would be learned by heart


@dataclass(frozen=True)
class Outcome:
    model: ModelFile  # the better of the two
    improved: bool
    before: Scores
    after: Scores


def finetune(
    base: ModelFile, paths: Sequence[Path], minutes: float, seed: int = 0, *, only_nodes: bool = False
) -> Outcome:
    """`minutes` covers reading and scoring too. Both scores are of the weights as they are served, in int8."""
    began, vocabulary = time.monotonic(), Vocabulary(base.pieces)
    settings = replace(_NODES if only_nodes else _TOP, seed=seed)
    sources = list(find_sources(paths))
    random.Random(seed).shuffle(sources)
    reader = Reader(vocabulary, Thinning(licence=1))  # learning a licence by heart would pass for progress
    held_out, kept = _split(reader.read(sources), minutes)
    print(f"Training on {len(kept):,} files, holding out {len(held_out):,}. {reader.describe_dropped()}", flush=True)

    network, scoring_began = restore(base), time.monotonic()
    before = evaluate(network, vocabulary, held_out)["all"]
    now = time.monotonic()
    left = minutes - (now - began + now - scoring_began) / 60
    by_language = {name: [file.tokens for file in kept if file.source.language == name] for name in LANGUAGES}
    streams = {language: np.concatenate(files) for language, files in by_language.items() if files}
    update_node_types(network, list(streams))
    network.requires_grad_(False)
    network.nodes.requires_grad_()
    network.gain.requires_grad_(not only_nodes)
    network.layers[-_TUNED_LAYERS:].requires_grad_(not only_nodes)
    steps = math.ceil(_MAX_EPOCHS * sum(map(len, streams.values())) / (settings.batch * settings.window))
    settings = replace(settings, steps=settings.steps or steps)
    # Each language has node outputs of its own, so each needs as much training.
    settings = replace(settings, minutes=max(left, minutes / 4), mix=dict.fromkeys(streams, 1) if only_nodes else {})
    train(Completion(network, settings, streams, {}), settings)

    tuned = export(network, base.pieces)
    after = evaluate(restore(tuned), vocabulary, held_out)["all"]
    improved = after.node_loss < before.node_loss if only_nodes else after.loss < before.loss
    return Outcome(tuned if improved else base, improved, before, after)


def _split(examples: Iterable[Example], minutes: float) -> tuple[list[Example], list[Example]]:
    """The files to hold out, and those to train on."""
    files, tokens = [], 0
    for example in examples:
        files.append(example)
        if (tokens := tokens + len(example.tokens)) > _READ_TOKENS_A_MINUTE * minutes and len(files) > 1:
            break
    if len(files) < 2:
        raise SalstmError("Fine-tuning needs at least two different source files: one to learn from, one to test on.")
    files.sort(key=lambda file: len(file.tokens) > _LONGEST_HELD_OUT)
    sizes = np.cumsum([len(file.tokens) for file in files])
    count = max(1, int(np.searchsorted(sizes, min(_HELD_OUT_SHARE * tokens, _HELD_OUT_TOKENS_A_MINUTE * minutes))))
    return files[:count], files[count:]
