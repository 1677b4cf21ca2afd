"""The names that a language has without being told of them: its keywords, and the commonest of its library."""

from salstm.languages import Language
from salstm_lsp.engine.kinds import KIND_BY_NAME, MEMBER_ONLY, Kind, Kinds
from salstm_lsp.engine.lexicon import Lexicon


class Library:
    def __init__(self, language: Language, lexicon: Lexicon) -> None:
        self.kinds: Kinds = dict.fromkeys(map(str.encode, language.keywords), int(Kind.KEYWORD))
        for kind, names in language.library.items():
            for name in map(str.encode, names):
                self.kinds[name] = self.kinds.get(name, 0) | KIND_BY_NAME[kind]
        self.tokens = {  # of those that stand after a dot, and of those that stand alone
            member: lexicon.numbers(name for name in sorted(self.kinds) if self.kinds_at(name, member=member))
            for member in (True, False)
        }

    def kinds_at(self, name: bytes, *, member: bool) -> int:
        """What the name may be after a dot, or on its own; 0 if nothing."""
        return self.kinds.get(name, 0) & (MEMBER_ONLY if member else ~MEMBER_ONLY)
