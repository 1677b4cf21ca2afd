"""What is known of a candidate name apart from the network's opinion: the features that the name scorer weighs."""

import re
from collections.abc import Container
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from salstm.runtime import Floats
from salstm.source import clean
from salstm_lsp.engine.evidence import SHARE
from salstm_lsp.engine.kinds import MEMBER_ONLY, Kind
from salstm_lsp.engine.lexicon import Tokens, fold
from salstm_lsp.engine.site import Site

WEIGHT, EXISTS, BY_INITIALS = 0, 1, 2  # columns

_PART = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_TYPES = Kind.CLASS | Kind.STRUCT | Kind.ENUM | Kind.INTERFACE
_KIND_GROUPS = np.array(
    [Kind.METHOD, Kind.FIELD, Kind.VARIABLE, Kind.FUNCTION, _TYPES, Kind.CONSTANT | Kind.ENUM_MEMBER]
)


class Facts:
    """For one site. What does not depend on the letters typed is kept from keystroke to keystroke."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._rows: dict[bytes, tuple[float, ...]] = {}

    def weights(self, tokens: Tokens) -> Floats:
        """Roughly how much speaks for each name."""
        site = self._site
        shares = sum(followers.column(SHARE, tokens) for followers in site.followers)
        return np.asarray(shares + 0.02 * site.mentions.nearness(tokens) ** 3 + 0.0005, np.float32)

    def table(self, names: list[bytes], typed: bytes, foreign: Container[bytes]) -> Floats:
        site, around, place = self._site, self._site.around, self._site.place
        tokens, folded = around.lexicon.find_all(names), fold(typed)
        mentions, files = site.mentions.of(tokens), around.files_with(tokens)
        own = np.array([self._rows.get(name) or self._row(name) for name in names], np.float32)
        by_initials = np.array([not fold(name).startswith(folded) for name in names])
        followers = [found.of(tokens) for found in site.followers]
        columns = [
            self.weights(tokens),
            mentions.any(1) | (files > 0) | (own[:, 0] > 0) | [name in foreign for name in names],
            by_initials,
            by_initials | [name.startswith(typed) for name in names],
            [name == typed for name in names],
            around.related_names.of(tokens)[:, 2],
            np.log1p(files) / 3,
            *(np.log(table[:, SHARE] + 1e-4) / 5 for table in followers),
        ]
        defined = around.document.syntax.outline.kinds
        kinds = np.array([defined.get(name, 0) for name in names]), around.index.kinds(tokens) * (files > 0)
        setting: list[float] = [
            place.member,
            place.declaring,
            place.starts_statement,
            site.offer is not None,
            bool(typed),
        ]
        setting += [min(len(typed), 4) / 2, len(around.below) > 20, len(around.related) > 100]
        shared = np.concatenate([setting, *(found.summary for found in site.followers), [place.own_member]])
        parts = [np.array(columns, np.float32).T, *followers, mentions, own]
        parts += [combined[:, None] & _KIND_GROUPS > 0 for combined in kinds]
        parts += shared[None].repeat(len(names), 0), (kinds[0][:, None] & MEMBER_ONLY > 0) & place.own_member
        return np.concatenate(parts, 1, dtype=np.float32)

    def could_be_members(self, names: list[bytes]) -> NDArray[np.bool_]:
        """Which names are defined as members somewhere, or have been seen after the operator before the cursor."""
        site, tokens = self._site, self._site.around.lexicon.find_all(names)
        defined = site.around.document.syntax.outline.kinds
        own = [bool(defined.get(name, 0) & MEMBER_ONLY) or site.in_library(name, member=True) for name in names]
        seen = sum(followers.column(SHARE, tokens) for followers in site.followers)
        return np.asarray((site.around.index.kinds(tokens) & MEMBER_ONLY > 0) | (seen > 0) | own, np.bool_)

    def _row(self, name: bytes) -> tuple[float, ...]:
        site, parts = self._site, _parts(name)
        path = site.around.document.path
        row = self._rows[name] = (
            site.in_library(name, member=site.place.member),
            site.offer is not None and name in site.offer.kinds,
            site.around.library.kinds.get(name) == Kind.KEYWORD,
            len(name) == 1,
            path is not None and name == path.stem.encode(errors="replace"),
            name.isupper(),
            name[:1].isupper(),
            min(len(parts), 6) / 3,
            *[len(parts & near) / (len(parts) or 1) for near in self._nearby_parts],
        )
        return row

    @cached_property
    def _nearby_parts(self) -> list[frozenset[bytes]]:
        """The parts of the words on this line, just above, in what encloses it, and just below; comments count too."""
        site, document = self._site, self._site.around.document
        above, below = site.around.lines_above(3), site.around.lines_below(4)
        heads = b" ".join([document.header, *(scope.head for scope in site.place.scopes[-6:])])
        texts = (
            clean(site.place.before),
            clean(" ".join(above))[-600:],
            heads,
            clean(" ".join([site.after, *below]))[:600],
        )
        return [_parts.__wrapped__(text) for text in texts]


@lru_cache(1 << 13)
def _parts(text: bytes) -> frozenset[bytes]:
    return frozenset(map(bytes.lower, _PART.findall(text)))
