"""Records that have a text and its spans, under names that no format fixes."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.general import keys
from auxtag.formats.annotated.general.keys import is_named, named
from auxtag.formats.annotated.general.mentions import ROW, Mention, first_number, mentions_in
from auxtag.formats.annotated.general.texts import Keys, TextChoice, Texts
from auxtag.formats.annotated.general.wrappers import Placed, unwrapped
from auxtag.formats.annotated.offsets.base import PREDICTIONS
from auxtag.formats.annotated.offsets.fitting import fitted
from auxtag.formats.annotated.offsets.items import REJECTED, Item, Mark, Record
from auxtag.formats.annotated.offsets.records import (
    SAMPLE,
    Records,
    is_json,
    item_in,
    mark_of,
    records,
    sample,
)
from auxtag.formats.annotated.strings import find_strings, occurrences
from auxtag.formats.plumbing.json_lines import JsonError
from auxtag.formats.plumbing.token_lists import token_key
from auxtag.formats.source import Source
from auxtag.runtime.schemes import split_label

logger = logging.getLogger(__name__)

_MISSING = "is not in its text, or not as often as listed, and is left out"
_REPEATED = "occurs more often than listed, and is not marked each time"


@dataclass(eq=False)
class Draft(Item):
    """An item whose spans are as its file has them, in all of its layers."""

    mentions: Sequence[Mention] = ()
    file: str = ""
    """The name of the text's own file, if it has one."""
    is_pending: bool = False


class General(Records):
    """Records of a text and its spans under any keys.

    They come from JSON, unless a subclass defines `found` to make records of something else.
    """

    is_exact = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._texts = Texts(source)
        self._choice = self.choice(source)

    @staticmethod
    def found(source: Source, *, peek: bool) -> Iterator[Placed]:
        """Give each record with its place. With `peek`, the source can be read again."""
        found = records(source, peek=peek) if not peek or is_json(source) else ()
        return unwrapped(((record, place) for record, _, place in found), Texts(source))

    @classmethod
    def choice(cls, source: Source) -> TextChoice | None:
        """Find the text by the first records, unless they are Prodigy's or have tagged tokens."""
        if any(map(_is_prodigys, sample(source))):
            return None
        first: list[Record] = []
        with suppress(JsonError):
            first.extend(record for record, _ in islice(cls.found(source, peek=True), SAMPLE))
        if first and all(map(_has_tags, first)):
            return None
        choice = Texts(source).choose(first)
        if choice is None or not choice.mentions:
            return None
        layers = {mention.layer for mention in choice.mentions}
        is_announced = any(mention.is_announced for mention in choice.mentions)
        if layers == {"tokens"} and choice.path == ("text",):
            return None
        return choice if is_announced or choice.fit > 0.8 else None

    @classmethod
    def claims(cls, source: Source) -> bool:
        return cls.choice(source) is not None

    def text_path(self, record: Record) -> Keys:
        """Give the keys that lead to a record's text."""
        return self._choice.path if self._choice else ("text",)

    def items(self) -> Iterator[Item]:
        drafts = (self.draft(*each) for each in self.found(self.source, peek=False))
        return self._merged(drafts) if has_rows(self._choice) else drafts

    def draft(self, record: Record, place: str) -> Draft:
        """Read a record. Its keys that hold no spans are kept."""
        path = self.text_path(record)
        text = self._texts.of(record, path)
        if text.file and text.text is None:
            raise AuxtagError(
                f"{place}: has offsets into {text.file!r}, but not its text; put that beside this "
                "file, with the suffix .txt"
            )
        if not is_named(path[-1], keys.TEXT):
            _check_flat(record, place)
        mentions = mentions_in(text.rest, text.text) if isinstance(text.text, str) else []
        used = {mention.layer for mention in mentions if not mention.stray}
        empty = [key for key in named(text.rest, keys.SPANS) if text.rest[key] in ([], {})]
        name = ".".join(path)
        item = item_in(
            text.rest | {name: text.text}, name, place, used=[*used, *empty, "relations"]
        )
        draft = Draft(**vars(item), mentions=mentions, file=text.file)
        draft.layers = dict.fromkeys(empty, ())
        draft.tokens = item.tokens or text.tokens
        draft.is_joined = text.is_joined
        draft.unread = [key for key in ("relations", "events") if record.get(key)]
        draft.is_pending = keys.is_pending(record)
        rejection = keys.rejection_in(record)
        if rejection and ROW not in used:
            draft.left_out = f"marked {rejection!r}"
        if text.file and draft.id is None:
            line = first_number(record, keys.LINE)
            draft.id = text.file if line is None else f"{text.file}:{line}"
        return draft

    def layer(self, column: str | None, *, or_else: str = "") -> str:
        """Find a layer. The source's own column is ignored, as `settled` has taken its spans."""
        return super().layer(None if column == self.source.column else column, or_else=or_else)

    def settled(self, items: list[Item]) -> list[Item]:
        """Keep the spans of the chosen keys as the one layer, with offsets in code points."""
        drafts = [item for item in items if isinstance(item, Draft)]
        layers = self._layers_of(drafts)
        spans = [m for d in drafts for m in d.mentions if m.layer in layers and not m.stray]
        listings = {span.listing for span in spans}
        for draft in drafts:
            own = [mention for mention in draft.mentions if mention.layer in layers]
            values = [draft.meta.pop(key, draft.layers.get(key)) for key in layers or draft.layers]
            is_listed = any(value not in (None, "") for value in values)
            asides = dict.fromkeys(mention.aside for mention in draft.mentions if mention.aside)
            draft.notices = [f"has spans under {key!r}, which are not read" for key in asides]
            is_doubted = any(mention.is_rejected for mention in own)
            if is_doubted:
                draft.notices += [REJECTED]
            own = [mention for mention in own if not (mention.is_rejected or mention.aside)]
            is_reviewed = bool(own or is_listed or ROW in layers)
            if is_doubted or draft.is_pending:
                is_reviewed = any(not mention.stray for mention in own)
            draft.is_partial = not is_reviewed
            draft.layers = {"labels": _marks(own, listings, draft.name)}
            draft.mentions = own
        is_sized = all(span.is_sized for span in spans if span.edges)
        if self.is_exact:
            _check_whole(spans, self.name)
        return _with_strings(fitted(items, is_known=not self.is_exact, is_sized=is_sized))

    def _layers_of(self, drafts: Sequence[Draft]) -> list[str]:
        """Choose the key whose spans are read, or several that no record has together."""
        spans = [m for draft in drafts for m in draft.mentions if not m.stray]
        layers = list(dict.fromkeys(m.layer for m in spans if m.label is not None))
        layers = layers or list(dict.fromkeys(m.layer for m in spans))
        predicted = named(layers, keys.PREDICTED)
        asked = (self.source.column or "").lower()
        for layer in layers:
            if asked == layer.lower() or (asked == PREDICTIONS and predicted == [layer]):
                return [layer]
        if asked not in ("", PREDICTIONS, "labels", "2"):
            raise AuxtagError(
                f"{self.name}: has no spans under {asked!r}; give one of {', '.join(layers)}"
            )
        likely = [layer for layer in layers if layer not in predicted]
        likely = [layer for layer in likely if not is_named(layer, keys.UNITS)] or likely
        likely = [k for k in likely if any(m.edges for m in spans if m.layer == k)] or likely
        own = ({m.layer for m in draft.mentions if not m.stray} for draft in drafts)
        if layers and (not likely or any(len(each.intersection(likely)) > 1 for each in own)):
            raise AuxtagError(
                f"{self.name}: has spans under {' and '.join(map(repr, layers))}; name the key "
                f"whose spans are right, as in FILE:{layers[0]}"
            )
        others = [layer for layer in layers if layer not in likely]
        if others:
            logger.warning("%s: spans come from %r, not from %r", self.name, likely[0], others[0])
        return likely

    def _merged(self, drafts: Iterable[Draft]) -> Iterator[Draft]:
        """Make one item of the rows of each text, and one of each line that no row names."""
        groups = defaultdict(list)
        for row in drafts:
            ids = [str(row.meta[key]) for key in named(row.meta, keys.DOCUMENT)]
            cells = (row.meta[key] for key in named(row.meta, keys.START + keys.END + keys.MENTION))
            if not row.mentions and any(cell not in (None, "") for cell in cells):
                row.mentions = [Mention((ROW,), stray=str(row.meta)[:60])]
            id_ = row.id if row.file else next(iter(ids), None)
            groups[id_, row.text].append(row)
        merged = []
        for (id_, _), rows in groups.items():
            mentions = [mention for row in rows for mention in row.mentions]
            id_ = rows[0].id if id_ is None else id_
            merged.append(replace(rows[0], id=id_, meta={}, mentions=mentions))
        by_line = {draft.id: draft for draft in merged if draft.file and draft.id != draft.file}
        for file in dict.fromkeys(draft.file for draft in by_line.values()):
            for number, line in enumerate(self._texts.lines_of(file) or ()):
                id_ = f"{file}:{number}"
                text = line.rstrip("\r\n")
                if id_ in by_line or text:
                    yield by_line.get(id_) or Draft(text, id=id_, place=self.name)
        yield from (draft for draft in merged if draft.id not in by_line)


def has_rows(choice: TextChoice | None) -> bool:
    """Tell whether each record is one span, so that a text may have several records."""
    return choice is not None and all(mention.layer == ROW for mention in choice.mentions)


def _is_prodigys(record: Record) -> bool:
    match record:
        case {"text": _, "spans": [{"start": int(), "end": int(), "label": _} | [int(), *_], *_]}:
            return True
    return "_input_hash" in record or "_view_id" in record


def _words(record: Record) -> list[Any]:
    """Give a record's tokens, if they are strings."""
    tokens = record.get(token_key(record) or "")
    return tokens if isinstance(tokens, list) and all(isinstance(t, str) for t in tokens) else []


def _has_tags(record: Record) -> bool:
    """Tell whether a record has tokens, and a list with a label for each."""
    tokens = _words(record)
    lists = (each for each in record.values() if isinstance(each, list) and each is not tokens)
    plain = (each for each in lists if not any(isinstance(v, list | dict) for v in each))
    return token_key(record) is not None and any(len(each) == len(tokens) for each in plain)


def _marks(mentions: Sequence[Mention], listings: set[Keys], name: str) -> list[Mark]:
    """Check a text's mentions, and give those that have offsets."""
    annotators = sorted({m.annotator for m in mentions if not m.stray} - {""})
    if len(annotators) > 1:
        raise AuxtagError(
            f"{name}: has the spans of several annotators ({', '.join(annotators)}); keep those of "
            "one, or merge them"
        )
    marks = []
    for mention in mentions:
        if mention.stray and mention.listing in listings:
            raise AuxtagError(
                f"{name}: expected a span with a start, an end and a label, but found "
                f"{mention.stray}; mend or remove it"
            )
        if not mention.stray:
            start, *gaps, end = mention.edges or (0, 0)
            mark = mark_of([start, end, "" if mention.label is None else mention.label], name)
            if mention.edges:
                marks.append(mark._replace(quote=mention.quote, gaps=tuple(gaps)))
    return marks


def _check_flat(record: Record, place: str) -> None:
    """Refuse tokens in sentences, whose numbers may run on or start anew in each."""
    for key in named(record, keys.UNITS + keys.TOKENS):
        match record[key]:
            case [[str(), *_], *_]:
                raise AuxtagError(
                    f"{place}: has a list of tokens for each sentence under {key!r}, and nothing "
                    "shows where its offsets count from; write a record for each sentence"
                )


def _check_whole(spans: Sequence[Mention], name: str) -> None:
    """Refuse a tagger's labels of single pieces, which would be taken for types."""
    labels = {str(span.label) for span in spans} - {"O"}
    if labels and all(label[1:2] == "-" and split_label(label)[1] for label in labels):
        raise AuxtagError(
            f"{name}: has labels of single tokens, such as {min(labels)!r}; join them into whole "
            "spans, which a Hugging Face pipeline does with aggregation_strategy"
        )


def _with_strings(items: list[Item]) -> list[Item]:
    """Add the spans that have no offsets, and report those that are not there or are in doubt."""
    notices = defaultdict(list)
    for item in items:
        mentions = item.mentions if isinstance(item, Draft) else ()
        strings = [(m.quote or "", str(m.label)) for m in mentions if not (m.edges or m.stray)]
        spans, missing = find_strings(item.text, strings)
        marks = [
            mark_of([s.start, s.end, s.label], item.name)._replace(quote=s.text) for s in spans
        ]
        item.layers = {"labels": [*item.layers["labels"], *marks]}
        for string, _ in missing:
            notices[_MISSING].append((item, string))
        for string in dict(strings):
            places = occurrences(item.text, string)
            if not all(any(s.start <= a and b <= s.end for s in spans) for a, b in places):
                notices[_REPEATED].append((item, string))
    for notice, found in notices.items():
        item, string = found[0]
        logger.warning("%s: the string %.60r %s (%d in all)", item.name, string, notice, len(found))
    return items
