"""Each tool's exports, as its documentation or its source gives them."""

import json

import pytest

from auxtag import AuxtagError, read_corpus
from auxtag.formats.source import Source
from auxtag.formats.unlabelled import pieces_in

TEXT, WANTED = "Ana Ruiz left Oslo", ["Ana/B-PER Ruiz/I-PER left/O Oslo/B-LOC"]
SPANS = [(0, 8, "PER"), (14, 18, "LOC")]
NAMED_ENTITY = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value\n"
WEBANNO = (
    f"#FORMAT=WebAnno TSV 3.3\n{NAMED_ENTITY}\n\n#Text={TEXT}\n1-1\t0-3\tAna\t*[1]\tPER[1]\t\n"
    "1-2\t4-8\tRuiz\t*[1]\tPER[1]\t\n1-3\t9-13\tleft\t_\t_\t\n1-4\t14-18\tOslo\t*\tLOC\t\n"
)
BRAT = "T1\tPER 0 8\tAna Ruiz\nT2\tLOC 14 18\tOslo\nR1\tFrom Arg1:T1 Arg2:T2\n#1\tNote T1\tfine\n"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def objects(spans=SPANS, start="start", end="end"):
    return [{start: a, end: b, "label": label} for a, b, label in spans]


def regions(spans=SPANS, text=TEXT):
    return [{"start": a, "end": b, "text": text[a:b], "labels": [label]} for a, b, label in spans]


def annotation(spans=SPANS, name="label", **keys):
    return {"result": [{"from_name": name, "value": value} for value in regions(spans)], **keys}


def read(source, split="train"):
    sentences = getattr(read_corpus(source), split)
    return [" ".join(map("{}/{}".format, s.tokens, s.labels)) for s in sentences]


EXPORTS = {
    "prodigy": lines({"text": TEXT, "spans": objects(), "answer": "accept"}),
    "doccano": lines({"id": 1, "text": TEXT, "label": [[0, 9, "PER"], [14, 18, "LOC"]]}),
    "doccano 1.0": lines({"text": TEXT, "labels": SPANS, "meta": {}}),
    "doccano 1.4": lines({"data": TEXT, "label": [[0.0, 8.0, "PER"], SPANS[1]]}),
    "doccano with intents": lines({"text": TEXT, "cats": ["travel"], "entities": SPANS}),
    "doccano with relations": lines(
        {"text": TEXT, "entities": objects(SPANS, "start_offset", "end_offset"), "relations": []}
    ),
    "label studio": json.dumps([{"data": {"text": TEXT}, "annotations": [annotation()]}], indent=1),
    "label studio, another key": json.dumps(
        [{"data": {"url": "x" * 99, "review": TEXT}, "completions": [annotation()]}]
    ),
    "label studio json-min": json.dumps([{"text": TEXT, "id": 1, "ner": regions()}]),
    "webanno": WEBANNO,
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_sentence(write, name):
    for content in (EXPORTS[name], "\ufeff" + EXPORTS[name].replace("\n", "\r\n")):
        path = write(content, "export")
        assert read(path) == WANTED
        (piece,) = filter(None, pieces_in([Source(path)]))
        assert piece in (TEXT, tuple(TEXT.split()))


def test_prodigy_leaves_out_what_was_not_accepted_and_keeps_its_own_tokens(write, caplog):
    tokens = [{"start": 0, "end": 5}, {"start": 5, "end": 6}, {"start": 6, "end": 10}]
    tasks = lines(
        {"text": "Nobody came", "spans": objects([(0, 6, "PER")]), "answer": "reject"},
        {"text": "Unsure", "answer": "ignore"},
        {"text": "Not seen"},
        {"text": "It rained", "answer": "accept"},
        {"text": "a.k.a\nBo-B", "tokens": tokens, "spans": objects([(0, 10, "X")])},
    )
    assert read(write(tasks)) == ["It/O rained/O", "a.k.a/B-X Bo-B/I-X"]
    for line, reason in enumerate(["rejected", "ignored"], 1):
        assert f"line {line}: left out, as it is {reason} (1 in all)" in caplog.text
    assert "line 3: is not annotated" in caplog.text
    assert [document.text for document in read_corpus(write(tasks)).unreviewed] == ["Not seen"]


def test_of_several_annotations_the_latest_is_read(write, caplog):
    early, late = {"created_at": "2024-01-01"}, {"created_at": "2024-02-01"}
    task = {"text": TEXT, "_input_hash": 7}
    minimal = {"text": TEXT, "id": 1, "annotator": 1, "annotation_id": 1}
    full = [
        [annotation(**late), annotation([], **early), annotation([], was_cancelled=True)],
        [annotation(ground_truth=True, **early), annotation([], **late)],
    ]
    for content in (
        lines(task | {"spans": objects([(9, 13, "PER")])}, task | {"spans": objects()}),
        json.dumps([minimal | late | {"label": regions()}, minimal | early]),
        *(json.dumps([{"data": {"text": TEXT}, "annotations": found}]) for found in full),
    ):
        caplog.clear()
        assert read(write(content)) == WANTED and "annotated more than once" in caplog.text


def test_label_studio_tells_no_span_from_no_annotation(write, caplog):
    def task(text, *annotations, **keys):
        return {"data": {"text": text}, "annotations": annotations, **keys}

    guessed = task(TEXT, predictions=[annotation()])
    skipped = task("Skipped", annotation([], was_cancelled=True))
    tasks = [task(TEXT, annotation()), task("It rained", annotation([])), guessed, skipped]
    assert read(write(json.dumps(tasks))) == [*WANTED, "It/O rained/O"]
    assert "item 3: is not annotated" in caplog.text
    assert "item 4: left out, as it is cancelled" in caplog.text
    with pytest.raises(AuxtagError, match="FILE:predictions"):
        read(path := write(json.dumps([guessed])))
    assert read(f"{path}:predictions") == WANTED


def test_an_array_may_be_one_line_past_the_limit(write, monkeypatch):
    monkeypatch.setattr("auxtag.runtime.limits.LINE_CHARACTERS", 50)
    assert read(write(EXPORTS["label studio json-min"])) == WANTED


def test_brat_is_a_pair_or_a_folder_of_pairs(write, tmp_path, caplog):
    for folder in ("all", "split/train", "split/test"):
        for name, text, spans in (("a", TEXT, BRAT), ("b", "It rained", ""), ("c", "New", None)):
            write(text, f"{folder}/{name}.txt")
            if spans is not None:
                write(spans, f"{folder}/{name}.ann")
    assert read(tmp_path / "all/a.ann") == WANTED
    assert read(tmp_path / "all") == read(tmp_path / "split", "test") == [*WANTED, "It/O rained/O"]
    assert "c.txt: is not annotated" in caplog.text


def test_a_discontinuous_span_is_one_span_a_part_unless_a_line_broke_it(write, caplog):
    write("left and right lung\nof Ana\nRuiz", "a.txt")
    path = write("T1\tORGAN 0 4;15 19\tleft lung\nT2\tPER 23 26;27 31\tAna Ruiz\n", "a.ann")
    assert read(path) == ["left/B-ORGAN and/O right/O lung/B-ORGAN", "of/O Ana/B-PER Ruiz/I-PER"]
    assert "1 of the 2 spans had gaps" in caplog.text


def test_webanno_has_layers_stacks_escapes_and_parts_of_tokens(write, caplog):
    rows = [
        "#FORMAT=WebAnno TSV 3.2",
        "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue",
        "#T_SP=webanno.custom.Frame|ROLE_webanno.custom.Frame:Roles_Link|webanno.custom.Lu|name",
        "#T_RL=webanno.custom.Link|kind|BT_webanno.custom.Frame\n\n",
        "#Text=😊 Ms.\n#Text=Haag \\\\",
        "1-1\t0-2\t😊\tSYM\t_\t_\t*\t_\t_",
        "1-2\t3-6\tMs.\tNNP\t_\t_\tA\\_B\\|C[1]|part[2]\t_\t_",
        "1-3\t7-11\tHaag\tNNP\t_\t_\tA\\_B\\|C[1]\tof\t1-2",
        "1-4\t12-13\t\\\t_\t_\t_\t_\t_\t_\n",
        "#Sentence.id=s2\n#Text=plays",
        "2-1\t14-19\tplays\tVBZ\t_\t_\t_\t_\t_",
        "2-1.1\t14-18\tplay\t_\t_\t_\tact\t_\t_",
    ]
    path = write("\n".join(rows), "a.tsv")
    assert read(path) == ["😊/None Ms./B-A_B|C Haag/I-A_B|C \\/O", "play/B-act s/O"]
    assert "had no label" in caplog.text
    spans = [(s.text, s.label) for s in read_corpus(path).train[0].origin.document.gold]
    assert spans == [("Ms.\nHaag", "A_B|C"), ("Ms.", "part"), ("play", "act")]
    assert read(f"{path}:POS.PosValue") == ["😊/SYM Ms./NNP Haag/NNP \\/None", "plays/VBZ"]


def test_spacy_gives_entities_groups_and_tags(tmp_path, caplog):
    from spacy.tokens import Doc, DocBin, Span
    from spacy.vocab import Vocab

    vocab, path = Vocab(), tmp_path / "a.spacy"
    doc = Doc(
        vocab,
        words=["Ana", "sang", "\n", "Bo", "too"],
        ents=["B-PER", "O", "O", "B-PER", None],
        pos=["PROPN", "VERB", "SPACE", "PROPN", "ADV"],
        sent_starts=[True, False, True, False, False],
    )
    doc.spans["sc"] = [Span(doc, 0, 2, "EVENT")]
    DocBin(docs=[doc, Doc(vocab, words=["New"])]).to_disk(path)
    assert read(path) == ["Ana/B-PER sang/O", "Bo/B-PER too/None"]
    assert "document 2: is not annotated" in caplog.text
    assert read(f"{path}:sc") == ["Ana/B-EVENT sang/I-EVENT", "Bo/O too/O"]
    assert read(f"{path}:pos") == ["Ana/PROPN sang/VERB", "Bo/PROPN too/ADV"]


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("a.jsonl", lines({"text": "Hi"}), "every item is not annotated"),
        ("a.jsonl", lines({"text": "Hi", "label": [[0, 3, "X"]]}), "line 1: .* has 2 characters"),
        ("a.jsonl", lines({"text": "Hi", "label": [[0, 2, 7]]}), "the labels' names"),
        ("a.jsonl", lines({"text": "Hi", "spans": [{"start": 0}]}), "a start, an end and a label"),
        ("a.jsonl", EXPORTS["prodigy"] + '{"text": \n', "line 2: is not JSON"),
        ("a.jsonl", EXPORTS["doccano"] + '{"text": "\\ud800"}', "line 2: .* whole characters"),
        ("a.json", EXPORTS["label studio"][:-1], "is not JSON"),
        ("a.json", EXPORTS["label studio"].replace("left", "met"), "item 1: the offsets 14 to 18"),
        ("a.tsv", WEBANNO.replace("\tleft", "\tmet"), "line 8: the token 'met'"),
        ("a.tsv", WEBANNO.split("1-4")[0], "ends before the rows of 'Oslo'"),
        ("a.ann", BRAT.replace("\tOslo", "\tRome"), "line 2: .* hold 'Oslo', not 'Rome'"),
        ("a.ann", BRAT + "T3\tLOC 3\n", "line 5: expected an ID"),
        ("b.ann", BRAT, "put b.txt beside it"),
        ("a.spacy", "text", "no whole DocBin"),
    ],
    ids=range(14),
)
def test_a_fault_is_named(write, name, content, told):
    write(TEXT, "a.txt")
    with pytest.raises(AuxtagError, match=told):
        read(write(content, name))


def test_a_real_export_keeps_every_span(data):
    corpus = read_corpus(data / "prodigy-fashion")
    for name, sentences in (("training", corpus.train), ("eval", corpus.test)):
        with (data / f"prodigy-fashion/fashion_brands_{name}.jsonl").open() as file:
            tasks = list(map(json.loads, file))
        pairs = [pair for s in sentences for pair in zip(s.tokens, s.labels, strict=True)]
        assert [token for token, label in pairs if label[0] == "B"] == [
            task["tokens"][start]["text"]
            for task in tasks
            for start in sorted(span["token_start"] for span in task["spans"])
        ]


def example(text, start, end):
    return {"text": text, "label": [[start, end, "X"]]}


def marked(source):
    pairs = (zip(s.tokens, s.labels, strict=True) for s in read_corpus(source).train)
    joined = ("".join(token for token, label in found if label != "O") for found in pairs)
    return list(filter(None, joined))


def test_one_item_settles_the_unit_of_a_whole_file(write, caplog):
    doubtful = [example("😀😀😀😀 Ana met Bob now", 13, 16), example("😀我爱 北京 好", 4, 6)]
    assert marked(write(lines(*doubtful, example("😀 Ana sang", 2, 5)))) == ["Bob", "北京", "Ana"]
    assert marked(write(lines(doubtful[0], example("😀 Ana sang", 3, 6)))) == ["met", "Ana"]
    chinese = example("😀我爱北京天安门。", 3, 5)
    assert marked(write(lines(example("😀 Ana sang", 2, 5), chinese))) == ["Ana", "北京"]
    assert marked(write(lines(example("😀😀他在北京。好", 6, 8)))) == ["北京"]
    assert "emoji" not in caplog.text
    assert marked(write(lines(chinese))) == ["爱北"] and "nothing shows whether" in caplog.text


def test_one_item_settles_how_line_ends_count(write):
    found = lines(example("Hi\r\nAna", 3, 6), example("a\r\nb\r\nc d e", 6, 7))
    assert marked(write(found)) == ["Ana", "d"]


def test_a_file_of_two_units_is_pointed_out(write, caplog):
    found = [example("😀 Ana sang", 2, 5)] * 2 + [example("😀 Bo", 3, 5)]
    assert marked(write(lines(*found))) == ["Ana", "Ana", "Bo"]
    quoted = {
        "text": "😀 Ana sang",
        "entities": [{"start": 2, "end": 5, "label": "X", "text": "Ana"}],
    }
    assert marked(write(lines(quoted, quoted, found[-1]))) == ["Ana", "Ana", "Bo"]
    assert "line 3: its offsets count an emoji otherwise" in caplog.text


@pytest.mark.parametrize("other", [{"url": "https://example.org/reviews/123"}, {"text": "other"}])
def test_label_studio_has_one_key_for_its_texts(write, other):
    tasks = [
        {"data": other | {"review": text}, "annotations": [annotation(spans)]}
        for text, spans in (("Fine", []), (TEXT, SPANS))
    ]
    assert read(write(json.dumps(tasks))) == ["Fine/O", *WANTED]


def test_no_region_of_label_studio_vanishes(write, caplog):
    def task(*results):
        found = [{"from_name": n, "value": {"start": 0, "end": 3} | v} for n, v in results]
        return write(
            json.dumps([{"data": {"text": "Ana sang"}, "annotations": [{"result": found}]}])
        )

    assert read(task(("kind", {"taxonomy": [["PER", "Singer"]]}))) == ["Ana/B-PER/Singer sang/O"]
    path = task(("ner", {"labels": ["PER"]}), ("mood", {"choices": ["glad"]}), ("n", {"rating": 3}))
    assert read(path) == ["Ana/B-PER sang/O"] and read(f"{path}:mood") == ["Ana/B-glad sang/O"]
    assert read(f"{path}:n") == ["Ana/None sang/O"] and "had no label" in caplog.text
    minimal = {"text": "Ana sang", "kind": [{"start": 0, "end": 3, "taxonomy": [["PER"]]}]}
    assert read(write(json.dumps([minimal]))) == ["Ana/B-PER sang/O"]


def test_label_studio_needs_one_text_that_is_there(write):
    first, second = annotation()["result"]
    two = {"result": [first | {"to_name": "title"}, second | {"to_name": "text"}]}
    bare = {"result": [{"value": {"start": 0, "end": 3, "labels": ["PER"]}}]}
    for text, found, told in ((TEXT, two, "several texts"), ("/data/upload/a.txt", bare, "a link")):
        with pytest.raises(AuxtagError, match=told):
            read(write(json.dumps([{"data": {"text": text}, "annotations": [found]}])))


def test_prodigy_merges_yes_or_no_answers_and_leaves_out_classes(write, caplog):
    task = {"text": TEXT, "_input_hash": 7, "answer": "accept"}
    manual = task | {"_view_id": "ner_manual", "spans": objects()}
    for other in ({"_view_id": "classification"}, {"_view_id": "choice"}, {"label": "TRAVEL"}):
        assert read(write(lines(manual, task | other))) == WANTED
    first, second = (task | {"_view_id": "ner", "spans": [span]} for span in objects())
    wrong = first | {"spans": objects([(9, 13, "PER")]), "answer": "reject"}
    known = ["Ana/B-PER Ruiz/I-PER left/None Oslo/B-LOC"]
    assert read(write(lines(first, wrong, second, second))) == known
    each = [
        span | {"answer": task["answer"]}
        for task in (first, wrong, second)
        for span in task["spans"]
    ]
    assert read(write(lines({"text": TEXT, "spans": each, "answer": "accept"}))) == known
    refused = wrong | {"text": "Nobody left town", "_input_hash": 8}
    (unknown,) = read_corpus(write(lines(manual, refused))).unreviewed
    assert (unknown.text, unknown.spans) == (refused["text"], [])
    assert read(write(lines(manual, second))) == WANTED
    assert "other than spans" in caplog.text and "only the latest" not in caplog.text


def test_doccano_gives_the_latest_annotation_of_an_example(write, caplog):
    early, late = ({"id": 1, "text": TEXT, "label": spans} for spans in (SPANS[:1], SPANS))
    assert read(write(lines(early, late, late | {"id": 2}))) == WANTED * 2
    assert "annotated more than once" in caplog.text


def test_a_folder_of_webanno_documents_is_one_corpus(write, tmp_path):
    other = WEBANNO.replace("LOC", "ORG")
    for name in ("flat/a", "flat/protest", "split/train", "split/dev", "split/notes"):
        write(WEBANNO, f"{name}.tsv")
    assert read(tmp_path / "flat") == WANTED * 2 and read(tmp_path / "split") == WANTED
    for name in ("annotation/a.txt/ana", "annotation/a.txt/bo", "annotation/b.txt/INITIAL_CAS"):
        write(other, f"project/{name}.tsv")
    write(WEBANNO, "project/annotation/b.txt/ana.tsv")
    write("{}", "project/exportedproject.json")
    with pytest.raises(AuxtagError, match="several annotators"):
        read(tmp_path / "project")
    write(WEBANNO, "project/curation/a.txt/CURATION_USER.tsv")
    assert read(tmp_path / "project") == WANTED * 2
