from lsp import eventually

POINT = "class Point:\n    def __init__(self, left, top, width):\n"
POINT += "        self.left = left\n        self.top = top\n        "


def test_the_list_is_in_a_form_that_keeps_its_order(editor):
    where = editor.open("def f(result, reset, Resource, res, read_each_slot):\n    return res$0")
    result = eventually(
        lambda: editor.result("textDocument/completion", **where), lambda result: len(result["items"]) >= 5
    )
    items = result["items"]
    assert result["isIncomplete"] and [item for item in items if item.get("preselect")] == items[:1]
    assert [item["sortText"] for item in items] == sorted({item["sortText"] for item in items})
    assert all(item["filterText"].startswith("res") and item["filterText"] != "res" for item in items)


def test_names_are_bare_and_can_replace_the_whole_word(launch):
    editor = launch().start(
        capabilities={"textDocument": {"completion": {"completionItem": {"insertReplaceSupport": True}}}}
    )
    [item, *_] = eventually(lambda: editor.items(editor.open("x = 1\npri$0zz(x)")))
    edit = item["textEdit"]
    assert (edit["newText"], edit["insert"]["end"]["character"], edit["replace"]["end"]["character"]) == ("print", 3, 5)


def test_snippets_go_only_to_clients_that_take_them(launch, editor):
    snippet = "try:\n    run()\n$0"
    items = eventually(lambda: [item for item in editor.items(editor.open(snippet)) if item["kind"] == 15])
    assert items[0]["insertTextFormat"] == 2 and items[0]["textEdit"]["newText"].startswith("except ${1:")
    plain = launch().start(capabilities={})
    items = eventually(lambda: plain.items(plain.open(snippet)))
    assert not any("insertTextFormat" in item or item["kind"] > 18 for item in items)


def test_next_nodes(editor):
    where = editor.open("try:\n    run()\n$0")
    nodes = eventually(lambda: editor.result("salstm/nextNodes", **where))
    assert nodes[0]["type"] == "except_clause" and nodes[0]["probability"] > nodes[1]["probability"] > 0


def test_ghost_text(editor):
    where = editor.open(POINT + "self.w$0")
    cursor = where["position"]
    expected = [{"insertText": "idth = width", "range": {"start": cursor, "end": cursor}}]
    eventually(lambda: editor.ghost(where), expected.__eq__)
    span = {"start": {**cursor, "character": 13}, "end": cursor}
    selected = {"range": span, "text": "width"}
    eventually(
        lambda: editor.ghost(where, selectedCompletionInfo=selected),
        [{"insertText": "width = width", "range": span}].__eq__,
    )
    further = editor.type(where, "i")
    eventually(lambda: [item["insertText"] for item in editor.ghost(further)], ["dth = width"].__eq__)
    assert editor.ghost(editor.open("# nothing $0")) == []


def test_without_inline_completion_the_line_is_a_row_of_the_popup(launch, editor):
    plain = launch().start(capabilities={})
    eventually(lambda: plain.labels(plain.open(POINT + "self.w$0"))[:2], ["width", "width = width"].__eq__)
    assert "width = width" not in eventually(lambda: editor.labels(editor.open(POINT + "self.w$0")))


def test_beside_another_server_a_few_starred_rows(launch):
    editor = launch().start({"companion": True})
    [item] = eventually(lambda: editor.items(editor.open(POINT + "self.width = $0")))
    assert (item["label"], item["textEdit"]["newText"]) == ("★ width", "width")


def test_a_trigger_character_of_another_language_brings_up_nothing(editor):
    eventually(lambda: editor.items(editor.open("x = 1\nx.$0"), triggerKind=2, triggerCharacter="."))
    eventually(lambda: editor.items(editor.open("x = []\nx.ap$0"), triggerKind=3, triggerCharacter="."))
    assert editor.items(editor.open("x = 1\nif x:$0"), triggerKind=2, triggerCharacter=":") == []


def test_each_cancelled_request_gets_one_reply(editor):
    where, asked = editor.open(POINT + "$0"), []
    for letter in "self.width = width + left + top":
        if asked:
            editor.notify("$/cancelRequest", id=asked[-1])
        where = editor.type(where, letter)
        asked.append(editor.begin("textDocument/completion", **where))
    replies = [editor.reply(identifier) for identifier in asked]
    assert {reply["error"]["code"] for reply in replies if "error" in reply} == {-32800} and "result" in replies[-1]
    assert eventually(lambda: editor.labels(where))[0] == "top" and editor.replies == []
