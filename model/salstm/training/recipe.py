"""The settings of a corpus and of a training run: presets, and recipe files that change them."""

import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from salstm.config import Config
from salstm.errors import SalstmError

_Settings = TypeVar("_Settings")


@dataclass(frozen=True)
class Thinning:
    """The share of files that lose each of these, so that training time goes to code."""

    licence: float = 0.0  # a leading comment that speaks of a licence or copyright
    doc_comments: dict[str, float] = field(default_factory=dict)  # /** ... */, by language
    name: float = 0.0  # the path in the header, as in an unsaved file


@dataclass(frozen=True)
class CorpusSettings:
    validation_share: float = 0.03
    thinning: Thinning = field(default_factory=lambda: Thinning(licence=0.97, name=0.1))

    def __post_init__(self) -> None:
        if not 0 <= self.validation_share <= 0.5:
            raise SalstmError("`validation_share` must be from 0 to 0.5.")


@dataclass(frozen=True)
class Training:
    """A run ends after `steps` or `minutes`, whichever comes first."""

    steps: int | None = None
    minutes: float | None = None
    seed: int = 0
    batch: int = 32  # sequences in a step, over all processes
    window: int = 4096  # tokens in a sequence
    optimizer: Literal["muon", "adamw"] = "muon"  # for the layers' matrices; AdamW takes the rest
    learning_rate: float = 0.004
    warmup_steps: int = 60
    decay_share: float = 0.7  # the rate falls to zero over this last part of the run
    weight_decay: float = 0.1
    gradient_limit: float = 0.5
    dropout: float = 0.0  # of the embeddings
    node_weight: float = 0.1  # of the next-node loss, beside the next-token loss
    mix: dict[str, float] = field(default_factory=dict)  # the languages' shares; by size, if empty
    validations: int = 10  # in a run
    validation_windows: int = 256  # at most, for each language
    checkpoint_seconds: float = 60.0

    def __post_init__(self) -> None:
        for name in "steps", "minutes", "batch", "window", "learning_rate", "warmup_steps", "decay_share":
            if (value := getattr(self, name)) is not None and not 0 < value < float("inf"):
                raise SalstmError(f"`{name}` must be above zero, not {value}.")
        if min(self.seed, self.weight_decay, self.node_weight, *self.mix.values()) < 0 or not 0 <= self.dropout < 1:
            raise SalstmError("`seed`, `weight_decay`, `node_weight` and `mix` start at zero; `dropout` is below one.")


@dataclass(frozen=True)
class Recipe:
    network: Config = field(default_factory=Config)  # the corpus supplies `vocabulary` and `nodes`
    training: Training = field(default_factory=Training)
    corpus: CorpusSettings = field(default_factory=CorpusSettings)

    def __post_init__(self) -> None:
        network = self.network
        if set(network.layers) - set("SAM") or "S" not in network.layers:
            raise SalstmError(f"`layers` is made of S, A and M, with at least one S, not {network.layers!r}.")
        if min(network.width, network.head, network.queries) < 1 or network.width % network.head:
            raise SalstmError("`width`, `head` and `queries` must be above zero, and `width` a multiple of `head`.")


PRESETS = {
    "tiny": Recipe(
        Config("SAM", width=96, head=32, queries=2),
        Training(steps=400, batch=8, window=256, learning_rate=0.01, warmup_steps=20, validation_windows=16),
    ),
    "small": Recipe(Config("SAMSAM", width=256), Training(steps=4000, batch=8, window=1024, validation_windows=32)),
    "bundled": Recipe(Config(), Training(steps=9031)),
}


def load_recipe(path: Path | None, preset: str = "tiny") -> Recipe:
    return changed_by(path, PRESETS[preset])


def changed_by(path: Path | None, preset: _Settings) -> _Settings:
    """A preset, with the changes that a TOML file makes to it."""
    if path is None:
        return preset
    import cattrs  # the presets are listed by `--help`, which needs no extra

    converter = cattrs.Converter(forbid_extra_keys=True)
    for kind in bool, int, float, str:
        converter.register_structure_hook(kind, _exactly)
    try:
        changes = tomllib.loads(path.read_text("utf-8-sig"))
        if isinstance(training := changes.get("training"), dict) and "minutes" in training:
            training.setdefault("steps", None)
        return converter.structure(_merged(converter.unstructure(preset), changes), type(preset))
    except OSError as error:
        raise SalstmError(f"Cannot read the recipe {path}: {error.strerror}.") from error
    except cattrs.BaseValidationError as error:
        problems = cattrs.transform_error(error, "recipe", _describe)
        raise SalstmError(f"{path} has wrong settings: {'; '.join(problems)}.") from error
    except ValueError as error:
        raise SalstmError(f"{path} is not TOML in UTF-8: {error}.") from error


def with_limits(settings: Training, steps: int | None, minutes: float | None, seed: int | None) -> Training:
    """As the command line changes them. Either limit replaces both."""
    if steps or minutes:
        settings = replace(settings, steps=steps, minutes=minutes)
    return settings if seed is None else replace(settings, seed=seed)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    tables = (key for key in changes if isinstance(changes[key], dict) and isinstance(base.get(key), dict))
    return base | changes | {key: _merged(base[key], changes[key]) for key in tables}


def _exactly(value: object, kind: type) -> object:
    """Left to itself cattrs converts, and would read "false" as true."""
    if type(value) is not kind and (type(value), kind) != (int, float):
        raise TypeError
    return kind(value)


def _describe(error: BaseException, kind: type | None) -> str:
    from cattrs.v import format_exception

    return str(error).rstrip(".") if isinstance(error, SalstmError) else format_exception(error, kind)
