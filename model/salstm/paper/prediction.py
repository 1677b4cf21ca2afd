"""The commands that apply a model: `salstm classify predict` and `salstm summarize predict`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from salstm.errors import SalstmError
from salstm.languages import LANGUAGES
from salstm.paper import classifier, summarizer
from salstm.paper.records import Record, is_json_lines, read_records
from salstm.paper.splits import Streamer, program_of
from salstm.paper.storage import load
from salstm.paper.trees import methods_in


def classify(arguments: Namespace) -> None:
    model, languages = load(classifier.Classifier, arguments.model)
    with _programs(arguments, languages, classifier.stream, by_method=False) as (names, programs):
        for name, (label, share) in zip(names, model.predict(programs), strict=True):
            line = json.dumps({"id": name, "label": label, "probability": round(share, 4)})
            print(line if arguments.json else f"{name}\t{label}\t{share:.2f}")


def summarize(arguments: Namespace) -> None:
    model, languages = load(summarizer.Summarizer, arguments.model)
    with _programs(arguments, languages, summarizer.stream, by_method=True) as (names, programs):
        for name, summary in zip(names, map(" ".join, model.predict(programs)), strict=True):
            print(json.dumps({"id": name, "summary": summary}) if arguments.json else f"{name}\t{summary}")


@contextmanager
def _programs(
    arguments: Namespace, languages: list[str], stream: Streamer, *, by_method: bool
) -> Iterator[tuple[list[str], list[tuple[str, ...]]]]:
    """The name and the stream of each program. One that cannot be used fails the command, once the rest are done."""
    language, names, programs, failures = LANGUAGES.get(arguments.language or languages[0]), [], [], 0
    for path in arguments.paths:
        for record in read_records(path, None, language):
            try:
                if record.language.name not in languages:
                    raise SalstmError(f"it is {record.language.name}, and the model knows {' and '.join(languages)}")
                for part in _methods(record) if by_method and not is_json_lines(path) else [record]:
                    programs.append(program_of(part, stream).words)
                    names.append(part.name)
            except SalstmError as error:
                print(f"Cannot use {record.name}: {error}.", file=sys.stderr)
                failures += 1
    yield names, programs
    if failures:
        raise SalstmError(f"{failures:,} of the programs could not be used.")


def _methods(file: Record) -> list[Record]:
    found = methods_in(file.code, file.language)
    if methods := [file._replace(name=f"{file.name}:{line}", code=code) for line, code in found]:
        return methods
    raise SalstmError("it holds no method")
