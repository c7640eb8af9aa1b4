import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.made_up import HOSTILE, write_csv
from tests.support.runs import said, synthetic_run


@pytest.fixture
def hostile():
    rows = [(text, text + end, text if end else "b") for text in HOSTILE for end in ("", "！")]
    Path("prompt.txt").write_text("\n\n".join(HOSTILE), encoding="utf-8")
    return write_csv("hostile.csv", rows, ("id", "text", "label"))


@pytest.mark.parametrize("as_json", ["", "--json"])
@pytest.mark.parametrize(
    "command",
    [
        "duplicates {} --show 10",
        "overlap {} {} --show 10",
        "report {} --fail-on note",
        "leakage prompt.txt --against {}",
        "split {} --test 0.4 --out parts",
        "dedupe {} --out clean.csv",
    ],
)
def test_users_text_stays_text(cli, hostile, command, as_json):
    ran = cli("audit", command.replace("{}", str(hostile)), as_json)
    assert ran.code < 2
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]|^\s*::|##\[", ran.out + ran.err, re.MULTILINE)
    assert "humourkit:" in (ran.json["signature"] if as_json else ran.out)


def test_markup_and_escapes_are_shown_as_typed(cli, hostile):
    shown = cli("audit duplicates --show 10", hostile).out
    assert "[/bold] [red]not markup[/red] at all" in shown
    assert r"\x1b[2J" in shown


def test_differences_are_marked_without_colour(cli):
    shown = (
        cli("audit duplicates demo --show 10", "--kinds all").out
        + cli("audit overlap demo/test demo/train --show 10").out
    )
    assert "[-陷-]入沉思" in shown
    assert "[+馅+]入沉思" in shown


@pytest.mark.parametrize("arguments", [[], ["--json"]])
def test_a_console_that_cannot_show_chinese(arguments):
    command = [sys.executable, "-m", "humourkit", "audit", "duplicates", "demo", *arguments]
    ran = subprocess.run(command, env={**os.environ, "PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert (ran.returncode, b"\\u516c\\u53f8" in ran.stdout) == (0, True)


def test_a_pipe_in_a_western_code_page_gets_chinese_as_utf8():
    western = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "humourkit", "audit", "duplicates", "demo"]
    assert "公司" in subprocess.check_output(command, env={**os.environ, **western}).decode("utf-8")


@pytest.mark.parametrize("width", [44, 60, 80])
def test_a_narrow_table_cuts_no_interval_or_label(cli, monkeypatch, width):
    synthetic_run(
        "a", "demo", lambda row, sample: said("irony" if row.number % sample else "fallacy"), samples=3
    )
    wide = cli("label stability a --resamples 50").out
    monkeypatch.setenv("COLUMNS", str(width))
    narrow = cli("label stability a --resamples 50").out
    figures = r"-?\d\.\d\d \[-?\d\.\d\d, -?\d\.\d\d\]"
    assert sorted(re.findall(figures, narrow)) == sorted(re.findall(figures, wide)) != []
    assert re.search("^personification ", narrow, re.MULTILINE)
    assert max(len(line) for line in narrow.splitlines() if re.search(figures, line)) <= width


@pytest.mark.parametrize("group", ["", "audit", "label", "measure"])
def test_help_cuts_no_summary_short(cli, group):
    assert "..." not in cli(group, "--help").out.partition("Commands:")[2]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("audit du", ["duplicates"]), ("audit report dem", ["demo", "demo/test", "demo/train", "demos.csv"])],
)
def test_shell_completion(cli, monkeypatch, typed, offered):
    Path("demos.csv").touch()
    monkeypatch.setenv("_HUMOURKIT_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"humourkit {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().out.split() == offered


@pytest.mark.parametrize(
    ("module", "heavy"),
    [("cli", {"numpy", "openai"}), ("labelling", {"numba", "openai", "pandas", "torch"})],
)
def test_heavy_libraries_load_only_when_needed(module, heavy):
    program = f"import sys, humourkit.{module}; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


@pytest.mark.parametrize("command", ["corpora", "leakage --against demo", "leakage --against demo --json"])
def test_quick_commands_do_without_the_statistics(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "humourkit", "audit", *command.split()]
    ran = subprocess.run(arguments, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0 and "humourkit.stats" not in ran.stderr
