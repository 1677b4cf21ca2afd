"""The command `salstm-lsp`."""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence

from salstm import __version__
from salstm.errors import SalstmError
from salstm_lsp.settings import Settings


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser, wrapped = _parser(), arguments[split + 1 :]
    options = parser.parse_args(arguments[:split])
    if split < len(arguments) and (options.command or not wrapped):
        parser.error("`--` is for serving only, and must be followed by the command of a language server")
    logging.basicConfig(format="salstm: %(message)s", level=logging.WARNING)
    logging.getLogger("pygls").setLevel(logging.CRITICAL + 1)  # it logs whole messages, source text and all
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows takes only the local code page
    _import_numpy_with_one_thread()
    settings = Settings(model=getattr(options, "model", ""))
    try:
        # Each command imports just what it needs: start-up time is mostly imports.
        if options.command == "complete":
            from salstm_lsp.commands import complete

            return complete(options.place, settings, options.top, options.root, as_json=options.json)
        if options.command == "doctor":
            from salstm_lsp.commands import doctor

            return doctor(settings)
    except SalstmError as error:
        print(f"salstm-lsp: {error}", file=sys.stderr)
        return 1
    gc.disable()  # start-up makes no garbage, and looking for some takes a tenth of its time
    from salstm_lsp.protocol.server import serve

    serve(settings, wrapped)
    return 0


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--model", metavar="FILE", default=argparse.SUPPRESS, help="a model other than the bundled one")
    parser = argparse.ArgumentParser(
        "salstm-lsp",
        parents=[shared],
        description="Code completion for Python, C and Java. With no command, it is a language server on stdio.",
        epilog="`salstm-lsp -- COMMAND...` stands in front of another language server and ranks its completions.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument("--stdio", action="store_true", help="serve on standard input and output, as is the default")
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)  # VS Code may add it
    commands = parser.add_subparsers(dest="command")
    complete = commands.add_parser("complete", parents=[shared], help="print the completions at a place in a file")
    complete.add_argument("place", metavar="FILE:LINE:COLUMN", help="lines and characters count from 1")
    complete.add_argument("--json", action="store_true", help="print JSON")
    complete.add_argument("-k", "--top", type=_positive, default=10, metavar="K", help="how many of each (default 10)")
    complete.add_argument("--root", metavar="DIR", help="index this project first, as an editor would")
    commands.add_parser("doctor", parents=[shared], help="run a real completion and say what is wrong, if anything")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def _import_numpy_with_one_thread() -> None:
    """Its products here are tiny, and more threads would only spin. A wrapped server gets the usual environment."""
    usual = os.environ.get("OPENBLAS_NUM_THREADS")
    os.environ["OPENBLAS_NUM_THREADS"] = usual or "1"
    import numpy  # noqa: F401

    if not usual:
        del os.environ["OPENBLAS_NUM_THREADS"]
