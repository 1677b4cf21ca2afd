"""Draw the results of compare.py: how often the first row is right, and how long a key takes."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

_TITLES = {"python": "Python", "c": "C", "java": "Java"}
_COLOURS = {"salstm": "#d62728", "words": "0.6", "jedi": "#2ca02c"}
_PEER = "#1f77b4"


def draw(results: dict[tuple[str, str], Any], path: Path) -> None:
    figure = Figure(figsize=(12, 3.4), layout="constrained")
    *by_language, speed = figure.subplots(1, len(_TITLES) + 1)
    for axes, (language, title) in zip(by_language, _TITLES.items(), strict=True):
        axes.set(title=f"{title}: first row right, %", xlabel="letters typed", xticks=range(3), ylim=(0, 119))
        axes.set_yticks(range(0, 101, 20))
        for (its_language, server), result in results.items():
            if its_language == language and "+" not in server:
                shares = [100 * result["accuracy"][f"all, prefix {typed}"]["top1"] for typed in range(3)]
                axes.plot(shares, "o-", color=_COLOURS.get(server, _PEER), label=server)
    speed.set(title="Python: keys answered, %", xlabel="within ms", xscale="log", xlim=(1, 300), ylim=(0, 119))
    for server in (name for name in ("salstm", "ty") if ("python", name) in results):
        times = sorted(ask["ms"] for site in results["python", server]["sites"] for ask in site["asks"][1:])
        shares = [100 * (done + 1) / len(times) for done in range(len(times))]
        speed.plot(times, shares, color=_COLOURS.get(server, _PEER), label=server)
    for axes in (*by_language, speed):
        axes.grid(alpha=0.3)
        axes.legend(frameon=False, ncols=2, fontsize="small", loc="upper left")
    figure.savefig(path, dpi=110)
