"""Pictures of a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from salstm.storing import write_atomically
from salstm.training.checkpoint import Progress

_POINTS = 100


@contextmanager
def chart(path: Path, x_label: str, y_label: str) -> Iterator[Axes]:
    """Axes to draw labelled lines on. They are then written as a PNG."""
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    yield (axes := figure.subplots())
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(image := BytesIO(), format="png", dpi=120)
    write_atomically(path, image.getvalue())


def plot_losses(progress: Progress, path: Path) -> None:
    stretches = np.array_split(np.arange(progress.step), min(_POINTS, progress.step))
    losses, steps = np.array(progress.losses), [step for step, _ in progress.validations]
    with chart(path, "step", "loss (nats)") as axes:
        axes.plot([at.mean() + 1 for at in stretches], [losses[at].mean() for at in stretches], "0.6", label="training")
        for name in progress.validations[0][1] if steps else ():
            axes.plot(steps, [values[name] for _, values in progress.validations], ".-", label=f"validation: {name}")
        axes.set_ylim(bottom=0)
