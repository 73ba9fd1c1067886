"""The `label` verb."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.items import Record
from auxtag.formats.annotated.offsets.records import Records
from auxtag.formats.corpora import SourceLike, read_corpus
from auxtag.formats.paths import user_path
from auxtag.formats.source import Source, as_source
from auxtag.labellers import function
from auxtag.labellers.base import Labeller
from auxtag.labellers.documents import read_documents
from auxtag.labellers.function import SpanFunction
from auxtag.labellers.llm.examples import Examples
from auxtag.labellers.llm.prompt import schema_for
from auxtag.labellers.models import load_model, tagger
from auxtag.labellers.results import in_types, record_of
from auxtag.labellers.type_list import read_types
from auxtag.outputs import claim_file, has_receipt, write_file
from auxtag.progress import metering
from auxtag.runtime.tagging import Tagging

logger = logging.getLogger(__name__)

_JOBS = 4
_NOTE_SECONDS = 10


def label(
    text: str | Path | Iterable[Any],
    *,
    llm: str | None = None,
    base_url: str | None = None,
    types: str | Path | Mapping[str, str] | None = None,
    examples: SourceLike | None = None,
    max_tokens: int | None = None,
    jobs: int | None = None,
    model: str | Path | Tagging | SpanFunction | None = None,
    rename: Mapping[str, str] | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    encoding: str = "utf-8",
) -> list[Record]:
    """Label documents with a language model, or with a model that is already trained.

    Args:
        text: A file or a folder that `tag` takes, or a list of texts or records.
        llm: The name of a language model, as its server knows it.
        base_url: The address of that OpenAI-compatible server. A key comes from `OPENAI_API_KEY`.
        types: A file with `TYPE: description` a line, or a dict of those. A language model is
            asked for these types, and of a `model`'s spans only these are kept.
        examples: Gold labels, of which each request shows a few sentences that resemble its text.
        max_tokens: The longest reply of the language model. By default the server decides.
        jobs: How many requests run side by side, by default 4.
        model: A Hugging Face token classifier, a spaCy pipeline, or an auxtag model or export, by
            its name or folder. It may also be a `Tagger`, or a function from a text to its spans.
        rename: The user's name for each of the model's types that has another.
        out: A file of JSON Lines for the records.
        overwrite: Whether `out` may replace a file that auxtag did not write.
        encoding: The encoding of the files that are read.

    Returns:
        A model-labelled record for each document, in order. It has `reviewed` if only a part of
        its text got an answer.
    """
    if (llm is None) == (model is None):
        raise AuxtagError("give either --llm with --base-url and --types, or --model")
    described = (
        read_types(Source.parse(types, encoding)) if isinstance(types, str | Path) else types
    )
    path = None if out is None else user_path(out)
    if path:
        claim_file(path, is_own=has_receipt, overwrite=overwrite)
    documents = read_documents(as_source(text, encoding))
    if not documents:
        raise AuxtagError("there is no text to label; give texts, or a file or a folder of them")

    if model is None:
        _refuse("--model", rename=rename)
        gold = as_source(examples, encoding)
        name = str(llm)
        labeller = _language_model(name, base_url, described, gold, max_tokens, jobs)
    else:
        _refuse("--llm", base_url=base_url, examples=examples, max_tokens=max_tokens, jobs=jobs)
        name, labeller = _trained_model(model)

    labelled = in_types(_label_all(documents, labeller), rename or {}, described)
    records = [record_of(document, name) for document in labelled]
    if path:
        content = "".join(Records.as_text(records)).encode(errors="backslashreplace")
        write_file(path, content, receipt=True)
        spans = sum(len(record["spans"]) for record in records)
        logger.info(
            "wrote %d documents with %d model-labelled spans to %s", len(records), spans, path
        )
    return records


def _refuse(owner: str, **options: object) -> None:
    """Refuse any of these options that was given, since they belong to the other labeller."""
    for name, value in options.items():
        if value is not None:
            raise AuxtagError(f"--{name.replace('_', '-')} is for {owner}; leave it out")


def _language_model(
    name: str,
    base_url: str | None,
    types: Mapping[str, str] | None,
    gold: SourceLike | None,
    max_tokens: int | None,
    jobs: int | None,
) -> Labeller:
    if not base_url:
        raise AuxtagError(
            "--llm needs --base-url, since text goes only where you send it; give your server's "
            "address, such as http://localhost:8080/v1"
        )
    if not isinstance(types, Mapping) or not types:
        raise AuxtagError("--llm needs --types; give a file with `TYPE: description` a line")
    if any(number is not None and number < 1 for number in (jobs, max_tokens)):
        raise AuxtagError("expected --jobs and --max-tokens to be 1 or more")
    # These need the extra `llm`.
    from auxtag.labellers.llm.labeller import LanguageModel
    from auxtag.labellers.llm.server import Server

    examples = None if gold is None else Examples(read_corpus(gold), types)
    server = Server(base_url, name, schema_for(types), max_tokens=max_tokens)
    return LanguageModel(server, types, examples, jobs=jobs or _JOBS)


def _trained_model(model: str | Path | Tagging | SpanFunction) -> tuple[str, Labeller]:
    """Make a model's labeller, and the name that its records give."""
    if isinstance(model, str | Path):
        return str(model), load_model(str(model))
    if isinstance(model, Tagging):
        return repr(model), partial(tagger.label_with, model)
    if not callable(model):
        raise AuxtagError(f"expected a name, a folder or a function as model; got {model!r:.60}")
    name = getattr(model, "__name__", type(model).__name__)
    return name, partial(function.label_with, model)


def _label_all(documents: Sequence[Document], labeller: Labeller) -> list[Document]:
    """Label the documents that have readable text, and keep the others in their places."""
    readable = [document for document in documents if document.reviewed is None]
    labelled: dict[Document, Document] = {}
    with metering("labelling", note_seconds=_NOTE_SECONDS) as meter:
        meter.advance_to(0)
        for document, result in zip(readable, labeller(readable), strict=True):
            labelled[document] = result
            meter.advance_to(len(labelled) / len(readable))
    return [labelled.get(document, document) for document in documents]
