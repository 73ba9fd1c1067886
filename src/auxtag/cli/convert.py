"""`auxtag convert`."""

from typing import Annotated, TypedDict, Unpack

from auxtag.cli.options import ALLOW_STDIN, SOURCE, Encoding, says

_FORMATS = (
    "`columns`, `conllu`, `jsonl`, `prodigy`, `doccano`, `label-studio`, `webanno`, `brat` or "
    "`spacy`"
)


class Flags(TypedDict, total=False):
    """Declares the flags that go to the verb as they are."""

    to: Annotated[str, says(f"{_FORMATS}. By default as OUT's suffix says.")]
    scheme: Annotated[str, says("`IOB1`, `IOB2`, `BIOES`, `BILOU`, `BMES` or `IO`; or as it is.")]
    column: Annotated[str, says("The CoNLL-U column or JSON list to fill; by default their own.")]
    all_columns: Annotated[bool, says("Keep the other columns of labels too.")]
    splits: Annotated[str, says("For a native corpus: a file that gives each document's split.")]
    heads: Annotated[str, says("For FrameNet: the table of each multiword target's head word.")]
    mark_documents: Annotated[bool, says("For a native corpus: mark where each document starts.")]
    encoding: Encoding
    overwrite: Annotated[bool, says("Replace files that hold something else.")]


def convert(
    source: Annotated[str, ALLOW_STDIN, says(f"{SOURCE} Or FrameNet, MPQA 3.0 or SemCor.")],
    /,
    *,
    out: Annotated[str, ALLOW_STDIN, says("A file, a folder for splits, or `-` to print.")] = "-",
    names: Annotated[str, says("What integer labels stand for, from 0: `O,B-PER,I-PER`.")] = "",
    **flags: Unpack[Flags],
) -> None:
    """Write a corpus in another format or tag scheme."""
    from auxtag.api import convert as verb

    labels = [name.strip() for name in names.split(",")] if names else ()
    verb.convert(source, out, names=labels, **flags)
