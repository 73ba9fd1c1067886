"""`fetch` against a server on loopback, which stands in for GitHub in every test."""

import io
import re
import sys
import threading
from dataclasses import replace
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from auxtag import AuxtagError, fetch
from auxtag.api import fetch as downloads
from auxtag.cli import main
from auxtag.datasets import catalogue

BODY = b"Ana\tB-PER\nsang\tO\n\n"
DATASETS = [
    replace(d, files=tuple(file._replace(sha256=sha256(BODY).hexdigest()) for file in d.files))
    for d in catalogue.catalogue()
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.server.fault if "train" in self.path else None
        self.send_response(404 if fault == "absent" else 200)
        if fault != "cut, with no length":
            self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write({None: BODY, "corrupt": BODY.lower()}.get(fault, BODY[:9]))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.fault = [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(downloads, "GITHUB", server.url)
        monkeypatch.setattr(catalogue, "catalogue", lambda: DATASETS)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("AUXTAG_DATA", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


def test_an_open_corpus_is_fetched_once_with_its_terms_and_credit(auxtag, server, tmp_path):
    status, stdout, stderr = auxtag("fetch", "wnut17")
    assert (status, stdout) == (0, f"{tmp_path / 'wnut17'}\n")
    assert "CC BY 4.0" in stderr and "Derczynski" in stderr
    files = {file.name: file.read_bytes() for file in (tmp_path / "wnut17").iterdir()}
    assert files == dict.fromkeys(["train.conll", "dev.conll", "test.conll"], BODY)
    (tmp_path / "wnut17/train.conll").unlink()
    assert auxtag("fetch", "wnut17").status == 0
    assert server.asked[3:] == [
        "/leondz/emerging_entities_17/e52a2d2a71ac1a051ca2d532eef28653c5c02603/wnut17train.conll"
    ]


def test_the_papers_tasks_from_a_mirror(server, tmp_path):
    root = fetch("paper", out=tmp_path / "new", accept_terms=True, mirror=f"{server.url}/m/")
    assert {path.parent.name for path in root.glob("*/test.conll")} == set(catalogue.PAPER_TASKS)
    assert all(path.startswith(("/m/bplank/", "/m/hectormartinez/")) for path in server.asked)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("absent", "404"),
        ("cut", "fetch again"),
        ("cut, with no length", "cut short or altered"),
        ("corrupt", "cut short or altered"),
    ],
)
def test_a_bad_download_leaves_nothing(auxtag, server, tmp_path, fault, message):
    server.fault = fault
    status, _, stderr = auxtag("fetch", "wnut17")
    assert (status, len(server.asked), list(tmp_path.iterdir())) == (2, 3, [])
    assert message in stderr.splitlines()[-1]


def test_the_users_own_file_stays(server, tmp_path):
    (tmp_path / "wnut17").mkdir()
    (tmp_path / "wnut17/test.conll").write_text("mine")
    with pytest.raises(AuxtagError, match=r"test\.conll: differs"):
        fetch("wnut17")
    assert ((tmp_path / "wnut17/test.conll").read_text(), server.asked) == ("mine", [])


def test_without_a_terminal_only_the_flag_gives_consent(auxtag, server):
    status, _, stderr = auxtag("fetch", "ud/eu", stdin="y\n")
    assert "no terminal" in stderr and "--accept-terms" in stderr
    with pytest.raises(AuxtagError, match="not accepted"):
        fetch("paper")
    assert (status, server.asked) == (2, [])
    assert auxtag("fetch", "ud/eu", "--accept-terms").status == 0


@pytest.mark.parametrize(("answer", "status"), [("Yes\n", 0), ("\n", 2), ("", 2)])
def test_a_terminal_is_asked_once(monkeypatch, capsys, server, answer, status):
    terminal = io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)
    with pytest.raises(SystemExit) as exit_:
        main(["fetch", "wnut17", "paper", "ud/eu"])
    assert (exit_.value.code, bool(server.asked)) == (status, not status)
    (question,) = re.findall(r"Do you accept .*?\?", capsys.readouterr().err)
    assert "mpqa" in question and "ud/eu" in question and "wnut17" not in question


def test_the_list_and_mistakes_need_no_download(auxtag, server, monkeypatch):
    assert "wnut17" in auxtag("fetch").stdout
    assert "no corpus is called" in auxtag("fetch", "wnut17", "wsj").stderr
    monkeypatch.delenv("AUXTAG_DATA")
    assert "--out" in auxtag("fetch", "wnut17").stderr
    assert server.asked == []


def test_a_function_is_asked_for_each_corpus_and_can_refuse_one(server):
    with pytest.raises(AuxtagError, match="not accepted"):
        fetch("paper", accept_terms=lambda name: name != "chunk")
    assert server.asked == []
