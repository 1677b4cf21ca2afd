"""Fit the two scorers on the tuning projects, and write them into the server's package.

The candidates that get weighed depend on the scorers, so each run starts from the last one's.
"""

import argparse
import random
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import nn

from projects import TUNING
from salstm.runtime import Floats, Runtime
from salstm_lsp.engine.cursor import Place
from salstm_lsp.engine.drafts import END
from salstm_lsp.engine.ranking import Ranker
from salstm_lsp.engine.scorer import SCORERS
from salstm_lsp.engine.steps import finish
from sites import Visit, visits

Example = tuple[Floats, int, float]  # the candidates' features, the right one's number (-1 for none), and a weight

_KEYWORD_WEIGHT = 0.25  # people type keywords by habit, and look to the popup for names
_BATCH = 64
# Hidden layers and epochs, chosen by the loss on three tuning projects that were set aside. More of either overfits.
_SHAPES = {"names": ((64, 32), 6), "pieces": ((48, 24), 14)}


def name_examples(visit: Visit, dice: random.Random) -> Iterator[Example]:
    """Before and after the network has read the candidates, with a few lengths of the word typed."""
    completer, word = visit.engine.completer, visit.word.encode()
    site = finish(completer.site(visit.document, visit.line, visit.before, ""))
    if site.place.in_prose:
        return
    for length in sorted({0, 1, 2, *([dice.randint(2, len(visit.word))] if dice.random() < 0.5 else [])}):
        typed = visit.word[:length].encode()
        weight = _KEYWORD_WEIGHT if visit.word in visit.document.language.keywords and typed != word else 1
        ranker, stages = Ranker(site, completer.facts(site), typed, completer.name_scorer), []
        for _ in ranker.rank(*finish(completer.word_row(site)), completer.pieces):
            words = ranker.search.words
            stages.append((ranker.features, words.index(word) if word in words else -1))
        yield *stages[-1], weight
        if len(stages) > 1 and dice.random() < 0.4:
            yield *stages[0], weight


def piece_examples(visit: Visit, dice: random.Random) -> Iterator[Example]:
    """Along the true line, for as long as decoding could have followed it."""
    completer, document = visit.engine.completer, visit.document
    site = finish(completer.site(document, visit.line, visit.before, ""))
    typed = visit.word[: dice.choice([0, 0, 0, 0, dice.randint(1, len(visit.word)), len(visit.word)])].encode()
    decoder = finish(completer.decoder(site, typed))
    marked = Place.at(document, visit.line, visit.before + visit.rest).marked[len(site.place.marked) - len(site.last) :]
    draft, vocabulary = decoder.start, visit.engine.runtime.vocabulary
    truth = [*vocabulary.encode_marked(b"x" * site.after_word + marked).tolist()[site.after_word :], END]
    for piece in truth[len(draft.path) :][:40]:
        piece = END if piece in completer.pieces.line_ends else piece
        pieces, features = decoder.options(draft)
        if pieces:
            yield features, pieces.index(piece) if piece in pieces else -1, 1
        if piece == END or piece not in pieces or draft.confidence < 0.02:
            return
        draft = decoder.drafter.extend(draft, piece, max(float(features[pieces.index(piece), 0]), 0.3))


def fit(examples: list[Example], sizes: tuple[int, ...], epochs: int) -> list[nn.Linear]:
    torch.manual_seed(0)
    examples = [example for example in examples if len(example[0])]
    layers = [nn.Linear(*pair) for pair in pairwise([examples[0][0].shape[1], *sizes, 1])]
    network = nn.Sequential(*(part for layer in layers[:-1] for part in (layer, nn.ReLU())), layers[-1])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.25)
    steps, dice = epochs * len(examples) // _BATCH, random.Random(0)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.008, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        optimizer.zero_grad()
        _judge(network, dice.sample(examples, _BATCH))[0].backward()
        optimizer.step()
        schedule.step()
    loss, right = _judge(network, examples[::5])
    print(f"{len(examples)} examples: loss {loss.item():.3f}, first choice right {right:.1%}")
    return layers


def _judge(network: nn.Sequential, batch: list[Example]) -> tuple[torch.Tensor, float]:
    logits = network(torch.from_numpy(np.concatenate([features for features, _, _ in batch]).astype(np.float32)))[:, 0]
    padded = nn.utils.rnn.pad_sequence(logits.split([len(example[0]) for example in batch]), True, -1e9)
    targets, weights = (
        torch.tensor([example[1] + 1 for example in batch]),
        torch.tensor([float(example[2]) for example in batch]),
    )
    losses = nn.functional.cross_entropy(nn.functional.pad(padded, (1, 0)), targets, reduction="none")
    return losses @ weights / weights.sum(), float((padded.argmax(1) + 1 == targets).float() @ weights / weights.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=560, help="for each project (default 560)")
    parser.add_argument("--seed", type=int, default=3)
    args = parser.parse_args()
    runtime, dice = Runtime(), random.Random(args.seed)
    examples: dict[str, list[Example]] = {"names": [], "pieces": []}
    for project in TUNING:
        for visit in visits(runtime, project, args.sites, args.seed, varied=True):
            examples["names"] += name_examples(visit, dice)
            examples["pieces"] += piece_examples(visit, dice)
        print(project.name, {name: len(found) for name, found in examples.items()}, flush=True)
    weights: dict[str, Floats] = {}
    for name, shape in _SHAPES.items():
        for number, layer in enumerate(fit(examples[name], *shape)):
            weights |= {f"{name}.{number}.{key}": value.numpy() for key, value in layer.state_dict().items()}
    save_file(weights, SCORERS, {"format": "salstm-scorers", "version": "1"})


if __name__ == "__main__":
    main()
