"""Users' own labels of whole sentences, such as topics or sentiment, from a table."""

from auxtag.data.corpus import Corpus, Sentence
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.tables import from_header, read_table
from auxtag.runtime import limits
from auxtag.runtime.tokeniser import tokenise
from auxtag.signals.request import Request


def read(request: Request) -> Corpus:
    """Read the columns `text` and `label`. Of two with no header, the shorter is the label."""
    rows = read_table(request.source)
    rows = from_header(rows, lambda cells: {"text", "label"} <= set(_names(cells))) or rows
    names = _names(rows[0].cells)
    if {"text", "label"} <= set(names):
        text = names.index("text")
        label = names.index("label")
        rows = rows[1:]
    elif len(names) == 2 and not {"text", "label"} & set(names):
        first_length = sum(len(row.cells[0]) for row in rows if row.cells)
        second_length = sum(len(row.cells[1]) for row in rows if len(row.cells) > 1)
        label, text = (0, 1) if first_length <= second_length else (1, 0)
        others = [row.cells[label : label + 1] for row in rows[1:]]
        if len(others) > 2 and rows[0].cells[label : label + 1] not in others:
            raise AuxtagError(
                f"{rows[0].place}: no other row has this label, so it may be a header; name the "
                "columns text and label"
            )
    else:
        raise AuxtagError(f"{rows[0].place}: expected a header with the columns text and label")
    sentences = []
    for place, cells in rows:
        if len(cells) != len(names) or not (cells[text].strip() and cells[label]):
            raise AuxtagError(
                f"{place}: expected a text and a label in {len(names)} columns; got {cells!r:.80}. "
                "Put a text that holds the separator in quotation marks"
            )
        tokens = tuple(t for passage in tokenise(cells[text], place=place) for t in passage.tokens)
        limits.check_tokens(tokens, place)
        unlabelled = [None] * (len(tokens) - 1)
        sentences.append(Sentence(tokens, (cells[label], *unlabelled)))
    if not sentences:
        raise AuxtagError(f"{request.source.name}: has a header and no sentences")
    return Corpus(name=request.task, train=tuple(sentences))


def _names(header: list[str]) -> list[str]:
    return [cell.lower().replace("sentence", "text") for cell in header]
