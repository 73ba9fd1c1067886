"""The paper's network on DyNet, one sentence a step."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, cycle

import dynet

from auxtag.data.corpus import Sentence


def steps(train: Sequence[Sentence]) -> Iterator[int]:
    """Train without end, and yield each step's tokens."""
    words, chars, labels = (defaultdict(count(first).__next__) for first in (0, 2, 0))
    sentences = [
        [
            (words[token], [0, *(chars[char] for char in token), 1], labels[label])
            for token, label in zip(sentence.tokens, sentence.labels, strict=True)
        ]
        for sentence in train
    ]
    random.Random(1).shuffle(sentences)

    model = dynet.ParameterCollection()
    word_table = model.add_lookup_parameters((len(words), 64))
    char_table = model.add_lookup_parameters((len(chars) + 2, 100))
    speller, *layers = (
        [dynet.VanillaLSTMBuilder(1, width, 100, model) for _ in range(2)]
        for width in (100, 264, 200, 200)
    )
    weight, bias = model.add_parameters((len(labels), 200)), model.add_parameters(len(labels))
    trainer = dynet.SimpleSGDTrainer(model, learning_rate=0.1)

    for sentence in cycle(sentences):
        dynet.renew_cg()
        states = []
        for word, spelling, _ in sentence:
            rightward, leftward = _read(speller, [char_table[char] for char in spelling])
            vector = dynet.concatenate([word_table[word], rightward[-1], leftward[0]])
            states.append(dynet.noise(vector, 0.2))
        for layer in layers:
            states = [
                dynet.concatenate(list(pair)) for pair in zip(*_read(layer, states), strict=True)
            ]
        loss = dynet.esum(
            [
                dynet.pickneglogsoftmax(weight * dynet.noise(state, 0.2) + bias, label)
                for state, (*_, label) in zip(states, sentence, strict=True)
            ]
        )
        loss.value()
        loss.backward()
        trainer.update()
        yield len(sentence)


def _read(pair: list, inputs: list) -> tuple[list, list]:
    rightward, leftward = (builder.initial_state() for builder in pair)
    return rightward.transduce(inputs), leftward.transduce(inputs[::-1])[::-1]
