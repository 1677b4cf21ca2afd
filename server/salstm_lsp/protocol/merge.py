"""Put a wrapped server's completions and ours in one list, in the model's order."""

import re
from collections import defaultdict
from dataclasses import dataclass

from lsprotocol import types

from salstm_lsp.engine.popup import Popup
from salstm_lsp.protocol.render import Spot, filter_text
from salstm_lsp.protocol.transport import Json, dig
from salstm_lsp.protocol.wrapped import OURS

_NAME = re.compile(r"\W*(\w*)")
_SNIPPET = types.CompletionItemKind.Snippet.value
_PATHS = types.CompletionItemKind.File.value, types.CompletionItemKind.Folder.value
_RANGES = "range", "insert", "replace"


@dataclass(frozen=True)
class ForeignList:
    """What the other server offered at a spot, in its own order."""

    spot: Spot
    items: list[Json]
    names: list[str]  # of each item; empty for a snippet, which doubles no name

    @classmethod
    def of(cls, result: Json, spot: Spot) -> "ForeignList":
        listed = result if isinstance(result, list) else dig(result, "items")
        defaults = dig(result, "itemDefaults")
        items = [item for item in listed or () if isinstance(dig(item, "label"), str)]
        items = [_with_defaults(item, defaults) for item in items] if defaults else items
        items.sort(key=lambda item: item.get("sortText") or item["label"])
        return cls(spot, items, [_name(item) for item in items])

    def serves(self, spot: Spot) -> bool:
        """Whether the user has only typed on in the same word since."""
        old = self.spot
        same_line = (old.uri, old.line, old.text[old.column :]) == (spot.uri, spot.line, spot.text[spot.column :])
        before, typed_since = spot.text[: old.column], spot.text[old.column : spot.column]
        in_step = spot.edits - old.edits <= len(typed_since)
        return same_line and in_step and before == old.text[: old.column] and f"_{typed_since}".isidentifier()


def merge(own: list[Json], popup: Popup, theirs: ForeignList, spot: Spot) -> list[Json]:
    """Their row stands for a name that both offer. Rows that the model has not weighed follow in their own order."""
    typed, start = spot.text[popup.start : spot.column], spot.position(popup.start)["character"]
    cursor, old_cursor = spot.position(spot.column)["character"], theirs.spot.position(theirs.spot.column)["character"]
    items = [_moved(item, old_cursor, cursor - old_cursor) for item in theirs.items]
    by_name = defaultdict(list)
    for name, item in zip(theirs.names, items, strict=True):
        by_name[name].append(item)
    merged, own_by_name = [], {item.label: {**row, "data": OURS} for item, row in zip(popup.items, own, strict=True)}
    for name in dict.fromkeys([*own_by_name, *(name for name, _ in popup.ranking)]):
        rows = by_name.pop(name, ())
        for row in rows:
            edit = row.get("textEdit")
            if not edit or dig(edit.get("range") or edit.get("insert"), "start", "character") == start:
                row["filterText"] = filter_text(name, typed)
        merged += rows or ([own_by_name[name]] if name in own_by_name else [])
    return merged + [item for name, item in zip(theirs.names, items, strict=True) if name in by_name]


def _name(item: Json) -> str:
    text = str(item.get("filterText") or item["label"])
    if item.get("kind") in _PATHS:
        return text.strip(' •">')
    found = _NAME.match(text)
    whole = found and not text.startswith((".", "=", " ="), found.end())  # os.path is not os, nor is key= key
    return found[1] if found and whole and item.get("kind") != _SNIPPET else ""


def _with_defaults(item: Json, defaults: Json) -> Json:
    """The defaults must not reach our own items, so each of theirs gets its copy."""
    item = {key: value for key, value in defaults.items() if key != "editRange"} | item
    if (ranges := defaults.get("editRange")) and "textEdit" not in item:
        ranges = ranges if "insert" in ranges else {"range": ranges}
        item["textEdit"] = {**ranges, "newText": item.pop("textEditText", None) or item["label"]}
    return item


def _moved(item: Json, cursor: int, distance: int) -> Json:
    """A copy of an item, whose edit also covers what has been typed since it was offered."""
    item = dict(item)
    if distance and isinstance(edit := item.get("textEdit"), dict):
        item["textEdit"] = edit = dict(edit)
        for key in filter(edit.__contains__, _RANGES):
            end = edit[key]["end"]
            edit[key] = {**edit[key], "end": {**end, "character": max(end["character"], cursor) + distance}}
    return item
