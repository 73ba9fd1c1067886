import json

import pytest

CONLLU = (
    "# sent_id = 1\r\n"
    "1-2\tI'm\t_\t_\t_\t_\t_\t_\t_\t_\r\n"
    "1\tI\tI\t{}\tPRP\t_\t3\tnsubj\t_\t_\r\n"
    "2\t'm\tbe\t{}\tVBP\t_\t3\tcop\t_\t_\r\n"
    "2.1\tgone\t_\t_\t_\t_\t_\t_\t_\t_\r\n"
    "3\there\there\t{}\tRB\t_\t0\troot\t_\tSpaceAfter=No\r\n"
    "\r\n"
)


@pytest.fixture
def model(trained):
    return trained[1]


def test_the_output_keeps_the_input_and_scores_as_training_did(auxtag, trained, model, sample):
    tagged = auxtag("tag", model, sample / "test.conll").stdout
    kept = [line.rpartition("\t")[0] for line in tagged.splitlines()]
    assert kept == (sample / "test.conll").read_text(encoding="utf-8").splitlines()
    scores = json.loads(auxtag("score", "-", "--json", stdin=tagged).stdout)
    assert scores["span_f1"] == trained[0].test.span_f1


def test_conllu_changes_in_one_column_of_its_words(auxtag, trained, model):
    tags = trained[0].tagger.tag(["I", "'m", "here"], task="upos")
    tagged = auxtag("tag", model, "-", "--task", "upos", stdin=CONLLU.format(*"___")).stdout
    assert tagged == CONLLU.format(*tags)


def test_labels_that_have_no_column_in_conllu_go_to_misc(auxtag, model):
    tagged = auxtag("tag", model, "-", stdin=CONLLU.format(*"XXX")).stdout
    assert "3\there\there\tX\tRB\t_\t0\troot\t_\tSpaceAfter=No|sample=" in tagged


def test_every_task_with_confidences(auxtag, trained, model):
    stdin = "-DOCSTART-\n\nAnna\nsang\n"
    rows = auxtag("tag", model, "-", "--all-tasks", "--confidence", stdin=stdin).stdout.splitlines()
    token, *cells = rows[2].split()
    expected = trained[0].tagger.predict([["Anna", "sang"]], confidence=True).values()
    assert (rows[0].split()[0], token) == ("-DOCSTART-", "Anna")
    assert cells == [c for p in expected for c in (p.labels[0][0], f"{p.confidences[0][0]:.4f}")]


def test_output_begins_before_the_input_has_been_read(trained, tmp_path):
    path = tmp_path / "long.conll"
    path.write_text("Hi\tO\nthere\tO\n\n" * 20_000 + "broken\n")
    assert next(trained[0].tagger.tag_file(path)).startswith("Hi\tO\t")


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--task", "ner"], "sample, upos, chunk"), (["--column", "xpos"], "is not CoNLL-U")],
)
def test_mistakes_are_named(auxtag, model, options, message):
    status, stdout, stderr = auxtag("tag", model, "-", *options, stdin="Hi\n")
    assert (status, stdout) == (2, "")
    assert message in stderr
