"""The training loop, for any task: schedule, optimizers, several processes, validation and checkpoints."""

import math
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributed import ReduceOp
from torch.nn.parallel import DistributedDataParallel
from torch.optim import Optimizer
from tqdm import tqdm

from salstm.errors import SalstmError
from salstm.training import hardware
from salstm.training.checkpoint import Checkpoint, Progress
from salstm.training.recipe import Training


class Task(nn.Module, ABC):
    """A network with its data and its loss."""

    tokens_a_pass: Mapping[str, int] = {"cpu": 1 << 13, "cuda": 1 << 17}  # more take several passes, to bound memory

    @abstractmethod
    def forward(self, samples: range) -> tuple[Tensor, int]:
        """The mean loss of these training samples, and their number of tokens.

        Samples are numbered through the whole run, and a sample must depend on its number and the seed alone. Then a
        checkpoint needs no random state, and any number of processes sees the same data.
        """

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Named losses on held-out data."""


def train(task: Task, settings: Training, checkpoint: Checkpoint | None = None) -> Progress:
    """Train the parameters that require a gradient, from the checkpoint if its file exists."""
    if settings.batch % hardware.processes():
        raise SalstmError(f"A batch of {settings.batch} cannot be shared by {hardware.processes()} processes.")
    task.to(hardware.device())
    optimizers, leader = _optimizers(task, settings), hardware.rank() == 0
    progress = checkpoint.load(task, optimizers) if checkpoint and checkpoint.path.exists() else Progress()
    if hardware.over_processes(progress.step, ReduceOp.MAX) != progress.step:
        raise SalstmError("To resume on several machines, each needs the checkpoint: share its folder, or copy it.")
    module = DistributedDataParallel(task) if hardware.processes() > 1 else task
    samples_a_pass = max(1, task.tokens_a_pass[hardware.device().type] // settings.window)
    done, saved_seconds = _done(progress, settings), progress.seconds
    began = time.monotonic() - progress.seconds
    layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    interval = 1 if sys.stderr.isatty() else 60  # a log keeps every update
    with tqdm(total=1.0, initial=done, bar_format=layout, mininterval=interval, miniters=0, disable=not leader) as bar:
        while done < 1:
            loss, tokens = _backward(module, progress.step, settings, samples_a_pass)
            share = min((progress.step + 1) / settings.warmup_steps, 1, (1 - done) / settings.decay_share)
            _update(task, optimizers, share, settings)
            if not math.isfinite(loss):
                raise SalstmError(f"Training diverged by step {progress.step}. Lower `learning_rate`.")
            progress.step += 1
            progress.losses.append(loss)
            progress.tokens += tokens
            progress.seconds = hardware.over_processes(time.monotonic() - began, ReduceOp.MAX)
            before, done = done, _done(progress, settings)
            speed, recent = progress.tokens / progress.seconds, np.mean(progress.losses[-20:])
            bar.set_postfix_str(f"step {progress.step}, loss {recent:.3f}, {speed:,.0f} tokens/s", refresh=False)
            bar.update(done - bar.n)
            if leader and int(done * settings.validations) > int(before * settings.validations):
                _validate(task, progress)
            if leader and checkpoint and (done == 1 or progress.seconds - saved_seconds >= settings.checkpoint_seconds):
                checkpoint.save(task, optimizers, progress)
                saved_seconds = progress.seconds
    return progress


def _done(progress: Progress, settings: Training) -> float:
    by_steps, by_time = (
        progress.step / (settings.steps or math.inf),
        progress.seconds / 60 / (settings.minutes or math.inf),
    )
    return min(1.0, max(by_steps, by_time))


def _optimizers(task: Task, settings: Training) -> list[Optimizer]:
    trained = [parameter for parameter in task.parameters() if parameter.requires_grad]
    linear = {module.weight for module in task.modules() if isinstance(module, nn.Linear)}
    matrices = [parameter for parameter in trained if parameter in linear and settings.optimizer == "muon"]
    rest = [parameter for parameter in trained if parameter not in set(matrices)]
    rate, decay = settings.learning_rate, settings.weight_decay
    groups = [  # gains and biases are small, and do not decay
        {"params": [parameter for parameter in rest if (parameter.numel() > 10**4) == big], "weight_decay": decay * big}
        for big in (True, False)
    ]
    optimizers: list[Optimizer] = [torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True)]
    if matrices:
        optimizers.append(torch.optim.Muon(matrices, rate, weight_decay=decay, adjust_lr_fn="match_rms_adamw"))
    return optimizers


def _backward(module: nn.Module, step: int, settings: Training, size: int) -> tuple[float, int]:
    """Leave the gradient of a step's batch in the parameters; return its loss and its number of tokens."""
    device, rank, processes = hardware.device(), hardware.rank(), hardware.processes()
    torch.manual_seed(int(np.random.SeedSequence([settings.seed, step, rank]).generate_state(1)[0]))  # for dropout
    mine = range(step * settings.batch + rank, (step + 1) * settings.batch, processes)
    total, tokens = 0.0, 0
    for first in range(0, len(mine), size):
        samples, more = mine[first : first + size], first + size < len(mine)
        with module.no_sync() if more and isinstance(module, DistributedDataParallel) else nullcontext():
            with hardware.mixed_precision(device):
                loss, count = module(samples)
            (loss * len(samples) / len(mine)).backward()
        total, tokens = total + loss.item() * len(samples), tokens + count
    return hardware.over_processes(total, ReduceOp.SUM) / settings.batch, int(
        hardware.over_processes(tokens, ReduceOp.SUM)
    )


def _update(task: Task, optimizers: list[Optimizer], share: float, settings: Training) -> None:
    """Step at a share of the learning rate, unless the gradient has overflowed."""
    finite = bool(nn.utils.clip_grad_norm_(task.parameters(), settings.gradient_limit).isfinite())
    for optimizer in optimizers if finite else ():
        for group in optimizer.param_groups:
            group["lr"] = settings.learning_rate * share
        optimizer.step()
    task.zero_grad()


def _validate(task: Task, progress: Progress) -> None:
    device = hardware.device()
    eager = torch.compiler.set_stance("force_eager") if device.type == "cuda" else nullcontext()  # the shapes differ
    with torch.no_grad(), hardware.mixed_precision(device), eager:
        losses = task.eval().validate()
    task.train()
    if losses:
        progress.validations.append((progress.step, losses))
        tqdm.write(f"step {progress.step}: " + ", ".join(f"{name} {loss:.3f}" for name, loss in losses.items()))
