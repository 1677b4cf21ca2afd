"""How well a network predicts whole files: names, all tokens, next nodes, and bits per byte."""

import math
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm

from salstm.languages import LANGUAGES, Language
from salstm.marks import MARKS, WORD_END, is_literal
from salstm.modelfile import ModelFile
from salstm.nodes import NO_NODE, Alignment, node_types
from salstm.stream import WORD_BYTE, Vocabulary
from salstm.training import hardware
from salstm.training.completion import features_of
from salstm.training.examples import Example, Reader, find_sources
from salstm.training.export import restore
from salstm.training.network import Network
from salstm.training.recipe import Thinning

RANKINGS = "names", "tokens", "nodes", "statement_nodes"
_WINDOW, _OVERLAP = 4096, 1024  # a longer file is read in windows, each beginning with the end of the one before
_TOP = 10
_LOGIT_ROWS = 256


class Scores:
    """Sums over files."""

    def __init__(self) -> None:
        self.files = self.bytes = 0
        self.nats = self.node_nats = 0.0
        self.ranks: dict[str, Counter[int]] = defaultdict(Counter)
        self.statements: Counter[tuple[str, int]] = Counter()  # by language and label

    @property
    def loss(self) -> float:
        return self.nats / self.ranks["tokens"].total()

    @property
    def node_loss(self) -> float:
        return self.node_nats / self.ranks["nodes"].total() if self.ranks["nodes"] else math.inf

    def add(self, other: "Scores") -> None:
        self.files, self.bytes = self.files + other.files, self.bytes + other.bytes
        self.nats, self.node_nats = self.nats + other.nats, self.node_nats + other.node_nats
        self.statements += other.statements
        for name, ranks in other.ranks.items():
            self.ranks[name] += ranks

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"files": self.files, "bytes": self.bytes, "loss": self.loss}
        summary["bits_per_byte"] = self.nats / math.log(2) / self.bytes
        summary |= {name: _rates(self.ranks[name]) for name in RANKINGS}
        if self.statements:
            commonest = {language: count for (language, _), count in reversed(self.statements.most_common())}
            summary["statement_nodes"]["commonest"] = sum(commonest.values()) / self.statements.total()
        return summary


def evaluate_paths(model: ModelFile, paths: Sequence[Path], files: int | None = None) -> dict[str, Scores]:
    """Score the source files below `paths`, or a fixed sample of at most `files` in each language."""
    sources = list(find_sources(paths))
    if files:
        random.Random(0).shuffle(sources)
        sources = [source for name in LANGUAGES for source in [s for s in sources if s.language == name][:files]]
    reader = Reader(Vocabulary(model.pieces), Thinning())
    examples = reader.read(tqdm(sources, unit=" files", leave=False, disable=None))
    scores = evaluate(restore(model), reader.vocabulary, examples)
    if reader.dropped:
        print(reader.describe_dropped(), file=sys.stderr)
    return scores


@torch.no_grad()
def evaluate(network: Network, vocabulary: Vocabulary, examples: Iterable[Example]) -> dict[str, Scores]:
    """Scores by language, and under "all"."""
    network.to(hardware.device())
    scores: dict[str, Scores] = defaultdict(Scores)
    for example in examples:
        of_file = _score(network, vocabulary, example)
        scores["all"].add(of_file)
        scores[example.source.language].add(of_file)
    return dict(scores)


def name_rank(chosen: NDArray[np.float32], best: NDArray[np.float32]) -> int:
    """The rank of a name, from its pieces' log probabilities and the `best` [pieces, k] at each of their places.

    Every way of leaving the name's spelling counts as one rival, and beats it if likelier than the whole name.
    """
    remaining = np.cumsum(chosen[::-1])[::-1]
    return 1 + int((best > remaining[:, None]).sum() - ((chosen > remaining) & (chosen >= best[:, -1])).sum())


def _score(network: Network, vocabulary: Vocabulary, example: Example) -> Scores:
    language, (ids, labels) = LANGUAGES[example.source.language], example.tokens.T
    alignment, features, scores = (
        Alignment(example.text, ids, vocabulary, language),
        _features(network, example),
        Scores(),
    )
    targets = torch.from_numpy(ids[1:].astype(np.int64)).to(features.device)
    chosen, best, ranks = _rank_tokens(network, features, targets)
    first = alignment.header_ids  # the header and its line break are given
    scores.files, scores.bytes, scores.nats = 1, len(example.text), -float(chosen[first:].sum(dtype=np.float64))
    scores.ranks["tokens"].update(ranks[first:].tolist())
    spans = _names(ids[1:].tolist(), vocabulary, language)
    scores.ranks["names"].update(name_rank(chosen[span], best[span]) for span in spans if span.start >= first)

    known = {name: index for index, name in enumerate(network.config.nodes.get(language.name, ()))}
    outputs = np.array([known.get(name, -1) for name in node_types(language)])  # the model's grammar may be older
    places = np.flatnonzero(labels != NO_NODE)
    if len(places := places[outputs[labels[places]] >= 0]):
        targets = torch.from_numpy(outputs[labels[places]]).to(features.device)
        chosen, _, ranks = _rank(network.nodes(features[places], language.name), targets)
        starts = np.isin(places, alignment.statement_starts())
        scores.node_nats = -float(chosen.sum())
        scores.ranks["nodes"].update(ranks.tolist())
        scores.ranks["statement_nodes"].update(ranks[starts].tolist())
        scores.statements.update((language.name, label) for label in labels[places[starts]].tolist())
    return scores


def _features(network: Network, example: Example) -> Tensor:
    ids = example.tokens[None, :-1, 0]
    with hardware.mixed_precision(network.gain.device):
        parts = [features_of(network, ids[:, :_WINDOW])[0]]
        for start in range(_WINDOW, ids.shape[1], _WINDOW - _OVERLAP):
            parts.append(features_of(network, ids[:, start - _OVERLAP : start - _OVERLAP + _WINDOW])[0, _OVERLAP:])
    return torch.cat(parts).float()


def _rank_tokens(network: Network, features: Tensor, targets: Tensor) -> tuple[NDArray[Any], ...]:
    """`_rank`, some rows at a time. Results kept in parts, between the logits, would fragment the heap by gigabytes."""
    count = len(targets)
    chosen, best, ranks = np.empty(count, np.float32), np.empty((count, _TOP + 1), np.float32), np.empty(count, int)
    for start in range(0, count, _LOGIT_ROWS):
        rows = slice(start, start + _LOGIT_ROWS)
        chosen[rows], best[rows], ranks[rows] = _rank(network.token_logits(features[rows]), targets[rows])
    return chosen, best, ranks


def _rank(logits: Tensor, targets: Tensor) -> tuple[NDArray[Any], ...]:
    """The targets' log probabilities, the highest ones, and the targets' ranks. A tie counts against the target."""
    log_probabilities = logits.log_softmax(1)
    chosen, best = (
        log_probabilities.gather(1, targets[:, None]),
        log_probabilities.topk(min(_TOP + 1, logits.shape[1])).values,
    )
    return tuple(part.cpu().numpy() for part in (chosen[:, 0], best, (best >= chosen).sum(1)))


def _names(ids: list[int], vocabulary: Vocabulary, language: Language) -> Iterator[slice]:
    """Where the words lie that are not keywords or numbers, nor in strings or comments."""
    opened: list[int] = []
    word, start = b"", 0
    for position, token in enumerate(ids):
        piece = vocabulary.pieces[token]
        if token in MARKS:
            opened = opened[:-1] if token % 2 else [*opened, token]
        elif word or WORD_BYTE.match(piece):
            word, start = word + piece, start if word else position
            if word[-1] == WORD_END:
                prose = opened and is_literal(opened[-1])
                if not (prose or word[:1].isdigit() or word[:-1].decode(errors="replace") in language.keywords):
                    yield slice(start, position + 1)
                word = b""


def _rates(ranks: Counter[int]) -> dict[str, float] | None:
    if not (count := ranks.total()):
        return None
    top = range(1, _TOP + 1)
    return {
        "count": count,
        "top1": ranks[1] / count,
        "top5": sum(ranks[rank] for rank in top[:5]) / count,
        "mrr10": sum(ranks[rank] / rank for rank in top) / count,
    }
