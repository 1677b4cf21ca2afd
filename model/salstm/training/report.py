"""Scores as text for a terminal."""

import math

from salstm.training.evaluation import RANKINGS, Scores

_TITLES = dict(zip(RANKINGS, ("names", "all tokens", "next nodes", "  at statement starts"), strict=True))


def table(scores: dict[str, Scores]) -> str:
    """A block for each language, and one for all if there are several."""
    languages = sorted(set(scores) - {"all"})
    return "\n\n".join(_block(name, scores[name]) for name in languages + ["all"] * (len(languages) > 1))


def comparison(before: Scores, after: Scores) -> str:
    old, new = before.summary(), after.summary()
    lines = [f"{'On the held-out files':28}{'before':>8}{'after':>8}"]
    for title, was, now in (
        ("loss a token", before.loss, after.loss),
        ("loss a node", before.node_loss, after.node_loss),
    ):
        if 0 < was < math.inf:
            lines.append(f"{title:28}{was:8.3f}{now:8.3f}{now / was - 1:+9.1%}")
    for name in RANKINGS:
        if new[name]:
            was_right = f"{old[name]['top1']:.1%}" if old[name] else "-"
            lines.append(f"{_TITLES[name] + ' top-1':28}{was_right:>8}{new[name]['top1']:8.1%}")
    return "\n".join(lines)


def _block(title: str, scores: Scores) -> str:
    summary = scores.summary()
    lines = [
        f"{title}: {scores.files:,} files, {summary['bits_per_byte']:.3f} bits per byte, loss {scores.loss:.3f}",
        f"{'':24}{'count':>10}{'top-1':>8}{'top-5':>8}{'MRR@10':>8}",
    ]
    for name in RANKINGS:
        if rates := summary[name]:
            row = "{:24}{count:10,}{top1:8.1%}{top5:8.1%}{mrr10:8.3f}".format(_TITLES[name], **rates)
            lines.append(row + (f"  (commonest type: {rates['commonest']:.1%})" if "commonest" in rates else ""))
    return "\n".join(lines)
