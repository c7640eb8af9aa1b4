"""The documented commands and programs run, each page's in order, in one folder.

Stand-ins replace what a test cannot have: a stub server for the large models, a tiny random model for
distilgpt2, and a workbook of synthetic answers for a person. The programs of review.md and study.md, and
the latter's claims, are run by those packages' tests.
"""

import html
import json
import re
import shlex
import shutil
import tomllib
import zlib
from collections import UserString
from itertools import combinations
from pathlib import Path

import openpyxl
import pandas
import pytest
import yaml
from rapidfuzz.fuzz import ratio
from scipy.stats import spearmanr

from humourkit.corpora import load
from humourkit.labelling.labellers import LabellerChoice
from humourkit.labelling.review.exchange.columns import KNOWN_HEADINGS
from humourkit.models.presets import find_preset
from humourkit.settings import load_settings
from tests.support.dumps import write_shard
from tests.support.made_up import ENGLISH, unrelated, write_csv
from tests.support.runs import said, synthetic_run
from tests.support.stub_server import answer

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_CORPORA = re.compile("ccl201[89]|chinesepun|cmhl|kao2016|--calibration")


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [block for marked, block in fenced if re.fullmatch(language, marked)]


def on_each_page(language, wanted):
    """A page's blocks that need the real corpora run apart, so that the rest run everywhere."""
    return [
        pytest.param(page.stem, chosen, public, id=f"{page.name}-{'corpora' if public else 'offline'}")
        for page in PAGES
        for public in (False, True)
        if (
            chosen := [
                block
                for block in blocks(page, language)
                if wanted(page, block) and bool(NEEDS_CORPORA.search(block)) == public
            ]
        )
    ]


def commands_in(block):
    return re.findall(r"(?:^|&& )humourkit ([^&\n]*)", block, re.MULTILINE)


@pytest.fixture
def own_files():
    """The files that the pages suppose a reader to have."""
    jokes = [
        ("Why did the lamp resign?", "It was burnt out."),
        ("Why is the clock so calm?", "It takes things a second at a time."),
    ]
    write_csv("jokes.csv", [(f"{q} {a}", q, a) for q, a in jokes], ("text", "question", "answer"))
    write_csv("my_test.csv", [[text] for text in unrelated(3)], ["text"])
    write_csv("reward.csv", [(text, text.count("e")) for text in load("demo").texts], ("text", "score"))
    write_csv("gags.csv", [("歪理", "自由双关")], ("mechanism", "bonus"))
    labels = [(text + "呀" * (at % 2), ("none", "irony")[at % 2]) for at, text in enumerate(unrelated(120))]
    write_csv("my_labels.csv", labels)
    for name, grade in (("predictions.csv", 3), ("rival.csv", 5)):
        write_csv(name, [(row, grade) for row in range(1, 24)], ("row", "prediction"))
    write_csv("posts.csv", [(text, at % 10) for at, text in enumerate(unrelated(40))], ("text", "author"))
    write_shard("dump/0.jsonl.gz", [ENGLISH, {"title": "Ferries", "text": ENGLISH}])
    Path("prompts").mkdir()
    for name in ("my_prompt.md", "prompts/labeller.md"):
        Path(name).write_text(ENGLISH)


@pytest.fixture
def tiny_default():
    """A folder with the default model's name is loaded in its place."""
    from humourkit.models import DEFAULT_MODEL
    from tests.support.tiny import saved, tiny_scorer

    saved(tiny_scorer(), DEFAULT_MODEL)


@pytest.fixture
def stub_models(server):
    def varied(body):
        lot = zlib.crc32(body["messages"][-1]["content"].encode())
        return answer(body, primary="ABC"[lot % 3], present=["homophone"] if lot % 4 else [])

    server.respond = varied
    preset = f'model = "{server.model}"\nbase_url = "{server.url}"\n'
    Path("humourkit.toml").write_text(f"[models.local-small]\n{preset}[models.local-35b]\n{preset}")
    return server


def fill_in(workbook):
    book = openpyxl.load_workbook(workbook)
    headings, *rows = book.worksheets[0].rows
    primary = [KNOWN_HEADINGS.role(cell.value) for cell in headings].index("primary")
    for at, row in enumerate(rows):
        row[primary].value = ("none", "irony", "fallacy")[at % 3]
    book.save(workbook)


def annotate(folder):
    """Write what Label Studio would export, had two users given every task a synthetic answer."""
    tasks = json.loads((folder / "tasks.json").read_text("utf-8"))
    for at, task in enumerate(tasks):
        result = [{"from_name": "primary", "value": {"choices": [("none", "irony", "fallacy")[at % 3]]}}]
        task.update(id=at + 1, annotations=[{"completed_by": user, "result": result} for user in (1, 2)])
    Path("export.json").write_text(json.dumps(tasks))


@pytest.mark.parametrize(
    ("page", "chosen", "public"), on_each_page("sh|", lambda _, block: commands_in(block))
)
def test_commands(cli, request, own_files, stub_models, page, chosen, public):
    def run(command):
        # The fixture would split a plain string at its spaces.
        ran = cli(*map(UserString, shlex.split(command, comments=True)))
        assert ran.code == 0, f"{command}\n{ran.err}"

    if public:
        request.getfixturevalue("real")
    for command in commands_in("".join(chosen)):
        command = command.split(" #")[0].strip()
        command = re.sub(r"(--model \S+ )?--base-url \S+", stub_models.options, command)
        if command == "label run --model local-35b":
            command += " --limit 20"
        # An encoder takes minutes on a whole corpus, and has tests of its own.
        command = command.replace("--model learned ", "--model learned-fast --limit 200 ")
        command += " --encoder none" * command.startswith("label train")
        if re.match("measure (surprisal|frames|puns --text)", command):
            request.getfixturevalue("tiny_default")
            command += " --embedder none" * command.startswith("measure puns")
        if not command.startswith("label review"):
            run(command)
        elif named := re.search(r"--label-studio (\S+)", command):
            run(command)
            annotate(Path(named[1]))
        elif named := re.search(r"--workbook (\S+)", command):
            run(command)
            fill_in(named[1])
            shutil.copy(named[1], "copy.xlsx")
        else:
            run(f"{command} --workbook page.xlsx --overwrite")
            fill_in("page.xlsx")
            run("label import page.xlsx")


def _check_python_page(names, printed):
    demo, split = load("demo"), names["split"]
    assert (len(names["frame"]), len(names["dataset"]), names["mine"].labels) == (2, 2, ("1", "5"))
    lengths = [len(text) for text in demo.texts]
    assert names["rho"] == pytest.approx(spearmanr(list(map(float, demo.labels)), lengths).statistic)
    assert printed[0] == "below-chance"
    assert names["scored"].all.model.accuracy == load("demo/test").labels.count("3") / 23
    page = Path("report.html").read_text("utf-8")
    assert names["report"].signature in html.unescape(page) and "inbox zero" in page
    train, test = (load(f"parts/{side}.jsonl").texts for side in ("train", "test"))
    assert (list(train), sorted(train + test)) == (list(split["train"].texts), sorted(demo.texts))
    # Two copies with different grades have no majority, so only copies that agree may go.
    kept, before = (list(zip(c.normalised, c.labels, strict=True)) for c in (load("clean.csv"), demo))
    assert set(kept) <= set(before) and len(set(kept)) == len(kept) < len(before)
    assert {form for form, _ in kept} == set(demo.normalised)
    assert demo.texts[0] in [leak.row.text for leak in names["check"].leaks]
    assert set(names["labels"].status) == {"labelled"} and len(names["labels"]) == names["result"].rows
    assert names["result"].signature.split("|")[0] in Path("labels.html").read_text("utf-8")
    # The model says irony of every row, and gives the higher probability to those where the person does.
    assert set(pandas.read_csv("consensus.csv").primary) == {"irony"}
    calibrated = pandas.read_csv("labels.csv")
    assert ((calibrated.primary == "irony") == (calibrated.p_irony > 0.5)).all()
    assert 0 < (calibrated.primary == "irony").mean() < 1
    forms = demo.normalised
    alike = {(a, b) for a, b in combinations(range(len(forms)), 2) if ratio(forms[a], forms[b]) >= 80}
    assert {tuple(sorted(pair)) for pair in zip(names["left"], names["right"], strict=True)} == alike


def _check_measures_page(names, printed):
    if "scores" not in names:  # Kao, Levy and Goodman report 0.25.
        assert float(re.search(r"r_squared=([\d.]+)", printed[0])[1]) == pytest.approx(0.25, abs=0.01)
        return
    assert list(names["scores"].punchline) == ["It was burnt out.", "It takes things a second at a time."]
    assert (names["scores"].punchline_bits > 0).all()
    assert "distilgpt2" in Path("frames.html").read_text("utf-8")


def _check_architecture_page(names, _):
    loud, quiet = names["Shouting"](LabellerChoice("shouting")).label(["Oh, good!", "Oh."])
    assert (loud.labels, quiet.labels, len(quiet.not_assessed)) == (("irony",), (), 15)


def _check_learned_page(names, _):
    assert names["trained"].categories[0].score.auc.low > 0.6
    assert ("蕉" in names["answer"].evidence, names["answer"].probabilities["homophone"] > 0.5) == (
        True,
        True,
    )


def _check_taxonomy_page(names, printed):
    assert printed == ["('zh', 'en')", "Faulty logic", "fallacy"]
    assert "Faulty logic (fallacy, logical)" in names["prompt"]


def _check_rl_page(_, printed):
    pun, plain, blank = json.loads(printed[0])
    assert pun > plain > 1 and blank == 0


def _check_publishing_page(_, printed):
    assert printed == ["['train', 'validation', 'test']", "['weak', 'ordinary', 'strong']"]


def _check_contamination_page(names, _):
    assert (names["scan"].documents, names["scan"].clean, len(load("not-found.jsonl"))) == (2, True, 23)


# A page that gains a program must gain a check of what that program gives.
CHECKS = {
    "contamination": _check_contamination_page,
    "taxonomy": _check_taxonomy_page,
    "rl": _check_rl_page,
    "learned": _check_learned_page,
    "architecture": _check_architecture_page,
    "publishing": _check_publishing_page,
    "python": _check_python_page,
    "measures": _check_measures_page,
}


@pytest.mark.parametrize(
    ("page", "chosen", "public"),
    on_each_page("python|py", lambda page, _: page.stem not in ("review", "study")),
)
def test_programs(request, capsys, own_files, page, chosen, public):
    def model(row, _):
        return said("irony", irony=0.4 + row.number % 2 / 2)

    def person(row, _):
        return said("irony" if row.number % 2 else "none")

    program = "\n".join(chosen)
    if public:
        request.getfixturevalue("real")
    if "load_dataset" in program:
        request.getfixturevalue("monkeypatch").setattr(
            "datasets.config.HF_DATASETS_CACHE", Path("hf").resolve()
        )
    if "open_scorer" in program:
        request.getfixturevalue("tiny_default")
    if "runs/small" in program:
        synthetic_run("runs/small", "demo", model)
        synthetic_run("runs/large", "demo", model)
        synthetic_run("runs/first", "demo", person, model="first", labeller="human")
    exec(program, names := {})
    CHECKS[page](names, capsys.readouterr().out.splitlines())
    for written in re.findall(r'"(\w+\.(?:html|csv))"', program):
        assert Path(written).exists(), written


@pytest.mark.parametrize("page", ["labelling", "providers", "serving"])
def test_the_presets_are_accepted(page):
    (settings,) = blocks(ROOT / f"docs/{page}.md", "toml")
    Path("humourkit.toml").write_text(settings, "utf-8")
    declared = tomllib.loads(settings)["models"]
    assert declared
    for name, table in declared.items():
        preset = find_preset(name, settings=load_settings())
        assert preset.model
        assert {key: getattr(preset, key) for key in table} == table


def test_the_leak_settings_are_accepted(cli, real, own_files):
    (settings,) = blocks(ROOT / "docs/leakage.md", "toml")
    Path("humourkit.toml").write_text(settings.replace("ccl2019/task2", "ccl2019/task2/test"), "utf-8")
    for folder in ("config", "data"):
        Path(folder).mkdir()
    shutil.copy("my_test.csv", "data/test1.csv")
    leaked, book = unrelated(1, seed=1)[0], openpyxl.Workbook()
    for cell in ("语料", leaked):
        book.active.append([cell])
    book.save("data/extra.xlsx")
    Path("config/labeller.yaml").write_text(f"example: {leaked}", "utf-8")
    assert cli("audit leakage").code == 1


def test_the_frames_file_is_accepted(cli, tiny_default):
    Path("frames.toml").write_text(*blocks(ROOT / "docs/measures.md", "toml"))
    assert cli("measure frames --frames-file frames.toml --resamples 100").code == 0


def anchors(page):
    headings = re.findall("^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_pre_commit_hook_fails_on_a_leak(cli):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    Path("humourkit.toml").write_text('prompts = ["prompt.md"]\nevaluated = ["demo"]')
    Path("prompt.md").write_text("Example: I finally reached inbox zero by forgetting my password.")
    assert cli(hook["entry"].removeprefix("humourkit")).code == 1
