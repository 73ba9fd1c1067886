"""CoNLL-U Plus, whose first line names its columns: `# global.columns = ID FORM NER`."""

import re

from auxtag.formats.conllu import WordColumns
from auxtag.formats.plumbing.base import Tags
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.rows.layout import CONLLU_COLUMNS
from auxtag.formats.rows.sample import find_layout
from auxtag.formats.source import Source

_DECLARATION = re.compile(r"# ?global\.columns ?=[^\r\n]*")


class ConlluPlus(WordColumns):
    """A file that declares other columns than CoNLL-U's ten."""

    suffix = ""

    @staticmethod
    def claims(source: Source) -> bool:
        layout = find_layout(source)
        return layout.is_declared and not layout.is_conllu

    def label_layers(self) -> list[str]:
        """List the layers, the likeliest task last: `upos`, and then the file's own columns."""
        layers = super().label_layers()
        return sorted(layers, key=lambda name: (name not in CONLLU_COLUMNS, name == "upos"))

    def tagged(self, passage: Passage, tags: Tags, slot: str | None = None) -> str:
        """Add predictions as further columns, which the first line names as the format asks."""
        names = "".join(f" AUXTAG:{name.upper().replace(' ', '_')}" for name in tags)
        text = super().tagged(passage, tags)
        return _DECLARATION.sub(lambda line: line[0].rstrip() + names, text, count=1)
