"""Arguments arrive as typed, and a pattern leaves nothing out in silence."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.made_up import unrelated, write_csv
from tests.support.runs import said, synthetic_run

# Typer, or Click before it, asks its own `os` whether this is Windows.
_AS_ON_WINDOWS = """
import os, sys, types
from humourkit import cli
from humourkit.cli.program import label as labelling
for name in {"typer.core", "click.core"} & set(sys.modules):
    sys.modules[name].os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
@labelling.app.command()
def echo(text: str = ""):
    print(text)
ENTRY
"""


def _on_windows(entry, *arguments):
    program = _AS_ON_WINDOWS.replace("ENTRY", entry)
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True).stdout


def _touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("Label each joke.")


def test_on_windows_text_arrives_as_typed(monkeypatch):
    _touch("Why!")
    monkeypatch.setenv("COST", "5")
    assert _on_windows("labelling.app()", "echo", "--text", "Why?") == "Why!\n"  # The imitation works.
    assert _on_windows("cli.label()", "echo", "--text", "Why?") == "Why?\n"
    assert _on_windows("cli.main()", "label", "echo", "--text", "~ $COST") == "~ $COST\n"


def test_on_windows_a_quoted_pattern_is_one_corpus_option():
    jokes = unrelated(4)
    write_csv("a.csv", [(joke, 1) for joke in jokes[:2]])
    write_csv("b.csv", [(joke, 1) for joke in jokes[2:]])
    _touch("p1.md")
    Path("p2.md").write_text(jokes[3], "utf-8")
    found = json.loads(_on_windows("cli.audit()", "leakage", "p*.md", "--against", "*.csv", "--json"))
    assert [leak["file"] for leak in found["leaks"]] == ["p2.md"]


def test_paths_expand_without_a_shell(cli, monkeypatch, tmp_path):
    for name in ("runs/a1", "runs/b1"):
        synthetic_run(name, "demo", lambda row, _: said("irony" if row.number % 2 else "fallacy"))
    assert len(cli("label stability runs/* --resamples 20 --json").json["runs"]) == 2
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    _touch("home/a1.csv")
    assert cli("label export runs/a? --out ~/a[1].csv").code == 0
    assert sorted(path.name for path in Path("home").iterdir()) == ["a1.csv", "a[1].csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
@pytest.mark.parametrize("place", ["p/.b.txt", "p/.drafts/c.txt", "elsewhere/d.txt"])
@pytest.mark.parametrize("keys", [("prompts", "evaluated"), ("evaluated", "prompts")])
def test_the_settings_patterns_reach_hidden_and_linked_folders(cli, monkeypatch, keys, place):
    clean, joke = unrelated(2)
    _touch("p/a.txt", "p/.git/e.txt", "elsewhere/f.txt", "below/g", place)
    for link, target in {"p/linked": "../elsewhere", "p/round": ".", "p/again": "."}.items():
        Path(link).symlink_to(target)
    Path("humourkit.toml").write_text(f'{keys[0]} = ["p/**/*.txt"]\n{keys[1]} = ["one.txt"]')
    Path("one.txt").write_text(joke, "utf-8")
    Path(place).write_text(clean, "utf-8")
    monkeypatch.chdir("below")
    ran = cli("audit leakage")
    assert (ran.code, ".git" in ran.out + ran.err) == (0, True)
    Path("..", place).write_text(joke, "utf-8")
    assert cli("audit leakage").code == 1
