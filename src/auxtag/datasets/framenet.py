"""FrameNet's full-text annotation as one frame name a target."""

import logging
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from auxtag.data.corpus import Sentence
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.lines import BOM
from auxtag.formats.source import Source

logger = logging.getLogger(__name__)

HEADS_FILE = "pos_heads_for_mwe_targets.tsv"
Heads = Mapping[tuple[str, ...], int]
"""Which word of a multiword target gets the label, from 0, by the words' parts of speech."""

_OUTSIDE = "_"


def read_heads(path: Path) -> Heads:
    """Read a table of heads, whose lines have a word's place and then parts of speech."""
    heads = {}
    for number, line in enumerate(Source(path).lines(), 1):
        cells = line.removeprefix(BOM).split()
        if not cells:
            continue
        if len(cells) < 2 or not cells[0].isdecimal():
            raise AuxtagError(
                f"{path}, line {number}: expected a word's place and parts of speech, but "
                f"found {line.strip()[:60]!r}; write it as in '0 VV RP'"
            )
        heads[tuple(tag.upper() for tag in cells[1:])] = int(cells[0])
    return heads


def framenet_sentences(root: Element, path: Path, heads: Heads) -> list[Sentence]:
    """Read a document's sentences, in which one token of each target has its frame as its label.

    Tokens are the text between single spaces; an empty one becomes `-`.

    Args:
        root: The document's root element.
        path: What messages call it.
        heads: Which word of a multiword target is labelled. By default it is the second.
    """
    sentences = []
    lost = 0
    for number, element in enumerate(root.iterfind("{*}sentence"), 1):
        place = f"{path}, sentence {number}"
        text = element.findtext("{*}text", "")
        if not text.strip():
            raise AuxtagError(f"{place}: has no <text>; restore the file")
        tokens = tuple(token or "-" for token in text.removesuffix(" ").split(" "))
        tags = element.findall("{*}annotationSet/{*}layer[@name='PENN']/{*}label")
        labels = [_OUTSIDE] * len(tokens)
        for annotation in element.iterfind("{*}annotationSet[@frameName]"):
            frame = annotation.attrib["frameName"]
            target = annotation.iterfind("{*}layer[@name='Target']/{*}label")
            words = sorted({word for label in target for word in _words(label, text, place)})
            if not words:
                lost += 1
                continue
            head = words[0]
            if len(words) > 1:
                inside = (tag for tag in tags if _words(tag, text, place)[0] in words)
                pattern = tuple(tag.get("name", "").upper() for tag in inside)
                head = words[min(heads.get(pattern, 1), len(words) - 1)]
            if labels[head] not in (_OUTSIDE, frame):
                lost += 1
            labels[head] = frame
        sentences.append(Sentence(tokens, tuple(labels)))
    if lost:
        logger.info(
            "%s: %d frames are left out: they have no target, or a later one has their token",
            *(path, lost),
        )
    return sentences


def _words(label: Element, text: str, place: str) -> range:
    """Find the tokens that a label covers. The label's end is inclusive."""
    start, end = label.get("start", ""), label.get("end", "")
    if not (start.isdecimal() and end.isdecimal() and int(start) <= int(end) < len(text)):
        raise AuxtagError(
            f"{place}: a label from {start!r} to {end!r} does not fit the text's {len(text)} "
            "characters; restore the file"
        )
    return range(text.count(" ", 0, int(start)), text.count(" ", 0, int(end)) + 1)
