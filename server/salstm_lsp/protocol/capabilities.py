"""What the editor can take, and what we tell it that we do."""

import copy
from dataclasses import dataclass

from lsprotocol import types

from salstm.languages import LANGUAGES
from salstm_lsp.buffer import UNITS
from salstm_lsp.protocol.transport import Json, dig, listed
from salstm_lsp.protocol.wrapped import OURS

_INCREMENTAL = types.TextDocumentSyncKind.Incremental.value
_TRIGGERS = sorted({chr(operator[-1]) for language in LANGUAGES.values() for operator in language.member_operators})


@dataclass(frozen=True)
class Client:
    snippets: bool = False
    insert_replace: bool = False
    inline: bool = False
    kinds: frozenset[int] = frozenset(range(1, 19))  # those of the protocol's first version
    progress: bool = False
    watching: bool = False
    status: bool = False
    encoding: str = "utf-16"

    @classmethod
    def of(cls, capabilities: Json) -> "Client":
        completion = dig(capabilities, "textDocument", "completion")
        encodings = listed(dig(capabilities, "general", "positionEncodings"), str)
        return cls(
            snippets=bool(dig(completion, "completionItem", "snippetSupport")),
            insert_replace=bool(dig(completion, "completionItem", "insertReplaceSupport")),
            inline=dig(capabilities, "textDocument", "inlineCompletion") is not None,
            kinds=frozenset(listed(dig(completion, "completionItemKind", "valueSet"), int) or cls.kinds),
            progress=bool(dig(capabilities, "window", "workDoneProgress")),
            watching=bool(dig(capabilities, "workspace", "didChangeWatchedFiles", "dynamicRegistration")),
            status=bool(dig(capabilities, "experimental", "salstmStatus")),
            encoding=next((encoding for encoding in encodings if encoding in UNITS), cls.encoding),
        )


def alone(client: Client) -> Json:
    return {
        "positionEncoding": client.encoding,
        "textDocumentSync": {"openClose": True, "change": _INCREMENTAL, "save": True},
        "notebookDocumentSync": {"notebookSelector": [{"cells": [{"language": "python"}]}]},
        "completionProvider": {"triggerCharacters": _TRIGGERS},
        "inlineCompletionProvider": True,
        "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
    }


def for_wrapped(params: Json) -> Json:
    """The editor's initialize params, less our settings. Completion must not be registered twice, so not later."""
    params = copy.deepcopy(params)
    if dig(params, "initializationOptions", OURS) is not None:
        del params["initializationOptions"][OURS]
    for feature in ("completion", "inlineCompletion", "synchronization"):
        if dig(params, "capabilities", "textDocument", feature, "dynamicRegistration"):
            params["capabilities"]["textDocument"][feature]["dynamicRegistration"] = False
    return params


def added_triggers(theirs: Json) -> set[str]:
    return set(_TRIGGERS) - set(dig(theirs, "completionProvider", "triggerCharacters") or ())


def with_wrapped(theirs: Json) -> tuple[Json, set[str]]:
    """A wrapped server's capabilities with ours added, and the methods that it did not ask for."""
    sync, completion, unwanted = theirs.get("textDocumentSync"), theirs.get("completionProvider"), set()
    sync = dict(sync) if isinstance(sync, dict) else {"openClose": bool(sync), "change": sync, "save": bool(sync)}
    if not sync.get("openClose"):
        sync["openClose"] = True
        unwanted |= {types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CLOSE}
    if not sync.get("change"):
        sync["change"] = _INCREMENTAL
        unwanted.add(types.TEXT_DOCUMENT_DID_CHANGE)
    if completion is None:
        unwanted.add(types.TEXT_DOCUMENT_COMPLETION)
    triggers = list(dict.fromkeys([*(dig(completion, "triggerCharacters") or ()), *_TRIGGERS]))
    completion = {**(completion or {}), "triggerCharacters": triggers}
    return {
        **theirs,
        "textDocumentSync": sync,
        "completionProvider": completion,
        "inlineCompletionProvider": True,
    }, unwanted
