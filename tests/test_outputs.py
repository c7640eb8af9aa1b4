"""No write loses a file: not an input, not a mode, not a link, and not to a kill or a full disk."""

import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from humourkit import outputs
from humourkit.corpora import load, write_table
from humourkit.corpora.table import Table
from humourkit.corpora.writer import write_rows, write_tables
from humourkit.errors import InputError
from humourkit.labelling import export_run, report_on_labels
from humourkit.outputs import whole_file
from humourkit.reports.page.labels import write_label_page
from tests.support.made_up import unrelated, write_csv
from tests.support.processes import start

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and limits")
JOKES = unrelated(30)
TABLE = Table({"text": JOKES})


@pytest.fixture(params=["with its origins", "with only the typed path"])
def project(request, cli, monkeypatch, tmp_path):
    """A run of project/data/jokes.csv, made from inside data/."""
    Path("project/data").mkdir(parents=True)
    monkeypatch.chdir("project/data")
    write_csv("jokes.csv", [(joke, 1) for joke in JOKES])
    assert cli("label run jokes.csv --model rules --samples 2 --limit 20 --out ../run").code == 0
    monkeypatch.chdir(tmp_path)
    if request.param == "with only the typed path":
        with closing(sqlite3.connect("project/run/run.sqlite")) as database, database:
            assert database.execute("DELETE FROM meta WHERE key LIKE 'origin %'").rowcount == 1


def _edit(path):
    header, *rows = Path(path).read_text("utf-8").splitlines(keepends=True)
    Path(path).write_text("".join([header, "新的一行,0\n" * 3, *rows[::-1]]), "utf-8")


CORPUS, RUN = "project/data/jokes.csv", "project/run"
WAYS = {
    "from the parent": (lambda: None, RUN, CORPUS),
    "a symlink": (lambda: Path("a.csv").symlink_to(CORPUS), RUN, "a.csv"),
    "a symlink of another type": (lambda: Path("a.jsonl").symlink_to(CORPUS), RUN, "a.jsonl"),
    "a hard link": (lambda: Path("a.csv").hardlink_to(CORPUS), RUN, "a.csv"),
    "a folder yet to be made": (lambda: None, RUN, f"new/../{CORPUS}"),
    "a moved project": (lambda: shutil.move("project", "p"), "p/run", "p/data/jokes.csv"),
    "a copied project": (lambda: shutil.copytree("project", "p"), "p/run", "p/data/jokes.csv"),
    "a moved run": (lambda: shutil.move(RUN, "moved"), "moved", CORPUS),
    "a renamed corpus": (lambda: shutil.move(CORPUS, "b.csv"), RUN, "b.csv"),
    "moved and edited": (lambda: _edit(shutil.move("project/data", "d") + "/jokes.csv"), RUN, "d/jokes.csv"),
    "the database": (lambda: Path("a.csv").symlink_to(f"{RUN}/run.sqlite"), RUN, "a.csv"),
}


@pytest.mark.parametrize("way", WAYS)
def test_nothing_written_from_a_run_replaces_its_inputs(cli, project, way):
    prepare, run, out = WAYS[way]
    prepare()
    before = Path(out).resolve().read_bytes()
    for command in (
        f"label export {run} --out",
        f"label stability {run} --resamples 20 --consensus",
        f"label validate {run} --save-calibration",
        f"measure formula {run} --out",
    ):
        ran = cli(command, out, "--overwrite")
        assert (ran.code, "never overwritten" in ran.err) == (2, True), command
    assert Path(out).resolve().read_bytes() == before


@pytest.mark.parametrize("name", ["jokes.csv", "jokes.csv.gz", "a.jsonl", "a.xlsx", "a.parquet"])
def test_an_export_or_an_unrelated_file_is_no_input(project, name):
    out = Path("project/labels", name)
    write_table(Table({"text": ["Something else altogether."]}), out)
    for _ in range(2):
        assert export_run(RUN, out, overwrite=True).labelled == 40


def test_a_page_never_goes_through_a_link_to_data(project):
    Path("a.html").symlink_to(CORPUS)
    with pytest.raises(InputError, match=r"not a page|is an input"):
        write_label_page(report_on_labels(RUN, resamples=20), "a.html", overwrite=True)
    assert load(CORPUS).texts == tuple(JOKES)


def test_a_taxonomy_is_an_input_too(cli):
    cli("label taxonomy --copy mine.toml")
    cli("label run demo --model rules --taxonomy mine.toml --out run")
    before = Path("mine.toml").read_bytes()
    for command in ("taxonomy --taxonomy mine.toml --template", "validate run --save-calibration"):
        assert "is an input" in cli("label", command, "mine.toml --overwrite").err
    assert Path("mine.toml").read_bytes() == before


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444, 0o666])
def test_a_replaced_file_keeps_its_mode_and_its_link(mode):
    Path("real").mkdir()
    real = Path("real/a.txt")
    real.write_text("old")
    real.chmod(mode)
    Path("a.txt").symlink_to(real)
    with whole_file(Path("a.txt")) as scratch:
        scratch.write_text("new")
        assert stat.S_IMODE(scratch.stat().st_mode) == 0o600 and real.read_text() == "old"
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", mode)
    assert Path("a.txt").is_symlink() and list(Path("real").iterdir()) == [real]


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.xlsx", "a.parquet", "笑" * 80 + ".jsonl"])
def test_every_format_keeps_the_mode(name):
    write_table(TABLE, name)
    Path(name).chmod(0o600)
    write_table(TABLE, name, overwrite=True)
    assert (stat.S_IMODE(Path(name).stat().st_mode), load(name).texts) == (0o600, tuple(JOKES))


def test_two_outputs_never_share_a_file():
    Path("b.csv").symlink_to("a.csv")
    with pytest.raises(InputError, match="one file"):
        write_tables({Path("a.csv"): TABLE, Path("b.csv"): TABLE})


_STALLED_WRITER = """
import pathlib, sys
from humourkit.corpora.writer import write_rows
def rows():
    yield ["half"]
    print(flush=True)
    sys.stdin.read()
write_rows(["text"], rows(), pathlib.Path("out/a.xlsx"))
"""


def test_a_rerun_clears_a_killed_writers_scratch_files_and_no_live_ones():
    def stalled():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen([sys.executable, "-c", _STALLED_WRITER], **pipes)
        process.stdout.readline()
        return process

    def left_by(process):
        return list(Path("out").glob(f".{process.pid}.*"))

    with stalled() as live, stalled() as killed:
        killed.kill()
        killed.wait()
        assert any(list(path.glob("*")) for path in left_by(killed))  # The writer's own pieces are here too.
        write_table(TABLE, "out/a.xlsx")
        assert (len(left_by(live)), left_by(killed)) == (3, [])
    assert (live.returncode, [path.name for path in Path("out").iterdir()]) == (0, ["a.xlsx"])


def test_scratch_files_without_a_lock_go_by_their_process(monkeypatch):
    dead, live, other = Path(".99999999.a.csv"), Path(f".{os.getppid()}.a.csv"), Path(".99999999.b.csv")
    for path in (dead, live, other):
        path.touch()
    write_table(TABLE, "a.csv")
    assert [path.exists() for path in (dead, live, other)] == [False, True, True]

    dead.touch()
    with monkeypatch.context() as windows:
        windows.setattr(outputs, "sys", type("sys", (), {"platform": "win32"}))
        windows.setattr(os, "kill", lambda *_: pytest.fail("this would end the process on Windows"))
        write_table(TABLE, "a.csv", overwrite=True)
    assert not dead.exists()


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv.gz", "a.html"])
def test_a_full_disk_is_named_and_the_earlier_file_stays(name):
    import resource

    Path("out").mkdir()
    (out := Path("out", name)).write_text("earlier")
    command = f"audit {'report' if name == 'a.html' else 'dedupe'} demo --out {out} --overwrite"
    with start(
        command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    ) as process:
        errors = process.communicate()[1]
    assert (process.returncode, "disk is full" in errors, "Traceback" in errors) == (2, True, False)
    assert f"Cannot write {out}" in errors
    assert (out.read_text(), list(Path("out").iterdir())) == ("earlier", [out])


@pytest.mark.parametrize(
    "texts",
    [
        ["One.", "", "Two."],
        ["One.\nTwo."],
        ["One.\rTwo."],
        ["text", "One.", "Two."],
        ["text\tlabel", "One.\t1"],
    ],
)
def test_a_txt_file_that_would_read_back_otherwise_is_refused(texts):
    with pytest.raises(InputError, match="same rows"):
        write_rows(["text"], ([text] for text in texts), Path("a.txt"))
    assert not list(Path().glob("*a.txt*"))


def test_a_txt_file_reads_back_and_a_csv_says_what_it_changed():
    texts = ["- Doctor, it hurts.", "=SUM(puns)", 'She said, "no".']
    assert write_table(Table({"joke": texts}), "a.txt") == []
    assert load("a.txt").texts == tuple(texts)
    (note,) = write_table(Table({"joke": texts}), "a.csv")
    assert "2 cells" in note and "part of the text" in note
    assert "'=SUM(puns)" in Path("a.csv").read_text("utf-8")
