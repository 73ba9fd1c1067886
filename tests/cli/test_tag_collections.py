"""A folder of texts, or a table with a column of them, for `tag`, `suggest` and `--unlabelled`."""

import base64
import csv
import gzip
import io
import json
import logging
import random
import re
import sys
import tracemalloc
from itertools import islice
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow
import pytest
import spacy
from pyarrow import parquet

import auxtag as library
from auxtag.formats.text_sample import sample_text
from auxtag.runtime.exported import Exported
from tests.cli.test_tag_documents import documents, triples
from tests.training.test_documents import SETTINGS, notes

IDS = ["007", "1e3", "a/b"]
TEXTS = [note["text"] for note in notes(2, seed=1)] + [' "No," said Ana; she left.\tBye 😀']
ROWS = [
    ["id", "title", "text"],
    *([i, f"Day {i} of it", t] for i, t in zip(IDS, TEXTS, strict=True)),
]
BASE64 = base64.b64encode(random.Random(0).randbytes(15_000)).decode()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collections") / "model"
    splits = {"dev": notes(3, 2), "test": notes(2, 3)}
    library.train(notes(30, 0), **splits, out=folder, epochs=8, **SETTINGS)
    return folder


@pytest.fixture(scope="module")
def tagger(model):
    return library.Tagger.load(model)


@pytest.fixture(params=["documents", "tokens"])
def either(request, model):
    """The folder of a model that cuts text into atoms, or of one that cuts it by rules."""
    old = Path(__file__).parents[1] / "fixtures/format-4/models/with-card"
    return model if request.param == "documents" else old


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, rows=ROWS, *, above="", **dialect):
    """Write a table with its format's own library, or a folder with a file for each row."""
    header, *body = rows
    path = Path(name)
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".parquet":
        parquet.write_table(pyarrow.table(list(zip(*body, strict=True)), names=header), path)
    elif path.suffix == ".jsonl":
        lines = (json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in body)
        path.write_text("".join(lines))
    elif path.suffix:
        written = io.StringIO()
        csv.writer(written, **dialect).writerows(rows)
        content = (above + written.getvalue()).encode()
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    else:
        for row in body:
            (path / row[0]).parent.mkdir(parents=True, exist_ok=True)
            (path / row[0]).write_bytes((row[-1] or "").encode())
    return name


def records(run):
    assert run.status == 0, run.stderr
    return [json.loads(line) for line in run.stdout.split("\n")[:-1]]


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("notes.csv", {}),
        ("notes.csv", {"delimiter": ";", "above": "\ufeffNotes of May\r\n\r\n"}),
        ("notes.csv", {"delimiter": "|", "above": "sep=|\n", "quoting": csv.QUOTE_ALL}),
        ("notes.tsv", {"delimiter": "\t"}),
        ("notes.txt", {}),
        ("notes.csv.gz", {}),
        ("notes.xlsx", {}),
        ("notes.parquet", {}),
        ("notes", {}),
    ],
)
def test_every_collection_gives_a_record_a_document(auxtag, model, tagger, name, how):
    found = records(auxtag("tag", model, save(name, **how), "--confidence"))
    assert [(record["id"], record["text"]) for record in found] == [*zip(IDS, TEXTS, strict=True)]
    wanted = [[span.to_dict() for span in spans] for spans in tagger.tag_texts(TEXTS)]
    assert [record["spans"] for record in found] == wanted and wanted[0]
    assert name == "notes" or found[0]["title"] == "Day 007 of it"
    assert sample_text([name], tokens=999) == sample_text([TEXTS], tokens=999)
    with_ids = [{"id": id_, "text": text} for id_, text in zip(IDS, TEXTS, strict=True)]
    assert library.suggest(tagger, name, count=3) == library.suggest(tagger, with_ids, count=3)
    assert library.tag(tagger, name) == library.tag(tagger, [{"text": text} for text in TEXTS])


@pytest.mark.parametrize(
    ("content", "ids", "texts"),
    [
        (",Body\n0,Ana left.\n1,Bo sang.\n", "01", ["Ana left.", "Bo sang."]),
        ("year,NoteID,story\n9,a,Ana left.\n9,b,Bo sang.\n", "ab", ["Ana left.", "Bo sang."]),
        ("a,Ana left.\nb,Bo sang.\n", "ab", ["Ana left.", "Bo sang."]),
        ('text\nAna, Bo sang.\n""\n"No, Cy."\n', [1, 2, 3], ["Ana, Bo sang.", "", "No, Cy."]),
        ("Ana and Bo\nCy left, too.\n", [1, 2], ["Ana and Bo", "Cy left, too."]),
        ('id, text\na, "Ana, Bo sang."\nid, text\n,\n', "a", ["Ana, Bo sang."]),
        ('id\ttext\na\t"No," said Ana\nb\t"Bo sang\n', "ab", ['"No," said Ana', '"Bo sang']),
        ("id,words,text\na,1,東京は日本の首都です\n", "a", ["東京は日本の首都です"]),
        (f"id,text\na,{'Ana left. ' * 14_000}\n", "a", ["Ana left. " * 14_000]),
        ("id,text\n1,Oslo\n2,Bergen\n3,Ana Ruiz\n", "123", ["Oslo", "Bergen", "Ana Ruiz"]),
    ],
    ids=range(10),
)
def test_the_columns_are_found(auxtag, model, content, ids, texts):
    Path("a.csv").write_text(content, "utf-8")
    found = records(auxtag("tag", model, "a.csv"))
    assert [(r["id"], r["text"]) for r in found] == list(zip(ids, texts, strict=True))


def test_of_two_columns_of_texts_the_user_names_one(auxtag, model):
    save("a.csv", [["question", "reply"], ["Did Ana leave Oslo?", "Bo says that she did."]])
    status, _, message = auxtag("tag", model, "a.csv")
    assert status == 2 and "name one, as in a.csv:reply" in message
    for named in (["a.csv:Question"], ["a.csv", "--column", "1", "--format", "doccano"]):
        assert records(auxtag("tag", model, *named))[0]["text"] == "Did Ana leave Oslo?"
    assert sample_text(["a.csv:reply"], tokens=9).sentences[0][0] == "Bo"
    assert "give one of question, reply" in auxtag("tag", model, "a.csv:body").stderr


@pytest.mark.parametrize(
    "content",
    [
        "text,word,tag\n" + "".join(f"Ana left Oslo.,{w},O\n" for w in ("Ana", "left", "Oslo")),
        "word\ttag\tnotes\nAna\tB-PER\task Bo about it\nleft\tO\t\n.\tO\t\n",
        "id,text,tag\n1,Ana,B-PER\n2,left,O\n",
        "text,pos\nAna,PROPN\nleft,VERB\n.,PUNCT\n",
        "Ana NNP B-PER\nleft VBD O\n",
        "New York\tB-LOC\n",
    ],
)
def test_a_token_a_row_is_no_collection(auxtag, model, content):
    name = "a.csv" if "," in content else "a.tsv"
    Path(name).write_text(content)
    assert auxtag("tag", model, name).stdout.startswith(content.split("\n")[0])


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.jsonl", "a"])
def test_two_bad_documents_among_2000_are_named(auxtag, model, name):
    texts = ["Ana left Oslo."] * 2000
    texts[7], texts[1500] = f"Ana left Oslo.\n{BASE64}", None
    save(name, [["id", "text"], *([f"{n:04}", text] for n, text in enumerate(texts))])
    run = auxtag("tag", model, name)
    found = records(run)
    assert re.findall(r"document '(\d+)'", run.stderr) == ["0007", "1500"]
    assert [r["id"] for r in found if "not_tagged" in r] == ["0007", "1500"]
    assert found.pop(1500)["spans"] == [] and found[7]["text"] == texts[7]
    assert len(found) == 1999 and all(r["spans"] == found[0]["spans"] != [] for r in found)


BAD = [BASE64, "(" * 20_000, "so " * 21_000, "half \ud83d", None, float("nan"), 7]


@pytest.mark.parametrize("output", ["jsonl", "prodigy", "doccano", "label-studio", "webanno"])
def test_no_bad_document_stops_any_output(auxtag, either, output):
    save("a.jsonl", [["text"], *([text] for text in [*BAD, "Ana left Oslo."])])
    status, stdout, stderr = auxtag("tag", either, "a.jsonl", "--format", output)
    assert status == 0 and "Oslo" in stdout
    assert set("14567") <= set(re.findall(r"line (\d)", stderr))


def test_a_file_or_a_row_that_cannot_be_read_is_named(auxtag, model, caplog):
    folder = Path(save("notes"))
    (folder / "old.txt").write_bytes("José left.".encode("latin-1"))
    (folder / ".DS_Store").write_bytes(b"\0")
    save("notes/more.csv")
    run = auxtag("tag", model, folder)
    assert [r["id"] for r in records(run) if "not_tagged" in r] == ["more.csv", "old.txt"]
    assert "--encoding old.txt=cp1252" in run.stderr and len(records(run)) == 5
    caplog.clear()
    assert sample_text([folder], tokens=999).sentences == sample_text([TEXTS], tokens=999).sentences
    assert "old.txt: cannot be read" in caplog.text
    assert auxtag("tag", model, folder, "--encoding", "klingon").status == 2

    Path("a.csv").write_text("id,text\n1,Ana left.\n2,Bo sang, and left.\n3,Cy left.\n")
    assert "line 3, document '2': has more cells" in auxtag("tag", model, "a.csv").stderr


def test_a_named_column_is_tagged_whatever_it_holds(auxtag, model):
    save("a.csv", [["id", "city"], ["1", "Oslo"]])
    save("a.parquet", [["text", "tokens"], ["Oslo", ["Oslo"]]])
    for named in (["a.csv:city"], ["a.csv", "--column", "city"], ["a.parquet:text"]):
        assert records(auxtag("tag", model, *named))[0]["text"] == "Oslo"


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("a.csv", b"\xe9", "not utf-8"),
        ("a.csv", b"\0", "NUL"),
        ("a.jsonl", b"\xe9", "not utf-8"),
        ("a.jsonl", b'"', "not JSON Lines"),
    ],
)
def test_a_bad_line_fails_only_its_own_document(auxtag, model, name, bad, cause):
    path = Path(save(name, [["text", "by"], *(["Ana left Oslo.", by] for by in "A#C")]))
    path.write_bytes(path.read_bytes().replace(b"#", bad))
    run = auxtag("tag", model, name)
    assert ["not_tagged" in record for record in records(run)] == [False, True, False]
    assert cause in run.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n1,José left.\n2,Bo left.\n3,Zoë left.\n".encode("latin-1")),
        ("a.csv", "id,text\n1,Ana left.\n".encode("utf-16")),
        ("a.conll", "Ana O\nJosé O\n".encode("latin-1")),
        ("a.jsonl", '{"tokens": ["Ana"]}\n{"tokens": ["José"]}\n'.encode("latin-1")),
    ],
)
def test_a_file_in_another_encoding_is_an_error(auxtag, model, name, content):
    Path(name).write_bytes(content)
    status, _, message = auxtag("tag", model, name)
    assert status == 2 and f"--encoding {name}=cp1252" in message


def test_a_dangling_link_is_named(auxtag, model):
    Path(save("notes"), "gone.txt").symlink_to("nowhere")
    assert "gone.txt: is left out" in auxtag("tag", model, "notes").stderr


def test_brat_is_refused_with_advice_that_suits_a_table(auxtag, model):
    message = auxtag("tag", model, save("a.csv"), "--format", "brat").stderr
    assert "convert --to brat" in message and "--text" not in message


def test_tagged_sentences_are_gold_only_with_a_warning(auxtag, model):
    Path("a.jsonl").write_text(auxtag("tag", model, save("a.csv"), "--format", "jsonl").stdout)
    assert "may be a model's" in auxtag("stats", "a.jsonl").stderr
    run = auxtag("score", "a.jsonl:labels", "a.jsonl")
    assert run.status == 0 and "may be a model's" not in run.stderr


def test_a_bad_line_of_running_text_is_named(auxtag, either):
    run = auxtag("tag", either, "-", "--text", stdin=f"Ana left.\n\n{BASE64}\nBo sang.\n")
    assert "sang" in run.stdout and re.findall(r"line \d", run.stderr) == ["line 3"]


def test_a_list_of_texts_survives_bad_ones_in_every_export(either, caplog):
    tagger, texts = library.Tagger.load(either), np.array([*BAD, TEXTS[0]], object)
    for each in (tagger, Exported(library.export(either, to="onnx", out="onnx").path)):
        caplog.clear()
        found = each.tag_texts(texts)
        assert found[-1] == tagger.tag_texts(TEXTS[:1])[0] and found[3:7] == [[]] * 4
        assert set("14567") <= set(re.findall(r"text (\d) of 8", caplog.text))
        for table in ({"text": TEXTS}, pyarrow.table({"text": TEXTS})):
            with pytest.raises(library.AuxtagError, match="Give one column"):
                each.tag_texts(table)
    nlp = spacy.load(library.export(either, to="spacy", out="spacy").path)
    assert [doc.text for doc in nlp.pipe([BASE64, "Ana left."])] == [BASE64, "Ana left."]


def test_many_bad_texts_are_counted(tagger, caplog):
    assert tagger.tag_texts([""] * 25) == [[]] * 25
    assert len(caplog.messages) == 21 and caplog.messages[-1].startswith("5 more texts")


@pytest.mark.parametrize("kind", [object, "str", "string"])
def test_a_column_of_pandas_works_as_a_list(tagger, kind):
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"text": [None, *TEXTS]}, index=[9, 4, 4, 0], dtype=kind)
    assert tagger.tag_texts(table["text"]) == [[], *tagger.tag_texts(TEXTS)]
    assert library.suggest(tagger, table["text"]) == library.suggest(tagger, TEXTS)
    assert sample_text([table["text"]], tokens=999) == sample_text([TEXTS], tokens=999)
    for call in (tagger.tag_texts, lambda texts: library.suggest(tagger, texts)):
        with pytest.raises(library.AuxtagError, match="got a DataFrame"):
            call(table)


@pytest.mark.parametrize("output", ["prodigy", "doccano", "label-studio", "webanno", "brat"])
def test_every_format_of_spans_has_confidences_and_reads_back(auxtag, model, tagger, output):
    text = TEXTS[0].split("\n")[0]
    (wanted,) = tagger.tag_texts([text])
    Path("a.txt").write_text(text)
    written = auxtag("tag", model, "a.txt", "--text", "--confidence", "--format", output).stdout
    pattern = r"[\t|](\d\.\d{4})" if output == "webanno" else r'confidence"?:? ([\d.]+)'
    assert set(map(float, re.findall(pattern, written))) == {s.confidence for s in wanted} != set()
    if output == "brat":
        Path("a.ann").write_text(written)
        found = library.read_corpus("a.ann").train[0].origin.document
    elif output == "webanno":
        Path("a.tsv").write_text(written)
        found = library.read_corpus("a.tsv").train[0].origin.document
    else:
        (found,) = documents(written)
    assert triples(found.spans) == triples(wanted)


def test_a_table_is_streamed(tagger, monkeypatch):
    stream = io.BytesIO(b"id,text\n" + b"1,Ana left the Bank of Oslo.\n" * 100_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert len(list(islice(tagger.tag_file("-"), 3))) == 3
    assert stream.tell() < 100_000


def test_a_folder_is_read_a_file_at_a_time(tagger):
    def peak(count):
        save(f"of-{count}", [[], *([f"{n}.txt", "Ana left. " * 900] for n in range(count))])
        tracemalloc.start()
        next(tagger.tag_file(f"of-{count}"))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(300) < 1.2 * peak(30)


def test_long_work_shows_progress(auxtag, model, tagger, monkeypatch, caplog):
    monkeypatch.setattr("auxtag.runtime.streaming.SECONDS_BETWEEN_NOTES", 0)
    for command in ("tag", "suggest"):
        assert " so far" in auxtag(command, model, save("a.csv")).stderr
    with caplog.at_level(logging.INFO):
        tagger.tag_texts(TEXTS)
    assert "3 of 3 texts so far" in caplog.text
