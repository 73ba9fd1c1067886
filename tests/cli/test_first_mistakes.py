"""What newcomers bring or type gets the right result, or a word on the cause."""

import pytest

from auxtag import Tagger, read_corpus

SENTENCES = [[("Ana", "B-PER"), ("Ruiz", "I-PER"), ("sang", "O"), (".", "O")]] * 4


def columns(row):
    """The sentences, with each row laid out by `row`."""
    return "".join(
        "".join(row.format(s=s, t=t, token=pair[0], label=pair[1]) + "\n" for t, pair in rows)
        + "\n"
        for s, rows in ((s, enumerate(pairs, 1)) for s, pairs in enumerate(SENTENCES, 1))
    )


PLAIN = columns("{token}\t{label}")
CONLLU = columns("{t}\t{token}\t_\tX\t_\t_\t0\t_\t_\tSpaceAfter=No|NER={label}|SuperNER=x")


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return save


@pytest.mark.parametrize("ids", ["{s}", "s{s}", "doc\t{s}", "{s}\t{t}", "{t}\ts{s}"])
def test_columns_of_ids_are_not_the_tokens(auxtag, save, ids):
    mine = save("mine.txt", columns(ids + "\t{token}\t{label}"))
    assert read_corpus(mine).train == read_corpus(save("clean.txt", PLAIN)).train
    _, shown, told = auxtag("stats", mine)
    assert "tokens come from column" in told and "opens with Ana/B-PER Ruiz/I-PER sang/O" in shown


def test_a_key_of_misc_is_read_trained_on_filled_and_scored(auxtag, save, tiny_flags):
    gold = save("gold.conllu", CONLLU)
    assert read_corpus(f"{gold}:NER").train == read_corpus(save("clean.txt", PLAIN)).train
    flags = "--dev", gold, "--test", gold, "--out", "model", *tiny_flags
    assert auxtag("train", f"{gold}:NER", *flags).status == 0
    tagged = auxtag("tag", "model", save("new.conllu", CONLLU.replace("NER=O", "NER=old"))).stdout
    assert "old" not in tagged and tagged.count("NER=") == CONLLU.count("NER=")
    (found, *_) = read_corpus(save("tagged.conllu", tagged) + ":NER").train
    assert list(found.labels) == Tagger.load("model").tag(found.tokens)
    assert "upos is the same in both" in auxtag("score", gold, "tagged.conllu").stderr


def test_a_key_of_misc_may_hold_a_colon(save):
    source = save("tagged.conllu", CONLLU.replace("|NER", "|news:3")) + ":news:3"
    assert read_corpus(source).train[0].labels[0] == "B-PER"


@pytest.mark.parametrize(
    ("source", "text", "told"),
    [
        ("a.txt", PLAIN.replace("-", ":"), "read as plain ones"),
        ("a.txt", PLAIN.replace("I-PER", "I-per", 1), "differ only in case"),
        ("a.txt", PLAIN.replace("\tO", "\t", 1), "an empty cell"),
        ("a.conllu:NER", CONLLU.replace("NER=O|", ""), "8 tokens have no NER"),
        ("a.conllu:ner", CONLLU, "or a key of MISC"),
    ],
    ids=range(5),
)
def test_the_cause_is_named(auxtag, save, source, text, told):
    save(source.split(":")[0], text)
    assert told in auxtag("stats", source).stderr


def test_a_folders_doubtful_and_unread_files_are_named(auxtag, save):
    for name in ("train", "latest", "holdout"):
        save(f"mine/{name}.txt", PLAIN)
    told = auxtag("stats", "mine").stderr
    assert "latest.txt is read as the test split" in told and "not read: holdout.txt" in told


def test_a_task_with_one_label_and_a_misspelt_one_are_named(auxtag, save):
    command = "advise", save("mine.txt", PLAIN * 5), "--aux"
    assert "contains: has only one label" in auxtag(*command, "contains").stderr
    assert "such as contains" in auxtag(*command, "contain").stderr


def test_sentences_given_as_tokens_and_json_given_as_text_get_a_warning(trained, caplog):
    tagger = Tagger.load(trained[1])
    tagger.tag(["New York", "sleeps"])
    assert caplog.messages == []
    tagger.tag(["Ana sang in Oslo.", "Bo did not."])
    tagger.tag('{"text": "Ana sang."}')
    assert "as one token" in caplog.messages[0] and "looks like JSON" in caplog.messages[1]
