"""On the tuning projects, show what each value of `ghostConfidence` gives. The default is chosen from this table."""

import argparse

import typist
from projects import TUNING
from salstm.runtime import Runtime
from salstm_lsp.engine.engine import Cursor
from servers import PEERS, print_table
from sites import visits

_CONFIDENCES = 0.3, 0.4, 0.5, 0.55, 0.6, 0.7, 0.8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=160, help="for each project (default 160)")
    args, runtime, rows = parser.parse_args(), Runtime(), []
    for language in PEERS:
        shown: dict[float, list[tuple[str, str]]] = {confidence: [] for confidence in _CONFIDENCES}
        for project in (project for project in TUNING if project.language == language):
            for visit in visits(runtime, project, args.sites, 101, varied=False):
                for confidence, found in shown.items():
                    lines = visit.engine.lines(Cursor(visit.document, visit.line, len(visit.before)), confidence)
                    found.append((lines[0].text if lines else "", visit.rest))
        for confidence, found in shown.items():
            right = [text for text, rest in found if typist.is_right(text, rest)]
            count = sum(bool(text) for text, _ in found)
            shares = (f"{100 * share:.0f}" for share in (count / len(found), len(right) / count))
            rows.append([language, confidence, *shares, f"{sum(map(len, right)) / len(found):.1f}"])
    print_table(["Language", "Confidence", "Shown %", "Right among shown %", "Characters right"], rows)


if __name__ == "__main__":
    main()
