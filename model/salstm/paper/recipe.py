"""The settings of the paper's tasks: its own sizes, and smaller ones for a CPU."""

from dataclasses import dataclass, replace

from salstm.config import Alpha
from salstm.errors import SalstmError
from salstm.training.recipe import Training

ALPHAS: dict[str, Alpha] = {"sa-lstm": "summarization", "sa-lstm-fc": "fully_connected", "sa-lstm-max": "max_pooling"}
NETWORKS = {
    "completion": ("lstm", "pointer-mixture", *ALPHAS),
    "classification": ("lstm", "tree-lstm", *ALPHAS),
    "summaries": ("lstm", *ALPHAS),
}
NEAREST = "nearest-neighbour"  # a rival for summaries that needs no training
MAX_WIDTH, MAX_LAYERS = 4096, 8


@dataclass(frozen=True)
class Shape:
    kind: str = "sa-lstm"  # one of the task's networks
    width: int = 200  # of embeddings and of hidden states
    layers: int = 1
    vocabulary: int = 1000  # words of the stream
    summary_vocabulary: int = 26971
    pooled: bool = False  # classify by each unit's highest value over the program, instead of by the last state
    split_names: bool = False  # for summaries, `getName` enters the stream as `get` and `name`

    def __post_init__(self) -> None:
        if not (0 < self.width <= MAX_WIDTH and 0 < self.layers <= MAX_LAYERS):
            raise SalstmError(f"`width` must be from 1 to {MAX_WIDTH}, and `layers` from 1 to {MAX_LAYERS}.")
        if min(self.vocabulary, self.summary_vocabulary) < 1:
            raise SalstmError("`vocabulary` and `summary_vocabulary` must be above zero.")


@dataclass(frozen=True)
class Recipe:
    network: Shape
    training: Training  # `window` is the length at which a program is cut
    epochs: float  # unless `steps` or `minutes` is set

    def __post_init__(self) -> None:
        if not 0 < self.epochs < float("inf"):
            raise SalstmError(f"`epochs` must be above zero, not {self.epochs}.")


_PAPER = Training(
    optimizer="adamw", learning_rate=0.001, weight_decay=0, gradient_limit=5, validations=4, validation_windows=1024
)
_CPU = replace(_PAPER, learning_rate=0.005, gradient_limit=1, warmup_steps=30, decay_share=0.5, validation_windows=256)

PRESETS = {
    "completion": {
        "paper": Recipe(Shape(width=200, layers=2, vocabulary=5000), replace(_PAPER, window=400), epochs=7),
        "cpu": Recipe(
            Shape(width=128, layers=2, vocabulary=5000), replace(_CPU, window=400, learning_rate=0.01), epochs=1
        ),
    },
    "classification": {
        "paper": Recipe(Shape(width=600), replace(_PAPER, window=600), epochs=8),
        "cpu": Recipe(Shape(width=128), replace(_CPU, window=600, learning_rate=0.003), epochs=2),
        "pooled": Recipe(Shape(width=160, pooled=True), replace(_CPU, window=1000, dropout=0.1), epochs=4),
    },
    "summaries": {
        "paper": Recipe(Shape(width=128, vocabulary=50000), replace(_PAPER, window=300), epochs=20),
        "cpu": Recipe(
            Shape(width=128, vocabulary=5000, summary_vocabulary=5000, split_names=True),
            replace(_CPU, window=300, batch=64),
            epochs=5,
        ),
    },
}
C_COMPLETION_VOCABULARY = 1000
