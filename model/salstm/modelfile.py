"""The model file: int8 weights, the graphs that run them, the vocabulary and the config, as one safetensors file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from salstm.config import Config
from salstm.tensorfile import Format, Tensors, read_tensors, write_tensors

BUNDLED = Path(__file__).with_name("data") / "model.safetensors"
VERSION = 1


@dataclass(frozen=True)
class ModelFile:
    config: Config
    pieces: list[bytes]
    weights: Tensors  # by their names in the torch network; an int8 matrix has a scale for each row under NAME.scale
    graphs: list[bytes]  # one ONNX graph for each stage; they name their weights and do not hold them


def load_model(path: Path = BUNDLED) -> ModelFile:
    with read_tensors(path, format_of(path)) as (tensors, config):
        pieces = [piece.encode("latin-1") for piece in json.loads(tensors.pop("vocabulary").tobytes())]
        if pieces[:256] != [bytes([byte]) for byte in range(256)] or not all(pieces):
            raise ValueError("not a vocabulary")  # the encoder would panic
        graphs = [tensors.pop(name).tobytes() for name in sorted(tensors) if name.startswith("graph.")]
        return ModelFile(Config(**json.loads(config)), pieces, tensors, graphs)


def save_model(model: ModelFile, path: Path) -> None:
    blobs = {f"graph.{index:03}": graph for index, graph in enumerate(model.graphs)}
    blobs["vocabulary"] = json.dumps([piece.decode("latin-1") for piece in model.pieces]).encode()
    tensors = model.weights | {name: np.frombuffer(blob, np.uint8) for name, blob in blobs.items()}
    write_tensors(path, format_of(path), tensors, json.dumps(asdict(model.config)))


def format_of(path: Path) -> Format:
    fix = "Reinstall salstm." if path == BUNDLED else "Give a file written by `salstm train`, or unset `model`."
    return Format("model", VERSION, fix)
