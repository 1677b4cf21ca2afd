"""Run typist.py on salstm and its peers, one after another, and print accuracy, ghost text and cost."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from plot import draw
from projects import CACHE, HELD_OUT, TUNING
from servers import COMMANDS, OPTIONS, PEERS, installed, print_table

_WRAPPED = {"python": ["salstm+ty"], "c": ["salstm+clangd"], "java": []}


def measure(server: str, language: str, roots: list[Path], sites: int, out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, str(Path(__file__).with_name("typist.py")), "--server", COMMANDS[server]]
    command += ["--lang", language, "--sites", str(sites), "--json", str(out), "--log", str(out.with_suffix(".log"))]
    command += ["--init", json.dumps(OPTIONS.get(server, {}))]
    subprocess.run([*command, *(f"--root={root}" for root in roots)], check=True, stdout=subprocess.DEVNULL)


def report(results: dict[tuple[str, str], Any]) -> None:
    def percent(*shares: float | None) -> str:
        return " / ".join("-" if share is None else f"{100 * share:.1f}" for share in shares)

    def milliseconds(row: Any) -> str:
        return f"{row['p50']:.1f} / {row['p95']:.1f}"

    accuracy, ghost, cost = [], [], []
    for key, result in results.items():
        table, latency, roots = result["accuracy"], result["latency_ms"], result["server"].values()
        top1 = (
            percent(*(table[f"{group}, prefix {n}"]["top1"] for n in range(3))) for group in ("all", "after . or ->")
        )
        accuracy.append([*key, table["all, prefix 0"]["n"], *top1, percent(table["all, prefix 0"]["top5"])])
        launches = sorted(root["first_answer_s"] or float("inf") for root in roots)
        times = (milliseconds(latency[name]) for name in ("while typing", "first at a site"))
        cost.append([*key, *times, launches[len(launches) // 2], round(max(root["peak_rss_mb"] for root in roots))])
        if key[1] == "salstm":
            lines, right = result["inline"]["all"], result["inline"]["among shown"]["right"]
            shares = map(percent, (lines["shown"], right, lines["exact"]))
            ghost.append([key[0], *shares, f"{lines['chars_right']:.1f}", milliseconds(latency["inline"])])
    print_table(["Language", "Server", "Sites", "Top-1 %", "After `.` or `->`", "Top-5 %"], accuracy)
    print_table(["Language", "Shown %", "Right among shown %", "Exact %", "Characters right", "ms"], ghost)
    print_table(["Language", "Server", "Typing, ms", "New place, ms", "Launch, s", "Peak MB"], cost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", action="append", choices=PEERS)
    parser.add_argument("--server", action="append", choices=COMMANDS)
    parser.add_argument("--sites", type=int, default=510, help="for each language (default 510)")
    parser.add_argument("--tuning", action="store_true", help="use the tuning projects, not the held-out ones")
    parser.add_argument("--report", action="store_true", help="only print the last results")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="also draw them")
    args = parser.parse_args()
    folder, results = CACHE / "results" / ("tuning" if args.tuning else "held-out"), {}
    for language in args.language or PEERS:
        roots = [project.root() for project in (TUNING if args.tuning else HELD_OUT) if project.language == language]
        servers = ["salstm", *PEERS[language], "words", *_WRAPPED[language]]
        for server in installed(name for name in servers if name in (args.server or servers)):
            out = folder / f"{language}-{server}.json"
            if not args.report:
                measure(server, language, roots, args.sites, out)
            if out.exists():
                results[language, server] = json.loads(out.read_text())
    report(results)
    if args.plot:
        draw(results, args.plot)


if __name__ == "__main__":
    main()
