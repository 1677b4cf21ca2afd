"""The user's files: which there are, the index of each language, and the work of keeping those up to date."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from salstm.languages import Language, language_of
from salstm.walk import SourceTree, is_generated
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.files import Digests, Stamp, saved_text, stamp_of
from salstm_lsp.engine.index import Index
from salstm_lsp.engine.lexicon import Lexicon
from salstm_lsp.engine.outline import Outline, parse_in_time

MAX_FILES = 200_000
MAX_TOKENS = 70_000_000  # about ten million lines
MAX_WORDS = 1_800_000  # different ones; what is left of the lexicon is for open documents
_MANY_FILES = 20
_PENDING_TOKENS = 100_000

log = logging.getLogger(__name__)


class Workspace:
    def __init__(self, lexicon: Lexicon) -> None:
        self.folders: list[Path] = []
        self.environment: Path | None = None  # for Python, if the settings name one
        self.indexes: defaultdict[Language, Index] = defaultdict(lambda: Index(lexicon))
        self.open: dict[Path, Document] = {}  # their buffers count, and not what is on disk
        self.digests = Digests(self.open)
        self._lexicon = lexicon
        self._trees: list[SourceTree] = []
        self._exclude: Sequence[str] = ()
        self._files: dict[Path, tuple[Language, Stamp]] = {}
        self._walked: set[Path] = set()  # folders
        self._to_walk: list[tuple[SourceTree, Path]] = []
        self._to_read: dict[Path, Language] = {}
        self._chores: Iterator[None] | None = None
        self._done = 0  # the files read since there was last nothing to do
        self._full = self._surveying = False

    @property
    def busy(self) -> bool:
        pending = any(index.pending for index in self.indexes.values())
        return bool(self._chores or self._to_walk or self._to_read or pending)

    @property
    def progress(self) -> tuple[int, int] | None:
        """The files read and the files found, while there is enough to do to be worth telling."""
        total = self._done + len(self._to_read)
        return (self._done, total) if self.busy and (self._surveying or total >= _MANY_FILES) else None

    def configure(self, folders: Iterable[Path], exclude: Sequence[str]) -> None:
        """A home folder, or one above it, is no project: editors give it for lack of one."""
        home = Path(os.path.realpath(os.path.expanduser("~")))
        self.folders = [folder for folder in folders if not home.is_relative_to(os.path.realpath(folder))]
        self._exclude, self._chores = exclude, None
        self._trees = [SourceTree(folder, exclude) for folder in self.folders]
        self._to_walk = [(tree, tree.root) for tree in self._trees]
        self._surveying = bool(self._trees)
        self._to_read.clear()
        self._walked.clear()
        self._drop([path for path in self._files if not any(path.is_relative_to(folder) for folder in self.folders)])

    def changed(self, paths: Iterable[Path]) -> None:
        """These files or folders were made, changed or deleted on disk."""
        for path in paths:
            if path.name == ".gitignore" and path.parent in self._walked:
                self.configure(self.folders, self._exclude)
            elif path in self._walked or os.path.isdir(path):
                self._to_walk += [(tree, path) for tree in self._trees if path in tree]
            elif language := language_of(path):
                self._to_read[path] = language

    def learn(self, document: Document) -> None:
        """Index an open document as it now stands, unless it is in a folder whose rules leave it out."""
        path = document.path
        inside = path and any(path.is_relative_to(folder) for folder in self.folders)
        if (path and inside and not self._wants(path)) or is_generated("\n".join(document.lines[:30])):
            return
        self.indexes[document.language].put(document.key, document.tokens(), document.syntax.outline.kinds)
        if path and inside:
            self._files[path] = document.language, None

    def close(self, document: Document) -> None:
        """What is on disk counts again."""
        self.indexes[document.language].remove(document.key)
        if document.path and self.open.get(document.path) is document:
            del self.open[document.path]
            self.digests.forget(document.path)
            self._drop([document.path])
            self.changed([document.path])

    def paths(self, language: Language) -> Iterator[Path]:
        return (path for path, (its_language, _) in self._files.items() if its_language is language)

    def work(self) -> Iterator[None]:
        """Do what is to be done, in short slices. It goes on from where an earlier call was broken off."""
        while self.busy:
            chores, self._chores = self._chores or self._work(), None  # so that a fault is not met twice
            if next(chores, self) is not self:
                self._chores = chores
            yield
        self._done, self._surveying = 0, False

    def _work(self) -> Iterator[None]:
        while self._to_walk:
            yield from self._walk(*self._to_walk.pop())
        while self._to_read and not self._to_walk:
            path, language = self._to_read.popitem()
            yield from self._read(path, language)
            self._done += 1
            if self.indexes[language].pending > _PENDING_TOKENS:
                yield from self.indexes[language].flush()
        for index in list(self.indexes.values()):
            yield from index.flush()

    def _walk(self, tree: SourceTree, folder: Path) -> Iterator[None]:
        prefix = f"{folder}{os.sep}"
        gone = {path for path in self._files if str(path).startswith(prefix)}
        gone -= {path for path in gone & self.open.keys() if self._wants(path)}  # they need not be on disk
        for path, language in tree.walk(folder) if folder == tree.root or folder in tree else ():
            if not language:
                self._walked.add(path)
            elif len(self._to_read) < MAX_FILES:
                gone.discard(path)
                self._to_read[path] = language
            else:
                self._report_full()
                break
            yield
        self._drop(gone)

    def _read(self, path: Path, language: Language) -> Iterator[None]:
        stamp, index = stamp_of(path), self.indexes[language]
        if path in self.open or (stamp and self._files.get(path) == (language, stamp)):
            return
        self._drop([path])
        if not stamp or not self._wants(path):
            return
        size = sum(other.size for other in self.indexes.values())
        if len(self._files) >= MAX_FILES or size >= MAX_TOKENS or len(self._lexicon) >= MAX_WORDS:
            self._report_full()
            return
        text, outline = saved_text(path, language), Outline()
        if not text or is_generated(text[:1500].decode(errors="replace")):
            self._files[path] = language, stamp  # it can still be imported
            return
        tokens = self._lexicon.tokenize(b"\n" + text, language)
        yield
        if tree := parse_in_time(text, language):
            yield from outline.read_all(tree, text, language)
        if path not in self._files:  # else it was opened meanwhile
            self._files[path] = language, stamp
            index.put(path, tokens, outline.kinds)

    def _wants(self, path: Path) -> bool:
        return any(path in tree for tree in self._trees)

    def _drop(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if known := self._files.pop(path, None):
                self.indexes[known[0]].remove(path)

    def _report_full(self) -> None:
        if not self._full:
            limits = f"{MAX_FILES:,} files, {MAX_TOKENS:,} tokens or {MAX_WORDS:,} different words"
            log.warning("The index is full (%s); set `exclude` to choose.", limits)
        self._full = True
