"""A language server to be wrapped. Its initializationOptions say how it behaves."""

import json
import os
import sys
import threading
import time

seen, options, lock = [], {}, threading.Lock()


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    with lock:
        sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        sys.stdout.buffer.flush()


def completions(position):
    span = {"start": {**position, "character": options.get("start", 0)}, "end": position}
    items = [
        {"label": name, "sortText": f"{rank:04}", "documentation": f"About {name}.", "additionalTextEdits": []}
        for rank, name in enumerate(options.get("names", ()))
    ]
    return {"isIncomplete": False, "itemDefaults": {"editRange": span, "data": {"from": "fake"}}, "items": items}


while header := sys.stdin.buffer.readline():
    sys.stdin.buffer.readline()
    message = json.loads(sys.stdin.buffer.read(int(header[16:])))
    method, identifier, params = message.get("method"), message.get("id"), message.get("params")
    seen.append(message)
    if method == "initialize":
        options = params["initializationOptions"] or {}
        capabilities = {"textDocumentSync": 2, "hoverProvider": True, "completionProvider": {"resolveProvider": True}}
        send(id=identifier, result={"capabilities": capabilities | options.get("capabilities", {})})
    elif method == "textDocument/completion":
        reply = {"id": identifier, "result": completions(params["position"])}
        threading.Timer(options.get("delay", 0), send, kwargs=reply).start()
    elif method == "completionItem/resolve":
        send(id=identifier, result={**params, "detail": "resolved"})
    elif method == "fake/say":
        send(**params)
    elif method == "fake/seen":
        send(id=identifier, result={"pid": os.getpid(), "messages": seen})
    elif method == "fake/die":
        os._exit(3)
    elif method == "shutdown":
        send(id=identifier, result=None)
    elif method == "exit" and not options.get("linger"):
        break
if options.get("linger"):
    time.sleep(60)
