"""What can befall a run. No finished answer may be lost or asked for again."""

import random
import shutil
import sqlite3
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from humourkit.labelling import open_run
from tests.support.made_up import unrelated, write_csv
from tests.support.needs import slow
from tests.support.processes import start, wait_until
from tests.support.stub_server import StubServer, answer

JOKES = unrelated(150)
RUN = "label run jokes.csv --out run"


@pytest.fixture(autouse=True)
def jokes(isolated):
    write_csv("jokes.csv", [(joke, 1) for joke in JOKES])


def lacking():
    return sorted(record.row.text for record in open_run("run").records() if not record.answer)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no limit on a file's size to set")
def test_a_full_disk(cli, server):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    with start(f"{RUN} {server.options}", preexec_fn=small_disk) as process:
        errors = process.communicate()[1]
    assert (process.returncode, "disk is full" in errors, "Traceback" in errors) == (2, True, False)
    rest, _ = lacking(), server.asked()
    assert 0 < len(rest) < len(JOKES)
    assert (cli(RUN, server.options).code, sorted(server.asked())) == (0, rest)


@slow
def test_kills_at_random_moments(cli, server):
    draw, kept = random.Random(0), set()
    server.respond = lambda body: time.sleep(0.01) or answer(body)
    for _ in range(3):
        with start(f"{RUN} --concurrency 2 {server.options}") as process:
            wanted = draw.randrange(1, 25)
            wait_until(lambda wanted=wanted: len(server.requests) >= wanted)
            process.kill()
        assert kept.isdisjoint(server.asked())
        assert kept <= (kept := set(JOKES) - set(lacking()))
    assert kept
    assert cli(RUN, server.options).code == 0
    assert (kept.isdisjoint(server.asked()), lacking()) == (True, [])


def test_a_time_out_fails_its_row_alone(cli, server):
    release = threading.Event()
    server.respond = lambda body: release.wait(60) and None if JOKES[1] in str(body) else answer(body)
    write_csv("jokes.csv", [(joke, 1) for joke in JOKES[:3]])
    ran = cli(RUN, server.options, "--timeout 3 --retries 0")
    release.set()
    assert (ran.code, "timed out" in ran.out, lacking()) == (1, True, [JOKES[1]])


def test_rows_that_are_too_long_never_stop_the_run(cli, server):
    too_long = 400, {"error": {"message": "This model's maximum context length is 4096 tokens."}}
    server.respond = lambda body: too_long if body["messages"][-1]["content"] in JOKES[:40] else answer(body)
    result = cli(RUN, server.options, "--json").json
    assert (result["labelled"], result["stopped"], result["health"]["left_out"]) == (110, None, 40)


@pytest.mark.parametrize(("model", "code"), [("stub", 0), ("another", 2)])
def test_a_restart_is_ridden_out_unless_the_model_changes(model, code):
    with StubServer() as first:
        first.respond = lambda body: answer(body) if len(first.requests) <= 5 else None
        process = start(f"{RUN} --concurrency 1 --retries 10 {first.options}")
        wait_until(lambda: len(first.requests) > 5)
    with process, StubServer(first.server_port, model) as second:
        errors = process.communicate()[1]
    assert (process.returncode, "now answers as another" in errors) == (code, bool(code))
    assert len(lacking()) == (145 if code else 0)
    assert set(second.asked()).isdisjoint(first.asked()[:5])


def test_a_run_in_format_1_opens_whole(cli):
    Path("run").mkdir()
    with closing(sqlite3.connect("run/run.sqlite")) as database:
        database.executescript(Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    before = Path(shutil.copy("run/run.sqlite", "copy")).read_bytes()
    records = list(open_run("run").records())
    assert [record.status for record in records] == ["labelled"] * 4 + ["failed"] * 2
    assert records[0].answer.labels == ("misunderstanding", "irony", "homophone")
    assert records[0].answer.probabilities["irony"] == pytest.approx(0.75)
    assert cli("label export run --out a.csv").code == cli("label report run").code == 0
    assert cli("label run jokes.csv --model rules --out new").code == 0
    assert cli("label stability run new --json").json["comparisons"][-1]["rows"] == 2
    assert Path("run/run.sqlite").read_bytes() == before
