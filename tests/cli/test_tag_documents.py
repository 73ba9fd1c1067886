"""Every way to tag a text gives the spans of `tag_texts`, nested or inside a token."""

import io
import json
import sys
from itertools import islice
from pathlib import Path

import pytest
import spacy

import auxtag as library
from auxtag.formats.registry import read_file
from auxtag.formats.source import Source
from tests.training.test_documents import SETTINGS, notes

NOTES = notes(3, seed=1)
TEXTS = [note["text"] for note in NOTES]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents") / "model"
    library.train(notes(40, 0), dev=notes(5, 2), test=NOTES, out=folder, epochs=12, **SETTINGS)
    return folder


@pytest.fixture(scope="module")
def wanted(model):
    found = list(map(triples, library.Tagger.load(model).tag_texts(TEXTS)))
    assert found == [{tuple(span.values()) for span in note["spans"]} for note in NOTES]
    return found


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def triples(spans):
    return {(span.start, span.end, span.label) for span in spans}


def save(records):
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return "in.jsonl"


def documents(text):
    Path("out").write_bytes(text.encode())
    file = read_file(Source("out", column="predictions"))
    return file.documents(file.fields[-1])


@pytest.mark.parametrize("tool", ["prodigy", "doccano", "label-studio"])
def test_a_files_own_spans_and_tokens_change_nothing(auxtag, model, wanted, tool):
    odd = {"spans": [[2, 40, "X"]], "tokens": [{"start": 0, "end": 45}], "reviewed": [[0, 999]]}
    for keys in ({}, odd):
        records = [{"id": n["id"], "text": n["text"], "page": 7} | keys for n in NOTES]
        path = save([*records, {"id": "empty", "text": "", "page": 7}])
        *found, empty = documents(auxtag("tag", model, path, "--format", tool).stdout)
        assert [triples(document.spans) for document in found] == wanted and empty.id == "empty"
        assert [(d.id, d.meta["page"], d.reviewed) for d in found] == [
            (n["id"], 7, None) for n in NOTES
        ]


def test_prodigy_gets_tokens_that_fit_its_spans(auxtag, model):
    assert '"tokens"' not in auxtag("tag", model, save(NOTES)).stdout
    tagged = auxtag("tag", model, save(NOTES), "--format", "prodigy")
    for task in map(json.loads, tagged.stdout.splitlines()):
        tokens = task["tokens"]
        for span in task["spans"]:
            edges = tokens[span["token_start"]]["start"], tokens[span["token_end"]]["end"]
            assert edges == (span["start"], span["end"])
        assert "sentence_starts" not in task and len(task["spans"]) == 8


def test_json_lines_have_every_span_once(auxtag, model, wanted):
    run = auxtag("tag", model, save(NOTES), "--format", "jsonl", "--confidence")
    records = list(map(json.loads, run.stdout.splitlines()))
    (spans,) = library.Tagger.load(model).tag_texts(TEXTS[:1])
    found = [span for r in records if r["id"] == NOTES[0]["id"] for span in r["spans"]]
    assert found == [pytest.approx(span.to_dict(), abs=1e-3) for span in spans]
    assert library.tag(model, NOTES) == [record["labels"] for record in records]


@pytest.mark.parametrize("output", ["jsonl", "brat", "webanno"])
def test_each_line_of_running_text_is_a_text(auxtag, model, output):
    text, start, expected = TEXTS[0].replace("\n", "\n\n"), 0, set()
    for line in text.split("\n"):
        spans = triples(library.Tagger.load(model).tag(line))
        expected |= {(start + a, start + b, label) for a, b, label in spans}
        start += len(line) + 1
    Path("a.txt").write_text(text)
    written = auxtag("tag", model, "a.txt", "--text", "--format", output).stdout
    if output == "jsonl":
        spans = (span for line in written.splitlines() for span in json.loads(line)["spans"])
        assert {(s["start"], s["end"], s["label"]) for s in spans} == expected
    else:
        (out := Path("a.ann" if output == "brat" else "a.tsv")).write_text(written)
        assert triples(library.read_corpus(out).train[0].origin.document.spans) == expected


def test_texts_are_streamed(model, monkeypatch):
    record = {"text": "😀\r\n" + TEXTS[0], "spans": [[0, 1, "X"]], "id": 1}
    stream = io.BytesIO((json.dumps(record) + "\n").encode() * 20_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert len(list(islice(library.Tagger.load(model).tag_file("-"), 3))) == 3
    assert stream.tell() < 200_000


def test_suggestions_have_nested_spans(model):
    tagger = library.Tagger.load(model)
    found = library.suggest(tagger, ["Ana left the Bank of Oslo."], format="doccano", count=1)
    spans = [[0, 3, "PER"], [13, 25, "ORG"], [21, 25, "LOC"]]
    assert [(e["text"], e["label"]) for e in found] == [("Ana left the Bank of Oslo.", spans)]
    flat = found[0] | {"label": spans[:2]}  # As doccano imports it, where spans may not overlap.
    with pytest.raises(library.AuxtagError, match="every text is model-labelled"):
        library.read_corpus([flat])


def test_a_spacy_pipeline_has_the_same_spans(model, wanted):
    def in_doc(spans):
        return {(span.start_char, span.end_char, span.label_) for span in spans}

    nlp = spacy.load(library.export(model, to="spacy", out="pipeline").path)
    for doc, spans in zip(nlp.pipe(TEXTS), wanted, strict=True):
        inner = {s for s in spans if any(o[0] < s[0] and s[1] <= o[1] for o in spans)}
        assert in_doc(doc.spans["sc"]) == spans and in_doc(doc.ents) == spans - inner != spans
        assert len(list(doc.sents)) == 4 and doc.text in TEXTS and not doc.user_data

    other = spacy.blank("en")
    tokens = [token.text for token in other(TEXTS[0])]
    other.add_pipe("auxtag", config={"model": str(model)})
    doc = other(TEXTS[0])
    assert [token.text for token in doc] == tokens
    assert any(span.text.endswith("ish") and span.label_ == "LOC" for span in doc.ents)
