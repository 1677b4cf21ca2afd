import random
import re

import pytest

from salstm_lsp.buffer import UNITS, Buffer

LINE_END = re.compile("\r\n|\r|\n")


@pytest.mark.parametrize(
    ("text", "start", "end", "expected"),
    [
        ("a\fb\x1c\u2028\nc", (1, 0), (1, 0), "a\fb\x1c\u2028\nXc"),
        ("ab", (0, 99), (0, 99), "abX"),
        ("ab\r\nc", (0, 3), (0, 3), "abX\r\nc"),
        ("abcd", (0, 3), (0, 1), "aXd"),
        ("ab\n", (1, 0), (1, 0), "ab\nX"),
        ("ab", (7, 0), (9, 0), "abX"),
        ("😋😋", (0, 3), (0, 3), "😋X😋"),
        ("\ud83dz", (0, 1), (0, 1), "\ud83dXz"),
    ],
)
def test_odd_edits(text, start, end, expected):
    buffer = Buffer(text, UNITS["utf-16"])
    buffer.edit(start, end, "X")
    assert (buffer.lines, buffer.size) == (LINE_END.split(expected), len(expected))


@pytest.mark.parametrize("encoding", UNITS)
def test_the_text_never_drifts_from_the_editors(encoding):
    dice, units, text = random.Random(0), UNITS[encoding], ""
    buffer, followed = Buffer(text, units), [""]

    def position(offset):
        *above, line = LINE_END.split(text[:offset])
        return len(above), len(line.encode(units.codec)) // units.size

    for _ in range(4000):
        offsets = [at for at in range(len(text) + 1) if text[at - 1 : at + 1] != "\r\n"]
        start = dice.choice(offsets)
        end = dice.choice([at for at in offsets if start <= at <= start + 6])
        new = "".join(dice.choices("aé😋\n\r\f", k=dice.randrange(6)))
        change = buffer.edit(position(start), position(end), new)
        text = text[:start] + new + text[end:]
        followed[change.start : change.stop] = change.lines
        assert buffer.lines == followed == LINE_END.split(text) and buffer.size == len(text)
