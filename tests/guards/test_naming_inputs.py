"""A slip in naming what to check must never pass the gate."""

from pathlib import Path

import pytest

from tests.support.made_up import write_csv


@pytest.mark.parametrize("second", ["b.csv", "b.jsonl", "b.txt", "b", "demo"])
@pytest.mark.parametrize(
    "option",
    ["--against a.csv", "--against=a.csv", "--against a.csv --json", "--against a.csv --threshold 0.7"],
)
def test_a_second_corpus_after_against_is_not_checked_as_a_prompt(cli, option, second):
    write_csv("a.csv", [("An unrelated joke about penguins and their tailors.", 1)])
    for name in ("prompt.md", second):
        Path(name).write_text("I finally reached inbox zero by forgetting my password.")
    ran = cli("audit leakage prompt.md", option, second)
    assert (ran.code, "Repeat --against" in ran.err) == (2, True)


def test_a_prompt_comes_before_against_or_after_two_dashes(cli):
    write_csv("a.csv", [("An unrelated joke about penguins and their tailors.", 1)])
    write_csv("b.csv", [(joke := "I finally reached inbox zero by forgetting my password.", 1)])
    Path("prompt.md").write_text(joke)
    assert cli("audit leakage --against *.csv --threshold 0.7 -- prompt.md").code == 1
    assert cli("audit leakage --json b.csv --against a.csv").code == 0


@pytest.mark.parametrize(("name", "heading"), [("pyproject.toml", "[tool.humorkit]"), ("humorkit.toml", "")])
def test_misspelt_settings_fail_the_gate(cli, name, heading):
    Path(name).write_text(f'{heading}\nprompts = ["prompt.md"]')
    ran = cli("audit leakage --against demo")
    assert (ran.code, "humorkit" in ran.err) == (2, True)
