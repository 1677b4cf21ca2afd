"""The network in torch: SA-LSTM, attention and feed-forward layers on one residual stream.

Every layer looks only backwards, so a batch may be padded at its end with any id.
"""

from importlib.util import find_spec

import torch
from torch import Tensor, nn
from torch.nn import functional

from salstm.config import Config
from salstm.training.recurrence import NOT_A_POP, recur

_ALPHA_GATES = {"summarization": 4, "fully_connected": 1, "max_pooling": 0}


class Network(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Parameter(torch.randn(config.vocabulary, config.width) * 0.03)
        layers = [_LAYERS[kind](config) for kind in config.layers]
        for layer in layers:
            nn.init.zeros_(layer.output.weight)
        self.layers = nn.ModuleList(layers)
        self.gain = nn.Parameter(torch.full((config.width,), 0.5))
        self.nodes = NodeLayer(config)

    def forward(self, ids: Tensor, sources: Tensor, dropout: float = 0.0) -> Tensor:
        """Features [batch, time, width]. `sources` comes from `pop_sources`."""
        x = functional.dropout(_norm(functional.embedding(ids, self.embedding)), dropout)
        for layer in self.layers:
            x = x + layer(_norm(x), sources)
        return _norm(x) * self.gain

    def token_logits(self, features: Tensor) -> Tensor:
        return functional.linear(features, self.embedding)


class StackLSTM(nn.Module):
    """The paper's layer, as `config.heads` narrow ones that share a stack. With one head it is the paper's exactly."""

    def __init__(self, config: Config, inputs: int | None = None) -> None:
        super().__init__()
        self.config = config
        heads, head = config.heads, config.head
        self.input = nn.Linear(inputs or config.width, 4 * config.width)
        self.recurrent = nn.Parameter(torch.randn(heads, 4, head, head) * 0.3 / head**0.5)
        with torch.no_grad():  # a spread of memory lengths in each head
            bias = self.input.bias.zero_().view(heads, 4, head)
            bias[:, 1] = torch.linspace(-1, 4, head)
            bias[:, 0] = -bias[:, 1] / 2
        self._alpha_gates = gates = _ALPHA_GATES[config.alpha] if config.stack else 0
        if gates:
            self.alpha_input = nn.Parameter(torch.randn(heads, gates, head, head) * 0.7 / head**0.5)
            self.alpha_recurrent = nn.Parameter(torch.randn(heads, gates, head, head) * 0.7 / head**0.5)
            self.alpha_bias = nn.Parameter(torch.zeros(heads, gates, head))
            self.alpha_bias.data[:, 1:2] = 1  # the forget gate, if there is one

    def forward(self, x: Tensor, sources: Tensor) -> Tensor:
        """Hidden states [batch, time, width]."""
        config = self.config
        gates = self.input(x).unflatten(-1, (config.heads, 4, config.head))
        weights = (self.alpha_input, self.alpha_recurrent, self.alpha_bias) if self._alpha_gates else ()
        if not config.stack:
            sources = torch.full_like(sources, NOT_A_POP)
        # The kernel keeps a head's weights in registers, and Triton's blocks are powers of two.
        if x.is_cuda and self._alpha_gates == 4 and config.head in (16, 32, 64) and find_spec("triton"):
            from salstm.training.kernel import recur_on_gpu

            return recur_on_gpu(gates, sources, self.recurrent, *weights).flatten(2)
        return recur(gates, sources, config.alpha, self.recurrent, *weights).flatten(2)


class ProjectedStackLSTM(StackLSTM):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.output = nn.Linear(config.width, config.width, bias=False)

    def forward(self, x: Tensor, sources: Tensor) -> Tensor:
        projected: Tensor = self.output(super().forward(x, sources))
        return projected


class Attention(nn.Module):
    """Several queries share one key and value. There is no position encoding: the SA-LSTM supplies order."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.queries, self.head = config.queries, config.head
        self.input = nn.Linear(config.width, (config.queries + 2) * config.head, bias=False)
        self.output = nn.Linear(config.queries * config.head, config.width, bias=False)
        self.sharpness = nn.Parameter(torch.full((config.queries, 1, 1), 2.0))

    def forward(self, x: Tensor, sources: Tensor) -> Tensor:
        q, k, v = self.input(x).unflatten(-1, (-1, self.head)).transpose(1, 2).split([self.queries, 1, 1], 1)
        q, k = (_norm(q) * self.sharpness).to(v.dtype), _norm(k).to(v.dtype)
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        projected: Tensor = self.output(mixed.transpose(1, 2).flatten(2))
        return projected


class FeedForward(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.input = nn.Linear(config.width, 4 * config.width, bias=False)
        self.output = nn.Linear(4 * config.width, config.width, bias=False)

    def forward(self, x: Tensor, sources: Tensor) -> Tensor:
        projected: Tensor = self.output(functional.gelu(self.input(x), approximate="tanh"))
        return projected


class NodeLayer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        outputs = sum(map(len, config.nodes.values()))
        self.weight = nn.Parameter(torch.zeros(outputs, config.width))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, features: Tensor, language: str) -> Tensor:
        """Logits of the language's node types."""
        outputs = self.config.node_outputs(language)
        return functional.linear(features, self.weight[outputs], self.bias[outputs])


def _norm(x: Tensor) -> Tensor:
    return functional.rms_norm(x, x.shape[-1:], eps=1e-6)


_LAYERS: dict[str, type[ProjectedStackLSTM | Attention | FeedForward]] = {
    "S": ProjectedStackLSTM,
    "A": Attention,
    "M": FeedForward,
}
