"""The next-token loss. Its logits are the largest tensor of a step, so it is worth a form that touches them seldom."""

from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_ROWS_IN_CACHE = 16


def token_loss(features: Tensor, embedding: Tensor, targets: Tensor) -> Tensor:
    """The mean cross-entropy of [batch, time] targets."""
    features, targets = features.flatten(0, 1), targets.flatten()
    if features.is_cuda:
        fused: Tensor = _compiled()(features, embedding, targets)
        return fused
    return logit_loss(functional.linear(features, embedding), targets)


def logit_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """The mean cross-entropy of rows of logits, which it may overwrite."""
    if logits.is_cuda:
        return functional.cross_entropy(logits.float(), targets)
    loss: Tensor = _CrossEntropy.apply(logits, targets)  # type: ignore[no-untyped-call]
    return loss


@cache
def _compiled() -> Any:
    return torch.compile(lambda x, w, y: functional.cross_entropy(functional.linear(x, w).float(), y), dynamic=False)


class _CrossEntropy(torch.autograd.Function):
    """Overwrites the logits with their gradient, a few rows at a time. Nothing else may use them."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, targets: Tensor) -> Tensor:
        chosen = []
        for rows, wanted in zip(logits.split(_ROWS_IN_CACHE), targets[:, None].split(_ROWS_IN_CACHE), strict=True):
            shares = rows.softmax(1, torch.float32)
            chosen.append(shares.gather(1, wanted))
            rows.copy_(shares.scatter_(1, wanted, chosen[-1] - 1))
        ctx.save_for_backward(logits)
        return -torch.cat(chosen).clamp(min=1e-37).log().mean()

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor, None]:
        (gradient,) = ctx.saved_tensors
        return gradient.mul_(d_loss / len(gradient)), None
