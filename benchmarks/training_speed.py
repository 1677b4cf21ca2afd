"""The speed of corpus preparation and of training. docs/training.md has the results."""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor, nn

from salstm.config import Config
from salstm.modelfile import load_model
from salstm.training import hardware
from salstm.training.completion import Completion
from salstm.training.corpus import Corpus, load_corpus
from salstm.training.examples import find_sources
from salstm.training.network import Network
from salstm.training.prepare import prepare_corpus
from salstm.training.recipe import PRESETS, CorpusSettings, Training
from salstm.training.recurrence import pop_sources, recur
from salstm.training.selection import MAX_FILE_BYTES
from salstm.training.trainer import train


class PlainLSTM(nn.Module):
    """torch.nn.LSTM in the place of an S layer."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm, self.output = nn.LSTM(width, width, batch_first=True), nn.Linear(width, width, bias=False)

    def forward(self, x: Tensor, sources: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):  # its float32 kernel is the faster one
            hidden = self.lstm(x)[0]
        projected: Tensor = self.output(hidden)
        return projected


def corpus_speed(paths: list[Path]) -> None:
    """One process; walking, filtering, parsing, encoding and writing. Files too large to be read do not count."""
    pieces, sizes = load_model().pieces, [source.path.stat().st_size for source in find_sources(paths)]
    megabytes = sum(size for size in sizes if size <= MAX_FILE_BYTES) / 1e6
    with TemporaryDirectory() as folder:
        began = time.perf_counter()
        print(prepare_corpus(paths, Path(folder), pieces, CorpusSettings()))
        print(f"{megabytes:.1f} MB at {megabytes / (time.perf_counter() - began):.2f} MB/s")


def training_speed(corpus: Corpus, config: Config, settings: Training) -> None:
    """Whole steps, optimizer included, after one to warm up."""
    speeds = []
    for plain in False, True:
        network = Network(replace(config, vocabulary=len(corpus.pieces), nodes=corpus.nodes))
        for index, kind in enumerate(config.layers):
            if plain and kind == "S":
                network.layers[index] = PlainLSTM(config.width)
        task = Completion(network, settings, corpus.streams["training"], {})
        train(task, replace(settings, steps=1))
        progress = train(task, settings)
        speeds.append(progress.tokens / progress.seconds)
    print(f"{config.layers}, width {config.width}, {settings.batch} x {settings.window} tokens a step")
    print(f"SA-LSTM {speeds[0]:,.0f} tokens/s, torch.nn.LSTM {speeds[1]:,.0f}: ratio {speeds[0] / speeds[1]:.2f}")


def check_kernel(corpus: Corpus) -> None:
    """The Triton kernel against the batched loop, on the GPU, with the marks of real code."""
    from salstm.training.kernel import recur_on_gpu

    ids = np.resize(next(iter(corpus.streams["training"].values()))[: 4 * 512, 0], (4, 512))
    sources = torch.from_numpy(pop_sources(ids)).cuda()
    shapes = (4, 512, 8, 4, 64), *[(8, 4, 64, 64)] * 3, (8, 4, 64)
    gates, *weights = inputs = [(torch.randn(shape, device="cuda") / 8).requires_grad_() for shape in shapes]
    kernel, loop = (
        (hidden, *torch.autograd.grad(hidden.square().sum(), inputs))
        for hidden in (recur_on_gpu(gates, sources, *weights), recur(gates, sources, "summarization", *weights))
    )
    torch.testing.assert_close(kernel, loop, rtol=1e-3, atol=1e-3)
    print("The kernel agrees with the loop.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("corpus").add_argument("paths", type=Path, nargs="+")
    training = commands.add_parser("train")
    training.add_argument("corpus", type=Path)
    training.add_argument("--preset", choices=PRESETS, default="bundled")
    training.add_argument("--steps", type=int, default=20)
    training.add_argument("--batch", type=int)
    arguments = parser.parse_args()
    if arguments.command == "corpus":
        corpus_speed(arguments.paths)
        return
    corpus, recipe = load_corpus(arguments.corpus), PRESETS[arguments.preset]
    if hardware.device().type == "cuda":
        check_kernel(corpus)
    settings = replace(recipe.training, steps=arguments.steps, batch=arguments.batch or recipe.training.batch)
    training_speed(corpus, recipe.network, settings)


if __name__ == "__main__":
    main()
