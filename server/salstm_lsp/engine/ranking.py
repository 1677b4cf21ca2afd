"""Rank the names that fit what is typed: gather candidates, let the model read the likely ones, and weigh it all."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from salstm.rows import Rows
from salstm.runtime import Floats
from salstm_lsp.engine.evidence import SHARE
from salstm_lsp.engine.kinds import MEMBER_ONLY, Kind
from salstm_lsp.engine.lexicon import Tokens, fits_typed, fold
from salstm_lsp.engine.pieces import Pieces
from salstm_lsp.engine.scorer import Scorer, chances
from salstm_lsp.engine.search import Path, WordSearch
from salstm_lsp.engine.site import Site

Ranking = list[tuple[bytes, float]]
"""Names with their probabilities, likeliest first."""

# For each pass of the network: the most rows, and the least chance of a name that earns one.
_PASSES = (10, 0.015), (4, 0.08), (2, 0.15), (2, 0.2), (1, 0.25)
_SURE = 0.97
_UNHEARD_OF = 0.3  # the chance of a word that only the model proposes, against what the model says
_MIN_INVENTED = 0.01
# Added to a name's logit. The scorer was fitted without these cases.
_BY_INITIALS, _FROM_OTHER_SERVER = -4.0, 1.0
_MAX_PIECES = 12


class Ranker:
    """Ranks at one site, for one typed beginning. `foreign` is the names that another server offers there."""

    def __init__(self, site: Site, typed: bytes, scorer: Scorer, foreign: Sequence[bytes] = ()) -> None:
        self._site, self._typed, self._scorer, self._foreign = site, typed, scorer, dict.fromkeys(foreign)
        self._facts: Floats = np.zeros((0, 0), np.float32)  # the features that reading more does not change
        self._bonus: list[float] = []
        self._exists: list[bool] = []

    def rank(self, rows: Rows, row: int, finder: Pieces) -> Iterator[Ranking]:
        """Rankings, each better than the last."""
        search = self.search = WordSearch(rows, row, finder, self._typed)
        lexicon, encode = self._site.around.lexicon, rows.runtime.vocabulary.encode_atom
        for token in self._known_tokens(search.first).tolist():
            search.add(lexicon.texts[token], lexicon.pieces(token))
        offered = [name for name in self._offered() if fits_typed(name, self._typed)]
        paths = [tuple(encode(name)) for name in offered]
        for number in _best(search.first[[path[0] for path in paths]] + self._seen(lexicon.find_all(offered)), 60):
            search.add(offered[number], paths[number])
        nodes = search.unopened(tuple(encode(self._typed))[:-2][:_MAX_PIECES]) if self._typed else []
        for budget, least in (*_PASSES, (0, 1)):
            logits = self._scorer.logits(self.features()) + np.array(self._bonus, np.float32)
            shares = chances(logits)
            yield self._ranking(shares, offered)
            if not (nodes := nodes + self._worth_opening(shares, budget, least)):
                return
            search.open(dict.fromkeys(nodes))
            nodes = []

    def features(self) -> Floats:
        search = self.search
        if len(self._bonus) < len(search.words) or not search.words:
            new = self._gather_facts(search.words[len(self._bonus) :])
            self._facts = np.concatenate([self._facts, new]) if len(self._facts) else new
        sizes = np.array([len(path) for path in search.paths], np.float32)
        unread = sizes - np.array(search.read, np.float32)
        bound = np.array(search.log_probabilities, np.float32) - search.log_mass
        # What is known of a beginning is shared out among the words that have it, as the evidence suggests.
        groups, weights = np.arange(len(sizes)), self._facts[:, 0]
        for group in search.groups():
            groups[group] = group[0]
        estimate = bound + np.log(weights / np.bincount(groups, weights)[groups])
        first = search.first[[path[0] for path in search.paths]] - search.log_mass
        logs = np.clip([bound, estimate, first, estimate - estimate.max(initial=-30)], -30, 0)
        columns = [*logs / 8, np.exp(logs[1]), unread > 0, np.minimum(unread, 6) / 3, np.minimum(sizes, 9) / 4]
        columns.append(np.full(len(sizes), max(search.log_mass, -20) / 8))
        return np.concatenate([np.array(columns, np.float32).T, self._facts], 1)

    def _offered(self) -> Iterator[bytes]:
        offer = self._site.offer
        return iter({**(offer.kinds if offer else {}), **self._foreign})

    def _seen(self, tokens: Tokens) -> Floats:
        """A rough log of how much speaks for each name, apart from the model."""
        site = self._site
        shares = sum(followers.of(tokens)[:, SHARE] for followers in site.followers)
        nearness = site.mentions.of(tokens)[:, [1, 3]].max(1)
        seen: Floats = np.log(shares + 0.02 * nearness**3 + 0.0005)
        return seen

    def _known_tokens(self, first: Floats) -> Tokens:
        """The likeliest few from each source of names."""
        site, around, lexicon = self._site, self._site.around, self._site.around.lexicon
        sources = [(site.mentions.tokens, 32), *((followers.tokens, 14) for followers in site.followers)]
        sources += (around.related_names.tokens, 12), (around.library_tokens[site.place.member], 8)
        chosen = []
        for tokens, count in sources:
            tokens = tokens[lexicon.fitting(tokens, self._typed)]
            rough = first[lexicon.first_piece[tokens]]
            chosen.append(tokens[_best(0.6 * rough + self._seen(tokens), count)] if len(tokens) > count else tokens)
        counts = around.file_counts[: len(lexicon)]
        tokens = np.flatnonzero(lexicon.fitting(slice(len(counts)), self._typed) & (counts > 0)).astype(np.int32)
        chosen.append(tokens[_best(first[lexicon.first_piece[tokens]] + np.log(counts[tokens], dtype=np.float32), 16)])
        return np.concatenate(chosen)

    def _gather_facts(self, names: list[bytes]) -> Floats:
        site, around, place, typed = self._site, self._site.around, self._site.place, self._typed
        tokens, defined = around.lexicon.find_all(names), around.document.syntax.outline.kinds
        mentions, files = site.mentions.of(tokens), around.file_counts.take(tokens, mode="clip")
        files[tokens >= len(around.file_counts)] = 0
        folded, keyword, flags = fold(typed), int(Kind.KEYWORD), []
        for name, mentioned in zip(names, (mentions.any(1) | (files > 0)).tolist(), strict=True):
            foreign, by_initials = name in self._foreign, not fold(name).startswith(folded)
            in_library, kinds = site.in_library(name, member=place.member), defined.get(name, 0)
            exists = mentioned or in_library or foreign
            flags.append(
                (
                    exists,
                    in_library,
                    site.offer is not None and name in site.offer.kinds,
                    around.library.get(name, 0) & keyword,
                    name.startswith(typed) or by_initials,
                    name == typed,
                    len(name) == 1,
                    kinds & MEMBER_ONLY > 0,
                    kinds & ~MEMBER_ONLY > 0,
                )
            )
            self._exists.append(exists)
            self._bonus.append(_BY_INITIALS * by_initials + _FROM_OTHER_SERVER * foreign)
        followers = [found.of(tokens) for found in site.followers]
        shares = np.array([table[:, SHARE] for table in followers]).T
        weights = shares.sum(1) + 0.02 * mentions[:, [1, 3]].max(1) ** 3 + 0.0005
        counts = np.array([weights, around.related_names.of(tokens)[:, 2], np.log1p(files) / 3], np.float32).T
        setting = place.member, place.declaring, place.starts_statement, site.offer is not None, bool(typed)
        shared = np.concatenate([setting, [min(len(typed), 4) / 2], *(found.summary for found in site.followers)])
        parts = [counts, np.log(shares + 1e-4) / 5, *followers, mentions, np.reshape(flags, (len(names), 9))]
        return np.concatenate([*parts, np.broadcast_to(shared, (len(names), len(shared)))], 1, dtype=np.float32)

    def _worth_opening(self, shares: Floats, budget: int, least: float) -> list[Path]:
        search, offer = self.search, self._site.offer
        wishes = [
            (shares.item(number), search.paths[number][:-1][:_MAX_PIECES])
            for number in np.flatnonzero((shares > least) & (shares < _SURE)).tolist()
        ]
        if search.frontier and not (offer and offer.complete):
            room = 1 - float(shares.sum()) + _UNHEARD_OF
            guesses = np.exp(np.minimum(np.array(list(search.frontier.values())) - search.log_mass, 0)) * min(room, 1)
            paths = list(search.frontier)
            wishes += [(guesses.item(n), paths[n]) for n in np.flatnonzero(guesses > 2 * least).tolist()]
        nodes: dict[Path, None] = {}
        for _, path in sorted(wishes, reverse=True):
            if len(nodes) < budget and len(path) <= _MAX_PIECES:
                nodes.update(dict.fromkeys(search.unopened(path)))
        return list(nodes)

    def _ranking(self, shares: Floats, offered: list[bytes]) -> Ranking:
        words, offer, order = self.search.words, self._site.offer, np.argsort(-shares, kind="stable").tolist()
        chance = shares.tolist()
        ranking = {words[n]: chance[n] for n in order if self._exists[n] or chance[n] >= _MIN_INVENTED}
        if offer and offer.complete:
            ranking = {name: share for name, share in ranking.items() if name in offer.kinds or name in self._foreign}
        return [*ranking.items(), *((name, 0.0) for name in offered if name not in ranking)]


def rank_without_model(site: Site, typed: bytes) -> Ranking:
    """For when the network has not reached the cursor in time: the document's names, nearest first."""
    lexicon, mentions = site.around.lexicon, site.mentions
    tokens = mentions.tokens[lexicon.fitting(mentions.tokens, typed)]
    scores = site.followers[0].of(tokens)[:, SHARE] + 0.1 * mentions.of(tokens)[:, [1, 3]].max(1)
    names = [lexicon.texts[token] for token in tokens[np.argsort(-scores, kind="stable")[:200]].tolist()]
    if site.offer:
        names = [name for name in site.offer.kinds if fits_typed(name, typed)] + names * (not site.offer.complete)
    return [(name, 0.0) for name in dict.fromkeys(names)]


def _best(scores: Floats, count: int) -> NDArray[np.intp]:
    return np.sort(np.argpartition(-scores, count)[:count]) if len(scores) > count else np.arange(len(scores))
