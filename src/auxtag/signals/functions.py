"""A task that a user's own Python function derives from each sentence's tokens."""

import runpy
from collections.abc import Callable, Iterable
from pathlib import Path

from auxtag.corpus.data import Corpus, Sentence
from auxtag.errors import AuxtagError
from auxtag.signals.request import Labeller, Request

Function = Callable[[list[str]], Iterable[object]]
"""Gives a label for each token: `None` for none, or anything else, which is taken as text."""


def fit(request: Request, _: Corpus) -> Labeller:
    path = Path(request.path).expanduser()
    if not path.is_file():
        raise AuxtagError(f"{path}: no such file; give python:FILE.py:FUNCTION")
    function = runpy.run_path(str(path)).get(request.variant)
    if not callable(function):
        raise AuxtagError(f"{path}: defines no function {request.variant}")
    return labeller(function, request.variant)


def labeller(function: Function, name: str) -> Labeller:
    def label(sentence: Sentence) -> list[str | None]:
        given = function(list(sentence.tokens))
        is_list = isinstance(given, Iterable) and not isinstance(given, str)
        labels = [None if label is None else str(label) for label in given] if is_list else []
        if len(labels) != len(sentence.tokens) or "" in labels:
            raise AuxtagError(
                f"{name}: expected a list with a label for each of the {len(sentence.tokens)} "
                f"tokens of {' '.join(sentence.tokens)!r:.60}; got {given!r:.60}"
            )
        return labels

    return label
