"""`audit contamination`, as a user runs it."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

from humourkit.audit import find_contamination, find_overlap
from humourkit.audit.contamination import scanner, workers
from humourkit.corpora import load
from humourkit.corpora.streaming import DumpOptions, batches, pieces, readers
from tests.support.dumps import prose, write_shard
from tests.support.made_up import CHINESE, ENGLISH, HOSTILE, TRADITIONAL, corpus_of, unrelated, write_csv
from tests.support.needs import slow
from tests.support.processes import wait_until

ABSENT = unrelated(1)[0]
EDITED = ENGLISH.replace("ferry", "boat").replace("seagulls", "gulls")
DOCUMENTS = [prose(50), f"{prose(9)}「{TRADITIONAL}」哈哈", prose(20), f"{prose(5)}\n{EDITED}\n{prose(70)}"]
SCAN = "audit contamination jokes.csv --in"


@pytest.fixture(autouse=True)
def jokes(isolated):
    rows = [
        ("a", ABSENT, 1),
        ("b", CHINESE, 3),
        ("c", "哈哈", 5),
        ("d", ENGLISH, 1),
        ("e", CHINESE + "！", 5),
    ]
    write_csv("jokes.csv", rows, ("id", "text", "label"))


def test_hits_and_clean_rows_in_every_format(cli):
    names = ["a.jsonl", "b.jsonl.gz", "c.jsonl.zst", "d.parquet", "e.txt"]
    for name in names:
        write_shard(f"dump/{name}", DOCUMENTS)
    ran = cli(SCAN, "dump/a.jsonl dump/b.jsonl.gz dump/[c-e]* --hits hits.jsonl --clean clean.csv --json")
    assert (ran.code, ran.json["rows"], ran.json["found"], ran.json["documents"]) == (1, 5, 3, 17)
    assert [row["id"] for row in ran.json["too_short"]] == ["c"]
    assert [(row["id"], row["documents"]) for row in ran.json["found_rows"]] == [("b", 5), ("d", 5), ("e", 5)]
    hits = list(map(json.loads, Path("hits.jsonl").read_text("utf-8").splitlines()))
    assert [(Path(hit["file"]).name, hit["row"]) for hit in hits] == [
        (n, row) for n in names for row in (2, 5, 4)
    ]
    for hit in hits:
        text = "".join(DOCUMENTS) if hit["file"].endswith("txt") else DOCUMENTS[hit["document"] - 1]
        copy = text[hit["start"] : hit["end"]]
        assert (copy, hit["similarity"]) == (TRADITIONAL[:-1], 1) or (
            EDITED[:-1] in copy and 0.9 < hit["similarity"] < 1
        )
    assert pandas.read_csv("clean.csv").to_dict("list") == {
        "id": ["a", "c"],
        "text": [ABSENT, "哈哈"],
        "label": [1, 5],
    }
    assert "keeps the 1 row too short" in ran.err
    assert not list(Path("cache/scans").iterdir())


def test_a_clean_dump(cli):
    ran = cli(SCAN, write_shard("a.jsonl", [prose(99), "哈哈"]), "--hits hits.csv")
    assert ran.code == 0 and "No row was found" in ran.out and "jokes.csv#c" in ran.out
    assert {"row", "file", "document", "start", "end", "similarity"} < set(pandas.read_csv("hits.csv"))


def test_what_was_not_read_is_named_and_never_clean(cli):
    write_shard("dump/a.jsonl", [prose(9), {"story": CHINESE}])
    shard = write_shard("dump/b.jsonl.gz", unrelated(50, seed=1))
    shard.write_bytes(shard.read_bytes()[:-20])
    ran = cli(SCAN, "dump --clean clean.csv")
    assert ran.code == 2 and "No row was found" not in ran.out and not Path("clean.csv").exists()
    assert "a.jsonl, line 2, has no text" in ran.out and "b.jsonl.gz could not be read" in ran.out
    ran = cli(SCAN, "dump --clean clean.csv --allow-unread --json")
    assert (ran.code, ran.json["clean"], ran.json["unread_lines"], ran.json["unread_files"]) == (
        2,
        False,
        1,
        1,
    )
    assert len(load("clean.csv")) == 5 and ran.json["resumed_bytes"] == Path("dump/a.jsonl").stat().st_size
    assert cli(SCAN, "dump --field text+story").code == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("none/*.jsonl", "There is no file"),
        ("a.jsonl none.jsonl", "There is no file"),
        ("empty.jsonl empty.txt", "no document"),
        ("a.jsonl --hits a.jsonl --overwrite", "is an input"),
        ("a.jsonl --clean jokes.csv --overwrite", "is an input"),
        ("a.jsonl --hits x.csv --clean x.csv", "the same file"),
        ("a.jsonl --threshold 0.5", "from 0.7 to 1"),
        ("a.jsonl --dump-encoding klingon", "Unknown encoding"),
        ("a.jsonl --ray local", "running cluster"),
        ("a.jsonl --ray 127.0.0.1", "running cluster"),
    ],
)
def test_refusals(cli, arguments, said):
    write_shard("a.jsonl", DOCUMENTS), write_shard("empty.jsonl", []), write_shard("empty.txt", [])
    ran = cli(SCAN, arguments)
    assert ran.code == 2 and said in ran.err


def test_a_set_up_alone_is_no_hit():
    bulb = "How many {} does it take to change a light bulb? {}"
    endings = {
        "poets": "Only one.",
        "judges": "It depends.",
        "cooks": "Two, stirred.",
        "monks": "Hush.",
        "cats": "Why?",
    }
    goose = "为什么邻居家的那只大白鹅每天早上都要叫？打卡"
    rows = [
        *(bulb.format(*each) for each in endings.items()),
        *(f"{CHINESE[:30]}，{end}" for end in unrelated(6, 4)),
        goose,
    ]
    alone = [bulb.format("poets", ""), bulb.format("cats", "Nine."), CHINESE[:30], goose[:-2]]
    copies = [
        bulb.format("poets", "Only one!").replace("change", "swap"),
        rows[7].replace("早上", "早晨"),
        goose[1:],
    ]
    shard = write_shard("a.jsonl", [f"{prose(9)}. {text} {prose(9, 1)}" for text in alone + copies])
    hits = find_contamination(corpus_of(rows), shard).hits()
    assert [(hit.document, hit.row.number) for hit in hits] == [(5, 1), (6, 8), (7, 12)]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.txt"])
def test_cutting_a_dump_up_changes_no_hit(monkeypatch, name):
    rows = unrelated(60, 30)
    copies = [
        f"{prose(at + 3, at)} {row[: 22 if at % 9 == 0 else 30]} {prose(9)}" for at, row in enumerate(rows)
    ]
    corpus, shard = corpus_of(rows), write_shard(name, ["".join(copies), *copies])
    whole = list(find_contamination(corpus, shard).hits())
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1001)
    for module in (batches, readers):
        monkeypatch.setattr(module, "STRETCH", 300)
        monkeypatch.setattr(module, "OVERLAP", 40)
    assert list(find_contamination(corpus, shard).hits()) == whole and len({hit.row for hit in whole}) == 53


def test_a_scan_resumes_only_what_is_unchanged(monkeypatch):
    shards = [write_shard(f"{name}.jsonl", DOCUMENTS) for name in "abc"]
    first, scanned, scan = find_contamination("jokes.csv", shards, keep_state=True), [], scanner.Scanner.scan
    monkeypatch.setattr(
        scanner.Scanner, "scan", lambda *given: scanned.append(Path(given[1].path).stem) or scan(*given)
    )

    def again(corpus="jokes.csv", **options):
        scanned.clear()
        return find_contamination(corpus, shards, keep_state=True, **options), "".join(scanned)

    same, names = again()
    assert (list(same.hits()), same.signature, names) == (list(first.hits()), first.signature, "")
    saved = next(Path("cache/scans").glob("*/*"))
    saved.write_bytes(saved.read_bytes()[:-1])
    assert len(again()[1]) == 1
    was = shards[1].stat()
    shards[1].write_bytes(
        shards[1].read_bytes().replace(TRADITIONAL.encode(), b" " * len(TRADITIONAL.encode()))
    )
    os.utime(shards[1], ns=(was.st_atime_ns, was.st_mtime_ns))
    changed, names = again()
    assert (names, changed.hit_count) == ("b", first.hit_count - 2) and changed.signature != first.signature
    assert (
        again(threshold=0.9)[1]
        == again(options=DumpOptions(("text",)))[1]
        == again(corpus_of([CHINESE], "b.csv"))[1]
        == "abc"
    )


_ON_TWO_WORKERS = """
import sys, time
from humourkit.audit.contamination import state, workers
from humourkit.cli import main
workers.WORTH_WORKERS, save = 0, state.ScanState.save
state.ScanState.save = lambda *given: save(*given) or time.sleep(60)
main(sys.argv[1:])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no kill -9")
@slow
def test_after_a_kill_the_workers_end_and_the_scan_resumes(monkeypatch):
    shards = [write_shard(f"dump/{at}.jsonl", DOCUMENTS[at:]) for at in range(4)]
    expected = list(find_contamination("jokes.csv", shards).hits())
    command = [sys.executable, "-c", _ON_TWO_WORKERS, *SCAN.split(), "dump", "--workers", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: any(path.stat().st_size for path in Path("cache/scans").glob("*/*")))
        process.send_signal(signal.SIGKILL)
        process.communicate(timeout=60)  # The workers hold the pipe too, so it closes only when they end.
    monkeypatch.setattr(workers, "WORTH_WORKERS", 0)
    resumed = find_contamination("jokes.csv", shards, workers=2)
    assert list(resumed.hits()) == expected and 0 < resumed.resumed_bytes < resumed.bytes


def test_users_text_stays_text(cli):
    rows = [f"{text} {more}" for text, more in zip(HOSTILE, unrelated(5), strict=True)]
    write_csv("jokes.csv", [[row] for row in rows], ["text"])
    ran = cli(SCAN, write_shard("\x1b[2J.jsonl", rows), "--hits hits.csv")
    assert "Found 5 of 5" in ran.out and "\x1b" not in ran.out and "\n::error" not in ran.out
    assert pandas.read_csv("hits.csv").text[0].startswith("'=")


def test_overlap_points_to_the_scan(cli):
    for sides in (["jokes.csv", "a.jsonl"], ["a.jsonl", "jokes.csv"]):
        write_shard("a.jsonl", [*DOCUMENTS, CHINESE])
        assert "a.jsonl are long" in cli("audit overlap", *sides).out
    for shard in (write_shard("b.jsonl", ["x" * 200_000]), write_shard("c.jsonl.zst", DOCUMENTS)):
        assert "audit contamination" in cli("audit overlap jokes.csv", shard).err
    assert find_overlap("demo/test", "demo/train").notes == ()
