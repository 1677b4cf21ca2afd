"""What a module, package or folder really has."""

from dataclasses import dataclass

from salstm_lsp.engine.kinds import Kinds


@dataclass(frozen=True)
class Offer:
    kinds: Kinds
    complete: bool  # whether nothing else can stand here
    path_start: int | None = None  # for file names, which are not words: the column where this one begins
