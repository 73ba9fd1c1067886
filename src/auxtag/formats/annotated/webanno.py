"""WebAnno TSV 3, which INCEpTION exports too. Each feature of a span layer is a layer."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.inception import HEADER, document_id, documents_in
from auxtag.formats.annotated.offsets.base import Annotated, Writing
from auxtag.formats.annotated.offsets.items import Item, Mark, confidence_in, label_of
from auxtag.formats.annotated.offsets.units import utf16_length, utf16_offsets
from auxtag.formats.annotated.offsets.words import written_cuts
from auxtag.formats.plumbing.lines import BLANKS, BOM
from auxtag.formats.source import Source
from auxtag.runtime.spans import Stretch, part_of

_PACKAGE = "de.tudarmstadt.ukp.dkpro.core.api"
_ENTITIES = f"{_PACKAGE}.ner.type.NamedEntity|value"
_PARTS_OF_SPEECH = f"{_PACKAGE}.lexmorph.type.pos.POS|PosValue"
_OF_TOKENS = ("POS.", "Lemma.", "MorphologicalFeatures.", "Stem.")
_ROW = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t([^\t]*)(.*)", re.DOTALL)
_STACKED = re.compile(r"((?:\\.|[^\\|\[])+)(?:\[(\d+)\])?")
_CONTROLS = {"\t": "t", "\n": "n", "\r": "r", "\f": "f", "\b": "b"}
_ESCAPED = {letter: control for control, letter in _CONTROLS.items()}
_IN_TEXT = re.compile(r"[\\\t\n\r\f\b]")
_IN_VALUE = re.compile(r"[\\\t\n\[\]|_;*]|->")
_LONGEST_GAP = 100_000


class WebAnno(Annotated):
    """One document's file, or a folder or a project of them."""

    suffix = ".tsv"
    plain: tuple[str, ...] = ("POS.PosValue",)
    is_exact = is_one_text = marks_tokens = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        path = Path(source.path)
        inputs = [source.at(file) for file in documents_in(path)] or [source]
        self._items = [_Reader(file.name).read(file.lines()) for file in inputs]
        for item, file in zip(self._items, inputs, strict=True):
            item.id = None if file.path == "-" else document_id(Path(file.path), path)
        layers = dict.fromkeys(name for item in self._items for name in item.layers)
        self.plain = tuple(name for name in layers if name.startswith(_OF_TOKENS))

        def likelihood(name: str) -> tuple[bool, bool, bool]:
            """Rank a layer as the task. The last of the fields is the default."""
            is_used = any(mark.label for item in self._items for mark in item.layers.get(name, ()))
            return is_used, name not in self.plain, name.endswith((".value", ".PosValue"))

        self.fields = ("tokens", *(sorted(layers, key=likelihood) or ["labels"]))

    @staticmethod
    def claims(source: Source) -> bool:
        return source.first_line().startswith(HEADER) or bool(documents_in(Path(source.path)))

    def items(self) -> list[Item]:
        return self._items

    @staticmethod
    def dump(documents: Iterable[Document], writing: Writing) -> Iterator[str]:
        """Write one document. Where nothing of it is known, it has no layer."""
        (document,) = documents
        text = document.text
        cuts = written_cuts(document)
        has_layer = document.known or document.spans
        layer = _PARTS_OF_SPEECH if writing.are_tags else _ENTITIES
        features = [[span.label for span in document.spans]]
        chances = [f"{c:.4f}" for s in document.spans for c in confidence_in(s, "").values()]
        if chances:
            layer += "|confidence"
            features.append(chances)
        yield "#FORMAT=WebAnno TSV 3.3\n" + (f"#T_SP={layer}\n\n" if has_layer else "\n")
        units = utf16_offsets(text)
        every = [token for tokens in cuts for token in tokens]
        columns = [_cells(document, every, values) for values in features]
        for number, tokens in enumerate(cuts, 1):
            lines = text[tokens[0][0] : tokens[-1][1]].split("\n")
            yield "\n" + "".join(f"#Text={_escaped(line, _IN_TEXT)}\n" for line in lines)
            for index, (start, end) in enumerate(tokens, 1):
                word = _escaped(text[start:end], _IN_TEXT)
                cell = "".join(cells.get(start, "_") + "\t" for cells in columns if has_layer)
                yield f"{number}-{index}\t{units[start]}-{units[end]}\t{word}\t{cell}\n"


class _Reader:
    """A reader of one file, which joins its sentences by spaces and finds each token in them."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.columns: list[str | None] = []
        self.marks: dict[str, dict[object, Mark]] = {}
        self.unread: set[str] = set()
        self.texts: list[str] = []
        self.tokens: list[Mark] = []
        self.starts: set[int] = set()
        self.start = self.end = self.units = self.token_units = 0

    def read(self, lines: Iterable[str]) -> Item:
        """Read the file's lines as one item."""
        sentence: list[str] = []
        for number, written in enumerate(lines, 1):
            line = written.rstrip("\r\n").lstrip(BOM)
            place = f"{self.name}, line {number}"
            row = _ROW.fullmatch(line)
            if line.startswith("#T_SP=") and not self.tokens:
                self._declare(*line.removeprefix("#T_SP=").strip().split("|"))
            elif line.startswith(("#T_RL=", "#T_CH=")):
                self.unread.add("relations" if line.startswith("#T_RL=") else "chains")
            elif line.startswith("#Text="):
                sentence.append(_unescaped(line.removeprefix("#Text=")))
            elif row:
                if sentence:
                    self._open("\n".join(sentence), int(row[2]))
                    sentence = []
                self._add(row, place)
            elif line.strip(BLANKS) and not line.startswith("#"):
                raise AuxtagError(
                    f"{place}: expected a token's number, offsets and text, with tabs between "
                    f"them, but found {line[:40]!r}; export the file again"
                )
        text = "".join(self.texts)
        uncovered = text[self.tokens[-1].end :] if self.tokens else text
        rest = "".join([uncovered, *sentence]).strip()
        if rest:
            raise AuxtagError(
                f"{self.name}: ends before the rows of {rest[:40]!r}; export the file again"
            )
        layers = {name: list(marks.values()) for name, marks in self.marks.items()}
        item = Item(text, layers, tokens=self.tokens, starts=self.starts, unread=self.unread)
        item.place = self.name
        item.is_partial = not layers
        return item

    def _declare(self, layer: str, *features: str) -> None:
        """Add a layer's columns.

        A slot takes two columns, and a layer with no feature has its own name as its label.
        """
        layer = layer.rpartition(".")[2]
        before = ""
        for feature in list(filter(None, features)) or [""]:
            is_slot = feature.startswith("ROLE_") or before.startswith("ROLE_")
            name = f"{layer}.{feature}".rstrip(".")
            before = feature
            self.columns.append(None if is_slot else name)
            if not is_slot:
                self.marks[name] = {}

    def _open(self, sentence: str, units: int) -> None:
        """Add a sentence to the text. The file has it start at `units`, counted in UTF-16."""
        gap = min(max(units - self.units, 0), _LONGEST_GAP)
        self.texts += [" " * gap, sentence]
        self.start = self.end + gap
        self.end = self.start + len(sentence)
        self.units = units + utf16_length(sentence)

    def _add(self, row: re.Match[str], place: str) -> None:
        """Read the row of a token, or of a part of one, with its annotations."""
        subtoken, first, last, written, annotations = row.groups()
        units = int(first)
        word = written if utf16_length(written) == int(last) - units else _unescaped(written)
        if subtoken and self.tokens:  # A part of the token before it.
            whole = self.tokens[-1]
            start = min(whole.start + units - self.token_units, whole.end)
            extent = Mark(start, min(start + len(word), whole.end))
        else:
            extent = self._token(word, place)
            self.token_units = units
        cells = annotations.strip(BLANKS).split("\t")
        if len(cells) < len(self.columns):
            raise AuxtagError(
                f"{place}: has {len(cells)} columns of annotations, but the header declares "
                f"{len(self.columns)}; export the file again"
            )
        for name, cell in zip(self.columns, cells, strict=False):
            if name and cell != "_":
                self._mark(name, cell, extent)

    def _mark(self, name: str, cell: str, extent: Mark) -> None:
        """Read a cell's spans. One goes on where its number recurs, and a star has no value."""
        marks = self.marks[name]
        bare = None if "." in name else name
        for value, number in _STACKED.findall(cell):
            key = number or object()
            first = marks.setdefault(key, extent)
            label = bare if value == "*" else label_of(_unescaped(value))
            marks[key] = Mark(first.start, max(first.end, extent.end), label)

    def _token(self, word: str, place: str) -> Mark:
        """Find a token in the last sentence, after the token before it, and add it."""
        after = max(self.tokens[-1].end - self.start, 0) if self.tokens else 0
        found = self.texts[-1].find(word, after) if self.texts else -1
        if found < 0:
            raise AuxtagError(
                f"{place}: the token {word[:40]!r} is not in the #Text line above it; export the "
                "file again"
            )
        token = Mark(self.start + found, self.start + found + len(word))
        self.tokens.append(token)
        if not after:
            self.starts.add(token.start)
        return token


def _cells(document: Document, tokens: Sequence[Stretch], values: Sequence[str]) -> dict[int, str]:
    """Write the spans' values in each token's cell. A span that is long or stacked has a number."""
    stacks = defaultdict(list)
    for number, span in enumerate(document.spans, 1):
        part = part_of(span.start, span.end, span.label, tokens)
        own = tokens[part.first : part.stop] if part else []
        for start, _ in own:
            stacks[start].append((_escaped(values[number - 1], _IN_VALUE), number, len(own)))
    return {
        start: "|".join(
            f"{label}[{number}]" if length > 1 or len(stack) > 1 else label
            for label, number, length in stack
        )
        for start, stack in stacks.items()
    }


def _escaped(text: str, reserved: re.Pattern[str]) -> str:
    return reserved.sub(lambda found: "\\" + _CONTROLS.get(found[0], found[0]), text)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([^\w ]|[_tnrfb])", lambda found: _ESCAPED.get(found[1], found[1]), text)
