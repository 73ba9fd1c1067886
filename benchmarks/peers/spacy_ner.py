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


def train(sentences: Iterable[Sentence], model: Path) -> None:
    """On sentences whose labels are IOB2."""
    spacy.util.fix_random_seed(1)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    examples = [
        Example(Doc(nlp.vocab, list(s.tokens)), Doc(nlp.vocab, list(s.tokens), ents=list(s.labels)))
        for s in sentences
    ]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(EPOCHS):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 32):
            nlp.update(batch, drop=0.1, sgd=optimizer)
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
