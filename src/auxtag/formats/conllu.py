"""CoNLL-U: ten fixed columns, in which `_` is no label and MISC holds any further layers."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise

from auxtag.data.corpus import Sentence
from auxtag.exceptions import AuxtagError
from auxtag.formats.columns import Columns
from auxtag.formats.plumbing.base import Tags, as_rows, by_document
from auxtag.formats.plumbing.lines import BLANKS
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.rows.layout import CONLLU_COLUMNS, SEPARATORS
from auxtag.formats.rows.parser import Rows
from auxtag.formats.rows.sample import find_layout
from auxtag.formats.source import Source

logger = logging.getLogger(__name__)

_NO_SPACE = "SpaceAfter=No"
_TEXT = re.compile(r"\ufeff?# *text *=(.*)")
_UPOS = frozenset((
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
))  # fmt: skip


class WordColumns(Columns):
    """What CoNLL-U shares with CoNLL-U Plus."""

    def labels(self, passage: Passage, layer: str) -> Sequence[str | None]:
        """Give the labels in a column or under a key of MISC, with `None` where there is none."""
        if layer in self.fields:
            cells = passage.layers[layer]
            has_gaps = "_" in cells and layer in CONLLU_COLUMNS
            return [None if cell == "_" else cell for cell in cells] if has_gaps else cells
        attribute = re.compile(rf"(?:^|\|){re.escape(layer)}=([^|]+)")
        found = map(attribute.search, passage.layers["misc"])
        return [
            match[1].replace(r"\p", "|") if match and match[1] != "_" else None for match in found
        ]

    def layers(self) -> list[str]:
        """List the columns in which any token has a label."""
        return list(filter(self._has_labels, super().layers()))

    def layer(self, column: str | None, *, or_else: str = ", or a key of MISC") -> str:
        """Find a column by its name or number, or else a key of MISC that has labels."""
        is_key = "misc" in self.fields and (column or "").lower() not in self.fields
        if column and is_key and self._has_labels(column):
            return column
        return super().layer(column, or_else=or_else)

    def in_text(self, passage: Passage) -> Passage:
        """Give a passage the text of its `# text` comment, and its tokens' offsets in that.

        It stays as it is if that text lacks a word, as it lacks those of the multiword `du`.
        """
        assert isinstance(passage, Rows)
        comment = next(filter(None, map(_TEXT.match, passage.lines)), None)
        text = comment[1].strip(BLANKS) if comment else ""
        offsets = []
        end = 0
        for token in passage.tokens:
            start = len(text) - len(text[end:].lstrip())
            if not text.startswith(token, start):
                return passage
            end = start + len(token)
            offsets.append((start, end))
        return replace(passage, offsets=offsets, text=text)

    def _has_labels(self, layer: str) -> bool:
        return any(any(self.labels(passage, layer)) for passage in self.whole)

    def check_labels(self, layer: str, sentences: Sequence[Sentence]) -> None:
        """Refuse a column that has no label, and warn of tokens that lack a key of MISC."""
        if not self._has_labels(layer):
            raise AuxtagError(
                f"{self.name}: the column {layer} holds only _, which means unlabelled; name "
                "another, as in FILE:COLUMN"
            )
        if layer in self.fields:
            return
        bare = sum(s.labels.count(None) for s in sentences)
        if bare:
            logger.warning(
                "%s: %d tokens have no %s in MISC, and count as unlabelled, not as outside",
                *(self.name, bare, layer),
            )


class Conllu(WordColumns):
    """A CoNLL-U file. Predictions replace one of its columns, or go in MISC."""

    suffix = ".conllu"
    slots = CONLLU_COLUMNS[2:]
    holds_ids = True

    @staticmethod
    def claims(source: Source) -> bool:
        return find_layout(source).is_conllu

    @staticmethod
    def write(passages: Sequence[Passage], name: str) -> Iterator[str]:
        """Write each sentence with its ID and text. A layer that has no column goes in MISC."""
        stem = "-".join(re.findall(r"\w+", name))  # UD wants IDs that no other split has.
        ids = (f"{stem}-{number}" for number in count(1))
        for document in by_document(passages):
            yield _newdoc(document[0])
            for passage in document:
                if "_" in list(passage.layers.values())[-1]:
                    raise AuxtagError(
                        f"{name}: has the label _, which in CoNLL-U means unlabelled; write "
                        "columns or JSON Lines"
                    )
                blank = [None] * len(passage.tokens)
                *columns, misc = (passage.layers.get(slot, blank) for slot in Conllu.slots)
                misc = misc if "misc" in passage.layers else _spacing(passage)
                yield f"# sent_id = {next(ids)}\n# text = {_text(passage.tokens, misc)}\n"
                for key, labels in passage.layers.items():
                    if key not in Conllu.slots:
                        pairs = zip(misc, labels, strict=True)
                        misc = [
                            _with_key(old or "_", key, new) if new else old for old, new in pairs
                        ]
                yield as_rows(map(str, range(1, len(blank) + 1)), passage.tokens, *columns, misc)

    def _default_layer(self) -> str:
        return "upos"

    def slot(self, asked: str | None, origin: str | None, labels: Iterable[str]) -> str:
        """Choose the column that is asked for, or the task's own, or else `upos` or `misc`."""
        if asked is None:
            return origin or ("upos" if _UPOS.issuperset(labels) else "misc")
        return _valid_slot(asked, "predictions")

    @classmethod
    def title(cls, layer: str, asked: str | None) -> str:
        """Choose the column that is asked for, or that of the layer's name, or else `upos`."""
        return _valid_slot(asked or (layer if layer.lower() in cls.slots else "upos"), "labels")

    def _sentence_with(self, rows: Rows, tags: Tags, slot: str | None) -> str:
        """Put the first task in the column or key `slot`, and others in MISC as `Name=value`."""
        keys = list(tags.items())
        target = 0
        labels = None
        if slot is not None and slot not in CONLLU_COLUMNS:
            _, first = keys[0]
            keys[0] = slot, first
        elif slot is not None and slot != "misc":
            target = CONLLU_COLUMNS.index(slot)
            _, labels = keys.pop(0)

        lines = list(rows.lines)
        for index, position in enumerate(rows.positions):
            line = lines[position]
            row = line.strip(BLANKS)
            parts = row.split("\t")
            step = 1
            glue = "\t"
            if len(parts) != len(CONLLU_COLUMNS):  # Keep its odd separators, between the cells.
                separator = SEPARATORS["\t" if len(parts) > len(CONLLU_COLUMNS) else " "]
                parts = re.split(f"({separator.pattern})", row)
                step = 2
                glue = ""
            if labels is not None:
                parts[target * step] = labels[index]
            for key, values in keys:
                parts[-1] = _with_key(parts[-1], key, values[index])
            lines[position] = line.replace(row, glue.join(parts), 1)
        return "".join(lines)


def _newdoc(first: Passage) -> str:
    """Write the comment that opens a passage's document, if it has one."""
    if first.id in (None, ""):
        return "" if first.document is None else "# newdoc\n"
    return f"# newdoc id = {' '.join(str(first.id).splitlines())}\n"


def _spacing(passage: Passage) -> list[str | None]:
    """Make the column MISC, which marks the tokens that touch the next one in their text."""
    touch = [end == start for (_, end), (start, _) in pairwise(passage.with_offsets().offsets)]
    return [_NO_SPACE if touches else None for touches in (*touch, False)]


def _text(tokens: Sequence[str], misc: Sequence[str | None]) -> str:
    gaps = ("" if _NO_SPACE in (cell or "").split("|") else " " for cell in misc)
    return "".join(token + gap for token, gap in zip(tokens, gaps, strict=True)).rstrip(" ")


def _valid_slot(slot: str, what: str) -> str:
    if slot.lower() not in Conllu.slots:
        raise AuxtagError(
            f"{what} cannot go in the column {slot!r}; give {', '.join(Conllu.slots)}"
        )
    return slot.lower()


def _with_key(misc: str, key: str, value: str) -> str:
    """Put `key=value` in MISC in place of any earlier value. A bar is escaped as UD does it."""
    attribute = key + "=" + value.replace("|", r"\p")
    if misc == "_":
        return attribute
    others = [item for item in misc.split("|") if not item.startswith(key + "=")]
    return "|".join([*others, attribute])
