import pytest

from auxtag import AuxtagError, derive, read_corpus

NAMES = [
    (["Ana", "Ruiz", "Bo", "left", "Oslo"], ["B-PER", "I-PER", "B-PER", "O", "B-LOC"]),
    (["ana", "left"], ["O", "O"]),
]


def labels(task, source=NAMES):
    return [list(sentence.labels) for sentence in derive(task, source).train]


def test_regression_labels_are_logarithms_of_counts():
    assert labels("freqbin:regression")[1] == ["0.000", "0.301"]


def test_neighbours_are_in_lower_case_and_rare_ones_are_one_label():
    assert labels("next-word") == [["RARE", "RARE", "left", "RARE", "EDGE"], ["left", "EDGE"]]
    assert labels("previous-word")[1] == ["EDGE", "ana"]


@pytest.mark.parametrize("task", ["contains", "contains:LOC", "contains:I-PER"])
def test_a_sentences_label_stands_on_its_first_token(task):
    assert labels(task) == [["yes", None, None, None, None], ["no", None]]


def test_boundaries_keep_neighbouring_spans_apart():
    assert labels("boundaries")[0] == ["B-span", "I-span", "B-span", "O", "B-span"]


@pytest.mark.parametrize("separator", ["\t", ",", ";", "  "])
def test_a_mapping_names_whole_labels_or_span_types(tmp_path, separator):
    rows = ["\ufefffine coarse", "", "PER name", "B-LOC B-place", ""]
    (tmp_path / "map.txt").write_bytes("\r\n".join(rows).replace(" ", separator).encode())
    assert labels(f"coarse:{tmp_path}/map.txt")[0] == ["name", "name", "name", "O", "B-place"]


def test_supersenses_turn_into_semtraits_exactly(data):
    task = f"coarse:{data}/semtraits/supersense-to-trait.tsv"
    ours, theirs = derive(task, data / "supersenses"), read_corpus(data / "semtraits")
    assert (ours.sentences, ours.outside) == (theirs.sentences, theirs.outside)


def test_a_function_labels_from_python_or_from_a_file(tmp_path):
    (tmp_path / "mine.py").write_text("def size(tokens):\n    return map(len, tokens)\n")
    assert labels(f"python:{tmp_path}/mine.py:size")[1] == ["3", "4"]
    assert labels(lambda tokens: [t[0] if t.islower() else None for t in tokens])[1] == ["a", "l"]


@pytest.mark.parametrize(
    "text",
    [
        'Label;ID;Text\nglad;1;"Sun; at last!"\n;;\nsad;2;It rains\n',
        "glad\tSun; at last!\nsad\tIt rains",
        '"Sun; at last!", glad\nIt rains, sad\n',
    ],
)
def test_sentence_labels_come_from_a_table(tmp_path, text):
    (tmp_path / "mood.csv").write_text(text)
    first, second = derive("sentence-labels", tmp_path / "mood.csv").train
    assert first.tokens == ("Sun", ";", "at", "last", "!")
    assert (first.labels[0], second.labels) == ("glad", ("sad", None))


@pytest.mark.parametrize(
    ("task", "content", "message"),
    [
        ("contains:ORG", "", "give one of LOC, PER"),
        ("coarse:{}", "PER name\n", "no row for 1 labels.*B-LOC"),
        ("coarse:{}", "PER a\nLOC b\nPER c\n", "line 3: PER is already mapped to a"),
        ("coarse:{}", "PER,a\nLOC,b,c\n", "line 2: expected a label and its coarser"),
        ("python:{}:f", "def f(tokens): return 'x'", "a label for each of the 5 tokens"),
        ("python:{}:f", "\ndef f(t): return t[9]", "failed on 'Ana Ruiz.*IndexError.*line 2"),
        ("python:{}:f", "import no_such_module", "cannot be run"),
        ("python:{}:g", "", "defines no function g"),
        ("boundaries:x", "", "expected boundaries"),
    ],
)
def test_mistakes_are_named(tmp_path, task, content, message):
    (tmp_path / "file.py").write_text(content)
    with pytest.raises(AuxtagError, match=message):
        derive(task.format(tmp_path / "file.py"), NAMES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tweet,mood\nSun at last,+\nIt rains,-\nIt pours,-", "may be a header"),
        ("text,label", "no sent"),
    ],
)
def test_a_header_is_never_taken_for_a_sentence(tmp_path, content, message):
    (tmp_path / "mood.csv").write_text(content)
    with pytest.raises(AuxtagError, match=message):
        derive("sentence-labels", tmp_path / "mood.csv")


def test_tables_as_excel_and_macos_save_them(tmp_path):
    (tmp_path / "map.csv").write_bytes("sep=;\r\nCAFE\u0301;place\r\n".encode())
    (mapped,) = derive(f"coarse:{tmp_path / 'map.csv'}", [(["Sol"], ["CAFÉ"])]).train
    assert mapped.labels == ("place",)
    (tmp_path / "mood.csv").write_text("My survey,\n,\nLabel,Sentence\nglad,Sun\n")
    (sentence,) = derive("sentence-labels", tmp_path / "mood.csv").train
    assert (sentence.tokens, sentence.labels) == (("Sun",), ("glad",))
