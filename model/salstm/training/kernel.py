"""The SA-LSTM recurrence with the Summarization alpha in Triton: one program for each sequence and head.

Tensors are [batch, time, heads, head], or [batch, time, heads, 4, head] for gates. Inside a kernel, `one` and `four`
are the offsets of a program's first step in the two layouts. With TRITON_INTERPRET=1 the kernels run on a CPU.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.nn import functional

_WARPS = 8


def recur_on_gpu(gates: Tensor, sources: Tensor, recurrent: Tensor, *alpha_weights: Tensor) -> Tensor:
    """The same function as `recurrence.recur`."""
    inputs = gates.contiguous(), sources.contiguous(), recurrent, *alpha_weights
    hidden: Tensor = _Recurrence.apply(*inputs)  # type: ignore[no-untyped-call]
    return hidden


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, sources: Tensor, u: Tensor, wa: Tensor, ua: Tensor, ba: Tensor) -> Tensor:
        batch, steps, heads, _, head = x.shape
        h, c, c_in = (x.new_empty(batch, steps, heads, head, dtype=torch.float32) for _ in range(3))
        h_in, sums, alpha_sums = torch.empty_like(h, dtype=x.dtype), torch.empty_like(x), torch.empty_like(x)
        weights, outputs = (u, wa.to(x.dtype), ua.to(x.dtype), ba), (h, c, h_in, c_in, sums, alpha_sums)
        _forward[batch, heads](x, sources, *weights, *outputs, steps, heads, head, num_warps=_WARPS)
        hidden = h.to(x.dtype)
        ctx.save_for_backward(sources, u, wa, ua, hidden, c, h_in, c_in, sums, alpha_sums)
        return hidden

    @staticmethod
    def backward(ctx: Any, d_hidden: Tensor) -> tuple[Tensor | None, ...]:
        sources, u, wa, ua, h, c, h_in, c_in, sums, alpha_sums = ctx.saved_tensors
        batch, steps, heads, head = h.shape
        d_h = d_hidden.to(torch.float32, copy=True, memory_format=torch.contiguous_format)
        d_sums, d_alpha = torch.empty_like(sums), torch.zeros_like(sums)
        weights = u.mT.contiguous(), wa.mT.contiguous().to(h.dtype), ua.mT.contiguous().to(h.dtype)
        tensors = d_h, torch.zeros_like(d_h), sources, *weights, c, c_in, sums, alpha_sums, d_sums, d_alpha
        _backward[batch, heads](*tensors, steps, heads, head, num_warps=_WARPS)
        states = functional.pad(h, (0, 0, 0, 0, 1, 0))  # the zero state comes first
        pushed = states[torch.arange(batch, device=h.device)[:, None], (sources + 1).clamp(min=0)]

        def outer(gradient: Tensor, value: Tensor) -> Tensor:
            product = gradient.view(-1, heads, 4 * head).permute(1, 2, 0) @ value.reshape(-1, heads, head).transpose(
                0, 1
            )
            return product.view(heads, 4, head, head).float()

        d_matrices = outer(d_sums, h_in), outer(d_alpha, states[:, :-1]), outer(d_alpha, pushed)
        return d_sums, None, *d_matrices, d_alpha.sum((0, 1), dtype=torch.float32)


@triton.jit
def _offsets(STEPS: tl.constexpr, HEADS: tl.constexpr, HEAD: tl.constexpr) -> tuple[tl.tensor, ...]:
    """The sequence, head and units of this program; where its matrices and its first step lie."""
    b, n = tl.program_id(0).to(tl.int64), tl.program_id(1)
    d = tl.arange(0, HEAD)
    tile = n * 4 * HEAD * HEAD + d[:, None] * HEAD + d[None, :]
    one, four = (b * STEPS * HEADS + n) * HEAD + d, (b * STEPS * HEADS + n) * 4 * HEAD + d
    return b, n, d, tile, one, four


@triton.jit
def _tanh(x: tl.tensor) -> tl.tensor:
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit
def _load4(p: tl.tensor, HEAD: tl.constexpr) -> tuple[tl.tensor, ...]:
    return tl.load(p), tl.load(p + HEAD), tl.load(p + 2 * HEAD), tl.load(p + 3 * HEAD)


@triton.jit
def _store4(p: tl.tensor, HEAD: tl.constexpr, i: tl.tensor, f: tl.tensor, g: tl.tensor, o: tl.tensor) -> None:
    tl.store(p, i)
    tl.store(p + HEAD, f)
    tl.store(p + 2 * HEAD, g)
    tl.store(p + 3 * HEAD, o)


@triton.jit
def _dot(w: tl.tensor, x: tl.tensor) -> tl.tensor:
    return tl.sum(w.to(tl.float32) * x[None, :], 1)


@triton.jit
def _cell(i: tl.tensor, f: tl.tensor, g: tl.tensor, o: tl.tensor, c: tl.tensor) -> tuple[tl.tensor, ...]:
    c = tl.sigmoid(f) * c + tl.sigmoid(i) * _tanh(g)
    return tl.sigmoid(o) * _tanh(c), c


@triton.jit
def _cell_back(
    i: tl.tensor, f: tl.tensor, g: tl.tensor, o: tl.tensor, c_in: tl.tensor, dh: tl.tensor, dc: tl.tensor
) -> tuple[tl.tensor, ...]:
    i, f = tl.sigmoid(i.to(tl.float32)), tl.sigmoid(f.to(tl.float32))
    g, o = _tanh(g.to(tl.float32)), tl.sigmoid(o.to(tl.float32))
    tc = _tanh(f * c_in + i * g)
    dc = dc + dh * o * (1 - tc * tc)
    return dc * g * i * (1 - i), dc * c_in * f * (1 - f), dc * i * (1 - g * g), dh * tc * o * (1 - o), dc * f


@triton.jit
def _forward(
    X: tl.tensor,
    SOURCES: tl.tensor,
    U: tl.tensor,
    WA: tl.tensor,
    UA: tl.tensor,
    BA: tl.tensor,
    H: tl.tensor,
    C: tl.tensor,
    H_IN: tl.tensor,
    C_IN: tl.tensor,
    SUMS: tl.tensor,
    ALPHA_SUMS: tl.tensor,
    STEPS: tl.constexpr,
    HEADS: tl.constexpr,
    HEAD: tl.constexpr,
) -> None:
    """U is the recurrent matrix; WA, UA and BA are alpha's. The tensors after them are filled."""
    b, n, d, tile, one, four = _offsets(STEPS, HEADS, HEAD)
    ui, uf, ug, uo = _load4(U + tile, HEAD * HEAD)
    h, c = tl.zeros([HEAD], tl.float32), tl.zeros([HEAD], tl.float32)
    ni, nf, ng, no = _load4(X + four, HEAD)
    next_source = tl.load(SOURCES + b * STEPS)
    for t in range(STEPS):
        xi, xf, xg, xo, source = ni, nf, ng, no, next_source
        ahead = tl.minimum(t + 1, STEPS - 1)  # loaded a step early, to hide memory latency
        ni, nf, ng, no = _load4(X + four + ahead * HEADS * 4 * HEAD, HEAD)
        next_source = tl.load(SOURCES + b * STEPS + ahead)
        if source >= -1:  # a POP; -1 is the empty stack
            tl.debug_barrier()
            real = source + tl.zeros([HEAD], tl.int32) >= 0
            h_begin = tl.load(H + one + source * HEADS * HEAD, mask=real, other=0.0)
            c_begin = tl.load(C + one + source * HEADS * HEAD, mask=real, other=0.0)
            ai, af, ag, ao = _load4(BA + n * 4 * HEAD + d, HEAD)
            ai += _dot(tl.load(WA + tile), h) + _dot(tl.load(UA + tile), h_begin)
            af += _dot(tl.load(WA + tile + HEAD * HEAD), h) + _dot(tl.load(UA + tile + HEAD * HEAD), h_begin)
            ag += _dot(tl.load(WA + tile + 2 * HEAD * HEAD), h) + _dot(tl.load(UA + tile + 2 * HEAD * HEAD), h_begin)
            ao += _dot(tl.load(WA + tile + 3 * HEAD * HEAD), h) + _dot(tl.load(UA + tile + 3 * HEAD * HEAD), h_begin)
            _store4(ALPHA_SUMS + four + t * HEADS * 4 * HEAD, HEAD, ai, af, ag, ao)
            h, _unused = _cell(ai, af, ag, ao, c_begin)
        tl.store(H_IN + one + t * HEADS * HEAD, h)
        tl.store(C_IN + one + t * HEADS * HEAD, c)
        i, f = xi.to(tl.float32) + _dot(ui, h), xf.to(tl.float32) + _dot(uf, h)
        g, o = xg.to(tl.float32) + _dot(ug, h), xo.to(tl.float32) + _dot(uo, h)
        _store4(SUMS + four + t * HEADS * 4 * HEAD, HEAD, i, f, g, o)
        h, c = _cell(i, f, g, o, c)
        tl.store(H + one + t * HEADS * HEAD, h)
        tl.store(C + one + t * HEADS * HEAD, c)


@triton.jit
def _dot4(
    wi: tl.tensor, wf: tl.tensor, wg: tl.tensor, wo: tl.tensor, i: tl.tensor, f: tl.tensor, g: tl.tensor, o: tl.tensor
) -> tl.tensor:
    s = wi.to(tl.float32) * i[None, :] + wf.to(tl.float32) * f[None, :]
    return tl.sum(s + wg.to(tl.float32) * g[None, :] + wo.to(tl.float32) * o[None, :], 1)


@triton.jit
def _backward(
    D_H: tl.tensor,
    D_C: tl.tensor,
    SOURCES: tl.tensor,
    U: tl.tensor,
    WA: tl.tensor,
    UA: tl.tensor,
    C: tl.tensor,
    C_IN: tl.tensor,
    SUMS: tl.tensor,
    ALPHA_SUMS: tl.tensor,
    D_SUMS: tl.tensor,
    D_ALPHA: tl.tensor,
    STEPS: tl.constexpr,
    HEADS: tl.constexpr,
    HEAD: tl.constexpr,
) -> None:
    """The weights come transposed. A POP adds its gradient to D_H and D_C at the position pushed."""
    b, _n, _d, tile, one, four = _offsets(STEPS, HEADS, HEAD)
    ui, uf, ug, uo = _load4(U + tile, HEAD * HEAD)
    dh, dc = tl.zeros([HEAD], tl.float32), tl.zeros([HEAD], tl.float32)
    ni, nf, ng, no = _load4(SUMS + four + (STEPS - 1) * HEADS * 4 * HEAD, HEAD)
    nc = tl.load(C_IN + one + (STEPS - 1) * HEADS * HEAD)
    ndh, ndc = tl.load(D_H + one + (STEPS - 1) * HEADS * HEAD), tl.load(D_C + one + (STEPS - 1) * HEADS * HEAD)
    next_source = tl.load(SOURCES + b * STEPS + STEPS - 1)
    for step in range(STEPS):
        t = STEPS - 1 - step
        i, f, g, o, c_in, source = ni, nf, ng, no, nc, next_source
        dh, dc = dh + ndh, dc + ndc
        ahead = tl.maximum(t - 1, 0)  # safe to load early: a POP at t writes at t - 2 or before
        ni, nf, ng, no = _load4(SUMS + four + ahead * HEADS * 4 * HEAD, HEAD)
        nc = tl.load(C_IN + one + ahead * HEADS * HEAD)
        ndh, ndc = tl.load(D_H + one + ahead * HEADS * HEAD), tl.load(D_C + one + ahead * HEADS * HEAD)
        next_source = tl.load(SOURCES + b * STEPS + ahead)
        di, df, dg, do, dc = _cell_back(i, f, g, o, c_in, dh, dc)
        _store4(D_SUMS + four + t * HEADS * 4 * HEAD, HEAD, di, df, dg, do)
        dh = _dot4(ui, uf, ug, uo, di, df, dg, do)
        if source >= -1:  # a POP; -1 is the empty stack
            real = source + tl.zeros([HEAD], tl.int32) >= 0
            c_begin = tl.load(C + one + source * HEADS * HEAD, mask=real, other=0.0)
            dh_begin = tl.load(D_H + one + source * HEADS * HEAD, mask=real, other=0.0)
            ai, af, ag, ao = _load4(ALPHA_SUMS + four + t * HEADS * 4 * HEAD, HEAD)
            dai, daf, dag, dao, dc_begin = _cell_back(ai, af, ag, ao, c_begin, dh, tl.zeros([HEAD], tl.float32))
            _store4(D_ALPHA + four + t * HEADS * 4 * HEAD, HEAD, dai, daf, dag, dao)
            wi, wf, wg, wo = _load4(WA + tile, HEAD * HEAD)
            dh = _dot4(wi, wf, wg, wo, dai, daf, dag, dao)
            wi, wf, wg, wo = _load4(UA + tile, HEAD * HEAD)
            dh_begin += _dot4(wi, wf, wg, wo, dai, daf, dag, dao)
            tl.debug_barrier()
            tl.store(D_H + one + source * HEADS * HEAD, dh_begin, mask=real)
            tl.store(D_C + one + source * HEADS * HEAD, dc_begin, mask=real)
            tl.debug_barrier()
