"""What a command may replace, and how it writes."""

import os
import stat
import subprocess
import sys

import pytest

from auxtag import AuxtagError, convert

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files and limits")

CORPUS = "Ana\tB-PER\nsang\tO\n\n"


@pytest.fixture
def corpus(tmp_path):
    (path := tmp_path / "corpus.conll").write_text(CORPUS)
    return path


@posix
@pytest.mark.parametrize(
    ("unbuffered", "out", "named"),
    [("1", "-", "standard output"), ("", "-", "standard output"), ("", "new", "new")],
)
def test_a_write_that_falls_short_fails_and_names_its_place(corpus, unbuffered, out, named):
    corpus.write_text(CORPUS * 200)
    # Without -B, Python would leave its own compiled files cut.
    command = "sh", "-c", 'ulimit -f 2; exec "$@" > printed', "-", sys.executable, "-Bm", "auxtag"
    done = subprocess.run(
        [*command, "convert", corpus, "--out", out],
        cwd=corpus.parent,
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        stderr=subprocess.PIPE,
        text=True,
    )
    assert done.returncode == 2
    (message,) = done.stderr.splitlines()
    assert message.startswith(f"auxtag: error: {named}: File too large")
    assert {file.name for file in corpus.parent.iterdir()} == {"corpus.conll", "printed"}


@posix
def test_a_link_stays_a_link_and_a_file_keeps_its_permissions(corpus, tmp_path):
    (target := tmp_path / "private").write_text("mine")
    target.chmod(0o600)
    (link := tmp_path / "link").symlink_to("private")
    with pytest.raises(AuxtagError, match="link: holds something else"):
        convert(corpus, link)
    convert(corpus, link, overwrite=True)
    assert link.is_symlink() and target.read_text() == CORPUS
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


@posix
@pytest.mark.parametrize("overwrite", [False, True])
def test_a_pipe_is_fed(corpus, tmp_path, overwrite):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        convert(corpus, pipe, overwrite=overwrite)
        assert reader.read() == CORPUS and pipe.is_fifo()


def test_an_empty_file_and_the_longest_name_can_be_written(corpus, tmp_path):
    (out := tmp_path / ("n" * 255)).touch()
    convert(corpus, out)
    assert out.read_text() == CORPUS
