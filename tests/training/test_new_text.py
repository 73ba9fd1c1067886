"""The sentences that are made for a student: by swapping mentions, and by inventing."""

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from auxtag import Sentence
from auxtag.runtime.lookups.pieces import Pieces
from auxtag.runtime.vocabulary import Vocabulary
from auxtag.training import inventing
from auxtag.training.students import copies_to_invent
from auxtag.training.swapping import Swapper

TEXT = [("Ana", "saw", "New", "York"), ("Bo", "Berg", "left"), ("to", "Rome")]
MENTIONS = [[(0, 1, "PER"), (2, 4, "LOC")], [(0, 2, "PER")], [(1, 2, "LOC")]]


def test_a_mention_gives_way_only_to_a_whole_one_of_its_type():
    places = Swapper(TEXT, MENTIONS).places(np.zeros(60, int), np.random.default_rng(0))
    vocabulary = Vocabulary.of(TEXT, ["form"])
    text = vocabulary.encode(TEXT).spliced(places)
    wanted = {f"{who} saw {where}" for who in ("Ana", "Bo Berg") for where in ("New York", "Rome")}
    assert set(map(" ".join, text.tokens)) == wanted
    again = vocabulary.encode(text.tokens)
    assert (text.features[text.sentences.values] == again.features[again.sentences.values]).all()


def test_an_invented_word_is_a_neighbour_in_the_same_case(monkeypatch):
    vectors = {"?": (0, 0), "Oslo": (1, 0), "Rome": (9, 1), "Anna": (0, 1), "Mary": (1, 9)}
    vectors |= {"city": (1, 0), "sang": (-1, 0), "spoke": (-9, 1)}
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(vectors)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    pieces = Pieces.of(tokenizer, np.array(list(vectors.values())))
    monkeypatch.setattr(inventing, "pieces_of", lambda encoder: pieces)
    monkeypatch.setattr(inventing, "_NEIGHBOURS", 2)
    sentence = Sentence(("Anna", "sang", "in", "Oslo"), ("B-PER", "O", "O", "B-LOC"))
    variants = inventing.invented([sentence], None, outside="O", copies=50)
    columns = [{"Anna", "Mary"}, {"sang", "spoke"}, {"in"}, {"Oslo", "Rome"}]
    assert list(map(set, zip(*variants, strict=True))) == columns
    other = Sentence(("Mary", "spoke"), ("B-PER", "O"))
    assert inventing.invented([other, sentence], None, outside="O", copies=50)[1::2] == variants


def test_text_is_invented_only_where_there_is_little():
    assert copies_to_invent(labelled=4000, taught=200_000) == 0
    assert copies_to_invent(labelled=10_000, taught=50_000) == 5
    assert copies_to_invent(labelled=100, taught=1000) == 12
