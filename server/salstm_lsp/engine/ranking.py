"""Rank the names that fit what is typed: gather candidates, let the model read the likely ones, and weigh it all."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from salstm.rows import Rows
from salstm.runtime import Floats
from salstm_lsp.engine.evidence import RUN_OF_THREE
from salstm_lsp.engine.facts import BY_INITIALS, EXISTS, WEIGHT, Facts
from salstm_lsp.engine.lexicon import Tokens, fits_typed
from salstm_lsp.engine.pieces import Pieces
from salstm_lsp.engine.scorer import Scorer, chances
from salstm_lsp.engine.search import Path, WordSearch
from salstm_lsp.engine.site import Site

Ranking = list[tuple[bytes, float]]
"""Names with their probabilities, likeliest first."""

# For each pass of the network: the most rows, and the least chance of a name that earns one.
_PASSES = (12, 0.012), (6, 0.06), (3, 0.12), (2, 0.2), (1, 0.25)
_SURE = 0.97
_UNHEARD_OF = 0.3  # the chance of a word that only the model proposes, against what the model says
_MAX_INVENTED, _MIN_INVENTED = 3, 0.03  # how many names that exist nowhere are listed, and at what chance
_REAL_RIVAL = 0.01
# Added to a name's logit. The scorer was fitted without these cases.
_BY_INITIALS, _FROM_OTHER_SERVER = -4.0, 1.0
_MAX_PIECES = 12


class Ranker:
    """Ranks at one site, for one typed beginning. `foreign` is the names that another server offers there."""

    def __init__(self, site: Site, facts: Facts, typed: bytes, scorer: Scorer, foreign: Sequence[bytes] = ()) -> None:
        self._site, self._facts, self._typed, self._scorer = site, facts, typed, scorer
        self._foreign = dict.fromkeys(foreign)
        self._table: Floats = np.zeros((0, 0), np.float32)  # the features that reading more does not change
        self.features = self._table  # all of them, as last weighed

    def rank(self, rows: Rows, row: int, pieces: Pieces) -> Iterator[Ranking]:
        """Rankings, each better than the last."""
        search = self.search = WordSearch(rows, row, pieces, self._typed)
        lexicon, offer = self._site.around.lexicon, self._site.offer
        for token in self._known_tokens(search.first).tolist():
            search.add(lexicon.texts[token], lexicon.pieces(lexicon.texts[token]))
        offered = [
            name for name in {**(offer.kinds if offer else {}), **self._foreign} if fits_typed(name, self._typed)
        ]
        if offered:
            paths = list(map(lexicon.pieces, offered))
            rough = search.first[[path[0] for path in paths]] + np.log(self._facts.weights(lexicon.find_all(offered)))
            for number in _best(rough, 60):
                search.add(offered[number], paths[number])
        nodes = search.unopened(lexicon.pieces(self._typed)[:-2][:_MAX_PIECES]) if self._typed else []
        for budget, least in (*_PASSES, (0, 1)):
            shares, estimates = self._weigh()
            yield self._ranking(shares, offered)
            if not (nodes := nodes + self._worth_opening(shares, estimates, budget, least)):
                return
            search.open(dict.fromkeys(nodes))
            nodes = []

    def _weigh(self) -> tuple[Floats, Floats]:
        """Each word's chance by the scorer, and by the network alone."""
        search = self.search
        if not search.words:
            return np.zeros(0, np.float32), np.zeros(0, np.float32)
        if new := search.words[len(self._table) :]:
            table = self._facts.table(new, self._typed, self._foreign)
            self._table = np.concatenate([self._table, table]) if len(self._table) else table
        sizes = np.array([len(path) for path in search.paths], np.float32)
        unread = sizes - np.array(search.read, np.float32)
        bound = np.array(search.log_probabilities, np.float32) - search.log_mass
        # What is known of a beginning is shared out among the words that have it, as the evidence suggests.
        groups, weights = list(range(len(sizes))), self._table[:, WEIGHT]
        for group in search.groups():
            for number in group:
                groups[number] = group[0]
        estimate = bound + np.log(weights / np.bincount(groups, weights)[groups])
        first = search.first[[path[0] for path in search.paths]] - search.log_mass
        logs = np.clip([bound, estimate, first, estimate - estimate.max()], -30, 0, dtype=np.float32)
        columns = [*logs / 8, np.exp(logs[1]), unread > 0, np.minimum(unread, 6) / 3, np.minimum(sizes, 9) / 4]
        columns.append(np.full(len(sizes), max(search.log_mass, -20) / 8))
        self.features = np.concatenate([np.array(columns, np.float32).T, self._table], 1)
        logits = self._scorer.logits(self.features) + _BY_INITIALS * self._table[:, BY_INITIALS]
        if self._foreign and self._site.place.member:  # elsewhere its list is too long, or cut too short, to tell
            logits += _FROM_OTHER_SERVER * np.array([word in self._foreign for word in search.words])
        return chances(logits), np.exp(logs[1])

    def _known_tokens(self, first: Floats) -> Tokens:
        """The likeliest few from each source of names."""
        site, around, lexicon = self._site, self._site.around, self._site.around.lexicon
        near = lexicon.loosely_fitting(site.near_tokens, self._typed)
        by_model, by_evidence = first[lexicon.first_piece[near]], np.log(self._facts.weights(near))
        counts = around.file_counts[: len(lexicon)]
        far = np.flatnonzero(lexicon.fitting(slice(len(counts)), self._typed) & (counts > 0)).astype(np.int32)
        common = _best(first[lexicon.first_piece[far]] + np.log(counts[far], dtype=np.float32), 16)
        return np.concatenate(
            [near[_best(0.6 * by_model + by_evidence, 64)], near[_best(by_evidence, 16)], far[common]]
        )

    def _worth_opening(self, shares: Floats, estimates: Floats, budget: int, least: float) -> list[Path]:
        search, offer = self.search, self._site.offer
        # A word is read on if it may come first, or if the network may yet say much more for it than the evidence does.
        worth = np.maximum(shares, 0.4 * estimates) * (shares < _SURE)
        wishes = [(worth.item(n), search.paths[n][:-1][:_MAX_PIECES]) for n in np.flatnonzero(worth > least).tolist()]
        if search.frontier and not (offer and offer.complete):
            room = 1 - float(shares.sum()) + _UNHEARD_OF * (1 - float(shares.max(initial=0)) ** 8)
            guesses = np.exp(np.minimum(np.array(list(search.frontier.values())) - search.log_mass, 0)) * min(room, 1)
            paths = list(search.frontier)
            wishes += [(guesses.item(n), paths[n]) for n in np.flatnonzero(guesses > 1.5 * least).tolist()]
        nodes: dict[Path, None] = {}
        for _, path in sorted(wishes, reverse=True):
            if len(nodes) < budget and len(path) <= _MAX_PIECES:
                nodes.update(dict.fromkeys(search.unopened(path)))
        return list(nodes)

    def _ranking(self, shares: Floats, offered: list[bytes]) -> Ranking:
        site, words, ranking = self._site, self.search.words, {}
        if words:
            exists = self._table[:, EXISTS] > 0
            listed = self._listed(shares, exists, set(offered))
            shares = shares if site.place.declaring else self._real_first(shares, exists)
            ranking = {words[n]: shares.item(n) for n in np.argsort(-shares, kind="stable").tolist() if listed[n]}
        return [*ranking.items(), *((name, 0.0) for name in offered if name not in ranking)]

    def _real_first(self, shares: Floats, exists: NDArray[np.bool_]) -> Floats:
        """The model invents plausible names, so the best one that exists goes before them, if it is a real rival.

        After a dot, a library's member may be unknown to us while a few letters fit some variable by chance.
        """
        real, invented = shares[exists].max(initial=0), shares[~exists].max(initial=0)
        meant = not self._site.place.member or self._table[exists, BY_INITIALS].any()
        if not 0 < real < invented or not (real > _REAL_RIVAL or (len(self._typed) > 2 and meant)):
            return shares
        raised = shares.copy()
        raised[exists] = shares[exists] / real * invented * 1.5
        return np.asarray(raised * shares.sum() / raised.sum(), np.float32)

    def _listed(self, shares: Floats, exists: NDArray[np.bool_], offered: set[bytes]) -> NDArray[np.bool_]:
        site, words = self._site, self.search.words
        is_offered = np.array([word in offered for word in words])
        if site.offer and site.offer.complete:  # and yet what the project itself takes from there must exist
            used = site.followers[-1].column(RUN_OF_THREE, site.around.lexicon.find_all(words)) > 0
            return np.asarray(is_offered | (used & site.place.member), np.bool_)
        listed = exists.copy()
        if site.place.member and not self._typed:  # or the list's tail would be the file's variables
            listed &= is_offered | self._facts.could_be_members(words)
        doubtful = shares * ~listed * [word != self._typed for word in words]
        listed[[number for number in _best(doubtful, _MAX_INVENTED) if doubtful[number] >= _MIN_INVENTED]] = True
        return listed


def rank_without_model(site: Site, facts: Facts, typed: bytes) -> Ranking:
    """For when the network has not reached the cursor in time: the document's names, by the evidence alone."""
    lexicon, mentions = site.around.lexicon, site.mentions
    tokens = lexicon.loosely_fitting(mentions.tokens, typed)
    names = [lexicon.texts[token] for token in tokens[np.argsort(-facts.weights(tokens), kind="stable")[:200]].tolist()]
    if site.offer:
        names = [name for name in site.offer.kinds if fits_typed(name, typed)] + names * (not site.offer.complete)
    return [(name, 0.0) for name in dict.fromkeys(names)]


def _best(scores: Floats, count: int) -> NDArray[np.intp]:
    return np.sort(np.argpartition(-scores, count)[:count]) if len(scores) > count else np.arange(len(scores))
