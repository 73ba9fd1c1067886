"""Tables as the `datasets` library lays them out."""

import json
import sys

import pyarrow as pa
import pytest
from pyarrow import ipc, parquet

from auxtag import AuxtagError, Sentence, convert, read_corpus
from auxtag.formats.paths import text_files
from auxtag.formats.registry import open_file
from auxtag.formats.source import Source
from auxtag.formats.unlabelled import pieces_in

CLASSES = {"names": ["O", "B-PER", "B-LOC"], "_type": "ClassLabel"}
FEATURES = {"features": {"ner_tags": {"feature": CLASSES, "_type": "List"}, "Tag": CLASSES}}
METADATA = {"huggingface": json.dumps({"info": FEATURES})}
WIKIANN = [
    {"tokens": ["Zoë", "sang"], "ner_tags": [1, 0], "langs": ["en", "en"], "spans": ["PER: Zoë"]},
    {"tokens": ["Oslo"], "ner_tags": [2], "langs": ["en"], "spans": ["LOC: Oslo"]},
]
TOKENS = [
    {"sentence_id": number, "Word": word, "Tag": tag, "image": b"\0", "__index_level_0__": 7}
    for number, row in enumerate(WIKIANN)
    for word, tag in zip(row["tokens"], row["ner_tags"], strict=True)
]
EXPECTED = (Sentence(["Zoë", "sang"], ["B-PER", "O"]), Sentence(["Oslo"], ["B-LOC"]))


@pytest.fixture
def save(write):
    def save(rows, name="a.parquet", metadata=METADATA, arrow=ipc.new_stream):
        table, path = pa.Table.from_pylist(rows, metadata=metadata), write("", name)
        opener = parquet.ParquetWriter if path.suffix == ".parquet" else arrow
        with opener(path, table.schema) as writer:
            writer.write_table(table)
        return path

    return save


@pytest.mark.parametrize("rows", [WIKIANN, TOKENS], ids=["sentences", "tokens"])
def test_a_file_with_the_names_of_its_classes(save, write, rows):
    paths = [save(rows), save(rows, "a.arrow"), save(rows, "b.arrow", arrow=ipc.new_file)]
    write(json.dumps(FEATURES), "beside/dataset_info.json")
    for path in [*paths, save(rows, "beside/a.parquet", metadata=None)]:
        assert read_corpus(path).train == EXPECTED
    file = open_file(Source(paths[0]))
    tagged = file.tagged(file.whole[1], {"task": ["X"]})
    assert tagged.startswith("Oslo\tB-LOC\t") and tagged.endswith("\tX\n\n")
    bare = save(rows, metadata=None)
    assert convert(bare, names=CLASSES["names"]).train == EXPECTED


@pytest.mark.parametrize(
    "pattern",
    [
        "data/{split}-0000{shard}-of-00002.parquet",
        "{split}-0000{shard}-of-00002-{shard}f3a.parquet",
        "{split}/data-0000{shard}-of-00002.arrow",
        "{split}/000{shard}.parquet",
    ],
)
def test_a_data_set_in_shards(save, write, tmp_path, pattern):
    write("A card.", "README.md")
    for split in ("train", "validation"):
        for shard, row in enumerate(WIKIANN):
            path = save([row], pattern.format(split=split, shard=shard))
    if path.suffix == ".arrow":
        write("{}", "train/state.json")
        save(WIKIANN, "train/cache-1f.arrow")
        assert read_corpus(path.parent).train == EXPECTED
    corpus = read_corpus(tmp_path)
    assert corpus.train == corpus.dev == EXPECTED
    location, tokens = Source(str(tmp_path)), [sentence.tokens for sentence in EXPECTED]
    assert list(filter(None, pieces_in(text_files(location)))) == tokens
    assert read_corpus(f"{path}:ner_tags").train == EXPECTED[1:]
    if "-of-" in pattern:
        path.unlink()
        with pytest.raises(AuxtagError, match="expected 2 shards, but there are 1"):
            read_corpus(tmp_path)


@pytest.mark.parametrize("numbered", [True, False])
def test_wikiann_as_json_lines_gives_its_entities(write, numbered):
    write(json.dumps(FEATURES), "dataset_info.json")
    rows = [
        row if numbered else row | {"ner_tags": sentence.labels}
        for row, sentence in zip(WIKIANN, EXPECTED, strict=True)
    ]
    assert read_corpus(write("\n".join(map(json.dumps, rows)), "a.jsonl")).train == EXPECTED


def test_a_table_of_running_text_is_text_and_no_corpus(save):
    path = save([{"id": 1, "text": "Ana sang."}, {"id": 2, "text": None}])
    assert [piece.strip() for piece in pieces_in([Source(path)]) if piece] == ["Ana sang."]
    with pytest.raises(AuxtagError, match=r"no tokens among its columns \(id, text\)"):
        read_corpus(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ner_tags": [1]}, "expected 2 labels"),
        ({"ner_tags": None}, "expected 2 labels"),
        ({"ner_tags": [0, 3]}, "holds 3, but its names cover 0 to 2"),
        ({"tokens": ["a", None]}, "token 2 is null"),
    ],
)
def test_a_bad_row_is_named(save, change, message):
    with pytest.raises(AuxtagError, match=rf"a\.parquet, line 3: .*{message}"):
        read_corpus(f"{save([*WIKIANN, WIKIANN[0] | change])}:ner_tags")


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
def test_a_cut_file_or_a_pointer_to_one_is_blamed(save, write, name):
    for content in (save(WIKIANN, name).read_bytes()[:-40], b"version https://git-lfs", b""):
        with pytest.raises(AuxtagError, match=f"{name}: cannot be read as"):
            read_corpus(write(content, name))


def test_the_missing_extra_is_named(save, monkeypatch):
    path = save(WIKIANN)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(AuxtagError, match=r"needs pyarrow.*auxtag\[parquet\]"):
        read_corpus(path)


def test_the_labels_of_word_pieces_are_passed_over(save, write):
    rows = [
        row | {"input_ids": [1, 7, 8, 9, 2], "labels": [-100, 1, -100, 0, -100]} for row in WIKIANN
    ]
    write(json.dumps(FEATURES), "dataset_info.json")
    for path in (save(rows), write("\n".join(map(json.dumps, rows)), "a.jsonl")):
        assert read_corpus(path).train == EXPECTED
