"""Atoms and sentences against the expressions that an export's README gives other languages."""

import io
import re
from itertools import pairwise
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

import auxtag
from auxtag.runtime.atoms import _CLASSES, atoms_of

README = Path(auxtag.__file__).parent / "exports/templates/atoms.md"
ATOM, SENTENCE_END = README.read_text().split("```")[1].strip().split("\n")
PARTS = [*'aAÉ7 .!)"-\n\r。東א\u0301\u00a0', "abc", "Abcd", ". ", "  ", "אבג"]


def as_documented(text):
    sentences, start = [], 0
    for line in io.StringIO(text, newline=""):
        classes = line.translate(_CLASSES)
        ends = [0, *(end.end() for end in re.finditer(SENTENCE_END, classes)), len(line)]
        atoms = [atom.span() for atom in re.finditer(ATOM, classes)]
        for first, last in pairwise(ends):
            sentences.append([[start + a, start + b] for a, b in atoms if first <= a < last])
        start += len(line)
    return list(filter(None, sentences))


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
@example("He met Dr. Berg in Germany.Then he left (at last). Who knows")
def test_arrays_cut_a_text_as_the_expressions_do(text):
    atoms, offsets, edges = atoms_of(text)
    assert [offsets[a:b].tolist() for a, b in pairwise(edges)] == as_documented(text)
    assert atoms == [text[start:end] for start, end in offsets.tolist()]


def test_a_long_sentence_is_cut_into_even_parts():
    assert atoms_of("a " * 801 + "\nb")[2] == [0, 267, 534, 801, 802]


def test_a_long_run_of_signs_is_read_once():
    assert len(atoms_of("\uff01" * 300_000)[0]) == 300_000
