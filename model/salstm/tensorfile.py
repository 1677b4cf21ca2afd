"""Arrays and a config as one safetensors file, with a format name, a version and a checksum."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from salstm.errors import SalstmError
from salstm.storing import check_version, write_atomically

Tensors = dict[str, NDArray[Any]]


class Format(NamedTuple):
    noun: str
    version: int
    fix: str  # what to tell someone whose file will not open

    def damaged(self, path: Path) -> SalstmError:
        return SalstmError(f"The {self.noun} file {path} is damaged or cut short. {self.fix}")


def write_tensors(path: Path, kind: Format, tensors: Tensors, config: str) -> None:
    tensors = {name: np.ascontiguousarray(value) for name, value in tensors.items()}
    metadata = {"format": f"salstm-{kind.noun}", "version": str(kind.version)}
    write_atomically(path, save(tensors, metadata | {"config": config, "checksum": _checksum(tensors, config)}))


@contextmanager
def read_tensors(path: Path, kind: Format) -> Iterator[tuple[Tensors, str]]:
    """The arrays and the config. If the block finds their shape or their values wrong, that is reported as damage."""
    noun, newest, fix = kind
    if not os.path.isfile(path):
        raise SalstmError(f"The {noun} file {path} is missing. {fix}")
    try:
        with safe_open(path, "np") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != f"salstm-{noun}":
                raise SalstmError(f"{path} is not a salstm {noun}. {fix}")
            check_version(path, noun, int(metadata["version"]), newest)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if metadata["checksum"] != _checksum(tensors, metadata["config"]):
            raise ValueError("wrong checksum")
        yield tensors, metadata["config"]
    except OSError as error:
        raise SalstmError(f"Cannot read the {noun} file {path}: {error}. {fix}") from error
    except (SafetensorError, AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise kind.damaged(path) from error


def _checksum(tensors: Tensors, config: str) -> str:
    checksum = zlib.crc32(config.encode())
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(f"{name}{tensor.dtype}{tensor.shape}".encode(), checksum)
        checksum = zlib.crc32(tensor.data, checksum)
    return f"{checksum:08x}"
