"""A line in the making, piece by piece, and what the document and the project say may come next in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from salstm.marks import MARKS, WORD_END, is_literal
from salstm_lsp.engine.evidence import SHARE, Followers, Sources
from salstm_lsp.engine.lexicon import Tokens
from salstm_lsp.engine.pieces import is_word_piece
from salstm_lsp.engine.search import Path

END = ord("\n")  # this piece stands for every way to end the line
_ROWS = 600  # of evidence for each token
_MAX_GUESS, _GUESS_CHANCE = 10, 0.2


@dataclass(frozen=True)
class Draft:
    context: Tokens  # the tokens before the atom being made
    pending: bytes  # what the user has typed and the pieces have yet to spell
    after_word: bool
    literals: int  # how many strings and comments are open
    path: Path = ()
    word: Path = ()  # the pieces of an unfinished word
    marked: bytes = b""
    opened: tuple[int, ...] = ()  # the marks that the draft has opened and not closed
    confidence: float = 1.0


class Drafter:
    def __init__(self, sources: Sources, pieces: Sequence[bytes], first: list[Followers]) -> None:
        self._sources, self._lexicon, self._pieces = sources, sources.lexicon, pieces
        self._followers = {sources.context().tobytes(): first}

    def extend(self, draft: Draft, piece: int, chance: float = 1.0) -> Draft:
        text, opened, literals = self._pieces[piece], draft.opened, draft.literals
        word: Path = ()
        token: bytes | None = text
        spaced = draft.after_word and is_word_piece(text)
        if is_word_piece(text):
            spelled = b"".join([self._pieces[part] for part in (*draft.word, piece)])
            word, token = ((), spelled[:-1]) if text[-1] == WORD_END else ((*draft.word, piece), None)
        elif piece in MARKS:
            opened = opened[:-1] if piece % 2 else (*opened, piece)
            literals += is_literal(piece) * (-1 if piece % 2 else 1)
        context = draft.context
        if token and (piece in MARKS or not draft.literals):
            context = np.append(context[1:], np.int32(self._lexicon.find(token)))
        text = b" " * spaced + text
        return replace(
            draft,
            context=context,
            pending=draft.pending[len(text) :],
            after_word=text[-1] == WORD_END,
            literals=literals,
            path=(*draft.path, piece),
            word=word,
            marked=draft.marked + text.rstrip(b"\0"),
            opened=opened,
            confidence=draft.confidence * chance,
        )

    def followers(self, draft: Draft) -> list[tuple[Followers, NDArray[np.int32]]]:
        """For each source, the tokens that followed, and the next piece of each; -1 for one that does not fit."""
        context = draft.context * (not draft.literals)  # there is no evidence on the text of literals
        if (key := context.tobytes()) not in self._followers:
            self._followers[key] = self._sources.followers(context, _ROWS)
        return [(found, self._next_pieces(found.tokens, draft)) for found in self._followers[key]]

    def guess(self, draft: Draft) -> Path:
        """How the evidence alone would go on. The network checks a whole guess in one pass."""
        start, chance = len(draft.path), 1.0
        while len(draft.path) < start + _MAX_GUESS and not draft.literals:
            votes = self.votes(draft)
            piece = max(votes, key=votes.__getitem__, default=END)
            chance *= votes.get(piece, 0) / (sum(votes.values()) + 0.05)
            if piece == END or chance < _GUESS_CHANCE:
                break
            draft = self.extend(draft, piece)
        return draft.path[start:]

    def votes(self, draft: Draft) -> dict[int, float]:
        """The few pieces that each source favours."""
        votes: dict[int, float] = {}
        for found, pieces in self.followers(draft):
            shares = found.table[:-1, SHARE] * (pieces >= 0)
            for best in np.argsort(-shares, kind="stable")[:3].tolist():
                if shares[best]:
                    votes[pieces.item(best)] = votes.get(pieces.item(best), 0) + shares.item(best)
        return votes

    def _next_pieces(self, tokens: Tokens, draft: Draft) -> NDArray[np.int32]:
        lexicon, word = self._lexicon, draft.word
        pieces = lexicon.first_piece[tokens].astype(np.int32)
        pieces[tokens == 0] = -1
        if word or draft.pending:
            spelled = b"".join([self._pieces[piece] for piece in word])
            near = np.flatnonzero(pieces == word[0] if word else pieces >= 0).tolist()
            pieces[:] = -1
            for at in near:
                token = tokens.item(at)
                text = b" " * (draft.after_word and lexicon.is_name.item(token)) + lexicon.texts[token] + b"\0"
                if (
                    text.startswith(spelled + draft.pending)
                    and (path := lexicon.pieces(lexicon.texts[token]))[: len(word)] == word
                ):
                    pieces[at] = path[len(word)] if len(path) > len(word) else -1
        return pieces
