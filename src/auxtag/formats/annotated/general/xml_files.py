"""XML, as a file or a folder: spans stand apart from the text, or are elements within it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.general import keys
from auxtag.formats.annotated.general.keys import named
from auxtag.formats.annotated.general.marks import is_markup
from auxtag.formats.annotated.general.reader import General
from auxtag.formats.annotated.general.texts import Texts
from auxtag.formats.annotated.general.wrappers import Placed, unwrapped
from auxtag.formats.annotated.offsets.base import files_in, id_of
from auxtag.formats.annotated.offsets.items import Record
from auxtag.formats.plumbing.packed import open_bytes, unpacked
from auxtag.formats.source import Source

_NATIVE = re.compile(rb"<(fullTextAnnotation|contextfile)\b")
"""FrameNet and SemCor, whose layers only `convert` tells apart."""


class Xml(General):
    """An XML file or a folder of them, whose elements are read as records."""

    @staticmethod
    def found(source: Source, *, peek: bool) -> Iterator[Placed]:
        """Give the records of each XML file. A file of FrameNet or SemCor ends the search."""
        path = Path(source.path)
        if source.is_folder:
            files = xml_documents(path)
        elif _is_xml(source):
            files = [path]
        else:
            return
        for file in files:
            with open_bytes(file) as stream:
                content = stream.read()
            if _NATIVE.search(content[:2000]):
                return
            try:
                root = ElementTree.fromstring(content)
                inline = [(record, str(file)) for record in _inline(root)]
                whole = iter([({"id": id_of(file, path)} | _as_object(root), str(file))])
            except (ElementTree.ParseError, LookupError, ValueError, RecursionError) as error:
                if peek:
                    return
                raise AuxtagError(f"{file}: is not well-formed XML ({error}); mend it") from None
            yield from inline or unwrapped(whole, Texts(source.at(file)))


def xml_documents(folder: Path) -> list[Path]:
    """Find a folder's XML files, unless brat's are beside them."""
    return [] if files_in(folder, ".ann") else files_in(folder, ".xml")


def _is_xml(source: Source) -> bool:
    is_declared = source.first_line().startswith("<?xml")
    is_named = unpacked(source.path).suffix.lower() == ".xml"
    return (is_declared or is_named) and Path(source.path).is_file()


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _as_object(element: Element) -> Record:
    """Give an element's attributes and children. `<infon key="a">b</infon>` is the attribute a."""
    children: dict[str, list[Any]] = defaultdict(list)
    for child in element:
        is_plain = not len(child) and child.attrib.keys() <= {"key"}
        value = (child.text or "") if is_plain else _as_object(child)
        children[child.get("key") or _name(child.tag)].append(value)
    record: Record = {"text": element.text} if (element.text or "").strip() else {}
    record |= {_name(key): value for key, value in element.attrib.items()}
    for name, values in children.items():
        is_span = isinstance(values[0], dict) and named(values[0], keys.START + keys.PLACE)
        record[name] = values if len(values) > 1 or is_span else (values[0] or {})
    return record


def _inline(root: Element) -> Iterator[Record]:
    """Make a record of each element of the kind that has elements amid its text."""
    tags = {element.tag for element in root.iter() if _is_mixed(element)}
    pending = [root] if tags else []
    while pending:
        element = pending.pop()
        if element.tag in tags:
            spans: list[Record] = []
            text = _with_spans(element, "", spans)
            yield {"id": element.get("id"), "text": text, "entities": spans}
        else:
            pending += reversed(element)


def _is_mixed(element: Element) -> bool:
    """Tell whether an element has both text of its own and children that mark spans."""
    around = [element.text, *(child.tail for child in element)]
    has_spans = any(not is_markup(_name(child.tag)) or child.get("type") for child in element)
    return has_spans and any(text and text.strip() for text in around)


def _with_spans(element: Element, text: str, spans: list[Record]) -> str:
    """Add an element's text to `text`, and the elements within it to `spans`."""
    text += element.text or ""
    for child in element:
        start = len(text)
        text = _with_spans(child, text, spans)
        labels = [child.attrib[key] for key in named(child.attrib, keys.LABEL)]
        if text[start:] and (labels or not is_markup(_name(child.tag))):
            label = labels[0] if labels else _name(child.tag)
            spans.append({"start": start, "text": text[start:], "label": label})
        text += child.tail or ""
    return text
