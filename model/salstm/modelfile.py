"""The model file: int8 weights, the graphs that run them, the vocabulary and the config, as one safetensors file."""

import json
import os
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from salstm.config import Config
from salstm.errors import SalstmError

BUNDLED = Path(__file__).with_name("data") / "model.safetensors"
FORMAT, VERSION = "salstm-model", 1

Weights = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class ModelFile:
    config: Config
    pieces: list[bytes]
    weights: Weights  # by their names in the torch network; an int8 matrix has a scale for each row under NAME.scale
    graphs: list[bytes]  # one ONNX graph for each stage; they name their weights and do not hold them


def load_model(path: Path = BUNDLED) -> ModelFile:
    fix = _fix(path)
    if not os.path.isfile(path):
        raise SalstmError(f"The model file {path} is missing. {fix}")
    try:
        with safe_open(path, "np") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise SalstmError(f"{path} is not a salstm model. {fix}")
            if (version := int(metadata["version"])) > VERSION:
                raise SalstmError(
                    f"{path} has model format {version}; this salstm reads up to {VERSION}. Upgrade salstm."
                )
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if metadata["checksum"] != _checksum(tensors, metadata["config"]):
            raise ValueError("wrong checksum")
        pieces = [piece.encode("latin-1") for piece in json.loads(tensors.pop("vocabulary").tobytes())]
        if pieces[:256] != [bytes([byte]) for byte in range(256)] or not all(pieces):
            raise ValueError("not a vocabulary")  # the encoder would panic
        graphs = [tensors.pop(name).tobytes() for name in sorted(tensors) if name.startswith("graph.")]
        return ModelFile(Config(**json.loads(metadata["config"])), pieces, tensors, graphs)
    except OSError as error:
        raise SalstmError(f"Cannot read the model file {path}: {error}. {fix}") from error
    except (SafetensorError, AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise damaged(path) from error


def damaged(path: Path) -> SalstmError:
    return SalstmError(f"The model file {path} is damaged or cut short. {_fix(path)}")


def save_model(model: ModelFile, path: Path) -> None:
    blobs = {f"graph.{index:03}": graph for index, graph in enumerate(model.graphs)}
    blobs["vocabulary"] = json.dumps([piece.decode("latin-1") for piece in model.pieces]).encode()
    tensors = {name: np.ascontiguousarray(value) for name, value in model.weights.items()}
    tensors |= {name: np.frombuffer(blob, np.uint8) for name, blob in blobs.items()}
    config = json.dumps(asdict(model.config))
    metadata = {"format": FORMAT, "version": str(VERSION), "config": config, "checksum": _checksum(tensors, config)}
    write_atomically(path, save(tensors, metadata))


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


def _fix(path: Path) -> str:
    return "Reinstall salstm." if path == BUNDLED else "Give a file written by `salstm train`, or unset `model`."


def _checksum(tensors: Weights, config: str) -> str:
    checksum = zlib.crc32(config.encode())
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(f"{name}{tensor.dtype}{tensor.shape}".encode(), checksum)
        checksum = zlib.crc32(tensor.data, checksum)
    return f"{checksum:08x}"
