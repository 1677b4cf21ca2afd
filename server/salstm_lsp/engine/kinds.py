"""What a name stands for."""

import enum


class Kind(enum.IntFlag):
    """A name may be defined as several things, so kinds combine. Definition queries use these names in lower case."""

    KEYWORD = enum.auto()
    VARIABLE = enum.auto()
    ENUM_MEMBER = enum.auto()
    CONSTANT = enum.auto()
    INTERFACE = enum.auto()
    ENUM = enum.auto()
    STRUCT = enum.auto()
    CLASS = enum.auto()
    FUNCTION = enum.auto()
    MODULE = enum.auto()
    METHOD = enum.auto()
    FIELD = enum.auto()
    FILE = enum.auto()
    FOLDER = enum.auto()
    SNIPPET = enum.auto()
    TEXT = enum.auto()


Kinds = dict[bytes, int]
"""Names, each with its combined kinds."""

KIND_BY_NAME = {name.lower(): int(kind) for name, kind in Kind.__members__.items()}
MEMBER_ONLY = int(Kind.METHOD | Kind.FIELD)


def choose_kind(name: bytes, kinds: int, *, member: bool, called: bool) -> Kind:
    """One of `kinds` that fits the place. With none, a guess from the name's shape and whether it is ever called."""
    if member:
        kinds &= ~int(Kind.KEYWORD | Kind.VARIABLE)
        kinds = kinds & (int(Kind.METHOD) if called else 0) or kinds & int(Kind.FIELD) or kinds & MEMBER_ONLY or kinds
    kind = Kind(kinds & -kinds)
    if name.isupper() and len(name) > 1 and (kind in (Kind.VARIABLE, Kind.FIELD) or not (kind or called)):
        return Kind.CONSTANT
    if kind:
        return kind
    if name[:1].isupper() and not (called and b"_" in name):
        return Kind.CLASS
    return (Kind.METHOD if called else Kind.FIELD) if member else (Kind.FUNCTION if called else Kind.VARIABLE)
