"""Seeded properties of a document that is edited while it is open."""

import random

import numpy as np
import pytest

from salstm.source import clean
from salstm.stream import ATOM, header, mark
from salstm_lsp.engine import reading
from salstm_lsp.engine.cursor import Place
from salstm_lsp.engine.engine import Cursor, Engine
from salstm_lsp.engine.steps import finish
from salstm_lsp.engine.windows import FIRST_IDS, unpack
from samples import JAVA, PYTHON, C, decode, real_texts

every_language = pytest.mark.parametrize("language", [PYTHON, C, JAVA], ids=lambda language: language.name)
SCRAPS = ["(", ")", "{", "}", '"', '"""', "/*", "*/", "#", "\n", "\n\n", "    ", "x", "name.", ":\n    ", "\\", ""]


def long_text(language, size):
    return ("\n".join(real_texts(language)) * 20)[:size]


def place_at(document, line, column):
    finish(document.cut_above(line))
    return Place.at(document, line, document.lines[line][:column])


def marked_before(document, line, column):
    place = place_at(document, line, column)
    return b"".join(passage.marked for passage in document.passages[: place.passages]) + place.marked


def edit_at_random(document, dice):
    line = dice.randrange(len(document.lines))
    stop = min(len(document.lines), line + dice.choice([1, 1, 1, 2, 9]))
    text = "\n".join(document.lines[line:stop])
    start = dice.randint(0, len(text))
    new = text[:start] + dice.choice(SCRAPS) + text[start + dice.choice([0, 0, 1, 5, 200]) :]
    document.replace(line, stop, new.split("\n"))
    return line


def next_piece(engine, document, line):
    engine.background.look_at(document, line, 0)
    engine.finish_work(read_ahead=False)
    site = finish(engine.completer.site(document, line, "", ""))
    rows, row = finish(engine.completer.word_row(site))
    return np.exp(rows.predict([row])[0].log_probabilities)


@every_language
@pytest.mark.parametrize("seed", range(4))
def test_ids_and_tree_after_edits_are_those_of_a_fresh_open(runtime, language, seed):
    dice, engine = random.Random(seed), Engine(runtime)
    document = engine.open(language, None, long_text(language, 14_000).split("\n"))
    for step in range(150):
        edit_at_random(document, dice)
        line = dice.randrange(len(document.lines))
        if dice.random() < 0.6:
            text = "\n".join(document.lines[: line + 1])
            assert marked_before(document, line, len(document.lines[line])) == mark(clean(text), language)
        document.update_syntax(line)
        if step % 15 == 14:
            fresh = engine.open(language, None, document.lines)
            finish(document.settle())
            finish(fresh.settle())
            assert str(document.syntax.tree.root_node) == str(fresh.syntax.tree.root_node)
            assert document.syntax.outline == fresh.syntax.outline
            for ours, theirs in zip(document.passages, fresh.passages, strict=True):
                assert (ours.start, ours.seen, ours.offset) == (theirs.start, theirs.seen, theirs.offset)
                assert np.array_equal(ours.ids, theirs.ids)
            assert np.array_equal(document.tokens(), fresh.tokens())


@every_language
def test_probabilities_after_edits_and_a_pause_are_those_of_a_fresh_open(runtime, language):
    dice, engine = random.Random(5), Engine(runtime)
    document = engine.open(language, None, long_text(language, 20_000).split("\n"))
    engine.finish_work()
    for _ in range(2):
        for _ in range(6):
            engine.popup(Cursor(document, edit_at_random(document, dice), 0), 5)
        line, fresh = dice.randrange(len(document.lines) // 2, len(document.lines)), Engine(runtime)
        expected = next_piece(fresh, fresh.open(language, None, document.lines), line)
        assert np.abs(next_piece(engine, document, line) - expected).max() < 0.05


@every_language
@pytest.mark.parametrize("later_lines", [True, False])
def test_ids_at_a_cursor_in_unfinished_code_are_those_of_the_finished_file(runtime, language, later_lines):
    dice, engine, right, tries = random.Random(2), Engine(runtime), 0, 0
    for text in real_texts(language):
        finished = runtime.vocabulary.encode(text, language).tolist()
        document = engine.open(language, None, [""])
        for _ in range(600 // len(real_texts(language))):
            cursor = dice.randrange(len(text))
            below = text[text.index("\n", cursor) :] if later_lines else ""
            document.set_lines((text[:cursor] + below).split("\n"))
            marked = marked_before(document, text.count("\n", 0, cursor), cursor - text.rfind("\n", 0, cursor) - 1)
            # The atom being typed is not known yet, nor are a line's block marks while its indentation is.
            atoms = ATOM.findall(header(language, "") + marked.rstrip(b"\x0e\x0f"))[:-1]
            ids = [piece for atom in atoms for piece in runtime.vocabulary.encode_atom(atom)]
            right += ids == finished[: len(ids)]
            tries += 1
    assert right / tries >= 0.99


def test_near_the_top_the_window_is_the_whole_prefix(runtime):
    text, engine = real_texts(PYTHON)[0] * 3, Engine(runtime)
    document = engine.open(PYTHON, None, text.split("\n"))
    window = finish(engine.completer.site(document, len(document.lines) - 1, "", "")).window
    assert unpack(b"".join(window.segments)) + list(window.rest) == runtime.vocabulary.encode(text, PYTHON).tolist()


def test_far_down_the_window_has_the_imports_and_what_encloses_it(runtime):
    methods = "".join(f"    def method_{n}(self, value):\n        return value + {n}\n\n" for n in range(1500))
    engine = Engine(runtime)
    document = engine.open(PYTHON, None, f"import json\n{'pass; ' * 400}\n\nclass Big:\n{methods}".split("\n"))
    window = finish(engine.completer.site(document, len(document.lines) - 1, "", "")).window
    ids = unpack(b"".join(window.segments))
    text = decode(runtime.vocabulary, ids)
    assert b"import json" in text and b"class Big:" in text and b"method_700(" not in text
    assert 1500 < len(ids) < FIRST_IDS + 1000


def test_typing_and_jumping_read_only_what_changed(runtime, monkeypatch):
    engine, stages = Engine(runtime), []
    document = engine.open(PYTHON, None, real_texts(PYTHON)[1].split("\n"))
    engine.finish_work()
    embed = runtime.embed
    monkeypatch.setattr(runtime, "embed", lambda ids: stages.append(len(ids)) or embed(ids))
    for line in (40, 300, 120):
        document.replace(line, line, ["value = "])
        stages.clear()
        assert engine.popup(Cursor(document, line, 8), 5).items
        assert 0 < sum(stages) < 400


def test_what_is_stored_is_bounded(runtime, monkeypatch):
    monkeypatch.setattr(reading, "MAX_STORED_IDS", 7000)
    engine = Engine(runtime)
    for _ in range(12):
        engine.open(C, None, real_texts(C)[0].split("\n"))
        engine.finish_work()
    shelves = engine.completer.reading._shelves.values()
    assert 0 < sum(segment.size for shelf in shelves for segment in shelf.values()) < 2000


def test_past_its_deadline_a_request_gets_the_best_so_far(runtime):
    engine = Engine(runtime)
    document = engine.open(PYTHON, None, ["alpha_beta = 1", "print(alp"])
    assert [item.label for item in engine.popup(Cursor(document, 1, 9, deadline=0), 5).items] == ["alpha_beta"]
