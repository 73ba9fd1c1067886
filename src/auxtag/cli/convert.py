"""`auxtag convert`."""

from typing import Annotated, Literal

from auxtag.cli.options import ALLOW_STDIN, Encoding


def convert(
    source: Annotated[str, ALLOW_STDIN],
    /,
    *,
    out: Annotated[str, ALLOW_STDIN] = "-",
    to: Literal["columns", "conllu", "jsonl"] | None = None,
    scheme: str | None = None,
    column: str | None = None,
    all_columns: bool = False,
    names: str | None = None,
    splits: str | None = None,
    heads: str | None = None,
    mark_documents: bool = False,
    encoding: Encoding = "utf-8",
    overwrite: bool = False,
) -> None:
    """Write a corpus in another format or tag scheme.

    Parameters
    ----------
    source
        A file or a folder of splits, optionally followed by `:COLUMN`; or FrameNet full text,
        MPQA 3.0 or SemCor as published.
    out
        A file, or a folder for several splits; `-` is standard output.
    to
        The format. By default the one that the suffix of OUT names, or else columns.
    scheme
        `IOB1`, `IOB2`, `BIOES` or `BILOU`. By default labels stay as they are.
    column
        The CoNLL-U column or JSON list that gets the labels. By default the one that they came
        from, or else `upos` or `tags`.
    all_columns
        Keep the other columns of labels too.
    names
        What the integer labels of JSON Lines stand for, from 0: `O,B-PER,I-PER`.
    splits
        For a native corpus: a file that gives each document's split.
    heads
        For FrameNet: the table that says which word of a multiword target gets the label.
    mark_documents
        For a native corpus: mark where each document starts.
    overwrite
        Replace files that hold something else.
    """
    from auxtag.api import convert as conversion

    conversion.convert(
        source,
        out,
        to=to,
        scheme=scheme,
        column=column,
        all_columns=all_columns,
        names=[name.strip() for name in names.split(",")] if names else (),
        splits=splits,
        heads=heads,
        mark_documents=mark_documents,
        encoding=encoding,
        overwrite=overwrite,
    )
