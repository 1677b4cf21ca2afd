"""Put the engine at sampled words of a project, in this process, with the rest of each statement withheld."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from unittest import mock

import typist
from projects import Project
from salstm.languages import LANGUAGES
from salstm.runtime import Runtime
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.engine import Engine
from salstm_lsp.engine.steps import finish


@dataclass(frozen=True)
class Visit:
    engine: Engine
    document: Document
    line: int
    before: str  # the line up to the word, which is all that the document holds of it
    word: str
    rest: str  # the line from the word on


def visits(runtime: Runtime, project: Project, count: int, seed: int, *, varied: bool) -> Iterator[Visit]:
    """If `varied`, keywords are visited too, and some files are alone or end at the cursor; else it is as in typist."""
    language, root, dice = LANGUAGES[project.language], project.root(), random.Random(seed)
    alone, indexed = Engine(runtime), Engine(runtime)
    indexed.workspace.configure([root], ())
    indexed.finish_work()
    keywords = {project.language: set()} if varied else typist.KEYWORDS
    with mock.patch.dict(typist.KEYWORDS, keywords), mock.patch.object(typist, "SITES_PER_FILE", 16):
        files = typist.sample(root, project.language, count, seed)
    for path, text, sites in files:
        engine = alone if varied and dice.random() < 0.15 else indexed
        document = engine.open(language, root / path, [""])
        for site in sites:
            above, closers = text[: site.start], site.brackets and "\n" + site.brackets + site.terminator
            below = "" if varied and dice.random() < 0.25 else closers + text[site.end :]
            document.set_lines((above + below).split("\n"))
            for _ in document.settle():
                pass
            line, before = above.count("\n"), above.rpartition("\n")[2]
            window = finish(engine.completer.site(document, line, before, "")).window
            finish(engine.completer.reading.make_exact(document, window))
            yield Visit(engine, document, line, before, site.word, text[site.start :].partition("\n")[0].rstrip())
        engine.close(document)
        engine.finish_work()
