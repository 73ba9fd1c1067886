"""spaCy's entity recogniser with its default settings and nothing pretrained.

`python -m benchmarks.peers.spacy_ner MODEL FILE` tags a column file, as `auxtag tag` does. With
`--train`, it learns from the file.
"""

import random
import sys
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

# ruff: noqa: E402
sys.modules.setdefault("torch", None)  # spaCy would import it for nothing

import spacy
from spacy.tokens import Doc
from spacy.training import Example

import auxtag
from auxtag.data.corpus import Sentence

EPOCHS = 5


def train(
    sentences: Iterable[Sentence],
    model: Path,
    *,
    epochs: int = EPOCHS,
    dev: Iterable[Sentence] = (),
) -> None:
    """On sentences whose labels are IOB2. It keeps the best epoch on `dev`, or else the last."""
    spacy.util.fix_random_seed(1)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")

    def example(sentence: Sentence) -> Example:
        words, labels = list(sentence.tokens), list(sentence.labels)
        return Example(Doc(nlp.vocab, words), Doc(nlp.vocab, words, ents=labels))

    examples, held_out = list(map(example, sentences)), list(map(example, dev))
    optimizer, best = nlp.initialize(lambda: examples), 0.0
    for _ in range(epochs):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 32):
            nlp.update(batch, drop=0.1, sgd=optimizer)
        if (score := nlp.evaluate(held_out)["ents_f"] if held_out else 0.0) >= best:
            best = score
            nlp.to_disk(model)


def tag_file(model: Path, path: Path) -> None:
    nlp = spacy.load(model)
    with path.open(encoding="utf-8") as file:
        groups = (list(group) for full, group in groupby(map(str.rstrip, file), bool) if full)
        given = ((Doc(nlp.vocab, [r.partition("\t")[0] for r in rows]), rows) for rows in groups)
        for doc, rows in nlp.pipe(given, as_tuples=True, batch_size=256):
            labels = (f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type else "O" for t in doc)
            lines = [f"{row}\t{label}\n" for row, label in zip(rows, labels, strict=True)]
            sys.stdout.write("".join(lines) + "\n")


if __name__ == "__main__":
    if "--train" in sys.argv:
        train(auxtag.read_corpus(sys.argv[2]).train, Path(sys.argv[1]))
    else:
        tag_file(Path(sys.argv[1]), Path(sys.argv[2]))
