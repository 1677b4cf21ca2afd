"""Learn byte-pair pieces from source files."""

from collections.abc import Iterable, Iterator

import rustbpe

from salstm.languages import LANGUAGES
from salstm.stream import ATOM, canonical, mark
from salstm.training.examples import Source, read_text
from salstm.training.selection import DuplicateFilter, fingerprint

_SEPARATOR = b"\x7f"  # cleaned text never holds it


def learn_pieces(sources: Iterable[Source], size: int) -> list[bytes]:
    """The 256 bytes, then merges in their order; fewer than `size` if the text runs out of pairs."""
    learner = rustbpe.Tokenizer()
    learner.train_from_iterator(_atoms(sources), size, buffer_size=64, pattern=r"[^\x7f]{1,64}")
    ranked = sorted(learner.get_mergeable_ranks(), key=lambda pair: pair[1])
    return list(dict.fromkeys(bytes(piece) for piece, _ in ranked))


def _atoms(sources: Iterable[Source]) -> Iterator[str]:
    duplicates = DuplicateFilter()
    for source in sources:
        if isinstance(text := read_text(source), bytes) and duplicates.admit(fingerprint(text)):
            yield _SEPARATOR.join(map(canonical, ATOM.findall(mark(text, LANGUAGES[source.language])))).decode()
