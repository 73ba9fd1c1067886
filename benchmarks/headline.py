"""The README's table, on raw text: `python -m benchmarks.headline [FOLDER] [PART ...]`.

Every tagger learns from the same 35 documents of CoNLL-2003. FOLDER (by default runs/students)
shares the models with `benchmarks.students`. All parts but `models` need an idle machine.
"""

import json
import os
import subprocess
import sys
import time
import venv
from pathlib import Path
from statistics import median

import auxtag
from auxtag.data.document import Document
from auxtag.formats.annotated.offsets.words import cuts_of
from auxtag.runtime.schemes import spans
from benchmarks import students
from benchmarks.documents import Record, exact_f1, model_of, read, write
from benchmarks.processes import ONE_THREAD, Usage, measure, print_table, run_parts

ROUNDS, SPACY_EPOCHS = 3, 30
PEERS = {"spaCy": "benchmarks.peers.spacy_ner", "CRFsuite": "benchmarks.peers.crfsuite"}
OWN = ("35 documents alone", "35 documents and text", "35 documents", "35 documents, small")

_WITH_A_WHEEL = """
import importlib.util, itertools, json, sys, news
assert not any(map(importlib.util.find_spec, ["torch", "auxtag"]))
tagger, records = news.load(), map(json.loads, open(sys.argv[1]))
while batch := list(itertools.islice(records, 500)):
    for record, spans in zip(batch, tagger.tag_texts([record["text"] for record in batch])):
        print(json.dumps(record | {"spans": spans}))
"""


def models(folder: Path, scratch: Path) -> None:
    """Train those that the folder lacks."""
    from benchmarks.peers import crfsuite

    data = students.few_documents(35)
    for name, text in zip(OWN, ([], [data["unlabelled"]]), strict=False):
        if not (model_of(folder, name, 1) / "model.json").exists():
            auxtag.train(data["gold"], unlabelled=text, out=model_of(folder, name, 1))
    for name in OWN[2:]:
        students.result(folder, name, 1)
    sentences = auxtag.read_corpus(data["gold"]).train
    if not (folder / "CRFsuite").exists():
        crfsuite.train(sentences, folder / "CRFsuite")
    if not (folder / "spaCy").exists():
        from benchmarks.peers import spacy_ner

        spacy_ner.train(sentences, folder / "spaCy", epochs=SPACY_EPOCHS)


def table(folder: Path, scratch: Path) -> None:
    """Exact F1 on the test documents, and speed from file to file on one core, with start-up."""
    texts = _texts()
    raw, tokens = write(scratch / "raw.jsonl", texts), _in_tokens(scratch / "all.conll", texts)
    count = len(tokens.read_text().split()) // 4
    commands = {"CRFsuite": (PEERS["CRFsuite"], folder / "CRFsuite", tokens)}
    commands |= {name: ("auxtag", "tag", model_of(folder, name, 1), raw) for name in OWN}
    usages: dict[str, list[Usage]] = {name: [] for name in ("spaCy", *commands)}
    for name in list(commands) * ROUNDS:
        usages[name].append(measure(*commands[name], env=os.environ | ONE_THREAD))
    usages["spaCy"].append(measure(PEERS["spaCy"], folder / "spaCy", tokens))
    seconds = {name: median(usage.seconds for usage in own) for name, own in usages.items()}
    rows = []
    for name, own in usages.items():
        model = folder / name if name in PEERS else model_of(folder, name, 1)
        size = sum(file.stat().st_size for file in (model, *model.rglob("*")) if file.is_file())
        speed = f"{count / seconds[name]:,.0f}", f"{seconds['CRFsuite'] / seconds[name]:.2f}"
        memory = max(usage.megabytes for usage in own)
        score = _test_f1(name, model, scratch)
        rows.append((name, f"{score:.1f}", *speed, f"{size / 1e6:.0f}", f"{memory:.0f}"))
    print(f"{count:,} tokens")
    print_table(("Tagger", "Exact F1", "Tokens/s", "Times CRFsuite", "MB", "Peak MB"), rows)


def wheel(folder: Path, scratch: Path) -> None:
    """A wheel in a new environment, beside `tag`."""
    model, raw = model_of(folder, "35 documents", 1), write(scratch / "raw.jsonl", _texts())
    venv.create(scratch / "env", with_pip=True)
    python = scratch / "env/bin/python"
    path = auxtag.export(model, to="wheel", out=scratch, name="news").path
    subprocess.run([python, "-m", "pip", "install", "-q", path], check=True)
    start = time.perf_counter()
    shipped = subprocess.check_output([python, "-Ic", _WITH_A_WHEEL, raw])
    seconds = time.perf_counter() - start
    own = measure("auxtag", "tag", model, raw, "--confidence", output=scratch / "out").seconds
    found = [
        [[(s["start"], s["end"], s["label"]) for s in json.loads(line)["spans"]] for line in lines]
        for lines in (shipped.splitlines(), (scratch / "out").read_bytes().splitlines())
    ]
    same = sum(ours == theirs for ours, theirs in zip(*found, strict=True))
    print(f"{same:,} of {len(found[0]):,} documents have the same spans.")
    print(f"The wheel takes {seconds:.1f} s, and tag {own:.1f} s.\n")


def long_document(folder: Path, scratch: Path) -> None:
    """One document of a growing number of characters."""
    text, rows = "\n".join(record["text"] for record in _texts()), []
    for size in (1, 1_000_000, 2_000_000):
        file = write(scratch / "long.jsonl", [{"text": text[:size]}])
        usage = measure("auxtag", "tag", model_of(folder, "35 documents", 1), file)
        rows.append((f"{size:,}", f"{usage.seconds:.1f}", f"{usage.megabytes:.0f}"))
    print_table(("Characters", "Seconds", "Peak MB"), rows)


def _texts() -> list[Record]:
    corpora, splits = ("conll2003", "bc5cdr", "litbank"), ("train", "dev", "test")
    records = (record for corpus in corpora for split in splits for record in read(corpus, split))
    return [{"id": record["id"], "text": record["text"]} for record in records]


def _in_tokens(path: Path, records: list[Record]) -> Path:
    """Write a token a line, with its document's number and its offsets."""
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(record["text"] for record in records):
            for offsets in cuts_of(Document(text)):
                file.writelines(f"{text[a:b]}\t{number}\t{a}\t{b}\n" for a, b in offsets)
                file.write("\n")
    return path


def _test_f1(name: str, model: Path, scratch: Path) -> float:
    """Score a tagger by exact offsets. A peer gets the tokens into which the bare text is cut."""
    test = read("conll2003", "test")
    if name not in PEERS:
        return exact_f1(auxtag.Tagger.load(model), test)
    measure(PEERS[name], model, _in_tokens(scratch / "test.conll", test), output=scratch / "out")
    found = set()
    for sentence in (scratch / "out").read_text().strip().split("\n\n"):
        rows = [line.split("\t") for line in sentence.split("\n")]
        for first, stop, label in spans([row[-1] for row in rows]):
            found.add((int(rows[0][1]), int(rows[first][2]), int(rows[stop - 1][3]), label))
    gold = {(n, s["start"], s["end"], s["label"]) for n, r in enumerate(test) for s in r["spans"]}
    return 200 * len(found & gold) / (len(found) + len(gold))


if __name__ == "__main__":
    run_parts([models, table, wheel, long_document], sys.argv[1:] or ["runs/students"])
