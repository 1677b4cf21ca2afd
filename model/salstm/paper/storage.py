"""A trained classifier or summarizer as one safetensors file: weights, recipe, vocabularies and languages."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

import cattrs
import torch

from salstm.errors import SalstmError
from salstm.paper.classifier import Classifier
from salstm.paper.recipe import Recipe
from salstm.paper.summarizer import Summarizer
from salstm.paper.words import Words
from salstm.tensorfile import Format, read_tensors, write_tensors
from salstm.training import hardware

_Model = TypeVar("_Model", Classifier, Summarizer)
_FORMATS = {
    Classifier: Format("classifier", 1, "Give a file written by `salstm classify train`."),
    Summarizer: Format("summarizer", 1, "Give a file written by `salstm summarize train`."),
}


def save(model: Classifier | Summarizer, languages: list[str], path: Path) -> None:
    config = {"recipe": asdict(model.recipe), "words": model.words.words, "targets": model.targets.words}
    weights = {name: value.cpu().numpy() for name, value in model.state_dict().items()}
    write_tensors(path, _FORMATS[type(model)], weights, json.dumps(config | {"languages": languages}))


def load(kind: type[_Model], path: Path) -> tuple[_Model, list[str]]:
    """The model, and the languages that it was trained on."""
    with read_tensors(path, _FORMATS[kind]) as (weights, header):
        config = json.loads(header)
        try:
            model = kind(cattrs.structure(config["recipe"], Recipe), Words(config["words"]), Words(config["targets"]))
            model.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        except (cattrs.BaseValidationError, RuntimeError, SalstmError) as error:
            raise ValueError("the weights do not fit the recipe") from error
        return model.to(hardware.device()).eval(), config["languages"]
