"""Source files and editor text, made uniform: UTF-8, LF line ends, no control bytes."""

import re
from pathlib import Path

from salstm.errors import SalstmError
from salstm.languages import Language

# Control bytes become spaces, which frees them to serve as marks in the stream.
_CONTROL_TO_SPACE = bytes(32 if (byte < 32 and byte not in b"\t\n") or byte == 127 else byte for byte in range(256))
_TABBED = re.compile(rb"(?m)^ *+\t[ \t]*+")


def read_source(path: Path, language: Language) -> str:
    try:
        data = path.read_bytes()
        if b"\0" in data:
            raise SalstmError(f"{path} holds NUL bytes: it is binary, or UTF-16. Save it as UTF-8.")
        return language.decode(_with_line_feeds(data))  # an encoding is declared in the first two lines
    except OSError as error:
        raise SalstmError(f"Cannot read {path}: {error.strerror}.") from error
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise SalstmError(
            f"{path} is not in the encoding that it declares (UTF-8, if none). Save it as UTF-8."
        ) from error


def clean(text: str) -> bytes:
    return _with_line_feeds(text.removeprefix("\ufeff").encode(errors="replace")).translate(_CONTROL_TO_SPACE)


def _with_line_feeds(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def with_spaces(text: bytes) -> bytes:
    """Cleaned text, indented with four spaces for a tab. Python 3 refuses a file whose blocks depend on that width."""
    return _TABBED.sub(lambda found: found[0].expandtabs(4), text) if b"\t" in text else text
