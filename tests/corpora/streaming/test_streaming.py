"""A dump's documents come out as they went in, however it is cut up, and all that is unread is counted."""

import bz2
import gzip
import json
import lzma
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humourkit.corpora.streaming import (
    DumpOptions,
    Tally,
    batches,
    pieces,
    pieces_of,
    read_piece,
    readers,
    records,
)
from tests.support.dumps import lines_of, prose, write_shard
from tests.support.made_up import CHINESE, unrelated

DOCUMENTS = [f"{prose(at * 7, at)}“{CHINESE[:at]}”\n😀\\" for at in range(20)]


@pytest.fixture
def tiny_limits(monkeypatch):
    for module in (batches, readers, records):
        for name, value in {"BLOCK": 16, "STRETCH": 90, "OVERLAP": 20, "LONGEST_LINE": 120}.items():
            monkeypatch.setattr(module, name, value, raising=False)


def read(path, **options):
    """Each document by its line from 1, put together from its stretches, and each piece's tally."""
    options, documents, tallies = DumpOptions(**options), {}, []
    for piece in pieces_of(Path(path), options):
        lines, characters = (sum(getattr(each, name) for each in tallies) for name in ("lines", "characters"))
        tallies.append(Tally())
        for texts, numbers, offset, _ in read_piece(piece, options, tallies[-1]):
            for text, number in zip(texts, numbers, strict=True):
                before, start = documents.get(lines + number + 1, ""), characters + offset
                assert start <= len(before) and (
                    text.startswith(before[start:]) or before[start:].startswith(text)
                )
                documents[lines + number + 1] = before + text[len(before) - start :]
    return documents, tallies


@pytest.mark.parametrize("size", [7, 331, 1 << 20])
@pytest.mark.parametrize(
    "name", ["a.jsonl", "a.json.gz", "a.jsonl.zst", "a.parquet", "a", "a.txt", "a.txt.gz"]
)
def test_every_format_in_pieces_of_any_size(tiny_limits, monkeypatch, name, size):
    monkeypatch.setattr(pieces, "PIECE_BYTES", size)
    documents, tallies = read(write_shard(name, DOCUMENTS))
    assert documents == dict(enumerate(["".join(DOCUMENTS)] if ".txt" in name else DOCUMENTS, 1))
    assert sum(tally.documents for tally in tallies) == len(documents)
    assert not any(tally.unread or tally.failure for tally in tallies)
    assert (len(tallies) > 1) == (size < 1 << 20 and not name.endswith(("gz", "zst")))


@settings(max_examples=60)
@given(st.text('ab"\\\n{}[,:笑😀\ud83d', min_size=150, max_size=300), st.booleans())
def test_a_long_line_is_read_as_the_parser_reads_it(tiny_limits, text, last):
    record = {"meta": {"text": "not this", "list": ["x", {"y": text}]}, "text": text, "n": 1}
    Path("a.jsonl").write_bytes(
        lines_of(["one", record]).rstrip() if last else lines_of(["one", record, "two"])
    )
    documents, (tally,) = read("a.jsonl")
    assert (documents[2], documents.get(3), tally.unread) == (
        json.loads(json.dumps(text)),
        None if last else "two",
        0,
    )


@pytest.mark.parametrize("end", [b"", b'" ', b'\\q"}', b'\xff"}', b'",}', b"\\ud83"])
def test_a_damaged_long_line_is_named_and_the_next_is_read(tiny_limits, end):
    Path("a.jsonl").write_bytes(b'{"text": "' + b"x" * 300 + end + b"\n" + lines_of(["next"]))
    documents, (tally,) = read("a.jsonl")
    assert (documents[2], tally.documents, [line for line, _ in tally.named]) == ("next", 1, [0])


def test_lines_as_they_are_really_written():
    good = b'\xef\xbb\xbf{"text": "one"}\r\n\n{"text": "two", "score": NaN}\n{"content": "three\\ud83d"}\n'
    bad = b'{"text": "cut\n[1]\n{"text": null}\n{"other": "x"}\n{"text": "\xb5\xc4"}\n{"text": 5}\n'
    Path("a.jsonl").write_bytes(good + bad + b'{"text": "", "body": "last"}')
    documents, (tally,) = read("a.jsonl")
    assert documents == {1: "one", 3: "two", 4: "three\ud83d", 11: "\nlast"}
    assert (tally.documents, sorted(line + 1 for line, _ in tally.named)) == (4, [5, 6, 7, 8, 9, 10])


def test_fields_are_joined_and_may_hold_a_conversation():
    rows = [{"title": "T", "messages": [{"role": "user", "content": "Q"}, {"role": "bot", "content": "A"}]}]
    Path("a.jsonl").write_bytes(lines_of(rows))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "a.parquet")
    for name in ("a.jsonl", "a.parquet"):
        assert read(name, fields=("title", "messages"))[0] == {1: "T\nuser\nQ\nbot\nA"}
    assert "Its columns are 'title', 'messages'" in read("a.parquet")[1][0].failure


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
@pytest.mark.parametrize(("name", "content"), [("a.txt", CHINESE), ("a.jsonl", f'{{"text": "{CHINESE}"}}\n')])
def test_another_encoding_is_unread_until_it_is_named(name, content, encoding):
    Path(name).write_bytes(content.encode(encoding))
    (tally,) = read(name)[1]
    assert "--dump-encoding" in (tally.failure or tally.named[0][1])
    assert read(name, encoding=encoding)[0] == {1: CHINESE}


@pytest.mark.parametrize("damage", ["cut", "cut by a byte", "flipped", "not packed", "empty"])
@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.jsonl.zst", "a.txt.gz", "a.parquet"])
def test_a_damaged_shard_is_never_read_in_full(monkeypatch, name, damage):
    monkeypatch.setattr(pieces, "_SMALL", 0)
    whole = write_shard(name, unrelated(300)).read_bytes()
    Path(name).write_bytes(
        {
            "cut": whole[: len(whole) // 2],
            "cut by a byte": whole[:-1],
            "flipped": whole[:30] + bytes(byte ^ 0xFF for byte in whole[30:300]) + whole[300:],
            "empty": b"",
            "not packed": lines_of(["one"]),
        }[damage]
    )
    (tally,) = read(name)[1]
    assert tally.failure or tally.unread


def test_xz_and_bzip2():
    for name, module in (("a.jsonl.xz", lzma), ("a.jsonl.bz2", bz2)):
        Path(name).write_bytes(module.compress(lines_of(DOCUMENTS)))
        assert list(read(name)[0].values()) == DOCUMENTS


def test_what_comes_before_the_damage_is_read():
    shard = write_shard("a.jsonl.gz", DOCUMENTS)
    shard.write_bytes(shard.read_bytes()[:-30])
    assert read(shard)[0][10] == DOCUMENTS[9]


@pytest.mark.parametrize("small", [0, 1000])
def test_joined_gzip_files_are_read_to_the_end(monkeypatch, small):
    monkeypatch.setattr(pieces, "_SMALL", small)
    Path("a.jsonl.gz").write_bytes(gzip.compress(lines_of(["one"])) + gzip.compress(lines_of(["two"])))
    assert read("a.jsonl.gz")[0] == {1: "one", 2: "two"}


def test_a_shard_that_changes_or_goes_is_not_read():
    (piece,) = pieces_of(write_shard("a.jsonl", ["one"]), DumpOptions())
    write_shard("a.jsonl", ["one", "two"])
    list(read_piece(piece, DumpOptions(), grown := Tally()))
    Path("a.jsonl").unlink()
    list(read_piece(piece, DumpOptions(), gone := Tally()))
    assert "changed" in grown.failure and "No such file" in gone.failure


def test_a_shard_with_the_wrong_field_is_given_up_early():
    _, (tally,) = read(write_shard("a.jsonl", [{"story": prose(20)}] * 10_000))
    assert "given up" in tally.failure and tally.unread < 5000 and "--field" in tally.named[0][1]
