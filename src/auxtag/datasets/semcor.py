"""SemCor's word senses as IOB2 supersenses of nouns and verbs."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from auxtag.data.corpus import Sentence
from auxtag.exceptions import AuxtagError

_NOUNS = (
    "Tops", "act", "animal", "artifact", "attribute", "body", "cognition", "communication", "event",
    "feeling", "food", "group", "location", "motive", "object", "person", "phenomenon", "plant",
    "possession", "process", "quantity", "relation", "shape", "state", "substance", "time",
)  # fmt: skip
_VERBS = (
    "body", "change", "cognition", "communication", "competition", "consumption", "contact",
    "creation", "emotion", "motion", "perception", "possession", "social", "stative", "weather",
)  # fmt: skip
SUPERSENSES = dict(enumerate([f"noun.{n}" for n in _NOUNS] + [f"verb.{v}" for v in _VERBS], 3))
"""WordNet's lexicographer files of nouns and verbs, by number."""

_SENSE_KEY = re.compile(r"([1-5]):([0-9]{1,2}):")


def semcor_sentences(root: Element, path: Path) -> list[Sentence]:
    """Read a document's sentences. A multiword such as `primary_election` becomes a span."""
    sentences = []
    for number, element in enumerate(root.iter("s"), 1):
        place = f"{path}, sentence {number}"
        tokens: list[str] = []
        labels: list[str] = []
        for word in element:
            text = word.text or ""
            parts = text.replace("_", " ").split() or text.split()
            if not parts:
                raise AuxtagError(f"{place}: a <{word.tag}> has no text; restore the file")
            name = _supersense(word, place)
            tokens += parts
            if name:
                labels += [f"B-{name}"] + [f"I-{name}"] * (len(parts) - 1)
            else:
                labels += ["O"] * len(parts)
        if tokens:
            sentences.append(Sentence(tuple(tokens), tuple(labels)))
    return sentences


def _supersense(word: Element, place: str) -> str | None:
    """Find the supersense of a word's first sense. Number 0 marks one that WordNet has dropped."""
    key = word.get("lexsn")
    if not key or word.get("wnsn", "").partition(";")[0] == "0":
        return None
    fields = _SENSE_KEY.match(key)
    if fields and fields[1] not in "12":
        return None
    if not fields or int(fields[2]) not in SUPERSENSES:
        raise AuxtagError(
            f"{place}: {word.text!r} has the sense {key!r}, which is none of WordNet's; "
            "restore the file"
        )
    name = SUPERSENSES[int(fields[2])]
    lemma = word.get("pn") or word.get("lemma")
    # A class's own top, such as "person" or a person's name, joins it; the authors' files
    # leave "object" where it is.
    if name == "noun.Tops" and lemma in _NOUNS and lemma != "object":
        return f"noun.{lemma}"
    return name
