"""Formats that mark spans by their offsets in a text, as annotation tools do."""

from typing import Literal

from auxtag.formats.annotated.brat import Brat
from auxtag.formats.annotated.docbin import DocBin
from auxtag.formats.annotated.doccano import Doccano
from auxtag.formats.annotated.label_studio import LabelStudio
from auxtag.formats.annotated.offsets.base import Annotated
from auxtag.formats.annotated.offsets.records import Records
from auxtag.formats.annotated.prodigy import Prodigy
from auxtag.formats.annotated.webanno import WebAnno

Tool = Literal["prodigy", "doccano", "label-studio"]

TOOLS: dict[str, type[Records]] = {
    "prodigy": Prodigy,
    "doccano": Doccano,
    "label-studio": LabelStudio,
}
"""The annotation tools that import JSON, by name."""

ANNOTATED: dict[str, type[Annotated]] = {"webanno": WebAnno, "brat": Brat, "spacy": DocBin, **TOOLS}
