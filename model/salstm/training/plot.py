"""A picture of a run's losses."""

from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from salstm.modelfile import write_atomically
from salstm.training.checkpoint import Progress

_POINTS = 100


def plot_losses(progress: Progress, path: Path) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    stretches = np.array_split(np.arange(progress.step), min(_POINTS, progress.step))
    losses = np.array(progress.losses)
    axes.plot([at.mean() + 1 for at in stretches], [losses[at].mean() for at in stretches], "0.6", label="training")
    steps = [step for step, _ in progress.validations]
    for name in progress.validations[0][1] if steps else ():
        axes.plot(steps, [values[name] for _, values in progress.validations], ".-", label=f"validation: {name}")
    axes.set(xlabel="step", ylabel="loss (nats)", ylim=(0, None))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(image := BytesIO(), format="png", dpi=120)
    write_atomically(path, image.getvalue())
