"""A task's programs as streams, parted for training, validation and the test."""

import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from salstm.errors import SalstmError
from salstm.paper.records import Record

Streamer = Callable[[Record], list[str]]


class Program(NamedTuple):
    words: tuple[str, ...]
    target: str


@dataclass(frozen=True)
class Splits:
    training: list[Program]
    validation: list[Program]
    test: list[Program]
    languages: list[str]  # the commonest first

    @property
    def sizes(self) -> dict[str, int]:
        return {"training": len(self.training), "validation": len(self.validation), "test": len(self.test)}

    @cached_property
    def checksum(self) -> str:
        checksum = 0
        for words, target in self.training + self.validation + self.test:
            checksum = zlib.crc32(" ".join((*words, target)).encode(errors="replace"), checksum)
        return f"{checksum:08x}"


def programs_of(records: Iterable[Record], stream: Streamer) -> list[Program]:
    """Less those that cannot be parsed or hold no code, which are counted aloud."""
    programs, dropped = [], defaultdict(list)
    for record in records:
        try:
            programs.append(program_of(record, stream))
        except SalstmError as error:
            dropped[str(error)].append(record.name)
    for reason, names in dropped.items():
        print(f"Left out {names[0]}" + f" and {len(names) - 1:,} more" * (len(names) > 1) + f": {reason}.")
    return programs


def program_of(record: Record, stream: Streamer) -> Program:
    if not (words := stream(record)):
        raise SalstmError("it holds no code")
    return Program(tuple(words), record.target)


def languages_of(records: Iterable[Record]) -> list[str]:
    return [name for name, _ in Counter(record.language.name for record in records).most_common()]


def split_by_target(records: Sequence[Record], stream: Streamer) -> Splits:
    """8:1:1 within each target, the same in every run. Of programs with the same stream and target, one is kept."""
    programs = programs_of(records, stream)
    groups = defaultdict(list)
    for program in (distinct := sorted(set(programs))):
        groups[program.target].append(program)
    if repeats := len(programs) - len(distinct):
        print(f"Left out {repeats:,} that repeat another program.")
    splits, dice = Splits([], [], [], languages_of(records)), random.Random(0)
    for group in groups.values():
        dice.shuffle(group)
        tenth = max(1, round(len(group) / 10)) if len(group) > 2 else 0
        splits.test.extend(group[:tenth])
        splits.validation.extend(group[tenth : 2 * tenth])
        splits.training.extend(group[2 * tenth :])
    if not splits.test:
        raise SalstmError("There are too few different programs: three are needed, to train, validate and test on.")
    return splits
