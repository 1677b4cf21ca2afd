"""The `salstm` command. Each subcommand imports what it needs, so `corpus` and `--help` start without torch."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from salstm.arguments import COUNT, MINUTES, SEED, add_limits, check_output, command, number
from salstm.errors import SalstmError
from salstm.modelfile import BUNDLED, load_model, save_model
from salstm.paper.arguments import add_commands

_TRAIN_EXTRA = "cattrs", "matplotlib", "onnx", "rustbpe", "torch", "tqdm"
_FOR_SUMMARIES = "nltk", "sklearn"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        needed = _TRAIN_EXTRA + _FOR_SUMMARIES * (getattr(arguments, "task", "") == "summaries")
        if missing := [name for name in needed if not find_spec(name)]:
            raise SalstmError(
                f"This command needs the training extra (missing: {', '.join(missing)}). "
                'In a clone of salstm, run: pip install ".[train]"'
            )
        arguments.run(arguments)
    except (SalstmError, OSError, BrokenExecutor) as error:
        print(f"salstm: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("salstm: Interrupted." + " Add --resume to go on." * ("resume" in arguments), file=sys.stderr)
        return 130
    return 0


def _corpus(arguments: argparse.Namespace) -> None:
    from salstm.training.prepare import prepare_corpus
    from salstm.training.recipe import load_recipe

    pieces = arguments.vocabulary or load_model(arguments.model).pieces
    print(prepare_corpus(arguments.paths, arguments.out, pieces, load_recipe(arguments.recipe).corpus, arguments.jobs))


def _train(arguments: argparse.Namespace) -> None:
    from salstm.training.pretrain import pretrain
    from salstm.training.recipe import load_recipe, with_limits

    check_output(arguments.out)
    recipe = load_recipe(arguments.recipe, arguments.preset)
    settings = with_limits(recipe.training, arguments.steps, arguments.minutes, arguments.seed)
    pretrain(arguments.corpus, arguments.out, replace(recipe, training=settings), resume=arguments.resume)


def _finetune(arguments: argparse.Namespace) -> None:
    from salstm.training.finetune import finetune
    from salstm.training.report import comparison

    check_output(arguments.out)
    base, only_nodes = load_model(arguments.model), arguments.only == "nodes"
    outcome = finetune(base, arguments.paths, arguments.minutes, arguments.seed, only_nodes=only_nodes)
    print(comparison(outcome.before, outcome.after))
    if outcome.improved:
        save_model(outcome.model, arguments.out)
        print(f"Wrote the tuned model to {arguments.out}.")
    elif arguments.out.exists():
        print(f"Tuning did not help, so {arguments.out} is left as it was.")
    else:
        save_model(outcome.model, arguments.out)
        print(f"Tuning did not help, so {arguments.out} is a copy of the starting model.")


def _eval(arguments: argparse.Namespace) -> None:
    from salstm.training.evaluation import evaluate_paths
    from salstm.training.report import table

    scores = evaluate_paths(load_model(arguments.model), arguments.paths, arguments.files)
    by_language = {language: sums.summary() for language, sums in scores.items() if language != "all"}
    print(
        json.dumps(scores["all"].summary() | {"languages": by_language}, indent=2) if arguments.json else table(scores)
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="salstm", description="Train, tune and score SA-LSTM models.")
    parser.add_argument("--version", action="version", version=f"salstm {version('salstm')}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    add = command(commands, "corpus", "encode source folders for training", _corpus).add_argument
    add("paths", metavar="PATH", type=Path, nargs="+", help="a project, or a folder of projects")
    add("--out", metavar="DIR", type=Path, required=True, help="the folder to write")
    add("--vocabulary", metavar="SIZE", type=number(int, 256, 65536), help="learn a vocabulary of this size")
    add("--model", type=Path, default=BUNDLED, help="use this model's vocabulary (default: the bundled one's)")
    add("--recipe", metavar="FILE", type=Path, help="a TOML file of settings")
    add("--jobs", metavar="N", type=COUNT, default=os.cpu_count() or 1, help="processes (default: one a core)")

    train = command(commands, "train", "train a new model on a corpus", _train)
    add = train.add_argument
    add("corpus", metavar="DIR", type=Path, help="a folder written by `salstm corpus`")
    add("--out", metavar="MODEL", type=Path, required=True, help="the model file; a checkpoint and a plot go beside it")
    add("--preset", choices=("tiny", "small", "bundled"), default="tiny", help="size and settings (default: tiny)")
    add_limits(train)

    add = command(commands, "finetune", "teach a model your own code", _finetune).add_argument
    add("paths", metavar="PATH", type=Path, nargs="+", help="source folders or files")
    add("--out", metavar="MODEL", type=Path, required=True, help="the model file to write")
    add("--model", type=Path, default=BUNDLED, help="the model to start from (default: the bundled one)")
    add("--minutes", metavar="N", type=MINUTES, default=5.0, help="the time to spend in all (default: 5)")
    add("--only", choices=("nodes",), help="train the next-node layer alone")
    add("--seed", metavar="N", type=SEED, default=0, help="for the held-out files and the order of data (default: 0)")

    add = command(commands, "eval", "score a model on source files", _eval).add_argument
    add("paths", metavar="PATH", type=Path, nargs="+", help="source folders or files")
    add("--model", type=Path, default=BUNDLED, help="the model to score (default: the bundled one)")
    add("--files", metavar="N", type=COUNT, help="score a fixed sample of at most this many files in each language")
    add("--json", action="store_true", help="print JSON")

    add_commands(commands)
    return parser


if __name__ == "__main__":
    sys.exit(main())
