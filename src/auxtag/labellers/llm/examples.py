"""Gold sentences for a prompt, chosen by the rare words that they share with a text."""

import heapq
import logging
import math
import re
from collections import defaultdict
from collections.abc import Collection

from auxtag.data.corpus import Corpus, Sentence
from auxtag.data.respelling import standardised
from auxtag.exceptions import AuxtagError
from auxtag.labellers.llm.prompt import Entity, Example
from auxtag.runtime.schemes import spans

logger = logging.getLogger(__name__)

_SHOWN = 4


class Examples:
    """A corpus's training sentences that are wholly labelled and show one of `types`."""

    def __init__(self, corpus: Corpus, types: Collection[str]) -> None:
        examples: dict[str, Example] = {}
        others: set[str] = set()
        for sentence in standardised(corpus).train:
            text, entities = _example(sentence)
            others.update(entity.type for entity in entities if entity.type not in types)
            wanted = [entity for entity in entities if entity.type in types]
            if wanted and None not in sentence.labels:
                examples[text] = Example(text, wanted)
        if not examples:
            raise AuxtagError(
                f"{corpus.name}: no wholly labelled sentence has a span of {', '.join(types)}; "
                "spell the types as the examples do, or leave out --examples"
            )
        if others:
            names = ", ".join(sorted(others))
            logger.warning(
                "%s: the examples are shown without %s, not in --types", corpus.name, names
            )
        self._examples = list(examples.values())
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, example in enumerate(self._examples):
            for word in _words(example.text):
                self._places[word].append(place)

    def like(self, text: str) -> list[Example]:
        """Choose the few that most resemble a text, with the nearest last."""
        scores = [0.0] * len(self._examples)
        for word in _words(text):
            places = self._places.get(word, [])
            for place in places:
                rarity = math.log(1 + len(scores) / len(places))
                scores[place] += rarity / math.sqrt(len(self._examples[place].text))
        nearest = heapq.nlargest(_SHOWN, range(len(scores)), key=scores.__getitem__)
        return [self._examples[place] for place in reversed(nearest)]


def _example(sentence: Sentence) -> Example:
    """Take a sentence as its document has it, or else with a space between its tokens."""
    if sentence.origin:
        start, end = sentence.origin.share
        entities = [Entity(text=span.text, type=span.label) for span in sentence.origin.spans]
        return Example(sentence.origin.document.text[start:end].strip(), entities)
    entities = [
        Entity(text=" ".join(sentence.tokens[first:stop]), type=type_)
        for first, stop, type_ in spans(sentence.labels)
    ]
    return Example(" ".join(sentence.tokens), entities)


def _words(text: str) -> list[str]:
    """List the distinct words in a fixed order, so that every run builds the same prompt."""
    return sorted(set(re.findall(r"\w+", text.casefold())))
