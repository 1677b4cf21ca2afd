"""The rows of a completion popup."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from salstm_lsp.engine.cursor import indentation_of
from salstm_lsp.engine.imports import Offer
from salstm_lsp.engine.kinds import Kind
from salstm_lsp.engine.ranking import Ranking
from salstm_lsp.engine.site import Site

Nodes = list[tuple[str, float]]
"""Types of syntax node with their probabilities, likeliest first."""

_PLACEHOLDER = re.compile(r"\$\{\d:([^}]*)\}|\$\d")
_MIN_NODE_CHANCE = 0.02
_MAX_SNIPPETS = 4
_SNIPPET_SHARE = 0.3  # of those who start a construct, taken to want all of it rather than its keyword


@dataclass(frozen=True)
class Item:
    label: str
    kind: Kind
    probability: float
    snippet: str | None = None
    node: str | None = None  # the type that the snippet makes


@dataclass(frozen=True)
class Popup:
    items: Sequence[Item] = ()
    start: int = 0  # the columns of the text that an item replaces
    end: int = 0
    ranking: Sequence[tuple[str, float]] = ()  # all the names that were weighed, for merging with another server's


def name_items(site: Site, ranking: Ranking) -> list[Item]:
    kinds = site.kinds([name for name, _ in ranking])
    return [Item(name.decode(), kind, share) for (name, share), kind in zip(ranking, kinds, strict=True)]


def snippet_items(site: Site, nodes: Nodes, typed: str) -> list[Item]:
    """The likely constructs. Once their keyword has been begun, any that fits is likely enough."""
    snippets = site.around.document.language.snippets
    fitting = [(node, share) for node, share in nodes if node in snippets and snippets[node].startswith(typed.lower())]
    items = []
    for node, share in fitting[:_MAX_SNIPPETS]:
        if typed or share >= _MIN_NODE_CHANCE:
            body = snippets[node]
            label = _PLACEHOLDER.sub(lambda found: found[1] or "", body.partition("\n")[0])
            items.append(
                Item(label, Kind.SNIPPET, share * _SNIPPET_SHARE, body.replace("\t", _indent_unit(site)), node)
            )
    return items


def path_items(site: Site, offer: Offer, typed: str) -> list[Item]:
    """File names, those that the project mentions most first. Those that the document has already come last."""
    around = site.around
    names = [name for name in offer.kinds if name.decode().lower().startswith(typed.lower())]
    above = "\n".join(around.lines_above(200)).encode(errors="replace")
    counts = around.files_with(around.lexicon.find_all(name.partition(b".")[0] for name in names))
    order = sorted(zip(names, counts.tolist(), strict=True), key=lambda pair: (pair[0] in above, -pair[1], pair[0]))
    return [Item(name.decode(), Kind(offer.kinds[name]), 0.0) for name, _ in order]


def _indent_unit(site: Site) -> str:
    """What the nearest indented block adds to its statement's indentation; a tab leaves the choice to the editor."""
    lines = [*filter(str.strip, site.around.lines_above(200)), site.place.before]
    for outer, inner in zip(lines[-2::-1], lines[::-1], strict=False):
        before, after = indentation_of(outer), indentation_of(inner)
        if outer.rstrip().endswith((":", "{")) and after.startswith(before) and after != before:
            return after[len(before) :]
    return "\t"
