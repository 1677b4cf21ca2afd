"""The command line of the paper's tasks."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from salstm.arguments import Commands, add_limits, check_output, command
from salstm.languages import LANGUAGES
from salstm.paper.recipe import NEAREST, NETWORKS, PRESETS

_DATA = {
    "completion": 'source files or folders, or JSON Lines with "code"',
    "classification": 'a folder with a folder for each label, or JSON Lines with "code" and "label"',
    "summaries": 'JSON Lines with "code" and "summary"',
}


def add_commands(commands: Commands) -> None:
    for name, task, noun, summary in (
        ("classify", "classification", "classifier", "label programs by what they do"),
        ("summarize", "summaries", "summarizer", "describe methods in a sentence"),
    ):
        actions = command(commands, name, summary).add_subparsers(title="actions", required=True, metavar="ACTION")
        parser = command(actions, "train", f"train a {noun}, and score it on held-out programs", _train)
        parser.add_argument("--out", metavar="MODEL", type=Path, required=True, help="the model file to write")
        parser.add_argument("--network", choices=NETWORKS[task], help="the encoder (default: sa-lstm)")
        _add_training(parser, task)

        add = command(actions, "predict", f"apply a {noun}", _lazily("prediction", name)).add_argument
        add("model", metavar="MODEL", type=Path, help=f"a file written by `salstm {name} train`")
        add("paths", metavar="PATH", type=Path, nargs="+", help=_DATA["completion"])
        add("--language", choices=LANGUAGES, help="where no suffix tells (default: the model's)")
        add("--json", action="store_true", help="print JSON Lines")

    parser = command(commands, "experiment", "repeat one of the paper's comparisons")
    tasks = parser.add_subparsers(title="tasks", required=True, metavar="TASK")
    for task, networks in NETWORKS.items():
        rows = (NEAREST, *networks) if task == "summaries" else networks
        parser = command(tasks, task, f"compare {', '.join(rows)}", _lazily("commands", "experiment"))
        add = parser.add_argument
        add("--out", metavar="DIR", type=Path, default=Path(f"{task}-results"), help="default: %(default)s")
        add("--networks", metavar="NAME", nargs="+", choices=rows, default=rows, help="run only these rows")
        _add_training(parser, task)


def _add_training(parser: ArgumentParser, task: str) -> None:
    parser.set_defaults(task=task)
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, nargs="+", help=f"{_DATA[task]} (.jsonl, .jsonl.gz or .jsonl.xz)")
    add("--language", choices=LANGUAGES, help="where no suffix tells (default: the one that parses best)")
    add("--preset", choices=PRESETS[task], default="paper", help="default: paper, which takes hours without a GPU")
    if task == "summaries":
        add("--validation", metavar="FILE", type=Path, help="pairs to validate on (default: a tenth of DATA)")
        add("--test", metavar="FILE", type=Path, help="pairs to test on (default: a tenth of DATA)")
        add("--wordnet", metavar="DIR", type=Path, help="WordNet's files, for METEOR (default: Debian's wordnet-base)")
    add_limits(parser)


def _train(arguments: Namespace) -> None:
    check_output(arguments.out)
    _lazily("commands", "train")(arguments)


def _lazily(module: str, name: str) -> Callable[[Namespace], None]:
    """The commands import torch, which `--help` must not wait for."""
    return lambda arguments: getattr(import_module(f"salstm.paper.{module}"), name)(arguments)
