"""The figures of docs/calibration.md: `python -m benchmarks.forecast [dev|test] [FOLDER]`.

Each run's scores are kept in FOLDER (by default runs/forecast), so another curve retrains nothing.

A forecast's interval adds the scatter between seeds to how far real curves stray, which on the
scale of log error is `max(0.045, 1 / sqrt(n))` for each doubling of n sentences. It is compared
with real training on twice and four times the sentences, for six corpora with no outside bias:

    From sentences   Median error   Largest error   Intervals that cover
               500           0.73            4.10               11 of 12
               250           1.46            5.67               12 of 12
               125           1.52            8.50               12 of 12

"Sentences saved" is rough. Asked for the score that 1,000 sentences really gave, five curves
answer with 853 to 1,377, and one gives no answer.
"""

import json
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean, median

import auxtag
from auxtag import Corpus
from auxtag.data.splits import reduced
from auxtag.measures.forecast import SEEDS, SHARES, Curve
from benchmarks.few_labels import cut
from benchmarks.processes import data_folder, print_table

CORPORA = ("conll2003", "bc5cdr", "wnut17", "pos", "ud/eu", "semtraits")
KNOWN = (500, 250, 125)
"""The sizes from which to forecast."""


@cache
def read(name: str) -> tuple[Corpus, Corpus]:
    """A corpus, and the same with the 200 dev sentences on which training stops."""
    whole = auxtag.read_corpus(data_folder() / name)
    return whole, replace(whole, dev=cut(name)[0].dev, test=whole.test[:20])


def scores_of(folder: Path, name: str, size: int, seed: int) -> dict[str, float]:
    """One run's scores on the whole dev and test splits."""
    path = folder / f"{name.replace('/', '-')}.{size}.{seed}.json"
    if not path.exists():
        whole, few = read(name)
        result = auxtag.train(reduced(few, size), seed=seed, device="cpu", choose_bias=False)
        scores = {
            split: getattr(auxtag.score(gold, result.tagger.tag_many(gold)), result.metric)
            for split, gold in (("dev", whole.dev), ("test", whole.test))
        }
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(scores))
    return dict(json.loads(path.read_text()))


def compare(known: int, split: str, folder: Path) -> None:
    def scores(name: str, size: int) -> list[float]:
        return [scores_of(folder, name, size, seed + 1)[split] for seed in range(SEEDS)]

    sizes, targets = [round(share * known) for share in SHARES], (2 * known, 4 * known)
    rows, errors, covered = [], [], 0
    for name in CORPORA:
        curve = Curve.fit(sizes, [scores(name, size) for size in sizes])
        row = [name, f"{fmean(scores(name, known)):.1f}"]
        for size in targets:
            (score, (low, high)), real = curve.at(size), fmean(scores(name, size))
            row += [f"{score:.1f} ({low:.1f} to {high:.1f})", f"{real:.1f}"]
            errors.append(abs(score - real))
            covered += low <= real <= high
        rows.append(row)
    columns = (f"{kind} {size:,}" for size in targets for kind in ("Forecast for", "Trained on"))
    print_table(("Corpus", f"Trained on {known}", *columns), rows)
    print(f"median error {median(errors):.2f}, largest {max(errors):.2f}")
    print(f"{covered} of {len(errors)} intervals cover\n")


def main(split: str = "test", folder: str = "runs/forecast") -> None:
    for known in KNOWN:
        compare(known, split, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
