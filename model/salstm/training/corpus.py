"""A corpus on disk: corpus.json, and a memory-mapped file of tokens for each language and split.

A token is two little-endian 16-bit numbers: an id, and the label of the node that follows it.
"""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, Literal, get_args

import numpy as np

from salstm.errors import SalstmError
from salstm.languages import LANGUAGES
from salstm.nodes import node_types
from salstm.storing import check_version, write_atomically
from salstm.stream import Ids

FORMAT, VERSION = "salstm-corpus", 1
MANIFEST = "corpus.json"
_TOKEN = np.dtype(("<u2", 2))

Split = Literal["training", "validation"]


@dataclass(frozen=True)
class Corpus:
    pieces: list[bytes]
    nodes: dict[str, list[str]]  # what the labels stand for
    streams: dict[Split, dict[str, Ids]]  # by language, [tokens, 2]
    checksum: str


def load_corpus(folder: Path) -> Corpus:
    if not (folder / MANIFEST).is_file():
        raise SalstmError(f"{folder} is not a corpus. Make one with: salstm corpus SOURCES --out FOLDER")
    try:
        data = (folder / MANIFEST).read_bytes()
        manifest = json.loads(data)
        if manifest["format"] != FORMAT:
            raise ValueError("not a corpus")
        check_version(folder, "corpus", manifest["version"], VERSION)
        streams: dict[Split, dict[str, Ids]] = {split: {} for split in get_args(Split)}
        for part in manifest["parts"]:
            stream = np.memmap(folder / part["file"], np.dtype("<u2"), "r", shape=(part["tokens"], 2))
            streams[part["split"]][part["language"]] = stream
        pieces = [piece.encode("latin-1") for piece in manifest["vocabulary"]]
        return Corpus(pieces, manifest["nodes"], streams, f"{zlib.crc32(data):08x}")
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise SalstmError(f"The corpus {folder} is damaged ({error}). Make it again with `salstm corpus`.") from error


def write_corpus(folder: Path, pieces: Sequence[bytes], files: Iterable[tuple[Split, str, Ids]]) -> Corpus:
    """Write each (split, language, tokens). A corpus that is already there stays whole until the new one is."""
    if folder.exists() and not folder.is_dir():
        raise SalstmError(f"{folder} is a file. Give --out the name of a folder.")
    created = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=folder) as drafts:
            parts = _write_parts(Path(drafts), files)
            languages = {part["language"] for part in parts}
            if not any(part["split"] == "training" for part in parts):
                raise SalstmError("No source file is left to train on. Add more, or lower `validation_share`.")
            for draft in Path(drafts).iterdir():
                draft.replace(folder / draft.name)
    except BaseException as error:
        if created and folder.is_dir():
            folder.rmdir()
        if isinstance(error, OSError):
            raise SalstmError(f"Cannot write the corpus {folder}: {error.strerror}.") from error
        raise
    manifest = {"format": FORMAT, "version": VERSION, "parts": parts}
    manifest["nodes"] = {name: node_types(language) for name, language in LANGUAGES.items() if name in languages}
    manifest["vocabulary"] = [piece.decode("latin-1") for piece in pieces]
    write_atomically(folder / MANIFEST, json.dumps(manifest).encode())
    for stale in folder.glob(f"*-*-{'[0-9a-f]' * 8}.tokens"):
        if all(stale.name != part["file"] for part in parts):
            stale.unlink()
    return load_corpus(folder)


def _write_parts(folder: Path, files: Iterable[tuple[Split, str, Ids]]) -> list[dict[str, object]]:
    """A part's name holds its checksum, so it cannot take the place of other data."""
    outputs: dict[tuple[str, str], BinaryIO] = {}
    checksums: Counter[tuple[str, str]] = Counter()
    with ExitStack() as stack:
        for split, language, tokens in files:
            if (key := (language, split)) not in outputs:
                outputs[key] = stack.enter_context((folder / "-".join(key)).open("wb"))
            outputs[key].write(data := tokens.astype(_TOKEN.base).tobytes())
            checksums[key] = zlib.crc32(data, checksums[key])
    parts = []
    for (language, name), checksum in sorted(checksums.items()):
        file = (folder / f"{language}-{name}").rename(folder / f"{language}-{name}-{checksum:08x}.tokens")
        count = file.stat().st_size // _TOKEN.itemsize
        parts.append({"language": language, "split": name, "file": file.name, "tokens": count})
    return parts
