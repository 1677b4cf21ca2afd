"""The commands that train: `salstm classify train`, `salstm summarize train` and `salstm experiment`."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from salstm.errors import SalstmError
from salstm.languages import LANGUAGES
from salstm.paper import classification, completion
from salstm.paper.fitting import Run
from salstm.paper.recipe import C_COMPLETION_VOCABULARY, NETWORKS, PRESETS, Recipe
from salstm.paper.results import Result, load_results, plot_by_length, save_result, table
from salstm.paper.splits import Splits
from salstm.training.recipe import changed_by, with_limits

_Train = Callable[[Run], Result]


def train(arguments: Namespace) -> None:
    """One network, written to a model file."""
    recipe = _recipe(arguments)
    kind = arguments.network or recipe.network.kind
    if kind not in (kinds := NETWORKS[arguments.task]):
        raise SalstmError(f"`kind` must be one of {', '.join(kinds)}, not {kind!r}.")
    splits, trainer = _prepare(arguments, recipe)
    run = Run(splits, _with_network(recipe, kind=kind), arguments.out, arguments.resume)
    results = {kind: trainer(run)}
    run.checkpoint.unlink()
    print(f"{table(results)}\nWrote {arguments.out}.")
    if "by_length" in results[kind]:
        plot_by_length(results, plot := Path(f"{arguments.out}.png"))
        print(f"Wrote {plot}.")


def experiment(arguments: Namespace) -> None:
    """Several networks with the same data and budget. Each row leaves its result in the folder."""
    recipe, folder = _recipe(arguments), arguments.out
    folder.mkdir(parents=True, exist_ok=True)
    splits, trainer = _prepare(arguments, recipe)
    if (arguments.task, splits.languages[0]) == ("completion", "c"):
        recipe = _recipe(arguments, vocabulary=C_COMPLETION_VOCABULARY)
    for kind in arguments.networks:
        name = kind + "-pooled" * (recipe.network.pooled and arguments.task == "classification")
        run = Run(splits, _with_network(recipe, kind=kind), folder / f"{name}.safetensors", arguments.resume)
        finished = load_results(folder, splits.checksum).get(name, {}).get("recipe") == asdict(run.recipe)
        if not (finished and arguments.resume):
            described = {"data": splits.checksum, "programs": splits.sizes, "recipe": asdict(run.recipe)}
            save_result(described | trainer(run), folder / f"{name}.json")
            run.checkpoint.unlink(missing_ok=True)
    print(table(results := load_results(folder, splits.checksum)))
    if arguments.task == "classification":
        plot_by_length(results, plot := folder / "by-length.png")
        print(f"Wrote {plot}.")


def _recipe(arguments: Namespace, **shape: int) -> Recipe:
    recipe = changed_by(arguments.recipe, _with_network(PRESETS[arguments.task][arguments.preset], **shape))
    return replace(recipe, training=with_limits(recipe.training, arguments.steps, arguments.minutes, arguments.seed))


def _with_network(recipe: Recipe, **changes: object) -> Recipe:
    return replace(recipe, network=replace(recipe.network, **changes))  # type: ignore[arg-type]


def _prepare(arguments: Namespace, recipe: Recipe) -> tuple[Splits, _Train]:
    """The task's data, and its way to train and score a network."""
    language, trainer = LANGUAGES.get(arguments.language), completion.train
    if arguments.task == "completion":
        splits = completion.read(arguments.data, language, recipe.training.window)
    elif arguments.task == "classification":
        splits, trainer = classification.read(arguments.data, language), classification.train
    else:
        from salstm.paper import metrics, pairs, summaries  # NLTK and scikit-learn take seconds to import

        trainer = partial(summaries.train, wordnet=metrics.find_wordnet(arguments.wordnet))
        splits = pairs.read(arguments.data, language, arguments.validation, arguments.test)
    sizes = ", ".join(f"{size:,} for {part}" for part, size in splits.sizes.items())
    print(f"Read as {' and '.join(splits.languages)}: {sizes}.", flush=True)
    return splits, trainer
