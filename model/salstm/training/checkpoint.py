"""A run's whole state as one safetensors file: weights, optimizer moments and progress."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from salstm.errors import SalstmError
from salstm.storing import check_version, write_atomically

FORMAT, VERSION = "salstm-checkpoint", 1


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    tokens: int = 0
    losses: list[float] = field(default_factory=list)  # of each step
    validations: list[tuple[int, dict[str, float]]] = field(default_factory=list)  # a step, and the losses after it


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    identity: dict[str, Any]  # all that must be the same for a run to go on

    def save(self, module: nn.Module, optimizers: Sequence[Optimizer], progress: Progress) -> None:
        tensors = {f"weights/{name}": value for name, value in module.state_dict().items()}
        for index, optimizer in enumerate(optimizers):
            for parameter, state in optimizer.state_dict()["state"].items():
                tensors |= {f"{index}/{parameter}/{name}": value for name, value in state.items()}
        metadata = {"format": FORMAT, "version": str(VERSION)}
        metadata |= {"identity": json.dumps(self.identity), "progress": json.dumps(asdict(progress))}
        write_atomically(self.path, save({name: value.cpu().contiguous() for name, value in tensors.items()}, metadata))

    def load(self, module: nn.Module, optimizers: Sequence[Optimizer]) -> Progress:
        try:
            with safe_open(self.path, "pt") as file:
                metadata = file.metadata() or {}
                self._check(metadata)
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 (not a dict)
            module.load_state_dict(_below("weights/", tensors))
            for index, optimizer in enumerate(optimizers):
                state: dict[int, dict[str, Tensor]] = {}
                for key, value in _below(f"{index}/", tensors).items():
                    parameter, name = key.split("/")
                    state.setdefault(int(parameter), {})[name] = value
                optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
            return Progress(**json.loads(metadata["progress"]))
        except (SafetensorError, OSError, KeyError, ValueError, RuntimeError) as error:
            raise SalstmError(f"The checkpoint {self.path} is damaged. Delete it to start afresh.") from error

    def _check(self, metadata: dict[str, str]) -> None:
        if metadata["format"] != FORMAT:
            raise ValueError("not a checkpoint")
        check_version(self.path, "checkpoint", int(metadata["version"]), VERSION)
        saved = json.loads(metadata["identity"])
        if changes := [f"{key} was {saved.get(key)}" for key, now in self.identity.items() if saved.get(key) != now]:
            raise SalstmError(
                f"{self.path} is from another run: {'; '.join(changes)}. Repeat that run's command, or delete the file."
            )


def _below(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}
