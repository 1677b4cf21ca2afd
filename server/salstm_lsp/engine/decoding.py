"""Decode the rest of a line, with a calibrated chance for each piece."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from salstm.marks import MARKS, WORD_END
from salstm.rows import Rows
from salstm.runtime import Floats
from salstm_lsp.engine.drafts import END, Draft, Drafter
from salstm_lsp.engine.evidence import LIKENESS, Followers
from salstm_lsp.engine.pieces import Pieces, is_word_piece
from salstm_lsp.engine.ranking import Ranking
from salstm_lsp.engine.scorer import Scorer, chances
from salstm_lsp.engine.site import Site

MAX_PIECES = 56
_MODEL_CHOICES = 4
_FACTS = 7  # about each piece


@dataclass(frozen=True)
class Choice:
    """What may follow a draft, likeliest first."""

    draft: Draft
    pieces: list[int]
    chances: list[float]


class Decoder:
    """`row` is where the site's window ends; `names` is the popup's ranking for the word at the site."""

    def __init__(
        self, site: Site, typed: bytes, rows: Rows, row: int, names: Ranking, pieces: Pieces, scorer: Scorer
    ) -> None:
        self._site, self._rows, self._row, self._pieces, self._scorer = site, rows, row, pieces, scorer
        self.drafter = Drafter(site.sources, pieces.texts, site.followers)
        self._names = [
            (site.around.lexicon.pieces(name), share) for name, share in names[:12] if (name + b"\0").startswith(typed)
        ]
        # The glue before the cursor is decoded again, so that a longer one can take its place.
        self._glue = site.glue
        draft = Draft(site.sources.context(bool(self._glue)), site.last + typed, site.follows_word, site.place.in_prose)
        for piece in self._glue if typed else ():
            draft = self.drafter.extend(draft, piece)
        self.start = draft

    def decode(self, draft: Draft, floor: float) -> Iterator[Choice]:
        """The choices along the likeliest way from `draft`, until the line ends or its chance falls below `floor`."""
        while draft.confidence >= floor and len(draft.path) < MAX_PIECES <= self._rows.room:
            pieces, features = self.options(draft)
            if not pieces:
                return
            shares = chances(self._scorer.logits(features))
            order = np.argsort(-shares, kind="stable")
            yield (choice := Choice(draft, [pieces[n] for n in order.tolist()], shares[order].tolist()))
            if choice.pieces[0] == END:
                return
            draft = self.drafter.extend(draft, choice.pieces[0], choice.chances[0])

    def options(self, draft: Draft) -> tuple[list[int], Floats]:
        """The pieces worth weighing after a draft, and their features, in the order that the scorer was fitted with."""
        model, named, followers = self._model(draft), self._named(draft), self.drafter.followers(draft)
        favourites = np.argpartition(-model, _MODEL_CHOICES)[:_MODEL_CHOICES].tolist()
        pieces = [piece for piece in sorted({*favourites, *self.drafter.votes(draft), *named}) if model[piece] > 0]
        popup = np.array([named.get(piece, 0) for piece in pieces]) / (sum(named.values()) + 0.02 if draft.word else 1)
        setting = [bool(named), bool(draft.word), bool(draft.pending), draft.literals > 0, float(model.max())]
        setting += [figure for found, _ in followers for figure in found.summary.tolist()]
        parts = [
            _opinions(model[pieces], popup),
            np.array([self._facts(draft, piece) for piece in pieces]).reshape(-1, _FACTS),
            *(table for found, following in followers for table in _evidence(pieces, found, following)),
            np.broadcast_to(setting, (len(pieces), len(setting))),
        ]
        return pieces, np.concatenate(parts, 1, dtype=np.float32)

    def _model(self, draft: Draft) -> Floats:
        """The network's probability for each piece, among those that fit."""
        rows, path = self._rows, draft.path
        known = rows.follow(path, self._row)
        if len(known) < len(path):
            ahead = rows.read([(path + self.drafter.guess(draft))[:MAX_PIECES]], self._row)[0]
            rows.predict(ahead[len(path) - 1 :])
            known = ahead[: len(path)]
        shares = np.exp(rows.predict([known[-1] if known else self._row])[0].log_probabilities)
        if draft.pending:
            fitting, unconstrained = self._pieces.spelling(draft.pending, after_word=draft.after_word), shares
            shares = np.zeros_like(shares)
            shares[fitting] = unconstrained[fitting] + 1e-30
        ending = shares[self._pieces.line_ends].sum()
        shares[self._pieces.line_ends] = shares[self._pieces.unspeakable] = 0
        shares[END] = ending
        return np.asarray(shares / max(shares.sum(), np.float32(1e-30)), np.float32)

    def _named(self, draft: Draft) -> dict[int, float]:
        """The popup's probability for each next piece, while the draft is in the word at the cursor."""
        named: dict[int, float] = {}
        if draft.path == self._glue + draft.word:
            for path, share in self._names:
                if path[: len(draft.word)] == draft.word and len(path) > len(draft.word):
                    named[path[len(draft.word)]] = named.get(path[len(draft.word)], 0) + share
        return named

    def _facts(self, draft: Draft, piece: int) -> tuple[bool, ...]:
        text = self._pieces.texts[piece]
        word = b"".join([self._pieces.texts[part] for part in draft.word]) + text[:-1] if text[-1] == WORD_END else b""
        exists = bool(word) and (word in self._site.around.library.kinds or self._site.in_project(word))
        opens, closes = (piece in MARKS and piece % 2 == parity for parity in (0, 1))
        return piece == END, is_word_piece(text), bool(word), exists, opens, closes, len(text) <= len(draft.pending)


def _opinions(model: Floats, popup: NDArray[np.floating]) -> NDArray[np.floating]:
    """Each piece's probability by the network and by the popup's ranking, on several scales."""
    return np.array([model, np.log(model + 1e-9) / 8, np.log(1.0001 - model) / 8, popup, np.log(popup + 1e-4) / 5]).T


def _evidence(pieces: list[int], found: Followers, following: NDArray[np.int32]) -> tuple[Floats, Floats]:
    """Each piece's shares of what followed in one source, and the greatest likeness of a place where it did.

    `following` is the next piece of each of the tokens in `found`.
    """
    same, table = following == np.array(pieces)[:, None], found.table[:-1]
    shares = same @ table[:, :LIKENESS] / (table[following >= 0, :LIKENESS].sum(0) + 0.1)
    return shares, (same * table[:, LIKENESS]).max(1, keepdims=True, initial=0)
