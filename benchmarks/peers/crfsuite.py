"""A linear tagger: the averaged perceptron with words ±2, shapes ±1, affixes and word bigrams.

`python -m benchmarks.peers.crfsuite MODEL FILE` tags a column file, as `auxtag tag` does. With
`--train`, it learns from the file.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import pycrfsuite

import auxtag
from auxtag.data.corpus import Sentence

_SHAPE = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", "X" * 26 + "x" * 26 + "0" * 10
)
_RUN = re.compile(r"(.)\1+")


def features(tokens: Sequence[str]) -> list[list[str]]:
    words = ["<s>", "<s>", *(token.lower() for token in tokens), "</s>", "</s>"]
    shapes = ["<s>", *(_RUN.sub(lambda run: run[1], t.translate(_SHAPE)) for t in tokens), "</s>"]
    rows = []
    for i, token in enumerate(tokens):
        a, b, word, c, d = words[i : i + 5]
        rows.append([
            "bias", f"form={token}", f"w-2={a}", f"w-1={b}", f"w={word}", f"w+1={c}", f"w+2={d}",
            f"s-1={shapes[i]}", f"s={shapes[i + 1]}", f"s+1={shapes[i + 2]}",
            f"p1={word[:1]}", f"p2={word[:2]}", f"p3={word[:3]}",
            f"x1={word[-1:]}", f"x2={word[-2:]}", f"x3={word[-3:]}", f"x4={word[-4:]}",
            f"b-1={b} {word}", f"b+1={word} {c}",
        ])  # fmt: skip
    return rows


def train(sentences: Iterable[Sentence], model: Path) -> None:
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": 15}, verbose=False)
    for sentence in sentences:
        trainer.append(features(sentence.tokens), sentence.labels)
    trainer.train(str(model))


def tag(model: Path, sentences: Iterable[Sequence[str]]) -> Iterator[list[str]]:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))
    return (tagger.tag(features(tokens)) for tokens in sentences)


def tag_file(model: Path, path: Path) -> None:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))
    with path.open(encoding="utf-8") as file:
        for is_sentence, group in groupby(map(str.rstrip, file), bool):
            if is_sentence:
                rows = list(group)
                labels = tagger.tag(features([row.partition("\t")[0] for row in rows]))
                lines = [f"{row}\t{label}\n" for row, label in zip(rows, labels, strict=True)]
                sys.stdout.write("".join(lines) + "\n")


if __name__ == "__main__":
    if "--train" in sys.argv:
        train(auxtag.read_corpus(sys.argv[2]).train, Path(sys.argv[1]))
    else:
        tag_file(Path(sys.argv[1]), Path(sys.argv[2]))
