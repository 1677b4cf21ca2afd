"""Where a run takes place: its device, its arithmetic, and the other processes under `torchrun`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed


def device() -> torch.device:
    return (
        torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if torch.cuda.is_available() else torch.device("cpu")
    )


def mixed_precision(where: torch.device) -> torch.autocast:
    """Products in bfloat16 where the hardware has it. Emulated, it is far slower than float32."""
    if where.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return torch.autocast(where.type, torch.bfloat16, enabled=native)


@contextmanager
def process_group() -> Iterator[None]:
    """Join the other processes, if `torchrun` started several."""
    several, where = int(os.environ.get("WORLD_SIZE", 1)) > 1, device()
    if where.type == "cuda":
        torch.cuda.set_device(where)
    if several:
        distributed.init_process_group("nccl" if where.type == "cuda" else "gloo")
    try:
        yield
    finally:
        if several:
            distributed.destroy_process_group()


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def processes() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def over_processes(value: float, operation: distributed.ReduceOp.RedOpType) -> float:
    if processes() == 1:
        return value
    shared = torch.tensor(value, dtype=torch.float64, device=device())
    distributed.all_reduce(shared, operation)
    return shared.item()
