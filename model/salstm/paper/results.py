"""The results of an experiment's rows: a JSON file each, a table and a plot."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from salstm.errors import SalstmError
from salstm.storing import check_version, write_atomically
from salstm.training.plot import chart

FORMAT, VERSION = "salstm-result", 1

Result = dict[str, Any]


def save_result(result: Result, path: Path) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, "version": VERSION} | result, indent=2).encode())


def load_results(folder: Path, data: str) -> dict[str, Result]:
    """By row, the results in a folder that are for the data with this checksum."""
    results = {}
    for path in sorted(folder.glob("*.json")):
        try:
            result = json.loads(path.read_bytes())
        except ValueError as error:
            raise SalstmError(f"{path} is damaged. Delete it, and run its row again.") from error
        if isinstance(result, dict) and (result.get("format"), result.get("data")) == (FORMAT, data):
            check_version(path, "result", result.get("version", 0), VERSION)
            results[path.stem] = result
    return results


def table(results: dict[str, Result]) -> str:
    """Markdown, with the scores in per cent."""
    measures = list(dict.fromkeys(name for result in results.values() for name in result["scores"]))
    rows: list[Sequence[str]] = [["network", *measures, "steps", "minutes"]]
    for name, result in results.items():
        scores = (f"{100 * result['scores'][key]:.2f}" if key in result["scores"] else "-" for key in measures)
        rows.append([name, *scores, f"{result.get('steps', 0):,}", f"{result.get('seconds', 0) / 60:.1f}"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)


def plot_by_length(results: dict[str, Result], path: Path) -> None:
    with chart(path, "words in the program's stream (test programs in the band)", "accuracy (%)") as axes:
        for name, result in results.items():
            bands = result["by_length"]
            places = [f"{band['from']}+\n({band['programs']:,})" for band in bands]
            axes.plot(places, [100 * band["accuracy"] for band in bands], ".-", label=name)
