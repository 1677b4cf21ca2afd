"""Train a new completion model on a corpus."""

from dataclasses import asdict, replace
from pathlib import Path

import torch

from salstm.errors import SalstmError
from salstm.modelfile import save_model
from salstm.training import hardware
from salstm.training.checkpoint import Checkpoint
from salstm.training.completion import Completion
from salstm.training.corpus import load_corpus
from salstm.training.export import export
from salstm.training.network import Network
from salstm.training.plot import plot_losses
from salstm.training.recipe import Recipe
from salstm.training.trainer import train


def pretrain(folder: Path, out: Path, recipe: Recipe, *, resume: bool = False) -> None:
    """Write the model `out`, and beside it OUT.checkpoint and the loss plot OUT.png."""
    corpus, settings = load_corpus(folder), recipe.training
    config = replace(recipe.network, vocabulary=len(corpus.pieces), nodes=corpus.nodes)
    identity = asdict(config) | asdict(settings) | {"corpus": corpus.checksum}
    del identity["nodes"], identity["checkpoint_seconds"]
    checkpoint, plot = Checkpoint(Path(f"{out}.checkpoint"), identity), Path(f"{out}.png")
    if checkpoint.path.exists() and not resume:
        raise SalstmError(f"{checkpoint.path} holds an unfinished run. Add --resume, or delete it to start afresh.")
    with hardware.process_group():
        torch.manual_seed(settings.seed)
        network, leader = Network(config), hardware.rank() == 0
        task = Completion(network, settings, corpus.streams["training"], corpus.streams["validation"])
        if leader:
            verb = "Resuming" if checkpoint.path.exists() else "Training"
            size = sum(parameter.numel() for parameter in network.parameters())
            print(f"{verb} {config.layers}, {size:,} parameters, on {hardware.device().type}.", flush=True)
        progress = train(task, settings, checkpoint)
    if leader:
        save_model(export(network, corpus.pieces), out)
        plot_losses(progress, plot)
        checkpoint.path.unlink()
        print(f"Wrote {out} and {plot}: {progress.step:,} steps, {progress.tokens:,} tokens, {progress.seconds:.0f} s.")
