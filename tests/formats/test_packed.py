"""Corpora, text and vectors as they are downloaded, and in encodings of their own."""

import bz2
import gzip
import io
import lzma
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from auxtag import AuxtagError, Sentence, read_corpus
from auxtag.formats.plumbing import packed
from auxtag.formats.source import Source
from auxtag.formats.unlabelled import pieces_in
from auxtag.formats.vectors import read_vectors

CORPUS, SENTENCE = "Muñoz\tB-PER\nsang\tO\n", Sentence(["Muñoz", "sang"], ["B-PER", "O"])
VECTORS = [b"cat 1 2\n", b"1 2\ncat 1 2\n", b"1 2\ncat " + struct.pack("<2f", 1, 2)]


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


PACK = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "XZ": lzma.compress,
    "zip": lambda content: zipped({"a/": "", "a/b.txt": content, "__MACOSX/a/._b.txt": "\0"}),
}


@pytest.mark.parametrize("suffix", PACK)
def test_a_packed_file_reads_as_the_plain_one(write, suffix):
    pack = PACK[suffix]
    corpus = read_corpus(write(pack(CORPUS.encode()), f"news.conll.{suffix}"))
    assert (corpus.name, corpus.train) == ("news", (SENTENCE,))
    text = write(pack(b"Ana sang loudly.\nBo left.\n"), f"text.{suffix}")
    assert " ".join(filter(None, pieces_in([Source(text)]))).split() == [
        "Ana",
        "sang",
        "loudly.",
        "Bo",
        "left.",
    ]
    for content in [*map(pack, VECTORS), packed.pack(VECTORS[0], text)]:
        vectors = read_vectors(write(content, f"v.{suffix}"))
        assert (vectors.words, vectors.table.tolist()) == (("cat",), [[1, 2]])


@pytest.mark.parametrize("read", [read_corpus, read_vectors])
@pytest.mark.parametrize("suffix", PACK)
def test_a_cut_or_misnamed_file_is_blamed(write, suffix, read):
    for content in (PACK[suffix](VECTORS[0])[:-12], VECTORS[0]):
        with pytest.raises(AuxtagError, match=rf"a\.{suffix}: cannot be unpacked"):
            read(write(content, f"a.{suffix}"))


@pytest.mark.parametrize("suffix", PACK)
def test_packed_vectors_without_their_suffix_are_not_called_utf_16(write, suffix):
    with pytest.raises(AuxtagError, match=r"is no text.*unpack"):
        read_vectors(write(PACK[suffix](VECTORS[0]), "download"))


@pytest.mark.parametrize("suffix", PACK)
def test_what_is_packed_is_small_and_holds_no_time(monkeypatch, suffix):
    content, path = VECTORS[0] * 1000, Path(f"v.txt.{suffix}")
    first = packed.pack(content, path)
    monkeypatch.setattr("time.time", lambda: 1e9)
    assert packed.pack(content, path) == first
    assert len(first) < len(content) / 10


@pytest.mark.parametrize("name", ["*", "[ab]", "?", "zip::a", "s3://b/a"])
@pytest.mark.parametrize("suffix", ["gz", "zip"])
def test_a_path_is_never_a_pattern_or_a_url(write, tmp_path, monkeypatch, name, suffix):
    monkeypatch.chdir(tmp_path)
    write(PACK[suffix](b"other\tO\n"), f"a.{suffix}")
    write(PACK[suffix](CORPUS.encode()), f"{name}.{suffix}")
    assert read_corpus(f"{name}.{suffix}").train == (SENTENCE,)


def test_a_file_in_a_cut_zip_is_blamed_on_the_zip(write):
    path = write(zipped({"train.conll": CORPUS})[:-12], "all.zip")
    with pytest.raises(AuxtagError, match=r"all\.zip: cannot be unpacked as zip"):
        read_corpus(path / "train.conll")


def test_a_plain_file_needs_no_library(write):
    code = (
        "import sys, auxtag; auxtag.read_corpus(sys.argv[1]);"
        "assert not {'fsspec', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, write(CORPUS)], check=True)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_bad_byte_is_found_on_its_line_wherever_blocks_end(write, end):
    for good in range(1300, 2100, 37):
        path = write(f"é\tO{end}".encode() * good + b"\xe9\tO\n" + b"a\tO\n" * 9)
        with pytest.raises(AuxtagError, match=f"line {good + 1}: .*--encoding"):
            list(Source(path).lines())


def test_one_of_several_files_in_a_zip_is_named_by_its_path(write):
    path = write(zipped({"50d.txt": "cat 1\n", "100d.txt": "a X Y\n"}), "glove.zip")
    for wrong in (path, path / "25d.txt"):
        with pytest.raises(AuxtagError, match=r"holds 50d.txt, 100d.txt;.*glove.zip.50d.txt"):
            read_vectors(wrong)
    assert read_vectors(path / "50d.txt").words == ("cat",)
    assert read_corpus(f"{path}/100d.txt:2").train == (Sentence(["a"], ["X"]),)


@pytest.mark.parametrize(
    "option",
    [
        "test.conll=latin-1",
        "old=latin-1",
        "{}/old/../old/test.conll=cp1252",
        "latin-1, new=utf-8",
        "{}=latin-1,train.conll=utf-8",
    ],
)
def test_an_encoding_for_one_source(write, tmp_path, option):
    new, old = write(CORPUS, "new/train.conll"), write(CORPUS.encode("latin-1"), "old/test.conll")
    corpus = read_corpus(new, test=old, encoding=option.format(tmp_path))
    assert corpus.train == corpus.test == (SENTENCE,)


@pytest.mark.parametrize("option", ["latin-1", "cp1251", "gbk", "new=cp1252"])
@pytest.mark.parametrize("copies", [1, 30])
def test_utf_8_is_not_garbled_by_an_encoding_that_is_meant_for_others(write, option, copies):
    path = write("a\tO\n" + CORPUS * copies, "new/a.conll")
    with pytest.raises(AuxtagError, match=r"a\.conll: is UTF-8.*--encoding"):
        read_corpus(path, encoding=option)


def test_text_that_is_utf_8_by_chance_is_read_as_told(write):
    chance = "Ã©\tO\n".encode("latin-1")
    mixed = write(chance + CORPUS.encode("latin-1"))
    assert read_corpus(mixed, encoding="latin-1").train[0].tokens == ("Ã©", "Muñoz", "sang")
    assert read_corpus(write(chance, "a"), encoding="a=latin-1").train[0].tokens == ("Ã©",)
    for encoding in ("utf-16-le", "utf-8-sig"):
        path = write("да\tO\n".encode(encoding))
        assert read_corpus(path, encoding=encoding).train[0].tokens == ("да",)
