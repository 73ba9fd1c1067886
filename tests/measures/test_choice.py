import math
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from auxtag.measures import choice

TOKENS = st.tuples(st.sampled_from("abcde"), st.sampled_from([0.25, 0.5, 0.75, 1]))


def chosen(sentences, count):
    return choice.choose(((n, *zip(*s, strict=True)) for n, s in enumerate(sentences)), count)


def test_a_second_sentence_about_the_same_doubt_gives_way_to_another():
    doubted = [[("Zyx", 0.2), ("sang", 1)], [("Zyx", 0.2), ("left", 1)], [("Qo", 0.5), ("ran", 1)]]
    assert chosen([[("Fine", 1)], *doubted, doubted[0]], 9) == [1, 3, 2, 0]


@given(st.lists(st.lists(TOKENS, min_size=1, max_size=4), min_size=1, max_size=8))
def test_each_choice_is_the_best_by_brute_force(sentences):
    words = [tuple(token for token, _ in sentence) for sentence in sentences]
    frequency, taken = Counter(token for tokens in words for token in tokens), Counter()
    left = {words.index(tokens) for tokens in words}

    def worth(n):
        doubts = {t: max(1 - c for u, c in sentences[n] if u == t) for t in words[n]}
        parts = (
            d * math.log1p(frequency[t]) * choice.REPEAT ** taken[t] for t, d in doubts.items()
        )
        return sum(parts) / (len(words[n]) + choice.OVERHEAD)

    for number in chosen(sentences, 99):
        assert worth(number) >= max(map(worth, left)) - 1e-9
        left.remove(number)
        taken.update(set(words[number]))
    assert not left


def test_a_long_text_keeps_its_most_doubtful_sentences(monkeypatch):
    monkeypatch.setattr(choice, "_SHORTLIST", 1)
    assert chosen([[(str(n), abs(n - 40) / 100)] for n in range(100)], 1) == [40]
