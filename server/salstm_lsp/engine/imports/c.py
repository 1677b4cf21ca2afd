"""The headers that can follow #include."""

import os
import re

from salstm_lsp.engine.cursor import Place
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.files import entries
from salstm_lsp.engine.imports.offer import Offer
from salstm_lsp.engine.kinds import Kind, Kinds
from salstm_lsp.engine.workspace import Workspace

_INCLUDE = re.compile(r'\ufeff?\s*#\s*include\s*(?P<opener>["<])(?P<folder>(?:[^">/]*/)*)[^">/]*')
_SYSTEM_HEADERS = """arpa/inet.h assert.h complex.h ctype.h dirent.h dlfcn.h errno.h fcntl.h fenv.h float.h inttypes.h
    limits.h locale.h math.h netdb.h netinet/in.h poll.h pthread.h setjmp.h signal.h stdalign.h stdarg.h stdatomic.h
    stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h sys/ioctl.h sys/mman.h sys/select.h sys/socket.h
    sys/stat.h sys/time.h sys/types.h sys/wait.h termios.h threads.h time.h unistd.h wchar.h wctype.h"""


def offer_at(workspace: Workspace, document: Document, place: Place) -> Offer | None:
    if not (found := _INCLUDE.fullmatch(place.before)):
        return None
    # The compiler's search path is not known, so any folder of the workspace may be on it.
    headers = [
        path.as_posix() for path in workspace.paths(document.language) if path.suffix == ".h" and path != document.path
    ]
    rests = [header.rpartition("/" + found["folder"])[2] for header in headers if "/" + found["folder"] in header]
    if not found["folder"]:
        rests += [header.rpartition("/include/")[2] for header in headers if "/include/" in header]
    if found["opener"] == "<":
        rests += [
            name.removeprefix(found["folder"]) for name in _SYSTEM_HEADERS.split() if name.startswith(found["folder"])
        ]
    elif document.path and any(folder in document.path.parents for folder in workspace.folders):
        beside = os.path.normpath(document.path.parent / found["folder"]).replace(os.sep, "/") + "/"
        rests += [header.removeprefix(beside) for header in headers if header.startswith(beside)]
    elif document.path:
        rests += [name for name in entries(document.path.parent / found["folder"]) if name.endswith(".h")]
    kinds: Kinds = {}
    for name, slash, _ in (rest.partition("/") for rest in rests):
        kinds[(name + slash).encode(errors="replace")] = Kind.FOLDER if slash else Kind.FILE
    return Offer(kinds, complete=True, path_start=found.end("folder"))
