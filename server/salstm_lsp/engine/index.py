"""A project's memory for one language: its names, and what follows what. It holds no text of strings or comments."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from salstm_lsp.engine.kinds import Kinds
from salstm_lsp.engine.lexicon import TOKEN_BITS, Lexicon, Tokens, distinct, grown

CONTEXT = 16  # the tokens before a place that are compared
PADDING: Tokens = np.zeros(CONTEXT, np.int32)
_ORDER = 3  # those of them that are indexed
_SHARD_TOKENS = 400_000  # sorting this many holds up an answer by about 20 ms
_MAX_TELLING_FILES = 100  # a name found in more files says little about which are related


@dataclass(eq=False)
class _File:
    tokens: Tokens
    names: Tokens  # each once
    shard: "_Shard | None" = None
    number: int = 0  # within the shard


class _Shard:
    """Some files' tokens end to end, with each place sorted by the tokens before it."""

    def __init__(self, files: list[_File]) -> None:
        self.files, self.alive = files, np.ones(len(files), np.bool_)
        self.tokens = np.concatenate([part for file in files for part in (PADDING, file.tokens)])
        self.sizes = np.array([CONTEXT + len(file.tokens) for file in files])
        self.ends = np.cumsum(self.sizes)
        for number, (file, end) in enumerate(zip(files, self.ends.tolist(), strict=True)):
            file.shard, file.number, file.tokens = self, number, self.tokens[end - len(file.tokens) : end]
        keys = np.zeros(len(self.tokens) - CONTEXT, np.int64)
        for back in range(1, _ORDER + 1):
            keys <<= TOKEN_BITS
            keys |= self.tokens[CONTEXT - back : -back]
        order = np.argsort(keys)
        self.keys, self.places = keys[order], order.astype(np.int32)  # a place is where its row of `rows` begins
        self.rows = sliding_window_view(self.tokens, CONTEXT + 1)
        postings = [file.names.astype(np.int64) << 32 | number for number, file in enumerate(files)]
        self.postings = np.sort(np.concatenate(postings))

    @property
    def mostly_dead(self) -> bool:
        return bool(2 * self.sizes[self.alive].sum() < len(self.tokens))

    @property
    def living(self) -> list[_File]:
        return [file for file, alive in zip(self.files, self.alive.tolist(), strict=True) if alive]


class Index:
    def __init__(self, lexicon: Lexicon) -> None:
        self.version = 0
        self.size = 0  # in tokens
        self.pending = 0  # the tokens that wait for `flush`
        self._lexicon = lexicon
        self._file_counts: NDArray[np.int32] = np.zeros(0, np.int32)
        self._kinds: NDArray[np.uint16] = np.zeros(0, np.uint16)
        self._files: dict[Hashable, _File] = {}
        self._pending: dict[Hashable, _File] = {}
        self._shards: list[_Shard] = []

    def put(self, key: Hashable, tokens: Tokens, kinds: Kinds) -> None:
        """Add or replace a file. What follows what in it is known only after `flush`."""
        defined = self._lexicon.numbers(kinds)
        self._grow()
        self._kinds[defined] |= np.array(list(kinds.values()), np.uint16)
        if key in self._files and np.array_equal(self._files[key].tokens, tokens):
            return
        self.remove(key)
        names = distinct(tokens)
        file = self._files[key] = self._pending[key] = _File(tokens, names[self._lexicon.is_name[names]])
        self._file_counts[file.names] += 1
        self.size += len(tokens)
        self.pending += CONTEXT + len(tokens)

    def remove(self, key: Hashable) -> None:
        if file := self._files.pop(key, None):
            if self._pending.pop(key, None):
                self.pending -= CONTEXT + len(file.tokens)
            self._file_counts[file.names] -= 1
            self.size -= len(file.tokens)
            self.version += 1
            if file.shard:
                file.shard.alive[file.number] = False
                file.shard = None  # in a cycle, a dead shard would wait for a full collection

    def flush(self) -> Iterator[None]:
        """Index the pending files. Small shards are merged, and those that are mostly dead are built again."""
        if self._pending:
            files = list(self._pending.values())
            size = sum(len(file.tokens) for file in files)
            while self._shards and len(self._shards[-1].tokens) <= min(2 * size + 20_000, _SHARD_TOKENS - size):
                size += len(self._shards[-1].tokens)
                files = self._shards.pop().living + files
            self._pending, self.pending = {}, 0
            self._shards.append(_Shard(files))
            self.version += 1
            yield
        while wasteful := next((shard for shard in self._shards if shard.mostly_dead), None):
            self._shards.remove(wasteful)
            if files := wasteful.living:
                self._shards.append(_Shard(files))
            yield

    def file_counts(self, without: Hashable) -> NDArray[np.int32]:
        """For each token of the lexicon, the number of files other than `without` that hold it as a name."""
        self._grow()
        counts = self._file_counts.copy()
        if file := self._files.get(without):
            counts[file.names] -= 1
        return counts

    def kinds(self, tokens: Tokens) -> NDArray[np.uint16]:
        self._grow()
        return self._kinds[tokens]

    def followers(self, context: Tokens, without: Hashable, limit: int) -> Tokens:
        """Rows of CONTEXT tokens and the one that followed, from places whose last tokens are those of `context`.

        For each of one, two and three tokens in common, about `limit` places are taken, evenly spread.
        """
        key, lows, highs = 0, [], []
        for back in range(1, _ORDER + 1):
            shift = (_ORDER - back) * TOKEN_BITS
            key |= int(context[-back]) << shift
            lows.append(key)
            highs.append(key + (1 << shift))
        bounds = np.array(lows + highs[::-1], np.int64)  # nested ranges, so in order
        found = [shard.keys.searchsorted(bounds).tolist() for shard in self._shards]
        steps = [1 + sum(edges[~order] - edges[order] for edges in found) // limit for order in range(_ORDER)]
        own, rows = self._files.get(without), [np.empty((0, CONTEXT + 1), np.int32)]
        for shard, edges in zip(self._shards, found, strict=True):
            if edges[0] == edges[-1]:
                continue
            parts = zip(edges, edges[1:], steps + steps[-2::-1], strict=False)
            places = np.concatenate([shard.places[start:stop:step] for start, stop, step in parts])
            if (own and own.shard is shard) or not shard.alive.all():
                files = shard.ends.searchsorted(places + CONTEXT, "right")
                places = places[shard.alive[files] & (files != (own.number if own and own.shard is shard else -1))]
            rows.append(shard.rows[places])
        return np.concatenate(rows)

    def related(self, names: Tokens, weights: NDArray[np.float64], without: Hashable, size: int) -> list[Tokens]:
        """The tokens of the files that share the most rare names with `names`, up to `size` tokens in all."""
        self._grow()
        counts = self._file_counts[names]
        telling = (counts > 0) & (counts <= _MAX_TELLING_FILES)
        keys, weights = names[telling].astype(np.int64) << 32, weights[telling] / counts[telling]
        own, scored = self._files.get(without), []
        for shard in self._shards:
            starts = shard.postings.searchsorted(keys)
            sizes = shard.postings.searchsorted(keys + (1 << 32)) - starts
            places = np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
            scores = np.bincount(shard.postings[places] & 0xFFFFFFFF, np.repeat(weights, sizes), len(shard.files))
            scores = scores * shard.alive / (shard.sizes + 500) ** 0.25
            best = np.argsort(-scores, kind="stable")[:16].tolist()
            scored += [(scores[n], shard.files[n]) for n in best if scores[n] and shard.files[n] is not own]
        chosen = []
        for _, file in sorted(scored, key=lambda pair: -pair[0])[:16]:
            if size > 0:
                chosen.append(file.tokens[:size])
                size -= len(file.tokens)
        return chosen

    def _grow(self) -> None:
        self._file_counts = grown(self._file_counts, len(self._lexicon.is_name))
        self._kinds = grown(self._kinds, len(self._lexicon.is_name))
