"""The ids with a fixed meaning. Ids 0-255 are bytes, and cleaned text holds no control byte but tab and line feed."""

WORD_END = 0
FILE_STARTS = range(1, 9)  # one for each language; each empties the stack

# An even id opens a node (PUSH), and the next id closes it (POP).
MARKS = range(14, 32)
BLOCK, PAREN, SQUARE, BRACE = 14, 16, 18, 20
QUOTES = {b'"': 22, b"'": 24, b'"""': 26, b"'''": 28}
COMMENT = 30

SPELLING = {
    BLOCK: b"",
    BLOCK + 1: b"",
    COMMENT: b"",
    COMMENT + 1: b"",
    **{PAREN + offset: bytes([bracket]) for offset, bracket in enumerate(b"()[]{}")},
    **{mark + closes: quote for quote, mark in QUOTES.items() for closes in (0, 1)},
}
"""The text that each mark stands for."""


def is_literal(mark: int) -> bool:
    """Whether a mark belongs to a string or a comment."""
    return mark > BRACE + 1
