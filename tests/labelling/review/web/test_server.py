"""What the server sends, stores and refuses. Each test talks to a server that it started."""

import http.client
import json
import shutil
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from humourkit.errors import InputError
from humourkit.labelling import open_run
from humourkit.labelling.review import ledger, prepare_review, serving
from tests.labelling.review.synthetic import MECHANISMS, answer, answers_in, queue, revisions
from tests.support.made_up import unrelated, write_csv


class Client:
    def __init__(self, url, folder):
        self.port, self.folder, self.identity = urlsplit(url).port, folder, ""
        self.identity = self.ask("/api/review")[1]["identity"]

    def ask(self, path, body=None, **headers):
        headers = {"X-Review": self.identity, "Content-Type": "application/json", **headers}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("PUT" if body else "GET", path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, json.load(response)

    def save(self, position, primary, revision=0, headers=(), **fields):
        code = self.ask(f"/api/at/{position}")[1]["joke"]["code"]
        sent = {"primary": primary, "further": [], "bonuses": [], "unsure": False, "note": "", **fields}
        return self.ask(f"/api/answers/{code}", {"answer": sent, "revision": revision}, **dict(headers))


@pytest.fixture
def client():
    rows = [(f"SECRET-id-{n}", text, f"SECRET-grade-{n % 3}") for n, text in enumerate(unrelated(20))]
    corpus = write_csv("SECRET.csv", rows, ("id", "text", "label"))
    review = prepare_review(corpus, "synthetic", sample=6, repeats=2)
    with serving(review.folder, port=0) as url:
        yield Client(url, review.folder)


def test_nothing_but_the_text_of_a_row_is_sent_and_a_repeat_looks_like_any_other(client):
    sent, jokes = [client.ask("/api/review")], []
    for position in range(1, 9):
        sent += [client.ask(f"/api/at/{position}"), client.save(position, "irony")]
        jokes.append(sent[-2][1]["joke"])
    assert "SECRET" not in json.dumps(sent)
    assert [len({joke.pop(name) for joke in jokes}) for name in ("text", "code", "position")] == [6, 8, 8]
    assert jokes == [{"answer": None, "revision": 0, "others": []}] * 8
    assert sorted(len(row.answers) for row in open_run(client.folder).rows()) == [1, 1, 1, 1, 2, 2]


def test_a_correction_keeps_the_earlier_answer_and_a_retry_adds_nothing(client):
    assert [client.save(1, "irony")[0], client.save(1, "irony")[0]] == [200, 200]
    assert client.save(1, "fallacy", 1, further=["irony", "fallacy"], note=" 半个\ud83d ")[0] == 200
    assert answers_in(client.folder) == {1: answer("fallacy", ["irony"], note="半个?")}
    assert revisions(client.folder) == [("irony", "page"), ("fallacy", "page")]


def test_of_saves_that_race_one_wins_and_the_others_are_told(client):
    with ThreadPoolExecutor(6) as tabs:
        replies = dict(zip(MECHANISMS, tabs.map(lambda name: client.save(1, name), MECHANISMS), strict=True))
    (winner,) = (name for name, (status, _) in replies.items() if status == 200)
    told = [reply["joke"]["answer"]["primary"] for status, reply in replies.values() if status == 409]
    assert told == [winner] * 9
    assert answers_in(client.folder) == {1: answer(winner)}


def test_answers_off_the_form_are_refused(client):
    for primary, fields in [
        ("homophone", {}),
        (None, {}),
        ("none", {"further": ["irony"]}),
        ("irony", {"bonuses": ["irony"]}),
        ("irony", {"unsure": "no"}),
        ("irony", {"note": "x" * 10_001}),
    ]:
        assert client.save(1, primary, **fields)[0] == 400, fields
    assert answers_in(client.folder) == {}


def test_other_origins_host_names_and_reviews_are_refused(client):
    for headers, status in [
        ({"Host": f"other.example:{client.port}"}, 400),
        ({"Host": "127.0.0.1.other.example"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": f"http://127.0.0.1:{client.port + 1}"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"X-Review": "another"}, 410),
    ]:
        assert client.ask("/api/at/1", **headers)[0] == status, headers
        assert client.save(1, "irony", headers=headers)[0] == status, headers
    assert client.save(1, "irony", headers={"Content-Type": "text/plain"})[0] == 415
    assert client.ask("/page/../app.py")[0] == 404
    assert answers_in(client.folder) == {}
    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.save(1, "irony", headers=forwarded)[0] == 200


def test_it_listens_on_loopback_and_a_second_annotator_gets_another_port(monkeypatch):
    bound, create = [], socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda address: bound.append(address[0]) or create(address))
    first, second = (prepare_review("demo/test", f"synthetic-{name}", sample=3).folder for name in "ab")
    with serving(first) as one, serving(second) as other:
        a, b = Client(one, first), Client(other, second)
        a.save(1, "irony"), b.save(1, "fallacy")
        assert a.identity != b.identity and set(bound) == {"127.0.0.1"}
        with pytest.raises(InputError, match="Another process"), serving(first):
            pass
    assert (answers_in(first), answers_in(second)) == ({1: answer("irony")}, {1: answer("fallacy")})


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ran = cli("label review demo/test --annotator synthetic --port", port)
    assert (ran.code, f"Cannot listen on port {port}" in ran.err) == (2, True)


def test_a_save_that_fails_halfway_says_so_and_keeps_the_earlier_answer(client):
    client.save(1, "irony")
    with closing(sqlite3.connect(client.folder / "run.sqlite")) as database:
        database.execute(
            "CREATE TRIGGER t BEFORE INSERT ON answers BEGIN SELECT RAISE(FAIL, 'disk full'); END"
        )
    assert client.save(1, "fallacy", 1) == (500, {"error": "disk full"})
    assert (answers_in(client.folder), len(revisions(client.folder))) == ({1: answer("irony")}, 1)


def test_a_deleted_run_takes_no_answers_in_silence(client):
    shutil.rmtree(client.folder)
    status, reply = client.save(1, "irony")
    assert (status, "moved or deleted" in reply["error"]) == (500, True)


def test_it_resumes_after_the_last_answer_and_offers_the_skipped_at_the_end(client):
    client.save(3, "irony")
    assert client.ask("/api/resume")[1]["joke"]["position"] == 4
    assert client.save(len(queue(client.folder)), "irony")[1] == {"total": 8, "answered": 2, "joke": None}
    assert client.ask("/api/open-after/0")[1]["joke"]["position"] == 1


def test_a_commit_waits_for_the_disk():
    run = open_run(prepare_review("demo/test", "synthetic", sample=1).folder)
    with ledger.writing(run.folder, run.configuration, run.taxonomy) as book:
        assert book.run.database.execute("PRAGMA synchronous").fetchone() == (2,)
