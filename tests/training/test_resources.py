"""Unlabelled text, names and a teacher, through the public verbs."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from auxtag import AuxtagError, Tagger, advise, read_corpus, study, train
from auxtag.nn.devices import find_device
from auxtag.studies.design.options import Options
from auxtag.studies.design.plan import Plan
from auxtag.studies.racing.heats import HeatRunner
from auxtag.training.networks import make_network
from auxtag.training.teaching import NAME_BONUS, teach


@pytest.fixture(scope="module")
def corpus(sample):
    whole = read_corpus(sample)
    return replace(whole, train=whole.train[:60], dev=whole.dev[:30], test=whole.test[:60])


@pytest.fixture(scope="module")
def text(sample):
    return [list(sentence.tokens) for sentence in read_corpus(sample).train[60:]]


@pytest.fixture(scope="module")
def names(sample):
    return sample / "names"


def plan(corpus, **options):
    return Plan.of(Options.of({"source": corpus, "seeds": 1} | options))


def test_names_help_and_ship_inside_the_model(corpus, names, tiny, tmp_path):
    settings = tiny | {"epochs": 15, "batch_size": 4}
    alone, helped = train(corpus, **settings), train(corpus, names=names, out=tmp_path, **settings)
    assert helped.test.span_f1 > alone.test.span_f1 + 15
    assert helped.names.coverage > 50 and helped.names.labels["PER"] == "PER"
    loaded, held = (
        t.predict(corpus.test, confidence=True) for t in (Tagger.load(tmp_path), helped.tagger)
    )
    assert loaded == held


def test_names_and_text_without_any_label_give_a_tagger(corpus, names, text, tiny):
    result = train(names=names, unlabelled=text, test=corpus.test, **tiny | {"epochs": 8})
    assert result.test.span_f1 > 20 and result.teacher.test.span_f1 > 20
    assert result.not_gold == ("dev",)


def test_a_tag_dictionary_and_text_without_any_label_give_plain_labels(sample, text, tiny):
    tagged = read_corpus(f"{sample}:2")
    dictionary = {(a, t) for s in tagged.train for t, a in zip(s.tokens, s.labels, strict=True)}
    tagger = train(names=sorted(dictionary), unlabelled=text, **tiny | {"epochs": 6}).tagger
    assert tagger.tag(["The", "city", "."]) == ["DET", "NOUN", "PUNCT"]


@pytest.mark.parametrize("given", [{}, {"names": {"PER": ["Ana"]}}])
def test_without_labels_both_names_and_text_are_needed(given):
    with pytest.raises(AuxtagError, match="both --names and --unlabelled"):
        train(**given)


def test_a_students_folder_tags_without_transformers_or_the_encoder(
    corpus, text, toy, tiny, tmp_path
):
    teacher = shutil.copytree(toy, tmp_path / "encoder")
    result = train(corpus, unlabelled=text[:80], teacher=teacher, out=tmp_path / "model", **tiny)
    assert set(json.loads(json.dumps(result.to_dict()))["teacher"]) == {"dev", "test"}
    shutil.rmtree(teacher)
    program = (
        "import sys; sys.modules.update(transformers=None, huggingface_hub=None);"
        "from auxtag import Tagger;"
        "print(Tagger.load('model').predict([['Zoë', 'left']], confidence=True))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.strip() == str(result.tagger.predict([["Zoë", "left"]], confidence=True))


def test_vectors_take_an_encoders_pieces(corpus, toy, tiny):
    (pieces,) = train(corpus, vectors=toy, **tiny).tagger._network.pretrained.lookups
    assert list(map(pieces.keys.id_to_token, pieces.rows(["Café"])[0])) == [
        "c",
        "##a",
        "##f",
        "##e",
    ]


def test_only_runs_with_pieces_are_keyed_by_how_those_are_made(corpus, names, toy, monkeypatch):
    def keys():
        systems = plan(corpus, names=names, teacher=toy).systems
        systems = [*systems, *plan(corpus, vectors=toy, aux="freqbin").systems[:1]]
        return [system.runs[0][0].key for system in systems]

    before = keys()
    monkeypatch.setattr("auxtag.training.run.PIECES_VERSION", 0)
    assert [a != b for a, b in zip(before, keys(), strict=True)] == [False, False, True, True, True]


def test_no_dev_or_test_sentence_of_any_fold_reaches_the_text(corpus, text):
    lines = [[token.upper() for token in s.tokens] for s in corpus.sentences] + text
    usual, folded = (
        plan(corpus, unlabelled=lines, **o).systems[1].addition.resources.unlabelled
        for o in ({}, {"folds": 3})
    )
    assert (usual.left_out, len(usual.sentences)) == (90, 60 + len(text))
    assert (folded.left_out, sorted(map(list, folded.sentences))) == (150, sorted(text))


def test_text_in_another_language_is_named_and_changes_nothing(corpus, tiny, caplog):
    foreign = [["wanafunzi", "wengi", f"neno{'a' * n}", "."] for n in range(50)]
    result = train(corpus, unlabelled=foreign, **tiny)
    assert "the unlabelled text is not used" in caplog.text
    assert result.curve == train(corpus, **tiny).curve and result.teacher is None


def test_each_kind_is_a_candidate_and_all_joins_them(corpus, text, names, toy):
    given = {"unlabelled": text, "names": names, "teacher": toy}
    systems = plan(corpus, aux="freqbin", seeds=2, **given).systems
    assert [s.name for s in systems] == ["baseline", "freqbin", *given, "all"]
    held = [[kind for kind in given if getattr(s.addition.resources, kind)] for s in systems[2:]]
    assert held == [["unlabelled"], ["unlabelled", "names"], ["unlabelled", "teacher"], list(given)]
    (first,), (second,) = systems[-1].runs
    assert len(first.tasks) == 2 and first.teacher.key != second.teacher.key
    assert [s.name for s in plan(corpus, names=names).systems] == ["baseline", "names"]


def test_a_candidate_that_does_not_suit_an_encoder_is_left_out_of_that_half(corpus, toy, caplog):
    found = plan(corpus, aux="next-word", vary={"encoder": ["none", str(toy)]}).systems
    assert [s.candidate for s in found] == ["baseline", "next-word", "baseline"]
    assert "an encoder has seen the answer" in caplog.text


def test_only_a_type_that_is_mostly_right_moves_the_teachers_scores(corpus, text, tiny):
    def lesson(listed):
        ((run,),) = plan(corpus, unlabelled=text, names=listed, **tiny).systems[-1].runs
        teacher = make_network(run.teacher, find_device("cpu"))
        plain = replace(run, resources=replace(run.resources, names=None))
        gains = teach(run, teacher).scores - teach(plain, teacher).scores
        tokens, labels = [t for s in run.taught_text for t in s], run.tasks[0].task.labels
        return {(tokens[i], labels[j]) for i, j in np.argwhere(gains > NAME_BONUS - 0.01)}

    assert lesson({"loc": ["Paris", "Tokyo"], "person": ["the"]}) >= {("Tokyo", "S-LOC")}
    assert not lesson({"person": ["the", "Tokyo"]})


def test_advice_ranks_resources_and_says_what_they_hold(corpus, text, names):
    found = advise(corpus, aux="freqbin", unlabelled=text, names=names).candidates
    order = [candidate.name for candidate in found]
    assert order.index("names") < order.index("unlabelled")
    assert any("names cover" in reason for reason in found[order.index("names")].reasons)


def test_a_study_trains_what_train_does_and_controls_its_winner(
    corpus, text, names, tiny, tmp_path
):
    options = tiny | {"unlabelled": [*text[:100], list(corpus.dev[0].tokens)], "names": names}
    result = study(corpus, seeds=1, jobs=1, controls=True, out=tmp_path, **options)
    _, with_names, everything = result.systems
    assert with_names.scores == everything.scores == [train(corpus, **options).test.span_f1]
    assert with_names.left_out == 1 and any(system.control for system in result.systems)
    assert "left out 1 that are in dev or test" in result.report.read_text("utf-8")


def test_text_of_another_field_is_labelled_only_by_a_teacher_that_knows_more(corpus, names, caplog):
    other = [["The", "of", "the", "is", f"x{'a' * n}"] for n in range(30)]
    _, alone, with_names, _ = plan(corpus, unlabelled=other, names=names).systems
    assert not alone.runs[0][0].teacher and with_names.runs[0][0].teacher
    assert "of no use" not in caplog.text
    plan(corpus, unlabelled=other)
    assert "of no use without --names or --teacher" in caplog.text


def test_words_with_combining_marks_count_as_words():
    sentences = [([f"கி{'ளி' * n}", "வந்தது"], ["A", "B"]) for n in range(30)]
    text = [[*tokens[::-1], "இன்று", "இன்று"] for tokens, _ in sentences]
    assert plan(sentences, unlabelled=text).systems[1].runs[0][0].teacher


def test_all_takes_one_variant_of_each_task_that_can_go_with_the_rest(corpus, names, caplog):
    aux = ["freqbin@1", "freqbin@2", "next-word", "boundaries,use=feature"]
    ((run,),) = plan(corpus, aux=aux, names=names).systems[-1].runs
    assert [(d.task.name, d.task.layer) for d in run.tasks[1:]] == [
        ("freqbin", 1),
        ("next-word", 1),
    ]
    assert "all leaves a task out" in caplog.text


def test_a_fine_tuned_encoder_leaves_out_the_resources_and_not_the_study(corpus, names, toy):
    found = plan(corpus, aux="freqbin", names=names, encoder=toy, tune_encoder=True)
    assert [system.name for system in found.systems] == ["baseline", "freqbin"]


def test_a_student_goes_the_same_share_of_the_way_in_a_heat(corpus, text):
    found = plan(corpus, unlabelled=text)
    baseline, student = (system.runs[0][0].sized.epochs for system in found.systems)
    assert baseline > student
    assert HeatRunner(found, None, None)._step("unlabelled", 0, baseline).pause_after == student


def test_a_teacher_keeps_the_characters_of_a_network_without_words(corpus, text):
    assert (
        plan(corpus, unlabelled=text, words=False).systems[1].runs[0][0].teacher.recipe.characters
    )


@pytest.mark.parametrize(
    ("given", "types"),
    [
        ([["Ana", "Bo"]], ["name"]),
        ([["PER", "Ana Ruiz"], ["LOC", "Oslo"]], ["LOC", "PER"]),
        ([("PER", "Ana")], ["PER"]),
        ([{"PER": ["Ana"]}, {"LOC": ["Oslo"]}], ["LOC", "PER"]),
        ([(f"D{n}", f"drug{n}") for n in range(600)], ["name"]),
    ],
)
def test_names_in_memory(corpus, given, types):
    assert plan(corpus, names=given).systems[1].addition.resources.names.types == types


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"unlabelled": ["Ana sang.", "Bo left.", "Cy came."]}, "inside another list"),
        ({"teacher": ["a"]}, "one encoder's name"),
        ({"vectors": "cc.en.300.vec.xz"}, "No such file"),
    ],
)
def test_mistakes_are_named(corpus, given, message):
    with pytest.raises(AuxtagError, match=message):
        train(corpus, **given)
