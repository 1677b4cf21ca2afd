"""Give the stream encoder random text, and the model loader random damage. It stops at the first case that fails."""

import argparse
import random
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from salstm.config import Config
from salstm.errors import SalstmError
from salstm.languages import LANGUAGES, Language
from salstm.lexer import mark_literals
from salstm.modelfile import ModelFile, load_model, save_model
from salstm.nodes import node_types
from salstm.source import clean
from salstm.stream import ATOM, Vocabulary, canonical, header, mark, unmark
from salstm.syntax import parse
from salstm.trial import load_runtime
from salstm_lsp.engine.engine import Cursor, Engine
from servers import print_table

_FOLDER = Path(__file__).resolve().parent.parent / "examples"
_EXAMPLES = {"python": "inventory.py", "c": "queue.c", "java": "Library.java"}
_SCRAPS = [
    *"\"'(){}[]#/*\\:;.!\n\t \r\f\0\x01\x0e\x1e\x7f\x85\u2028\ufeff\ud83dé😋",
    *('"""', "'''", 'f"', "f'''", 'rt"', "{{", "\\N{", "\\\n", "/*", "*/", "//", "\n    ", "\n\n\n\n", "word", "1.5"),
    *("#define ", "#define X(", "#error ", "\nreturn ", "\nif ", "\ndef ", "\n}"),
]
_LAYOUT = re.compile(rb"""[\s"')\]}]""")  # what the stream may leave out, or add where it was lost
_PROSE = re.compile(rb"\x1e[^\x1f]")
_ODD_VALUES: list[Any] = [0, -1, 1, 3, 8, 64, 1 << 40, 1.5, "", "S", "AM", "MM", "SASA", "X", "max_pooling", None, True]
_ODD_VALUES += [[], {}, {"python": []}, {"python": 3}, {"c": [1, None]}, {"go": ["a"] * 999}]


def fuzz_stream(vocabulary: Vocabulary, examples: dict[Language, str], dice: random.Random) -> str:
    language, example = dice.choice(list(examples.items()))
    parts = dice.choices(_SCRAPS, k=dice.randrange(40))
    for _ in range(dice.randrange(4)):
        start = dice.randrange(len(example))
        long = dice.choice(_SCRAPS) * dice.randrange(600), example[start : start + dice.randrange(300)]
        parts.insert(dice.randint(0, len(parts)), dice.choices(long, [1, 6])[0])
    text = "".join(parts)
    data, ids = clean(text), vocabulary.encode(text, language).tolist()
    marked = mark(data, language)
    assert _LAYOUT.sub(b"", unmark(marked)) == _LAYOUT.sub(b"", data), "Text was lost or added."
    atoms = ATOM.findall(header(language, "") + marked)
    assert b"".join(vocabulary.pieces[piece] for piece in ids) == b"".join(map(canonical, atoms)), "Ids misspell it."
    windows = "\ufeff" + re.sub("\r\n|\r|\n", "\r\n", text.removeprefix("\ufeff"))
    assert vocabulary.encode(windows, language).tolist() == ids, "The way it is saved matters."
    above = mark(data[: data.rfind(b"\n", 0, dice.randint(0, len(data))) + 1], language).rpartition(b"\n")[0]
    assert marked.startswith(above.rstrip()), "A later line changed the marks of an earlier one."
    assert not _PROSE.search(mark_literals(data, language, blank=True)), "Blanking left the text of a comment."
    parse(data, language)  # it must not crash
    return "texts encoded"


def fuzz_bytes(good: bytes, path: Path, dice: random.Random) -> str:
    """Damage on the way, which must be noticed unless it changes nothing."""
    path.write_bytes(good)
    expected = load_model(path)
    path.write_bytes(_damaged(good, dice))
    try:
        loaded = load_model(path)
    except SalstmError as error:
        assert str(path) in str(error)
        return "damaged files refused"
    assert (loaded.config, loaded.pieces, loaded.graphs) == (expected.config, expected.pieces, expected.graphs)
    assert all(np.array_equal(loaded.weights[name], weight) for name, weight in expected.weights.items())
    return "damaged files that load as they were"


def fuzz_parts(model: ModelFile, path: Path, dice: random.Random) -> str:
    """A right checksum on parts that do not fit. The file must be refused, or else complete without a fault."""
    save_model(dice.choice([_with_odd_config, _with_odd_weight, _with_odd_pieces, _with_odd_graphs])(model, dice), path)
    try:
        engine = Engine(load_runtime(path))
    except SalstmError as error:
        assert str(path) in str(error)
        return "odd models refused"
    document = engine.open(dice.choice(list(LANGUAGES.values())), None, ["total = size(rows);", "if (tot", ""])
    for cursor in Cursor(document, 1, 7), Cursor(document, 2, 0):
        assert all(0 <= item.probability < 1.01 for item in engine.popup(cursor, 5, snippets=True).items)
        engine.lines(cursor, None)
    engine.finish_work()
    return "odd models that work"


def tiny_model(pieces: list[bytes]) -> ModelFile:
    """With every kind of layer. It is small so that thousands can be written and loaded."""
    import torch  # only this part needs it

    from salstm.training.export import export
    from salstm.training.network import Network

    torch.manual_seed(0)
    nodes = {name: node_types(language) for name, language in LANGUAGES.items()}
    network = Network(Config("SAM", len(pieces), width=32, head=16, queries=2, nodes=nodes))
    for parameter in network.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    return export(network, pieces)


def _damaged(data: bytes, dice: random.Random) -> bytes:
    start = dice.randrange(min(len(data), dice.choice([8, 3000, len(data)])))
    flipped, noise = bytes([data[start] ^ 1 << dice.randrange(8)]), dice.randbytes(dice.randrange(1, 9))
    rest = flipped + data[start + 1 :], noise + data[start + len(noise) :], noise + data[start:], data[start + 1 :], b""
    return data[:start] + dice.choices(rest, [4, 1, 1, 1, 1])[0]


def _with_odd_config(model: ModelFile, dice: random.Random) -> ModelFile:
    return replace(
        model, config=replace(model.config, **{dice.choice(list(asdict(model.config))): dice.choice(_ODD_VALUES)})
    )


def _with_odd_weight(model: ModelFile, dice: random.Random) -> ModelFile:
    weights = dict(model.weights)
    value = weights.pop(name := dice.choice(sorted(weights)))
    spoiled = value.copy()
    spoiled.flat[dice.randrange(value.size)] = dice.choice([np.nan, np.inf, 6e4]) if value.dtype.kind == "f" else -128
    retyped: Any = value.astype(dice.choice([np.float64, np.float32, np.int8, np.bool_]))
    odd = dice.choice([None, value[:-1], value[..., :1], value[:0], value.T, value[None], value * 0, spoiled, retyped])
    return replace(model, weights=weights if odd is None else weights | {name: odd})


def _with_odd_pieces(model: ModelFile, dice: random.Random) -> ModelFile:
    pieces, at = list(model.pieces), dice.randrange(len(model.pieces))
    odd = b"", b"\0\0", b"a\0b", b"\x10a", b".\xff", b"\n\x1e", b"x" * 5000, dice.randbytes(3), dice.choice(pieces)
    pieces[at : at + dice.choice([0, 1, 1, 1, 1, 999])] = [dice.choice(odd)]
    return replace(model, pieces=pieces)


def _with_odd_graphs(model: ModelFile, dice: random.Random) -> ModelFile:
    graphs, at = list(model.graphs), dice.randrange(len(model.graphs))
    choices: list[list[bytes]] = [[_damaged(graphs[at], dice)], [], [graphs[at]] * 2, [dice.choice(graphs)]]
    graphs[at : at + 1] = dice.choices(choices, [9, 1, 1, 1])[0]
    return replace(model, graphs=graphs)


def run(case: Callable[[random.Random], str], count: int, seed: int) -> list[list[str]]:
    """Each case has a seed of its own, so that one that fails can be run alone."""
    outcomes, began = Counter[str](), time.monotonic()
    for number in range(seed, seed + count):
        try:
            outcomes[case(random.Random(number))] += 1
        except BaseException:
            print(f"The case with --seed {number} failed.", file=sys.stderr)
            raise
    return [[name, f"{cases:,}", f"{time.monotonic() - began:.0f}"] for name, cases in sorted(outcomes.items())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=100_000)
    parser.add_argument("--models", type=int, default=3000, help="with damaged bytes, and as many with odd parts")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    pieces = load_model().pieces
    examples = {LANGUAGES[language]: (_FOLDER / name).read_text() for language, name in _EXAMPLES.items()}
    rows = run(partial(fuzz_stream, Vocabulary(pieces), examples), args.texts, args.seed)
    if args.models:
        with tempfile.TemporaryDirectory() as scratch:
            save_model(model := tiny_model(pieces[:600]), path := Path(scratch) / "model")
            rows += run(partial(fuzz_bytes, path.read_bytes(), path), args.models, args.seed)
            rows += run(partial(fuzz_parts, model, path), args.models, args.seed)
    print_table(["Outcome", "Cases", "Seconds for its group"], rows)


if __name__ == "__main__":
    main()
