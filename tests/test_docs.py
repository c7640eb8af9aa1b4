"""The documented commands and programs run as written. Blocks that need a model are not marked `sh`."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "commands",
    [
        commands
        for page in PAGES
        for block in blocks(page, "sh")
        if (commands := re.findall("^humourkit .*", block, re.MULTILINE))
    ],
    ids=lambda commands: commands[0],
)
def test_commands(cli, commands):
    for command in commands:
        assert cli(*shlex.split(command, comments=True)[1:]).code == 0, command


def test_the_python_page():
    exec("\n".join(blocks(ROOT / "docs/python.md", "python")), {})
    assert {"report.html", "parts", "clean.csv"} <= {path.name for path in Path().iterdir()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_pre_commit_hook_fails_on_a_leak(cli):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    Path("humourkit.toml").write_text('prompts = ["prompt.md"]\nevaluated = ["demo"]')
    Path("prompt.md").write_text("Example: I finally reached inbox zero by forgetting my password.")
    assert cli(hook["entry"].removeprefix("humourkit")).code == 1
