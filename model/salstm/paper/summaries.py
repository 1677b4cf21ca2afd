"""Code summaries: from methods with summaries to a summarizer and its scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise_distances_argmin

from salstm.errors import SalstmError
from salstm.paper.fitting import Example, Run, fit
from salstm.paper.metrics import summary_scores
from salstm.paper.recipe import NEAREST
from salstm.paper.splits import Program, Splits
from salstm.paper.storage import save
from salstm.paper.summarizer import MAX_SUMMARY, Summarizer, as_read, with_names_split
from salstm.paper.trees import text_of
from salstm.paper.words import Words


def train(run: Run, wordnet: Path | None) -> dict[str, Any]:
    splits, recipe = run.splits, run.recipe
    written, cost = (_of_nearest(splits), {}) if recipe.network.kind == NEAREST else _of_network(run)
    return cost | {"scores": summary_scores(written, [program.target.split() for program in splits.test], wordnet)}


def _of_network(run: Run) -> tuple[list[list[str]], dict[str, Any]]:
    recipe, shape = run.recipe, run.recipe.network

    def short_pairs(programs: Sequence[Program]) -> list[tuple[list[str], list[str]]]:
        pairs = ((as_read(program.words, recipe), _sentence(program)) for program in programs)
        return [pair for pair in pairs if len(pair[0]) <= recipe.training.window and len(pair[1]) <= MAX_SUMMARY]

    if not (pairs := short_pairs(run.splits.training)):
        raise SalstmError(f"No method is within `window` with a summary of at most {MAX_SUMMARY} words.")
    words = Words.commonest((code for code, _ in pairs), shape.vocabulary)
    summary_words = Words.commonest((summary for _, summary in pairs), shape.summary_vocabulary)
    training, validation = (
        [Example(words.encode(code), summary_words.encode(summary)) for code, summary in part]
        for part in (pairs, short_pairs(run.splits.validation))
    )
    summarizer, cost = fit(run, lambda: Summarizer(recipe, words, summary_words), training, validation)
    save(summarizer, run.splits.languages, run.out)
    return summarizer.predict([program.words for program in run.splits.test]), cost | {"examples": len(training)}


def _of_nearest(splits: Splits) -> list[list[str]]:
    """For each test method, the summary of the training method whose terminals are most alike, by TF-IDF and cosine."""
    vectorizer = TfidfVectorizer(
        analyzer=lambda program: [word for word in with_names_split(program.words) if text_of(word)]
    )
    known = vectorizer.fit_transform(splits.training)
    nearest = pairwise_distances_argmin(vectorizer.transform(splits.test), known, metric="cosine")
    return [_sentence(splits.training[index]) for index in nearest]


def _sentence(program: Program) -> list[str]:
    """A summary to learn from. Some data sets drop the full stop, and a network would learn to tell them apart."""
    words = program.target.split()
    return words + ["."] * words[-1].isalnum()
