"""Parts of the command line that several commands have."""

import math
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from salstm.errors import SalstmError

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"


def number(kind: Callable[[str], float], low: float, high: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not (low <= (value := kind(text)) <= high and math.isfinite(value)):
            raise ArgumentTypeError(f"must be {low} or more" if high == math.inf else f"must be {low} to {high}")
        return value

    return number


COUNT, MINUTES, SEED = number(int, 1), number(float, 0.01), number(int, 0, 2**32)


def command(
    commands: Commands, name: str, summary: str, run: Callable[[Namespace], None] | None = None
) -> ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    parser.set_defaults(run=run)
    return parser


def add_limits(parser: ArgumentParser) -> None:
    """The options of a run that trains from scratch."""
    add = parser.add_argument
    add("--recipe", metavar="FILE", type=Path, help="a TOML file that changes the preset")
    add("--steps", metavar="N", type=COUNT, help="stop after this many steps")
    add("--minutes", metavar="N", type=MINUTES, help="stop after this long")
    add("--seed", metavar="N", type=SEED, help="for the first weights and the order of data (default: 0)")
    add("--resume", action="store_true", help="go on from the checkpoint, if there is one")


def check_output(path: Path) -> None:
    """Fail before the work, not after it."""
    if path.is_dir():
        raise SalstmError(f"{path} is a folder. Give --out the name of a file, such as {path / 'model.safetensors'}.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise SalstmError(f"Cannot write {path}: {path.parent} is not a folder that you can write to.")
