"""The shape of a network, shared by training and serving."""

from dataclasses import dataclass, field
from typing import Literal

Alpha = Literal["summarization", "fully_connected", "max_pooling"]
"""How a POP merges the state saved at the PUSH with the latest one: the paper's three functions."""


@dataclass(frozen=True)
class Config:
    layers: str = "SAMSAMAMAMM"  # S: SA-LSTM, A: attention, M: feed-forward
    vocabulary: int = 16384
    width: int = 512
    head: int = 64  # units in an SA-LSTM head, and the size of a key
    queries: int = 4
    stack: bool = True  # without it an S layer is a plain LSTM
    alpha: Alpha = "summarization"
    nodes: dict[str, list[str]] = field(default_factory=dict)  # the node layer's outputs, language after language

    @property
    def heads(self) -> int:
        return self.width // self.head

    def node_outputs(self, language: str) -> slice:
        """Where a language's node types lie among the node layer's outputs."""
        start = 0
        for name, types in self.nodes.items():
            if name == language:
                return slice(start, start + len(types))
            start += len(types)
        return slice(0, 0)
