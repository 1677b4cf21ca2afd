"""What holds for all that salstm stores: a write is all or nothing, and a later format is refused by name."""

import os
from pathlib import Path

from salstm.errors import SalstmError


def write_atomically(path: Path, data: bytes) -> None:
    """Whatever happens, `path` holds either all that it held before or all of `data`."""
    draft = path.with_name(f".{path.name}.partial")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise SalstmError(f"Cannot write {path}: {error.strerror}.") from error


def check_version(path: Path, noun: str, version: int, newest: int) -> None:
    if version > newest:
        raise SalstmError(f"{path} has {noun} format {version}; this salstm reads up to {newest}. Upgrade salstm.")
