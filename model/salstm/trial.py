"""Try a model out as it is loaded. A file's checksum shows that it is as written, not that its parts fit together."""

from pathlib import Path

import numpy as np

from salstm.errors import SalstmError
from salstm.marks import PAREN
from salstm.modelfile import BUNDLED, format_of
from salstm.rows import Rows
from salstm.runtime import Runtime


def load_runtime(path: Path = BUNDLED) -> Runtime:
    """A runtime that has been seen to work, so that a bad file gives one message and not a fault at each keystroke."""
    try:
        with np.errstate(all="ignore"):
            if _works(runtime := Runtime(path)):
                return runtime
    except SalstmError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no narrower class
        raise format_of(path).damaged(path) from error
    raise format_of(path).damaged(path)


def _works(runtime: Runtime) -> bool:
    size = len(runtime.vocabulary.pieces)
    rows = Rows(runtime, capacity=3)
    [path] = rows.read([[PAREN, size - 1, PAREN + 1]])
    [(log_probabilities, features)] = rows.predict(path[-1:])
    nodes = [node for language in runtime.config.nodes for node in runtime.next_nodes(features, language)]
    sound = all(isinstance(name, str) and 0 <= share < 1.01 for name, share in nodes)
    sound = sound and log_probabilities.shape == (size,) and bool(np.isfinite(log_probabilities).all())
    return sound and bool(abs(np.exp(log_probabilities).sum() - 1) < 0.01)
