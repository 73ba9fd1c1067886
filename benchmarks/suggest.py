"""The loop of labelling on MEDDOCAN: `python -m benchmarks.suggest [FOLDER]`.

It starts from 10 documents. Each of three rounds adds as many characters as 3 more documents would,
either suggested or as sentences drawn at random. The corpus's own labels stand in for a person's.
Each result is kept in FOLDER (by default runs/suggest), so the command can be interrupted.
"""

import json
import random
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean, stdev

import auxtag
from auxtag.runtime.tokeniser import ATOMS, tokenise
from benchmarks.documents import SEEDS, Record, exact_f1, read
from benchmarks.processes import print_table

FIRST, ROUNDS, ROUND_CHARACTERS = 10, 3, 9000
WAYS = ("suggested", "random")


def corrected(excerpts: Iterable[Record], documents: dict[str, Record]) -> list[Record]:
    """Give the first excerpts, up to a round's characters, the spans that lie in them."""
    labelled, characters = [], 0
    for excerpt in excerpts:
        start, text = excerpt["start"], excerpt["text"]
        spans = [
            span | {"start": span["start"] - start, "end": span["end"] - start}
            for span in documents[excerpt["id"]]["spans"]
            if start <= span["start"] and span["end"] <= start + len(text)
        ]
        labelled.append({"id": excerpt["id"], "start": start, "text": text, "spans": spans})
        characters += len(text)
        if characters >= ROUND_CHARACTERS:
            break
    return labelled


def sentences_at_random(documents: Iterable[Record], seed: int) -> list[Record]:
    """Cut documents into excerpts as `suggest` does, and shuffle those."""
    excerpts = []
    for document in documents:
        for cut in tokenise(document["text"], tokeniser=ATOMS):
            start, end = cut.offsets[0][0], cut.offsets[-1][1]
            text = document["text"][start:end]
            excerpts.append({"id": document["id"], "start": start, "text": text})
    random.Random(seed).shuffle(excerpts)
    return excerpts


def replay(folder: Path, way: str, seed: int, split: str = "test") -> list[float]:
    """Give the exact F1 at the start, and after each round."""
    path = folder / f"loop, {way}, {split}, seed {seed}.json"
    if path.exists():
        return json.loads(path.read_text())
    documents = read("meddocan", "train")
    random.Random(seed).shuffle(documents)
    sources, rest = [documents[:FIRST]], {each["id"]: each for each in documents[FIRST:]}
    text = [{"id": each["id"], "text": each["text"]} for each in rest.values()]
    shuffled = iter(sentences_at_random(text, seed))
    # One document stands in for both splits. It chooses nothing, and saves the trials' time.
    spare = read("meddocan", "dev")[:1]
    scores = []
    for done in range(ROUNDS + 1):
        tagger = auxtag.train(sources, dev=spare, test=spare, seed=seed, choose_bias=False).tagger
        scores.append(exact_f1(tagger, read("meddocan", split)))
        if done < ROUNDS and way == "suggested":
            sources.append(
                corrected(auxtag.suggest(tagger, text, count=999, exclude=sources), rest)
            )
        elif done < ROUNDS:
            sources.append(corrected(shuffled, rest))
    path.write_text(json.dumps(scores))
    return scores


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for way in WAYS:
        by_round = zip(*(replay(folder, way, seed) for seed in SEEDS), strict=True)
        rows.append((way, *(f"{fmean(own):.1f} ± {stdev(own):.1f}" for own in by_round)))
    print_table(("Chosen", f"{FIRST} documents", *(f"Round {n + 1}" for n in range(ROUNDS))), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "runs/suggest"))
