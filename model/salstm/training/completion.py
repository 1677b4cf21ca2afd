"""The completion task: predict the next id and the next node, in windows of the typing stream."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from salstm.errors import SalstmError
from salstm.nodes import NO_NODE
from salstm.stream import Ids
from salstm.training import hardware
from salstm.training.loss import token_loss
from salstm.training.network import Network
from salstm.training.recipe import Training
from salstm.training.recurrence import pop_sources
from salstm.training.trainer import Task

Streams = Mapping[str, Ids]
"""By language, the `Example.tokens` of many files end to end."""

_GOLDEN_RATIO = (5**0.5 - 1) / 2


def features_of(network: Network, ids: Ids, dropout: float = 0.0) -> Tensor:
    """Run the network on [batch, time] ids."""
    arrays = ids.astype(np.int64), pop_sources(ids)
    features: Tensor = network(*(torch.from_numpy(array).to(network.gain.device) for array in arrays), dropout)
    return features


class Completion(Task):
    def __init__(self, network: Network, settings: Training, training: Streams, validation: Streams) -> None:
        super().__init__()
        self.network, self._settings, self._training, self._validation = network, settings, training, validation
        mix = settings.mix or {language: len(stream) for language, stream in training.items()}
        self._languages = [language for language in training if mix.get(language)]
        if not self._languages or set(training) - set(mix):
            raise SalstmError(f"`mix` must give a share to each language of the corpus: {', '.join(training)}.")
        shares = np.cumsum([0, *(mix[language] for language in self._languages)])
        self._bounds = shares / shares[-1]
        self._first_place = np.random.default_rng(settings.seed).random()
        if hardware.device().type == "cuda":
            for kind, layer in zip(network.config.layers, network.layers, strict=True):
                if kind != "S":
                    layer.compile(dynamic=False)

    def forward(self, samples: range) -> tuple[Tensor, int]:
        languages, windows = zip(*map(self._sample, samples), strict=True)
        features, tokens = self._read(windows, self._settings.dropout)
        count = len(samples) * self._settings.window
        node_loss = self._node_loss(features, tokens, languages) / count
        if not features.requires_grad:  # only the node layer learns
            return node_loss, count
        loss = token_loss(features, self.network.embedding, tokens[:, 1:, 0])
        return loss + self._settings.node_weight * node_loss, count

    def validate(self) -> dict[str, float]:
        losses: dict[str, float] = {}
        window = self._settings.window
        for language, stream in self._validation.items():
            count = max(1, min(self._settings.validation_windows, len(stream) // window))
            loss = node_loss = labelled = 0.0
            for start in np.linspace(0, len(stream), count, endpoint=False, dtype=int):
                features, tokens = self._read([stream[start : start + window + 1]])
                loss += token_loss(features, self.network.embedding, tokens[:, 1:, 0]).item()
                node_loss += self._node_loss(features, tokens, [language]).item()
                labelled += (tokens[:, :-1, 1] != NO_NODE).sum().item()
            losses |= {f"{language} tokens": loss / count, f"{language} nodes": node_loss / max(labelled, 1)}
        return losses

    def _sample(self, number: int) -> tuple[str, Ids]:
        """Steps of the golden ratio cover the data evenly, so a short run meets little of it twice."""
        place = (self._first_place + number * _GOLDEN_RATIO) % 1
        index, within = divmod(np.interp(place, self._bounds, range(len(self._bounds))), 1)
        stream = self._training[language := self._languages[int(index)]]
        return language, stream[(int(within * len(stream)) + np.arange(self._settings.window + 1)) % len(stream)]

    def _read(self, windows: Sequence[Ids], dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        tokens = np.stack(windows)
        features = features_of(self.network, tokens[:, :-1, 0], dropout)
        return features, torch.from_numpy(tokens.astype(np.int64)).to(features.device)

    def _node_loss(self, features: Tensor, tokens: Tensor, languages: Sequence[str]) -> Tensor:
        """Summed over the positions that have a label."""
        total = features.new_zeros((), dtype=torch.float32)
        for language in dict.fromkeys(languages):
            rows = [row for row, name in enumerate(languages) if name == language]
            logits = self.network.nodes(features[rows].flatten(0, 1), language).float()
            labels = tokens[rows, :-1, 1].flatten()
            total = total + functional.cross_entropy(logits, labels, ignore_index=NO_NODE, reduction="sum")
        return total
