from collections import Counter

from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from auxtag.measures.mistakes import Confusion, Found, Marked, analyse

LABELS = st.sampled_from(["O", "O", "B-A", "I-A", "B-Z", "I-Z"])


def errors(gold, predicted, *, has_spans=True, sure=()):
    tokens = "abcdefghijkl"[: len(gold)]
    chances = [0.99 if token in sure else 0.5 for token in tokens]
    marked = Marked(tokens, gold, predicted, chances, [token < "c" for token in tokens])
    return analyse([marked], has_spans=has_spans, outside="O", place=lambda _, token: tokens[token])


def test_each_kind_of_mistake_is_told_apart():
    gold = ["B-A", "B-A", "B-A", "I-A", "I-A", "B-Z", "O", "O"]
    found = errors(gold, ["B-A", "B-Z", "B-A", "O", "B-A", "O", "O", "B-Z"], sure="h")
    assert found.kinds == {"wrong type": 1, "wrong boundary": 1, "miss": 1, "false alarm": 1}
    assert found.confusions == [Confusion(*pair, 1) for pair in ("AZ", "ZO", "OZ")]
    assert (found.seen, found.unseen) == (Found(2, 1), Found(2, 0))
    split = found.examples[1]
    assert (split.gold_text, split.predicted_text) == ("[c d e A]", "[c A] d [e A]")
    assert (split.place, split.before, split.after) == ("c", "a b", "f g h")
    assert [mistake.place for mistake in found.suspects] == ["h"]


def test_an_unlabelled_token_is_no_mistake():
    assert not errors([None, "B-A"], ["B-Z", "B-A"]).examples


@given(st.lists(st.tuples(LABELS, LABELS), min_size=1, max_size=12))
def test_the_counts_agree_with_seqeval_and_with_plain_pairs(pairs):
    gold, predicted = map(list, zip(*pairs, strict=True))
    wanted, guessed = (set(get_entities(labels)) for labels in (gold, predicted))
    found = errors(gold, predicted)
    assert found.seen.gold + found.unseen.gold == len(wanted)
    assert found.seen.right + found.unseen.right == len(wanted & guessed)
    others = [(a[1:], b[1:]) for a in wanted - guessed for b in guessed]
    assert found.kinds["wrong type"] == sum(a == b for a, b in others)
    plain = errors(gold, predicted, has_spans=False).confusions
    assert {(c.gold, c.predicted): c.count for c in plain} == Counter(
        p for p in pairs if p[0] != p[1]
    )
