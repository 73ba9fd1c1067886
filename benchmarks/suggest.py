"""A replay of labelling with `suggest`: `python -m benchmarks.suggest [dev|test] [RECIPE]`.

From a random start, it adds sentences in rounds, and compares them with more that are random.
Models are kept in runs/suggest, so the other split retrains nothing.
"""

import random
import sys
from collections.abc import Iterable
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from statistics import fmean

import auxtag
from auxtag import Corpus, Sentence, Tagger
from benchmarks.few_labels import SEEDS, cut
from benchmarks.processes import data_folder, print_table

START, CHOSEN, RANDOM, ROUNDS = 3000, 10_500, 15_000, 3
"""In tokens, the start included."""


def first(sentences: Iterable[Sentence], tokens: int) -> list[Sentence]:
    sentences = list(sentences)
    totals = accumulate(len(sentence.tokens) for sentence in sentences)
    return [sentence for sentence, total in zip(sentences, totals, strict=True) if total <= tokens]


def replay(name: str, split: str, recipe: str, seed: int) -> tuple[float, float]:
    """Span F1 with the chosen tokens, and with the random ones."""
    whole, dev = auxtag.read_corpus(data_folder() / name), cut(name)[0].dev
    pool = {" ".join(sentence.tokens): sentence for sentence in whole.train}
    order = random.Random(seed).sample(list(pool.values()), len(pool))

    def trained(sentences: list[Sentence]) -> Tagger:
        key = sha256(repr([sentence.tokens for sentence in sentences]).encode()).hexdigest()[:16]
        if not (model := Path(f"runs/suggest/{name}.{recipe}.{seed}.{key}")).exists():
            corpus = Corpus(name=name, train=tuple(sentences), dev=dev, test=dev[:20])
            auxtag.train(corpus, recipe=recipe, seed=seed, device="cpu").tagger.save(model)
        return Tagger.load(model, device="cpu")

    labelled = first(order, START)
    for done in range(1, ROUNDS + 1):
        known = set(labelled)
        rest = [sentence.tokens for sentence in order if sentence not in known]
        chosen = (pool[r["text"]] for r in auxtag.suggest(trained(labelled), rest, count=1000))
        labelled = first([*labelled, *chosen], START + (CHOSEN - START) * done // ROUNDS)
    gold, taggers = getattr(whole, split), map(trained, (labelled, first(order, RANDOM)))
    ours, theirs = (auxtag.score(gold, tagger.tag_many(gold)).span_f1 for tagger in taggers)
    return ours, theirs


def main(split: str = "test", recipe: str = "small") -> None:
    rows = []
    for name in ("conll2003", "bc5cdr"):
        scores = zip(*(replay(name, split, recipe, seed) for seed in SEEDS), strict=True)
        rows.append((name, *(f"{fmean(s):.1f} ({min(s):.1f} to {max(s):.1f})" for s in scores)))
    print_table(("Corpus", f"{CHOSEN:,} tokens, suggested", f"{RANDOM:,} tokens, random"), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
