"""The SA-LSTM recurrence (the paper's equation 3) for a whole batch, with a hand-written backward pass.

Autograd would record some twenty small operations for each step. Here a step is a few in-place operations, and
whatever does not depend on the neighbouring step is computed for all steps at once.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from salstm.config import Alpha
from salstm.marks import FILE_STARTS, MARKS

NOT_A_POP, EMPTY_STACK = -2, -1


def pop_sources(ids: NDArray[Any]) -> NDArray[np.int32]:
    """For each closing mark of [batch, time] ids, the position whose state its opening mark pushed."""
    sources = np.full(ids.shape, NOT_A_POP, np.int32)
    for row, source in zip(ids, sources, strict=True):
        stack: list[int] = []
        low = np.flatnonzero(row < MARKS.stop)
        for position, token in zip(low.tolist(), row[low].tolist(), strict=True):
            if token in FILE_STARTS:
                stack.clear()
            elif token in MARKS and token % 2:
                source[position] = stack.pop() if stack else EMPTY_STACK
            elif token in MARKS:
                stack.append(position - 1)
    return sources


def recur(gates: Tensor, sources: Tensor, alpha: Alpha, recurrent: Tensor, *alpha_weights: Tensor) -> Tensor:
    """Hidden states [batch, time, heads, head], from the inputs' share of the gates [batch, time, heads, 4, head].

    `alpha_weights` are alpha's input matrix, recurrent matrix and bias, if it has them.
    """
    with torch.autocast(gates.device.type, enabled=False):
        inputs = gates.to(recurrent.dtype), sources, alpha, recurrent, *alpha_weights
        hidden: Tensor = _Recurrence.apply(*inputs)  # type: ignore[no-untyped-call]
    return hidden


class _Recurrence(torch.autograd.Function):
    """States are [heads, time + 1, batch, head], with the zero state first; gates are [time, heads, batch, 4, head]."""

    @staticmethod
    def forward(ctx: Any, gates: Tensor, sources: Tensor, alpha: Alpha, recurrent: Tensor, *weights: Tensor) -> Tensor:
        batch, steps, heads, _, head = gates.shape
        gates = gates.permute(1, 2, 0, 3, 4).clone(memory_format=torch.contiguous_format)
        h, c = gates.new_zeros(2, heads, steps + 1, batch, head)
        pops, merge, matrix = _pops(sources), _MERGES[alpha](*weights), recurrent.flatten(1, 2).mT.contiguous()
        all_h, all_c, hs, cs, entering = h.flatten(1, 2), c.flatten(1, 2), h.unbind(1), c.unbind(1), []
        for step, (sums, *parts) in enumerate(zip(gates.flatten(3), *gates.unbind(3), strict=True)):
            before = hs[step]
            if step in pops:
                rows, pairs, begins = pops[step]
                both = all_h.index_select(1, pairs).view(heads, -1, 2 * head)
                before = before.index_copy(1, rows, merge.forward(both, all_c.index_select(1, begins)))
            entering.append(before)
            sums.baddbmm_(before, matrix)
            _cell(parts, cs[step], cs[step + 1], hs[step + 1])
        ctx.save_for_backward(gates, c, torch.stack(entering, 1), recurrent)
        ctx.pops, ctx.merge = pops, merge
        hidden: Tensor = h[:, 1:].permute(2, 1, 0, 3).contiguous()
        return hidden

    @staticmethod
    def backward(ctx: Any, d_hidden: Tensor) -> tuple[Tensor | None, ...]:
        gates, c, entering, recurrent = ctx.saved_tensors
        heads, head, matrix = c.shape[0], c.shape[3], recurrent.flatten(1, 2)
        d_h, d_c = c.new_zeros(2, *c.shape)
        d_h[:, 1:] = d_hidden.permute(2, 1, 0, 3)
        all_d_h, all_d_c, d_hs, d_cs = d_h.flatten(1, 2), d_c.flatten(1, 2), d_h.unbind(1), d_c.unbind(1)
        d_gates, h_by_c = _slopes(gates, c[:, :-1].transpose(0, 1))
        views = d_gates.flatten(3), d_gates[:, :, :, :3], d_gates[:, :, :, 3], h_by_c, gates[:, :, :, 1]
        for step, (d_sums, d_ifg, d_o, slope, forget) in reversed(list(enumerate(zip(*views, strict=True)))):
            d_cell = d_cs[step + 1].addcmul_(d_hs[step + 1], slope)
            d_cs[step].addcmul_(d_cell, forget)
            d_ifg.mul_(d_cell.unsqueeze(2))
            d_o.mul_(d_hs[step + 1])
            d_before = torch.bmm(d_sums, matrix)
            if step in ctx.pops:
                rows, pairs, begins = ctx.pops[step]
                d_both, d_c_begin = ctx.merge.backward(d_before.index_select(1, rows))
                d_before.index_fill_(1, rows, 0)
                all_d_h.index_add_(1, pairs, d_both.view(heads, -1, head))
                if d_c_begin is not None:
                    all_d_c.index_add_(1, begins, d_c_begin)
            d_hs[step].add_(d_before)
        d_matrix = d_gates.flatten(3).transpose(0, 1).flatten(1, 2).mT @ entering.flatten(1, 2)
        return d_gates.permute(2, 0, 1, 3, 4), None, None, d_matrix.view_as(recurrent), *ctx.merge.weight_gradients()


def _pops(sources: Tensor) -> dict[int, tuple[Tensor, Tensor, Tensor]]:
    """By step: the rows that pop, and the flat indices of their (latest, pushed) states and of the pushed alone."""
    steps, rows = (sources.T != NOT_A_POP).nonzero(as_tuple=True)
    begins = (sources[rows, steps].long() + 1) * len(sources) + rows
    pairs = torch.stack([steps * len(sources) + rows, begins], 1).flatten()
    popping, counts = steps.unique_consecutive(return_counts=True)
    parts = (indices.split((counts * each).tolist()) for indices, each in ((rows, 1), (pairs, 2), (begins, 1)))
    return dict(zip(popping.tolist(), zip(*parts, strict=True), strict=True))


def _cell(gates: list[Tensor], c_before: Tensor, c: Tensor, h: Tensor) -> None:
    """An LSTM cell. Fills `c` and `h`, and leaves the gates activated."""
    i, f, g, o = gates
    torch.mul(f.sigmoid_(), c_before, out=c).addcmul_(i.sigmoid_(), g.tanh_())
    torch.mul(o.sigmoid_(), c.tanh(), out=h)


def _slopes(gates: Tensor, c_before: Tensor) -> tuple[Tensor, Tensor]:
    """The derivatives of c by the sums of i, f and g and of h by that of o; and the derivative of h by c."""
    i, f, g, o = gates.unbind(-2)
    squashed = (f * c_before + i * g).tanh_()
    by_gate = g * i * (1 - i), c_before * f * (1 - f), i * (1 - g * g), squashed * o * (1 - o)
    return torch.stack(by_gate, -2), o * (1 - squashed * squashed)


class _Merge:
    """An alpha function. `backward` undoes the calls of `forward`, last first.

    `both` is the latest h beside the pushed one, [heads, pops, 2 * head].
    """

    def __init__(self, *weights: Tensor) -> None:
        self.weights = weights
        self.inputs: list[Tensor] = []

    def forward(self, both: Tensor, c_begin: Tensor) -> Tensor:
        raise NotImplementedError

    def backward(self, d_merged: Tensor) -> tuple[Tensor, Tensor | None]:
        raise NotImplementedError

    def weight_gradients(self) -> tuple[Tensor, ...]:
        return ()


class _MaxPooling(_Merge):
    def forward(self, both: Tensor, c_begin: Tensor) -> Tensor:
        self.inputs.append(both)
        return torch.maximum(*both.chunk(2, 2))

    def backward(self, d_merged: Tensor) -> tuple[Tensor, Tensor | None]:
        latest, pushed = self.inputs.pop().chunk(2, 2)
        return torch.cat([d_merged * (latest >= pushed), d_merged * (latest < pushed)], 2), None


class _FullyConnected(_Merge):
    def __init__(self, *weights: Tensor) -> None:
        super().__init__(*weights)
        self.d_sums: list[Tensor] = []
        if weights:  # a layer without a stack has none
            self.matrix, self.bias = torch.cat(weights[:2], 3).flatten(1, 2), weights[2].flatten(1).unsqueeze(1)

    def forward(self, both: Tensor, c_begin: Tensor) -> Tensor:
        self.inputs.append(both)
        return torch.baddbmm(self.bias, both, self.matrix.mT)

    def backward(self, d_merged: Tensor) -> tuple[Tensor, Tensor | None]:
        self.d_sums.append(d_merged)
        return torch.bmm(d_merged, self.matrix), None

    def weight_gradients(self) -> tuple[Tensor, ...]:
        if not self.inputs:
            return tuple(map(torch.zeros_like, self.weights))
        d_sums = torch.cat(self.d_sums[::-1], 1)
        gradients = *(d_sums.mT @ torch.cat(self.inputs, 1)).chunk(2, 2), d_sums.sum(1)
        return tuple(gradient.reshape_as(weight) for gradient, weight in zip(gradients, self.weights, strict=True))


class _Summarization(_FullyConnected):
    """An LSTM cell that reads the latest h from the pushed state."""

    def __init__(self, *weights: Tensor) -> None:
        super().__init__(*weights)
        self.cells: list[tuple[Tensor, Tensor]] = []
        self.slopes: list[tuple[Tensor, Tensor]] = []

    def forward(self, both: Tensor, c_begin: Tensor) -> Tensor:
        gates = super().forward(both, c_begin).view(*both.shape[:2], 4, -1)
        self.cells.append((gates, c_begin))
        merged = torch.empty_like(c_begin)
        _cell(list(gates.unbind(2)), c_begin, merged, merged)  # alpha's c is not kept
        return merged

    def backward(self, d_merged: Tensor) -> tuple[Tensor, Tensor | None]:
        if not self.slopes:
            gates, c_begin = (torch.cat(parts, 1) for parts in zip(*self.cells, strict=True))
            by_gate, h_by_c = _slopes(gates, c_begin)
            by_gate[:, :, :3] *= h_by_c.unsqueeze(2)
            sizes = [part.shape[1] for part, _ in self.cells]
            self.slopes = list(zip(by_gate.split(sizes, 1), (h_by_c * gates[:, :, 1]).split(sizes, 1), strict=True))
        by_gate, by_c_begin = self.slopes.pop()
        return super().backward((by_gate * d_merged.unsqueeze(2)).flatten(2))[0], by_c_begin * d_merged


_MERGES: dict[Alpha, type[_Merge]] = {
    "summarization": _Summarization,
    "fully_connected": _FullyConnected,
    "max_pooling": _MaxPooling,
}
