"""From suggestions, through training on several sources, to a comparison and a wheel."""

import copy
import dataclasses
import json
import pickle
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

import auxtag as library
from auxtag import AuxtagError, Span
from auxtag.data.views import documents_of
from auxtag.runtime.exported import Exported
from auxtag.runtime.showing import Spans
from auxtag.training.options import RunOptions
from auxtag.training.single_run import runs_for

DOCUMENTS = Path(library.__file__).parent / "sample_documents"
TRAIN, DEV, TEST = (
    list(map(json.loads, (DOCUMENTS / f"{split}.jsonl").read_text("utf-8").splitlines()))
    for split in ("train", "dev", "test")
)
FIRST, REST = TRAIN[:4], TRAIN[4:]
TEXTS = [{"id": each["id"], "text": each["text"]} for each in REST]
BY_ID = {each["id"]: each for each in REST}


def write(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def corrected(excerpt):
    start, end = excerpt["start"], excerpt["start"] + len(excerpt["text"])
    own = [s for s in BY_ID[excerpt["id"]]["spans"] if start <= s["start"] and s["end"] <= end]
    spans = [s | {"start": s["start"] - start, "end": s["end"] - start} for s in own]
    return excerpt | {"spans": spans, "answer": "accept"}


def learnt(*sources, **options):
    asked = RunOptions.of({"source": list(sources), "dev": DEV, "test": DEV} | options)
    return runs_for(asked).final.tasks[0].corpus.train


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def models(tiny, tmp_path_factory):
    """The folders of a model of four documents, and of one of all."""
    folder = tmp_path_factory.mktemp("rounds")
    settings = tiny | {"epochs": 12, "dev": DEV[:3], "test": DEV[:3]}
    library.train(FIRST, out=folder / "old", **settings)
    library.train(FIRST, REST, out=folder / "new", **settings)
    return folder / "old", folder / "new"


@pytest.mark.parametrize("layout", ["records", "list", "folder", "file"])
def test_a_suggestion_says_where_it_stands(layout, models):
    texts = {each["id"]: "😀 " + each["text"].replace("\n", "\r\n\r\n") for each in TEXTS[:6]}
    source = write("texts.jsonl", [{"id": id_, "text": text} for id_, text in texts.items()])
    if layout == "list":
        source, texts = list(texts.values()), dict(enumerate(texts.values(), 1))
    elif layout != "records":
        texts = {f"a/{id_}.txt": text for id_, text in texts.items()}
        texts = texts if layout == "folder" else {"raw.txt": "\n\n".join(texts.values())}
        for name, text in texts.items():
            Path("in", name).parent.mkdir(parents=True, exist_ok=True)
            Path("in", name).write_bytes(text.encode("utf-8-sig"))
        source = "in" if layout == "folder" else "in/raw.txt"
    found = library.suggest(models[1], source, count=15)
    assert len(found) == 15 and {each["id"] for each in found} <= texts.keys()
    assert all(texts[each["id"]].startswith(each["text"], each["start"]) for each in found)
    assert any(each["start"] > 100 for each in found)


def test_what_is_labelled_is_not_suggested_again(auxtag, models):
    def suggested(*flags):
        run = auxtag("suggest", models[0], write("texts.jsonl", TEXTS[:5]), "--count", 99, *flags)
        return list(map(json.loads, run.stdout.splitlines()))

    every = suggested()
    half = {**REST[1], "reviewed": [[0, REST[1]["text"].index(". ") + 1]]}
    done = write("done.jsonl", map(corrected, every[:4])), write("whole.jsonl", [REST[0], half])
    rest = suggested("--exclude", done[0], "--exclude", done[1])
    wanted = {
        each["text"]
        for each in every[4:]
        if each["id"] != REST[0]["id"]
        and (each["id"] != half["id"] or each["start"] >= half["reviewed"][0][1])
    }
    assert {each["text"] for each in rest} == wanted
    with pytest.raises(AuxtagError, match="no sentence that is not labelled"):
        library.suggest(models[0], TEXTS, exclude=REST)


@pytest.mark.parametrize("tool", ["prodigy", "doccano", "label-studio"])
def test_a_corrected_excerpt_is_a_reviewed_stretch_of_its_document(tool, models):
    excerpts = list(map(corrected, library.suggest(models[0], TEXTS, count=25)))
    library.convert(write("corrected.jsonl", excerpts), "export.json", to=tool)
    sentences = learnt(FIRST, "export.json", unlabelled=[write("texts.jsonl", TEXTS)])
    found = {document.id: document for document, _ in documents_of(sentences)}
    assert found.keys() == {each["id"] for each in [*FIRST, *excerpts]}
    for id_ in found.keys() & BY_ID.keys():
        own = sorted((e["start"], e["start"] + len(e["text"])) for e in excerpts if e["id"] == id_)
        spans = [tuple(span.values()) for span in BY_ID[id_]["spans"]]
        assert found[id_].text == BY_ID[id_]["text"]
        assert [(s.start, s.end, s.label) for s in found[id_].gold] == [
            span for span in spans if any(a <= span[0] and span[1] <= b for a, b in own)
        ]
    assert len(sentences) == len(learnt(FIRST, "export.json")) == len(learnt(FIRST)) + 25


def test_a_later_source_corrects_an_earlier_one_and_a_stray_excerpt_stands_alone():
    def record(text, *spans, **keys):
        return {
            "text": text,
            "spans": [dict(zip(("start", "end", "label"), s, strict=True)) for s in spans],
            **keys,
        }

    first = record("Ana sang.\nBo left.", (0, 3, "LOC"), (10, 12, "LOC"), id="a")
    later = [
        record("Bo left.", (0, 2, "PER"), id="a", start=10),
        record("Cy came.", (0, 2, "PER"), id="a", start=10),
        record("Rome is old.", (0, 4, "LOC")),
    ]
    sentences = learnt([first, record("Rome is old.", (0, 4, "PER"))], later)
    found = [[(s.text, s.label) for s in d.gold] for d, _ in documents_of(sentences)]
    assert found == [[("Ana", "LOC"), ("Bo", "PER")], [("Rome", "LOC")], [("Cy", "PER")]]


def test_column_files_are_joined_in_the_first_ones_scheme_or_become_documents():
    first = [(["Ana", "Ruiz", "sang"], ["B-PER", "I-PER", "O"]), (["Bo"], ["B-PER"])]
    second = [(["Cy", "Berg", "met", "Di"], ["B-PER", "L-PER", "O", "U-PER"])]
    sentences = learnt(first, second, dev=first, test=first)
    assert sentences[-1].labels == ("B-PER", "I-PER", "O", "B-PER") and not sentences[-1].origin
    spans = [span.text for d, _ in documents_of(learnt(second, FIRST)) for span in d.gold]
    assert spans[:2] == ["Cy Berg", "Di"] and len(spans) == 2 + sum(len(r["spans"]) for r in FIRST)
    with pytest.raises(AuxtagError, match="give it with --aux"):
        learnt(first, [(["Dogs", "bark"], ["NOUN", "VERB"])])


def test_train_takes_several_files(auxtag, tiny_flags):
    files = write("a.jsonl", FIRST), write("b.jsonl", REST[:3])
    splits = "--dev", write("dev.jsonl", DEV[:2]), "--test", "dev.jsonl"
    run = auxtag("train", *files, *splits, "--out", "model", "--json", *tiny_flags)
    counts = json.loads(run.stdout)["train_counts"]
    assert sum(counts.values()) == sum(len(each["spans"]) for each in TRAIN[:7])


def test_compare_gives_the_scores_of_score_for_models_and_for_their_predictions(auxtag, models):
    gold = write("gold.jsonl", TEST)
    found = json.loads(auxtag("compare", *models, gold, "--json").stdout)
    for name, model in zip(("old", "new"), models, strict=True):
        Path(f"{name}.jsonl").write_text(auxtag("tag", model, gold).stdout, encoding="utf-8")
        scores = library.score(gold, f"{name}.jsonl")
        assert found[name] == pytest.approx(scores.span_f1)
        assert found["types"]["PER"][name] == pytest.approx(scores.span_types["PER"].f1)
    assert found["delta"] == pytest.approx(found["new"] - found["old"])
    assert 0 < found["interval"][0] < found["delta"] < found["interval"][1]
    assert library.compare("old.jsonl", "new.jsonl", gold).to_dict() == found
    assert library.compare("new.jsonl", models[0], gold).verdict == "hurts"
    assert "Verdict: helps" in auxtag("compare", *models, gold).stdout


def test_compare_leaves_out_what_either_model_has_learnt(auxtag, models, tiny):
    mixed = write("mixed.jsonl", [*REST[:3], *TEST[:9]])
    run = auxtag("compare", *models, mixed, "--json")
    found, fair = json.loads(run.stdout), library.compare(*models, TEST[:9]).to_dict()
    assert found["learnt"] > 0 and found | {"learnt": 0} == fair and "in 3 documents" in run.stderr
    status, _, stderr = auxtag("compare", *models, write("learnt.jsonl", REST))
    assert status == 2 and "has learnt all of this text" in stderr

    excerpts = list(map(corrected, library.suggest(models[0], TEXTS, count=5)))
    later = library.train(FIRST, excerpts, dev=DEV[:1], test=DEV[:1], **tiny).tagger
    assert 5 <= library.compare(models[0], later, REST).learnt < 8  # Gold has its own cuts.


def test_compare_takes_column_files(trained, sample):
    gold = library.read_corpus(sample).test
    found = library.compare([["O"] * len(s.tokens) for s in gold], trained[1], sample)
    assert (found.old, found.verdict) == (0, "helps")
    assert found.new == pytest.approx(trained[0].test.span_f1)


def test_an_export_trades_precision_for_recall_as_its_model_does(models):
    tagger, texts = library.Tagger.load(models[1]), [each["text"] for each in TEST]
    exported = Exported(library.export(models[1], to="onnx", out="onnx").path)
    counts = []
    for bias in (-2, 2):
        biased = pickle.loads(pickle.dumps(exported.with_bias(bias)))
        assert biased.outside_bias == bias
        assert list(map(biased.tag, texts)) == list(map(tagger.with_bias(bias).tag, texts))
        counts.append(sum(map(len, biased.tag_texts(texts))))
    assert counts[0] > sum(map(len, exported.tag_texts(texts))) > counts[1]
    with pytest.raises(AuxtagError, match="expected an outside bias"):
        exported.with_bias("low")


def test_spans_go_into_json_and_stay_values(models):
    found = library.Tagger.load(models[1]).tag_texts([TEST[0]["text"], None])
    span = found[0][0]
    assert json.loads(json.dumps(found)) == [[dataclasses.asdict(s) for s in found[0]], []]
    assert list(span) == ["start", "end", "label", "text", "confidence"]
    assert pickle.loads(pickle.dumps(found)) == copy.deepcopy(found) == found
    assert len({span, copy.copy(span), dataclasses.replace(span, label="X")}) == 2
    with pytest.raises(TypeError):
        span["label"] = "X"
    assert span.text in found._repr_html_()


def test_a_notebook_shows_nested_spans_and_text_stays_text():
    text = "<script>Bank of Oslo</script> & co"
    spans = [Span(8, 20, "<b>ORG", text[8:20]), Span(16, 20, "LOC", "Oslo")]
    parser, tags, shown = HTMLParser(), set(), []
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), shown.append
    parser.feed(Spans(spans, text)._repr_html_())
    assert tags == {"div", "mark", "sub", "b"}
    assert "".join(shown) == "<script>Bank of Oslo LOC <b>ORG</script> & co"


def test_results_have_a_short_repr(trained, models, sample):
    results = trained[0], trained[0].test, library.errors(trained[1], sample)
    results += library.compare(*models, TEST[:5]), library.stats(sample)
    assert all(len(repr(result)) < 130 for result in results)
    assert f"{trained[0].test.span_f1:.1f}" in repr(trained[0])


def test_excerpts_are_known_as_learnt_wherever_they_were_put(models, tiny):
    texts = [each | {"text": each["text"].replace("'", "\u2019")} for each in TEXTS[:12]]
    excerpts = list(map(corrected, library.suggest(models[0], texts, count=30)))
    settings = tiny | {"dev": DEV[:1], "test": DEV[:1], "epochs": 1}
    put_back = library.train(FIRST, excerpts, unlabelled=[texts], **settings).tagger
    with pytest.raises(AuxtagError, match="has learnt all"):
        library.compare(models[0], put_back, excerpts)
    alone = library.train(FIRST, excerpts, **settings).tagger
    gold = [BY_ID[each["id"]] | each for each in texts]
    assert library.compare(models[0], alone, gold).learnt >= 30


def test_compare_knows_learnt_text_in_columns(trained, sample, models):
    corpus = library.read_corpus(sample)
    long = [sentence for sentence in corpus.train if len(sentence.tokens) > 9][:5]
    assert library.compare(trained[1], trained[1], [*long, *corpus.test]).learnt == 5
    library.convert(write("gold.jsonl", [FIRST[0], *TEST[:9]]), "gold.conll")
    assert library.compare("gold.conll", "gold.conll", "gold.jsonl").new == 100
    assert library.compare(*models, "gold.conll").learnt == len(
        library.read_corpus(FIRST[:1]).train
    )


def test_the_last_of_three_sources_counts_and_a_cut_span_goes():
    def source(text, start, end, label, /, **keys):
        spans = [{"start": start, "end": end, "label": label}]
        return [{"id": "a", "text": text, "spans": spans, **keys}]

    def found(*sources):
        ((document, _),) = documents_of(learnt(*sources))
        return [(span.text, span.label) for span in document.gold], document.known

    text = "Ask Acme Corp.\nHoldings now"
    first, excerpt = source(text, 4, 23, "ORG"), source(text[:14], 4, 14, "ORG", start=0)
    assert found(first, excerpt) == ([("Acme Corp.", "ORG")], [(0, 14), (23, 27)])
    assert found(first, excerpt, source(text, 4, 8, "ORG")) == ([("Acme", "ORG")], [(0, 27)])


def test_a_second_source_leaves_the_test_documents_as_they_are():
    rows = [(["Ana", "sang"], ["B-PER", "O"]), (["Oslo"], ["B-LOC"])]
    nested = [("Bank of Oslo", {"entities": [(0, 12, "LOC"), (8, 12, "LOC")]})]
    asked = RunOptions.of({"source": [iter(rows), rows], "dev": rows, "test": nested})
    (sentence,) = runs_for(asked).final.tasks[0].corpus.test
    assert len(sentence.origin.spans) == 2


def test_an_excerpt_in_markup_is_excluded(models):
    texts = [re.sub(r"\b[A-Z]\w+", r"**\g<0>**", each["text"]) for each in TEXTS[:4]]
    done = [each | {"answer": "accept"} for each in library.suggest(models[0], texts, count=8)]
    again = library.suggest(models[0], texts, count=99, exclude=done)
    assert {each["text"] for each in again}.isdisjoint(each["text"] for each in done)


def test_corrected_suggestions_of_plain_tags_join_their_corpus(trained, sample):
    tags = library.read_corpus(f"{sample}:2")
    found = library.suggest(trained[1], [TEXTS[0]["text"]], count=1, task="upos")
    accepted = [each | {"answer": "accept"} for each in found]
    *_, added = learnt(tags.train, accepted, dev=tags.dev, test=tags.dev)
    assert list(added.labels) == [span["label"] for span in found[0]["spans"]]
