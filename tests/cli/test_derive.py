import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "auxtag", "derive", "freqbin"]


def test_counts_come_from_the_file_itself(auxtag):
    result = auxtag("derive", "freqbin:skewed2", "-", stdin="a\nb\n\na\n")
    assert result == (0, "a\t1\nb\t0\n\na\t1\n\n", "")


def test_counts_from_another_file(auxtag, tmp_path):
    train = tmp_path / "train.conll"
    train.write_text("b O\n" * 10)
    result = auxtag("derive", "freqbin:skewed10", "-", "--counts-from", train, stdin="a O\nb O\n")
    assert result.stdout == "a\t0\nb\t1\n\n"


def test_unknown_task(auxtag):
    status, _, stderr = auxtag("derive", "freq", "-")
    assert status == 2
    assert "give freqbin" in stderr


def test_output_is_utf8_in_any_locale():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    text = "Muñoz\n".encode()
    result = subprocess.run([*COMMAND, "-"], input=text, env=environment, capture_output=True)
    assert result.stdout == "Muñoz\t0\n\n".encode()


def test_a_closed_pipe_ends_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "-"], **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"a\nb\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
