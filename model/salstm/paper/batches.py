"""Streams as padded batches, and the tree that their brackets spell."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from salstm.paper.words import PADDING, POP, PUSH, WordIds

_Result = TypeVar("_Result")
_BATCHES_SORTED_TOGETHER = 50
_IDS_A_BATCH = 1 << 14


def pad(rows: Sequence[NDArray[Any]]) -> WordIds:
    padded = np.full((len(rows), max(map(len, rows))), PADDING, np.int32)
    for row, values in zip(padded, rows, strict=True):
        row[: len(values)] = values
    return padded


def shuffled_by_length(lengths: NDArray[np.int_], batch: int, seed: Sequence[int]) -> NDArray[np.int_]:
    """A random order in which each `batch` in a row are of like length, so that little time goes to padding."""
    dice = np.random.default_rng(seed)
    order = np.resize(dice.permutation(len(lengths)), -(-len(lengths) // batch) * batch)
    for first in range(0, len(order), batch * _BATCHES_SORTED_TOGETHER):
        stretch = order[first : first + batch * _BATCHES_SORTED_TOGETHER]
        stretch[:] = stretch[np.argsort(lengths[stretch], kind="stable")]
    return dice.permutation(order.reshape(-1, batch)).ravel()


def in_batches(work: Callable[[list[WordIds]], Sequence[_Result]], streams: Sequence[WordIds]) -> list[_Result]:
    """The result for each stream, worked out in batches of like length."""
    waiting, results = sorted(range(len(streams)), key=lambda index: -len(streams[index])), dict[int, _Result]()
    while waiting:
        size = max(1, _IDS_A_BATCH // len(streams[waiting[0]]))
        batch, waiting = waiting[:size], waiting[size:]
        results.update(zip(batch, work([streams[index] for index in batch]), strict=True))
    return [results[index] for index in range(len(streams))]


def tree_of(ids: WordIds) -> tuple[list[NDArray[np.int_]], NDArray[np.int_]]:
    """In the batch's rows laid end to end: the positions of the nodes at each depth; and for each position, that of the
    node whose bracket is the innermost open one after it, or -1. For a node, that is its parent."""
    depths = np.cumsum((ids == PUSH).astype(np.int32) - (ids == POP), axis=1).ravel()
    is_node = ~np.isin(ids.ravel(), (PADDING, PUSH, POP))
    by_depth = np.split(np.argsort(depths, kind="stable"), np.cumsum(np.bincount(depths))[:-1])
    levels, parents = [positions[is_node[positions]] for positions in by_depth], np.full(ids.size, -1)
    for above, positions in zip(levels, by_depth[1:], strict=False):
        parents[positions] = above[np.searchsorted(above, positions) - 1]
    return levels, parents
