"""What `convert`, `tag` and `suggest` hand to annotation tools, and take back."""

import json
from pathlib import Path

import pytest

import auxtag as library
from auxtag.formats.registry import read_file
from auxtag.formats.source import Source
from auxtag.runtime.schemes import spans

TEXT = " 😀 Ana Ruiz  didn't sing in Zürich.\tThey met Bo\r\nBerg."
SPANS = [(3, 11, "PER"), (28, 34, "LOC"), (45, 53, "PER")]
TASK = {"text": TEXT, "meta": {"page": 3}, "answer": "accept"}
TASK["spans"] = [{"start": start, "end": end, "label": label} for start, end, label in SPANS]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gold.jsonl").write_text(json.dumps(TASK))


def triples(marks):
    return [(span["start"], span["end"], span["label"]) for span in marks]


@pytest.mark.parametrize("out", ["doccano", "label-studio", "a.brat.ann", "a.spacy"])
def test_text_and_offsets_survive_another_tool(auxtag, out):
    flags = () if "." in out else ("--to", out)
    assert auxtag("convert", "gold.jsonl", "--out", out, *flags).status == 0
    task = json.loads(auxtag("convert", out, "--to", "prodigy").stdout)
    assert task["text"] == TEXT and triples(task["spans"]) == SPANS
    assert "." in out or task["meta"] == {"page": 3}


def test_each_tool_gets_offsets_as_it_counts_them(auxtag):
    def written(to):
        return auxtag("convert", "gold.jsonl", "--to", to).stdout

    assert json.loads(written("doccano"))["label"][0] == [4, 12, "PER"]
    assert "1-2\t4-7\tAna\tPER[1]\t\n" in written("webanno")
    (task,) = json.loads(written("label-studio"))
    value = task["annotations"][0]["result"][0]["value"]
    assert value == {"start": 3, "end": 11, "text": "Ana Ruiz", "labels": ["PER"]}
    auxtag("convert", "gold.jsonl", "--to", "brat", "--out", "brat")
    assert Path("brat/train.ann").read_text().endswith("T3\tPER 45 47;49 53\tBo Berg\n")


def test_spacy_itself_reads_what_is_written():
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    library.convert("gold.jsonl", "a.spacy")
    (doc,) = DocBin().from_disk("a.spacy").get_docs(Vocab())
    assert doc.text == TEXT and [(e.start_char, e.end_char, e.label_) for e in doc.ents] == SPANS
    assert len(list(doc.sents)) == 2


def test_spans_of_any_spelling_are_written_and_convert_warns_as_stats_does(auxtag):
    Path("a.txt").write_text("林\tB-NAME\n小\tM-NAME\n雨\tE-NAME\n在\tO\n京\tS-LOC\n的\tX\n")
    run = auxtag("convert", "a.txt", "--to", "doccano")
    assert json.loads(run.stdout)["label"] == [[0, 5, "NAME"], [8, 9, "LOC"]]
    assert "'X'" in run.stderr and run.stderr == auxtag("stats", "a.txt").stderr


def test_convert_takes_a_key_of_misc(auxtag):
    Path("a.conllu").write_text("1\tAna\t_\tPROPN\t_\t_\t_\t_\t_\tname=B-PER\n\n")
    assert auxtag("convert", "a.conllu:name").stdout == "Ana\tB-PER\n\n"


def test_a_treebank_keeps_its_text(auxtag):
    words = enumerate([("Ana", "B-PER"), ("'s", "O"), ("!", "O")], 1)
    rows = "".join(f"{n}\t{word}\t_\t_\t{label}\t_\t_\t_\t_\t_\n" for n, (word, label) in words)
    Path("a.conllu").write_text(f"# text = Ana's !\n{rows}\n# text = Other words\n{rows}\n")
    found = map(
        json.loads, auxtag("convert", "a.conllu:xpos", "--to", "doccano").stdout.splitlines()
    )
    assert [(e["text"], e["label"]) for e in found] == [
        (text, [[0, 3, "PER"]]) for text in ("Ana's !", "Ana 's !")
    ]


def test_tag_keeps_a_tools_format_text_and_keys(auxtag, trained):
    fresh = {"text": "They met Bo Berg in  Oslo.", "id": 2}
    Path("tasks.jsonl").write_text(f"{json.dumps(TASK)}\n{json.dumps(fresh)}\n")
    first, second = map(json.loads, auxtag("tag", trained[1], "tasks.jsonl").stdout.splitlines())
    assert (first["text"], first["meta"]) == (TEXT, TASK["meta"]) and "answer" not in first
    wanted = [(s.start, s.end, s.label) for s in trained[0].tagger.tag(fresh["text"])]
    assert second.items() > fresh.items() and triples(second["spans"]) == wanted != []


@pytest.mark.parametrize("tool", ["prodigy", "doccano", "label-studio", "webanno", "brat"])
def test_running_text_is_tagged_for_each_tool(auxtag, trained, tool):
    text = "😀 They met Bo Berg.  It rained.\r\n\r\nAna Ruiz sang in Oslo."
    Path("a.txt").write_bytes(text.encode())
    out = Path("a.ann" if tool == "brat" else "tagged")
    out.write_bytes(auxtag("tag", trained[1], "a.txt", "--text", "--format", tool).stdout.encode())
    file = read_file(Source(out))
    found = [(span.text, span.label) for d in file.documents(file.fields[-1]) for span in d.spans]
    assert found == [(span.text, span.label) for span in trained[0].tagger.tag(text)] != []


def test_only_suggestions_that_a_person_changed_or_accepted_are_gold(trained, sample, caplog):
    def reviewed(records):
        corpus = library.read_corpus(records)
        assert len(corpus.unreviewed) == 3
        return {sentence.origin.document.text for sentence in corpus.train}

    def suggested(tool):
        return library.suggest(trained[1], sample, count=5, format=tool)

    a, b, *others = suggested("prodigy")
    texts, changed = {a["text"], b["text"]}, [[0, 1, "NEW"]]
    assert reviewed([a | {"answer": "accept"}, b | {"spans": changed}, *others]) == texts
    a, b, *others = suggested("doccano")
    assert reviewed([a | {"reviewed": True}, b | {"label": changed}, *others]) == texts
    assert caplog.text.count("that nobody changed or accepted") == 2 == len(caplog.records)
    a, b, *others = suggested("label-studio")
    assert reviewed([*(t | {"annotations": t["predictions"]} for t in (a, b)), *others]) == texts


@pytest.mark.parametrize("tool", ["prodigy", "doccano", "label-studio"])
def test_tagged_texts_are_converted_and_scored_but_are_never_gold(auxtag, trained, tool):
    Path("a").write_text(auxtag("tag", trained[1], "gold.jsonl", "--format", tool).stdout)
    f1 = library.score("gold.jsonl", "a").span_f1
    assert "B-PER" in auxtag("convert", "a").stdout and f1 > 0
    for to in ("prodigy", "doccano", "label-studio"):
        library.convert("a", to, to=to)
        assert library.score("gold.jsonl", to).span_f1 == f1
        assert library.score(f"{to}:predictions", "a").span_f1 == 100
        for command in (["train", to, "--out", "model"], ["score", to, "a"]):
            run = auxtag(*command)
            assert run.status == 2 and "every text is model-labelled" in run.stderr


def test_a_later_suggestion_does_not_replace_an_answer(auxtag, trained):
    task = TASK | {"_input_hash": 1, "spans": TASK["spans"][:1]}
    Path("a.jsonl").write_text(json.dumps(task))
    tagged = json.loads(auxtag("tag", trained[1], "a.jsonl").stdout)
    assert library.read_corpus([task, tagged]).train == library.read_corpus([task]).train


def test_label_studio_gets_the_names_of_the_users_project(auxtag, trained, tiny_flags):
    def names(run):
        (task, *_) = json.loads(run.stdout)
        (region, *_) = task["predictions"][0]["result"]
        return region["from_name"], region["to_name"], *task["data"].keys() - {"id", "start"}

    value = {"start": 0, "end": 3, "text": "Ana", "labels": ["PER"]}
    done = [{"result": [{"from_name": "ner", "to_name": "shown", "value": value}]}]
    tasks = [{"data": {"body": f"Ana met Bo Berg {n}"}, "annotations": done} for n in range(60)]
    Path("a.json").write_text(json.dumps(tasks))
    Path("a.txt").write_text("Ana met Bo Berg 7")
    auxtag("train", "a.json", "--out", "model", *tiny_flags)
    for command in (
        ["tag", "model", "a.txt", "--text"],
        ["suggest", "model", "a.txt"],
        ["suggest", trained[1], "a.json"],
    ):
        assert names(auxtag(*command, "--format", "label-studio")) == ("ner", "shown", "body")


def test_suggestions_that_were_corrected_are_a_corpus(auxtag, trained, sample):
    suggested = auxtag("suggest", trained[1], sample, "--count", 30, "--format", "doccano").stdout
    examples = [json.loads(line) for line in suggested.splitlines()]
    corrected = (e | {"id": 1, "label": [[0, len(e["text"]), "ALL"]]} for e in examples)
    Path("back.jsonl").write_text("\n".join(map(json.dumps, corrected)))
    found = library.read_corpus("back.jsonl").train
    assert [" ".join(s.tokens) for s in found] == [example["text"] for example in examples]
    assert all(spans(s.labels) == [(0, len(s.tokens), "ALL")] for s in found)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["convert", "gold.jsonl", "--to", "spacy"], "give --out"),
        (["convert", "gold.jsonl", "--to", "brat", "--out", "a.txt"], "end the name in .ann"),
        (["convert", "gold.jsonl", "--to", "doccano", "--column", "x"], "one layer"),
        (["tag", "MODEL", "gold.jsonl", "--format", "brat"], "a text file beside them"),
    ],
    ids=range(4),
)
def test_what_a_tool_cannot_hold_is_refused(auxtag, trained, arguments, told):
    run = auxtag(*(trained[1] if word == "MODEL" else word for word in arguments))
    assert run.status == 2 and told in run.stderr and not run.stdout


def test_a_task_of_label_studio_goes_back_to_its_project(auxtag, trained):
    value = {"start": 0, "end": 3, "text": "Ana", "labels": ["PER"]}
    region = {"from_name": "ner", "to_name": "body", "type": "labels", "value": value}
    task = {"id": 77, "meta": {"k": 1}, "data": {"body": "Ana sang", "text": "keep me"}}
    Path("a.json").write_text(json.dumps([task | {"annotations": [{"result": [region]}]}]))
    (found,) = json.loads(auxtag("convert", "a.json", "--to", "label-studio").stdout)
    assert found == task | {"annotations": [{"result": [region | {"id": "span0"}]}]}
    (found,) = json.loads(auxtag("tag", trained[1], "a.json").stdout)
    assert found.items() > task.items()
    found = json.loads(auxtag("convert", "a.json", "--to", "doccano").stdout)
    assert (found["id"], found["text"], found["original_text"]) == (77, "Ana sang", "keep me")


@pytest.mark.parametrize("name", ["doccano.jsonl", "prodigy.jsonl", "a.ann"])
def test_relations_are_not_dropped_silently(auxtag, name):
    related = {"text": "Ana", "relations": [{"type": "x"}]}
    Path("doccano.jsonl").write_text(json.dumps(related | {"entities": [[0, 3, "PER"]]}))
    Path("prodigy.jsonl").write_text(json.dumps(TASK | {"relations": [{"label": "x"}]}))
    Path("a.txt").write_text("Ana")
    Path("a.ann").write_text("T1\tPER 0 3\tAna\nR1\tIs Arg1:T1 Arg2:T1\n")
    assert "leaves out the relations" in auxtag("convert", name, "--to", "doccano").stderr


@pytest.mark.parametrize(
    "name", ["prodigy.jsonl", "label-studio.json", "doccano.jsonl", "webanno.tsv"]
)
def test_what_tag_writes_can_be_scored(auxtag, trained, name):
    gold = Path(__file__).parents[1] / "fixtures/inputs" / name
    Path(name).write_text(auxtag("tag", trained[1], gold).stdout)
    documents = dict.fromkeys(s.origin.document for s in library.read_corpus(gold).train)
    wanted = {(d.text, span) for d in documents for span in d.spans}
    found = {(d.text, span) for d in documents for span in trained[0].tagger.tag(d.text)}
    f1 = 200 * len(wanted & found) / (len(wanted) + len(found))
    assert library.score(gold, name).span_f1 == pytest.approx(f1)


def test_predicted_spans_are_laid_on_the_sentences_of_gold():
    def write(name, *examples):
        rows = ({"text": text, "label": found} for text, found in examples)
        Path(name).write_text("\n".join(map(json.dumps, rows)))
        return name

    love, rain = "I love Yahoo! Mail a lot.", ("Bo left. It rained.", [[0, 2, "PER"]])
    gold = write("a.jsonl", (love, [[7, 18, "ORG"]]), rain)
    found = write("b.jsonl", ("New", []), (rain[0], [[0, 11, "PER"]]), (love, [[7, 12, "ORG"]]))
    scores = library.score(gold, found)
    assert scores.span_f1 == 0 and scores.accuracy == pytest.approx(100 * 9 / 14)
    with pytest.raises(library.AuxtagError, match=r"line 1: .* no prediction for the text 'I love"):
        library.score(gold, write("c.jsonl", rain))
