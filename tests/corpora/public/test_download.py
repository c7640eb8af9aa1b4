import hashlib
import tomllib
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from humourkit.corpora import Storage, load
from humourkit.corpora import loader as loading
from humourkit.corpora.public.manifest import parts_of
from humourkit.corpora.storage import content_hash
from humourkit.errors import CorpusUnavailableError, InputError
from tests.support.stub_server import Loopback

CONTENT = 'id,text,label\r\n1,第一个笑话,1\r\n2,"第二个\r\n笑话",5\r\n'.encode()
TEXTS = ("第一个笑话", "第二个\n笑话")
BLOB = hashlib.sha1(b"blob %d\0" % len(CONTENT) + CONTENT).hexdigest()
MANIFEST = f"""
source = {{ title = "Toy", citation = "None", licence = "MIT", repository = "owner/toy", commit = "abc123" }}
files."data/train.csv".sha256 = "{content_hash(CONTENT)}"
files."data/test.csv".git_blob = "{BLOB}"
[[tasks]]
kind = "funniness"
parts = [
    {{ split = "train", files = ["data/train.csv"], rows = 2 }},
    {{ split = "test", files = ["data/test.csv"] }},
]
"""


class Host(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", len(CONTENT))
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch):
    """A corpus that costs only a manifest, and a server that holds its files."""
    specs = parts_of("toy", tomllib.loads(MANIFEST))
    monkeypatch.setattr(loading, "part_specs", lambda: specs)
    with Loopback(Host) as server:
        server.paths, server.status, server.content = [], 200, CONTENT
        monkeypatch.setenv("HUMOURKIT_MIRROR", server.address)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("HUMOURKIT_OFFLINE")
        yield server


def cached():
    return [path.as_posix() for path in Path("cache").rglob("*") if path.is_file()]


def own_copy(name, content):
    Path("mine/toy/data").mkdir(parents=True, exist_ok=True)
    Path("mine/toy/data", name).write_bytes(content)


def test_a_file_is_downloaded_once_from_its_pinned_commit(host, capsys):
    assert load("toy/train", storage=Storage(progress=True)).texts == load("toy/train").texts == TEXTS
    assert host.paths == ["/owner/toy/abc123/data/train.csv"]
    assert cached() == ["cache/toy/data/train.csv"]
    assert "\r" not in capsys.readouterr().err


@pytest.mark.parametrize("name", ["toy/train", "toy/test"])
@pytest.mark.parametrize(
    ("status", "content", "message"),
    [
        (200, CONTENT.replace(b"5", b"3"), "does not match its pinned hash"),
        (200, CONTENT[:9], "download failed"),
        (404, CONTENT, "HTTP 404"),
    ],
)
def test_a_bad_download_leaves_nothing_behind(host, name, status, content, message):
    host.status, host.content = status, content
    with pytest.raises(CorpusUnavailableError, match=message):
        load(name)
    assert cached() == []


def test_a_damaged_cache_is_noticed_and_replaced(host):
    load("toy/train")
    Path(cached()[0]).write_bytes(CONTENT[:20])
    with pytest.raises(CorpusUnavailableError, match="damaged in the cache"):
        load("toy/train", storage=Storage(offline=True))
    assert load("toy/train").texts == TEXTS


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize(
    "copy",
    [CONTENT.replace(b"\r\n", b"\n"), CONTENT.replace(b"\r\n", b"\r"), b"\xef\xbb\xbf" + CONTENT.strip()],
)
def test_an_own_copy_with_other_line_ends_loads_the_same(host, split, copy):
    own_copy(f"{split}.csv", copy)
    assert load(f"toy/{split}", storage=Storage("mine")).texts == TEXTS
    assert host.paths == []


def test_an_edited_copy_does_not_pass_for_the_corpus(host):
    own_copy("train.csv", CONTENT.replace(b"5", b"3"))
    with pytest.raises(InputError, match="differs by more than its line ends"):
        load("toy/train", storage=Storage("mine"))


def test_offline_says_which_file_to_put_where(host, cli):
    ran = cli("audit duplicates toy/test --offline --data-dir mine")
    assert ran.code == 2
    assert "https://github.com/owner/toy/blob/abc123/data/test.csv" in ran.err
    assert f"save it as {Path('mine/toy/data/test.csv')}" in ran.err
    assert host.paths == []


def test_a_report_covers_the_other_parts_but_a_gate_does_not(host, cli):
    own_copy("train.csv", CONTENT)
    options = "--offline --data-dir mine"
    assert cli("audit duplicates toy --json", options).json["missing"] == ["toy/test"]
    assert cli("audit duplicates toy", options).out.startswith("Missing, and not covered below: toy/test")
    assert cli("audit duplicates toy toy/test", options).code == 2
    assert cli("audit leakage --against toy", options).code == 2
    assert cli("audit report toy --fail-on empty", options).code == 2
