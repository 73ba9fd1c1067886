"""The README's table: `python -m benchmarks.headline [FOLDER] [PART ...]`.

Every tagger learns from the same 500 sentences of CoNLL-2003. The models are trained once, and kept
in FOLDER (by default runs/headline).
"""

import sys
from pathlib import Path
from statistics import median

import auxtag
from auxtag.nn.pretrained.locations import on_disk
from benchmarks.few_labels import BERT, cut
from benchmarks.processes import measure, print_table
from benchmarks.tagging import MILLION, ROUNDS, as_iob2, in_iob2, mixed_text, run

SPACY_EPOCHS = 40
COMMANDS = {
    "crfsuite": ("benchmarks.peers.crfsuite",),
    "spacy": ("benchmarks.peers.spacy_ner",),
    "alone": ("auxtag", "tag"),
    "teacher": ("auxtag", "tag"),
    "small-teacher": ("auxtag", "tag", "--int8"),
    "frozen-bert": ("auxtag", "tag"),
}


def models(folder: Path, scratch: Path) -> None:
    """Train those that the folder lacks. This part needs no idle machine."""
    from benchmarks.peers import crfsuite

    few, text = cut("conll2003")
    options = {
        "alone": {},
        "frozen-bert": {"encoder": BERT},
        "teacher": {"unlabelled": text, "teacher": BERT},
        "small-teacher": {"unlabelled": text, "teacher": BERT, "recipe": "small"},
    }
    for name in (name for name in options if not (folder / name / "model.json").exists()):
        auxtag.train(few, device="cpu", out=folder / name, **options[name])
    train, dev = as_iob2(few.train), as_iob2(few.dev)
    if not (folder / "crfsuite").exists():
        crfsuite.train(train, folder / "crfsuite")
    if not (folder / "spacy").exists():
        from benchmarks.peers import spacy_ner

        spacy_ner.train(train, folder / "spacy", epochs=SPACY_EPOCHS, dev=dev)


def table(folder: Path, scratch: Path) -> None:
    """Span F1 on the whole test set, and speed from file to file on one core, start-up included."""
    test, text, out = in_iob2(scratch, "test"), mixed_text(scratch, MILLION // 2), scratch / "out"
    rows = []
    for name, command in COMMANDS.items():
        files = [folder / name, *(folder / name).rglob("*")]
        on_test = measure(*command, folder / name, test, output=out).seconds
        scores = auxtag.score(out)
        if name == "frozen-bert":  # It would take most of an hour over the longer text.
            speed = scores.tokens / on_test
            files += (on_disk(BERT) or sys.exit(f"{BERT} is not cached")).glob("*.safetensors")
        else:
            turns = (measure(*command, folder / name, text).seconds for _ in range(ROUNDS))
            speed = MILLION / 2 / median(turns)
        size = sum(file.stat().st_size for file in files if file.is_file()) / 1e6
        rows.append((name, f"{scores.span_f1:.1f}", f"{speed:,.0f}", f"{size:.1f}"))
    print_table(("Tagger", "Span F1", "Tokens/s", "MB on disk"), rows)


if __name__ == "__main__":
    run([models, table], sys.argv[1:] or ["runs/headline"])
