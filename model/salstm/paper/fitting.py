"""Train any of the paper's networks on a list of examples, with the one trainer."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from salstm.errors import SalstmError
from salstm.paper.batches import shuffled_by_length
from salstm.paper.recipe import Recipe
from salstm.paper.splits import Splits
from salstm.paper.words import WordIds
from salstm.training import hardware
from salstm.training.checkpoint import Checkpoint
from salstm.training.recipe import Training
from salstm.training.trainer import Task, train

_MIN_STEPS = 100  # a few epochs over a few dozen programs would teach nothing


class Example(NamedTuple):
    ids: WordIds
    target: WordIds


class Learner(nn.Module, ABC):
    @abstractmethod
    def loss(self, examples: Sequence[Example]) -> Tensor: ...

    def prime(self, examples: Sequence[Example]) -> None:
        """Set what can be counted from the training examples, before the first step."""


@torch.no_grad()
def bias_by_frequency(layer: nn.Linear, targets: WordIds) -> None:
    """Left to learn how common each word is, a network saturates its hidden units for it, and is slow to recover."""
    counts = np.bincount(targets, minlength=layer.out_features) + 1
    layer.bias.copy_(torch.from_numpy(np.log(counts / counts.sum())))


_Learner = TypeVar("_Learner", bound=Learner)


@dataclass(frozen=True)
class Run:
    splits: Splits
    recipe: Recipe
    out: Path  # the model; OUT.checkpoint goes beside it
    resume: bool = False

    @property
    def checkpoint(self) -> Path:
        return Path(f"{self.out}.checkpoint")


def fit(
    run: Run, build: Callable[[], _Learner], training: Sequence[Example], validation: Sequence[Example]
) -> tuple[_Learner, dict[str, Any]]:
    """The trained network, and what the training took."""
    settings = run.recipe.training
    if not settings.steps and not settings.minutes:
        steps = math.ceil(run.recipe.epochs * len(training) / settings.batch)
        settings = replace(settings, steps=max(steps, _MIN_STEPS))
    identity = asdict(run.recipe.network) | asdict(settings) | {"data": run.splits.checksum}
    del identity["checkpoint_seconds"]
    if run.checkpoint.exists() and not run.resume:
        raise SalstmError(f"{run.checkpoint} holds an unfinished run. Add --resume, or delete it to start afresh.")
    torch.manual_seed(settings.seed)
    network, device = build(), hardware.device().type
    network.prime(training)
    size = sum(parameter.numel() for parameter in network.parameters())
    print(f"Training {run.recipe.network.kind}, {size:,} parameters, on {device}.", flush=True)
    progress = train(_Lessons(network, settings, training, validation), settings, Checkpoint(run.checkpoint, identity))
    cost = {"steps": progress.step, "tokens": progress.tokens, "seconds": round(progress.seconds)}
    return network.eval(), cost | {"parameters": size, "device": device, "threads": torch.get_num_threads()}


class _Lessons(Task):
    tokens_a_pass: Mapping[str, int] = {"cpu": 1 << 16, "cuda": 1 << 18}  # a recurrence is slow on few rows

    def __init__(
        self, network: Learner, settings: Training, training: Sequence[Example], validation: Sequence[Example]
    ) -> None:
        super().__init__()
        self.network, self._training, self._batch = network, training, settings.batch
        sample = validation[:: math.ceil(len(validation) / max(1, settings.validation_windows)) or 1]
        self._validation = sorted(sample, key=lambda example: len(example.ids))
        lengths = np.array([len(example.ids) for example in training])
        self._order = lru_cache(1)(lambda epoch: shuffled_by_length(lengths, settings.batch, [settings.seed, epoch]))
        self._epoch = len(self._order(0))

    def forward(self, samples: range) -> tuple[Tensor, int]:
        examples = [self._training[self._order(number // self._epoch)[number % self._epoch]] for number in samples]
        return self.network.loss(examples), sum(len(example.ids) for example in examples)

    def validate(self) -> dict[str, float]:
        batches = [self._validation[at : at + self._batch] for at in range(0, len(self._validation), self._batch)]
        total = sum(self.network.loss(batch).item() * len(batch) for batch in batches)
        return {"validation loss": total / len(self._validation)} if batches else {}
