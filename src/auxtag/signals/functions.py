"""A task that a user's own Python function derives from each sentence's tokens."""

import runpy
import sys
import traceback
from collections.abc import Callable, Iterable

from auxtag.data.corpus import Corpus, Sentence
from auxtag.exceptions import AuxtagError
from auxtag.formats.paths import user_path
from auxtag.signals.request import Labeller, Request

Function = Callable[[list[str]], Iterable[object]]
"""Gives a label for each token: `None` for none, or anything else, which is taken as text."""


def fit(request: Request, _: Corpus) -> Labeller:
    """Run the user's Python file, and label sentences with the function that the request names."""
    path = user_path(request.source.path)
    if not path.is_file():
        raise AuxtagError(f"{path}: no such file; give python:FILE.py:FUNCTION")
    folder = str(path.parent)
    sys.path.insert(0, folder)  # so that it can import its neighbours
    try:
        function = runpy.run_path(str(path)).get(request.variant)
    except Exception as error:
        raise AuxtagError(f"{path}: cannot be run: {_describe(error)}") from error
    finally:
        sys.path.remove(folder)
    if not callable(function):
        raise AuxtagError(f"{path}: defines no function {request.variant}")
    return labeller(function, request.variant)


def labeller(function: Function, name: str) -> Labeller:
    """Wrap a user's function so that its labels are checked. Errors call it `name`."""

    def label(sentence: Sentence) -> list[str | None]:
        text = f"{' '.join(sentence.tokens)!r:.60}"
        try:
            given = function(list(sentence.tokens))
            labels: list[str | None] = []
            if isinstance(given, Iterable) and not isinstance(given, str):
                labels = [None if label is None else str(label) for label in given]
        except Exception as error:
            raise AuxtagError(f"{name}: failed on {text}: {_describe(error)}") from error
        if len(labels) != len(sentence.tokens) or "" in labels:
            raise AuxtagError(
                f"{name}: expected a list with a label for each of the {len(sentence.tokens)} "
                f"tokens of {text}; got {given!r:.60}"
            )
        return labels

    return label


def _describe(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r} in {place.filename}, line {place.lineno}"
