import csv
import datetime
import gzip
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import auxtag
from auxtag.data.corpus import Sentence
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.tables import find_separator
from auxtag.formats.registry import open_file
from auxtag.formats.source import Source
from auxtag.formats.unlabelled import pieces_in

EXPECTED = (
    Sentence(["None", "NA", ",", "007"], ["B-X", "I-X", "O", "O"]),
    Sentence(["TRUE", '"', ";", "2020-01-02"], ["O", "O", "O", "B-Y"]),
)
ROWS = [
    (s, i, token, label)
    for s, sentence in enumerate(EXPECTED)
    for i, (token, label) in enumerate(zip(sentence.tokens, sentence.labels, strict=True))
]
WITH_IDS = [[s, token, label] for s, _, token, label in ROWS]
PAIRS = [row[1:] for row in WITH_IDS]
TABLES = {
    "IDs": [["sentence_id", "words", "labels"], *WITH_IDS],
    "IDs at the start": [
        ["Sentence #", "Word", "Tag"],
        *([None if i else f"Sentence: {s}", token, label] for s, i, token, label in ROWS),
    ],
    "IDs and no header": WITH_IDS,
    "IDs under another heading": [["Satz", "Wort", "Etikett"], *WITH_IDS],
    "IDs last": [["tag", "word", "sent"], *(row[::-1] for row in WITH_IDS)],
    "an index": [["", "id", "token", "ner"], *([n, *row] for n, row in enumerate(WITH_IDS))],
    "a title": [["My labels", None, None], [], ["sentence", "token", "label"], *WITH_IDS],
    "IDs and a space": [["sentence", "word", "tag"], [0, " ", "O"], *WITH_IDS, [], []],
    "blank rows": [["token", "label"], *PAIRS[:4], [None, None], *PAIRS[4:]],
    "blank rows and no header": [*PAIRS[:4], [], *PAIRS[4:]],
}


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return "\ufeff" + text.getvalue()


def workbook(tmp_path, *sheets, formats=None):
    book = openpyxl.Workbook()
    for sheet, rows in ((book.create_sheet(), rows) for rows in sheets):
        for row in rows:
            sheet.append(row)
    for cell, number_format in (formats or {}).items():
        sheet[cell].number_format = number_format
    saved = io.BytesIO()
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "labels.xlsx", "w") as new:
        for name in old.namelist():  # Excel marks a cell that is a space, and openpyxl does not.
            new.writestr(name, old.read(name).replace(b"<t> <", b'<t xml:space="preserve"> <'))
    return tmp_path / "labels.xlsx"


def tag(path, label):
    file = open_file(Source(path))
    return "".join(file.tagged(p, {"task": [label] * len(p.tokens)}) for p in file.stream())


@pytest.mark.parametrize("form", [",", ";", "\t", "xlsx"])
@pytest.mark.parametrize("name", TABLES)
def test_each_table_is_read_tagged_and_scored(write, tmp_path, name, form):
    rows = TABLES[name]
    path = workbook(tmp_path, rows) if form == "xlsx" else write(as_csv(rows, form))
    assert auxtag.read_corpus(path).train == EXPECTED
    assert auxtag.score(path, write(tag(path, "B-Y"), "tagged")).span_f1 == 20


@settings(max_examples=30)
@given(st.lists(st.lists(st.text('a,;"#0é|', min_size=1, max_size=3), min_size=1), min_size=1))
def test_whatever_the_csv_module_writes_reads_back(tmp_path_factory, sentences):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    rows = ([s, token, "O"] for s, tokens in enumerate(sentences) for token in tokens)
    path.write_bytes(as_csv([["sentence", "word", "tag"], *rows]).encode())
    assert [list(s.tokens) for s in auxtag.read_corpus(path).train] == sentences


def test_tagging_adds_a_cell_that_stays_text(write):
    path = write("sep=;\r\nsentence;word\r\n1;a\r\n;\r\n2;b")
    tagged = tag(path, "=1;2")
    assert tagged == 'sep=;\r\nsentence;word;task\r\n1;a;"\'=1;2"\r\n;\r\n2;b;"\'=1;2"'
    assert auxtag.read_corpus(write(tagged)).train[1] == Sentence(["b"], ["=1;2"])


def test_documents_and_a_comma_without_quotes(write):
    path = write("doc_id,sentence_id,word,tag\na,1,Hi,O\na,1,,,O\na,2,Bo,B-X\nb,2,Yes,O\n")
    found = [(s.document, *s.tokens) for s in auxtag.read_corpus(path).train]
    assert found == [(0, "Hi", ","), (0, "Bo"), (1, "Yes")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("word,tag\na,O\n1,000,O\nb,O\n", "line 3: expected 2 columns"),
        ("word,tag\na,O\n,O\n", "line 3: the token's cell is empty"),
        ('word,tag\na,O\n",O\nb,O\n",O\n', "line 3: .*quotation marks"),
        ("text,labels\nAna sang well,B-PER O O\n", "a sentence a row"),
        ("sentence_id,tag\n1,B-PER\n1,O\n2,O\n", "line 1: .*no column of words"),
        ("sentence,word\n1,a\n", "no labels"),
    ],
)
def test_refusals(write, content, cause):
    with pytest.raises(AuxtagError, match=cause):
        auxtag.read_corpus(write(content))


def test_a_table_without_breaks_is_refused_before_its_end(write):
    packed = gzip.compress(b"word,tag\n" + b"a,O\n" * 100_000)
    with pytest.raises(AuxtagError, match=r"line 2: .*limit of 20,000"):
        auxtag.read_corpus(write(packed + b"never read", "a.csv.gz"))


@pytest.mark.parametrize(
    ("content", "separator"),
    [
        ("a;0,5\nb;1,5\n", ";"),
        ("a;b,X\nc;d;e,Y\nf;g;h;i,X\n", ","),
        ("a,X|Y\nb,Y|Z\n", ","),
        ("a, b|X\nc, d, e|Y\nf, g, h, i|X\n", "|"),
        ('"a;b",X\n"c;d",Y\n', ","),
        ("he said, 'no', twice;X\nor, 'yes', once;Y\n", ";"),
        ("a, b\tX\nc, d\t\tY\n", "\t"),
        ("My title\na,X\nb,Y\n", ","),
        ("a X\n, O\nb Y\n", None),
        ("\n", None),
    ],
)
def test_the_separator_is_told_from_signs_within_cells(content, separator):
    assert find_separator(content.splitlines()) == separator


def test_cells_that_are_not_text_are_read_as_their_values(tmp_path, caplog):
    values = ["007", 7, 2.5, 1000, 0.1 + 0.2, True, datetime.date(2020, 1, 2)]
    path = workbook(tmp_path, [["notes"]], [[v, "O"] for v in values], formats={"A2": "000"})
    (sentence,) = auxtag.read_corpus(path).train
    assert sentence.tokens == ("007", "7", "2.5", "1000", "0.3", "TRUE", "2020-01-02")
    assert "line 2: a number or a date is read as '7' (6 in all)" in caplog.text
    assert "only the sheet 'Sheet2' is read" in caplog.text


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#NAME?", "#DIV/0!", "#VALUE!"])
def test_an_error_cell_is_read_as_shown_and_ends_no_sentence(tmp_path, caplog, error):
    rows = [["a", "X"], [error, error], [error, "Y"], ['<c t="e">', "X"]]
    path = workbook(tmp_path, rows)
    assert openpyxl.load_workbook(path).worksheets[-1]["A2"].data_type == "e"
    assert auxtag.read_corpus(path).train == (Sentence(*zip(*rows, strict=True)),)
    assert f"line 2: a cell that shows the error {error} is read as that text (3 " in caplog.text


def test_a_far_cell_that_is_only_formatted_adds_no_rows(tmp_path):
    rows = [[f"w{number}", "O"] for number in range(20)]
    path = workbook(tmp_path, rows, formats={"XFD1048576": "0.00"})
    assert auxtag.read_corpus(path).train == (Sentence(*zip(*rows, strict=True)),)


def test_a_far_cell_with_a_value_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "a"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(AuxtagError, match="copy its table into a new"):
        auxtag.read_corpus(tmp_path / "far.xlsx")


@pytest.mark.parametrize(
    ("content", "pieces"),
    [
        ("sentence,word,tag\nNo 1,Hi,O\nNo 1,Bo,B-X\nNo 2,Yes,O\n", [("Hi", "Bo"), ("Yes",)]),
        ("Hi|O Bo|B-X\nYes|O\n", [("Hi", "Bo"), ("Yes",)]),
        ("Hi, Bo\nYes, I do\n", ["Hi, Bo", "Yes, I do"]),
    ],
)
def test_as_unlabelled_text_they_give_their_tokens(write, content, pieces):
    found = filter(None, pieces_in([Source(write(content))]))
    assert [piece.strip() if isinstance(piece, str) else piece for piece in found] == pieces


@pytest.mark.parametrize("header", ["word,tag\n", "sentence_id,word,tag\n", ""])
def test_a_sentence_past_the_limit_is_refused_before_the_rest_is_unpacked(
    write, monkeypatch, header
):
    row = "1,Ana,B-PER\n" if "sentence" in header else "Ana,B-PER\n"
    path = write(gzip.compress((header + row * 2_000_000).encode(), 1), "a.csv.gz")
    decoded, read = Source._decoded, []

    def counted(*arguments):
        for line in decoded(*arguments):
            read.append(line)
            yield line

    monkeypatch.setattr(Source, "_decoded", counted)
    with pytest.raises(AuxtagError, match="more tokens than the limit of 20,000"):
        auxtag.read_corpus(path)
    assert 20_000 < len(read) < 50_000
