"""Checks of shipped models: `python -m benchmarks.shipping [FOLDER] [PART ...]`.

The models are trained once, and kept in FOLDER (by default runs/shipping).
"""

import json
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain
from pathlib import Path
from statistics import fmean

import spacy
from spacy.tokens import Doc

import auxtag
from auxtag import Sentence, Tagger
from auxtag.runtime.schemes import spans
from benchmarks.few_labels import DOMAINS
from benchmarks.processes import data_folder, print_table, run_parts

_IN_A_WHEEL = """
import importlib.util, json, sys, news
assert not any(map(importlib.util.find_spec, ["torch", "auxtag"]))
json.dump(news.load().tag_many(json.load(sys.stdin)), sys.stdout)
"""


def exports(folder: Path, scratch: Path) -> None:
    """On the whole CoNLL-2003 test set, against the network on PyTorch."""
    from auxtag.nn.prediction import predict_in_turn

    if not (folder / "conll2003").exists():
        auxtag.train(data_folder() / "conll2003", out=folder / "conll2003")
    tagger = Tagger.load(folder / "conll2003")
    text = [s.tokens for s in auxtag.read_corpus(data_folder() / "conll2003").test]
    alone, network = range(len(text)), tagger._network
    (original,) = predict_in_turn(network, text, alone, tagger.tasks, confidence=False).values()

    wheel = auxtag.export(tagger, to="wheel", out=scratch, name="news").path
    venv.create(scratch / "env", with_pip=True)
    python = scratch / "env/bin/python"
    subprocess.run([python, "-m", "pip", "install", "-q", wheel], check=True)
    printed = subprocess.check_output([python, "-Ic", _IN_A_WHEEL], input=json.dumps(text).encode())
    nlp = spacy.load(auxtag.export(tagger, to="spacy", out=scratch / "spacy").path)
    docs = nlp.pipe(Doc(nlp.vocab, list(tokens)) for tokens in text)
    with ThreadPoolExecutor(8) as pool:
        from_threads = list(pool.map(tagger.tag, text))
    found = {
        "`Tagger`": map(spans, tagger.tag_many(text)),
        "`Tagger`, eight threads": map(spans, from_threads),
        "the wheel, in a new environment": map(spans, json.loads(printed)),
        "the spaCy pipeline": ([(e.start, e.end, e.label_) for e in doc.ents] for doc in docs),
    }
    rows = [
        (name, sum(a == spans(b) for a, b in zip(each, original.labels, strict=True)), len(text))
        for name, each in found.items()
    ]
    print_table(("Tagged by", "Sentences with the same spans", "Of"), rows)
    megabytes = sum(f.stat().st_size for f in (scratch / "env").rglob("*") if f.is_file()) / 1e6
    print(f"The wheel has {wheel.stat().st_size / 1e6:.0f} MB; its environment {megabytes:.0f}.\n")


def running_text(folder: Path, _: Path) -> None:
    """Span F1 on CrossNER's test sentences, as tokens and joined by spaces."""
    rows = []
    for domain in DOMAINS:
        corpus = auxtag.read_corpus(data_folder() / "crossner" / domain)
        if not (path := folder / domain).exists():
            auxtag.train(corpus, device="cpu", out=path)
        on_tokens = auxtag.score(corpus, Tagger.load(path).tag_many(corpus.test)).span_f1
        taggers = Tagger.load(path), Tagger.load(path, tokeniser="en")
        rows.append((domain, on_tokens, *(_f1_on_strings(t, corpus.test) for t in taggers)))
    rows.append(("mean", *map(fmean, list(zip(*rows, strict=True))[1:])))
    header = "Domain", "Tokens", "Text", "Text, spaCy's English"
    print_table(header, ((name, *(f"{f1:.2f}" for f1 in scores)) for name, *scores in rows))


def _f1_on_strings(tagger: Tagger, sentences: tuple[Sentence, ...]) -> float:
    def in_characters(number: int, sentence: Sentence) -> set[tuple[int, int, int, str]]:
        starts = [0, *accumulate(len(token) + 1 for token in sentence.tokens)]
        return {(number, starts[a], starts[b] - 1, kind) for a, b, kind in spans(sentence.labels)}

    gold = set(chain.from_iterable(in_characters(*each) for each in enumerate(sentences)))
    tagged = tagger.tag_texts(" ".join(sentence.tokens) for sentence in sentences)
    found = {(n, s.start, s.end, s.label) for n, of_text in enumerate(tagged) for s in of_text}
    return 200 * len(gold & found) / (len(gold) + len(found))


if __name__ == "__main__":
    run_parts([exports, running_text], sys.argv[1:] or ["runs/shipping"])
