"""Our answers as the protocol's JSON, in a form that keeps the model's order in each editor."""

from dataclasses import dataclass

from lsprotocol import types

from salstm_lsp.buffer import Units
from salstm_lsp.engine.kinds import Kind
from salstm_lsp.engine.popup import Item, Popup
from salstm_lsp.protocol.capabilities import Client
from salstm_lsp.protocol.transport import Json

_KINDS = {
    kind: types.CompletionItemKind[name.title().replace("_", "")].value for name, kind in Kind.__members__.items()
}
_PLAINER = {
    Kind.CONSTANT: Kind.VARIABLE,
    Kind.ENUM_MEMBER: Kind.FIELD,
    Kind.STRUCT: Kind.CLASS,
    Kind.FOLDER: Kind.FILE,
}
_COMPANION_ROWS, _COMPANION_CHANCE = 3, 0.15


@dataclass(frozen=True)
class Spot:
    """A cursor in the editor's terms."""

    uri: str
    edits: int  # how many the text had had
    line: int
    text: str
    column: int
    units: Units

    def position(self, column: int) -> Json:
        return {"line": self.line, "character": self.units.length(self.text[:column])}

    def range(self, start: int, end: int) -> Json:
        return {"start": self.position(start), "end": self.position(end)}


def own_items(popup: Popup, spot: Spot, client: Client, *, companion: bool) -> list[Json]:
    """Beside another server only a few confident rows are worth their place, and a star tells them from its own."""
    typed, items = spot.text[popup.start : spot.column], popup.items
    ranges = {"range": spot.range(popup.start, spot.column)}
    if client.insert_replace and popup.end > spot.column:
        ranges = {"insert": ranges["range"], "replace": spot.range(popup.start, popup.end)}
    if companion:
        items = [item for item in items if item.probability >= _COMPANION_CHANCE and not item.snippet][:_COMPANION_ROWS]
    return [_item(item, typed, ranges, client, "★ " * companion) for item in items]


def in_order(items: list[Json]) -> Json:
    """The list is always incomplete, so that the editor asks again at each key and does not sort it anew."""
    for rank, item in enumerate(items):
        item["sortText"] = f"!{rank:05}"  # sorts before the digits and letters of other servers
        item.pop("preselect", None)
    if items:
        items[0]["preselect"] = True
    return {"isIncomplete": True, "items": items}


def filter_text(name: str, typed: str) -> str:
    """Editors sort by how well this matches what is typed, and only then by sortText. So all must match equally."""
    if name.lower().startswith(typed.lower()):
        return typed + (name[len(typed) :] or "_")
    return f"{typed}_{name}"


def _item(item: Item, typed: str, ranges: Json, client: Client, mark: str) -> Json:
    kind = item.kind if _KINDS[item.kind] in client.kinds else _PLAINER.get(item.kind, item.kind)
    rendered = {
        "label": mark + item.label,
        "kind": _KINDS[kind],
        "filterText": filter_text(item.label, typed),
        "textEdit": {**ranges, "newText": item.snippet or item.label},
    }
    if item.snippet:
        rendered |= {"insertTextFormat": types.InsertTextFormat.Snippet.value, "detail": item.node}
    return rendered
