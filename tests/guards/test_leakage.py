import json
import statistics
from pathlib import Path

import pytest
import yaml

from benchmarks import leak_rates
from humourkit.corpora import catalogue, load, load_parts
from humourkit.guards import Prompt, check_leakage
from humourkit.prompts import load_taxonomy
from tests.support.made_up import CHINESE, ENGLISH, HOSTILE, TRADITIONAL, corpus_of, unrelated, write_csv

BEFORE, AFTER = "请先通读下面的说明，再开始工作。比如有人写道", "这一类文本应当如何处理，见下一节的规定。"
SHORT = "我的闹钟比我还想睡懒觉"
LONG = unrelated(1, 150, seed=5)[0] + CHINESE


@pytest.fixture(autouse=True)
def rows(isolated):
    write_csv(
        "test.csv", [(text, 1) for text in (CHINESE, ENGLISH, SHORT, "冷场了", "Me too", "😀🐱", "...")]
    )


def leaked(text, against="test.csv"):
    return [leak.row.id for leak in check_leakage(Prompt.from_text(text), against).leaks]


@pytest.mark.parametrize(
    ("quoted", "row"),
    [
        (CHINESE, "1"),
        (CHINESE.replace("，", " / ").replace("。", "!!"), "1"),
        (TRADITIONAL, "1"),
        (
            "隔壁家的鹅每天清早六点准时喊我起床，我问它周末可不可以休息，它说它也就是个打工的，排班不归它管。",
            "1",
        ),
        (CHINESE.replace("，", "，\n> "), "1"),
        ("\u200b".join(CHINESE), "1"),
        (CHINESE[:36], "1"),
        (ENGLISH.upper(), "2"),
        (
            ENGLISH.replace("captain", "pilot")
            .replace("overnight", "in the night")
            .replace("nobody", "no one"),
            "2",
        ),
        (ENGLISH[50:170], "2"),
        (SHORT, "3"),
        (SHORT.replace("想", "爱"), "3"),
    ],
)
def test_a_leak_is_caught_alone_or_buried(quoted, row):
    assert leaked(quoted) == leaked(BEFORE + quoted + AFTER) == [row]


SETUP, PUNCHLINE = "问园丁为什么不种玫瑰，", "他说怕被生活再扎一次"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tags.md", f"<example>\n<setup>{SETUP}</setup>\n<punchline>{PUNCHLINE}</punchline>\n</example>"),
        ("labels.md", f"**Setup:** {SETUP}\n**Punchline:** {PUNCHLINE}"),
        (
            "turns.md",
            json.dumps([{"role": "user", "content": SETUP}, {"role": "assistant", "content": PUNCHLINE}]),
        ),
        (
            "turns.json",
            json.dumps([{"role": "user", "content": SETUP}, {"role": "assistant", "content": PUNCHLINE}]),
        ),
        (
            "sorted.yaml",
            yaml.safe_dump([{"setup": SETUP, "punchline": PUNCHLINE}, {"setup": "别的", "punchline": "话"}]),
        ),
        ("inner.toml", f"prompt = '<setup>{SETUP}</setup><punchline>{PUNCHLINE}</punchline>'"),
        ("tiny-tag.md", "See <example>冷场了</example> here."),
        ("tiny-json.md", '{"text": "冷场了", "label": 1}'),
        ("tiny-field.txt", "文本：冷场了。 标签：1"),
    ],
)
def test_tags_and_field_names_hide_nothing(name, text):
    Path(name).write_text(text, encoding="utf-8")
    assert len(check_leakage(name, corpus_of([SETUP + PUNCHLINE, "冷场了"])).leaks) == 1


def test_an_excerpt_of_a_row_longer_than_the_prompt():
    (leak,) = check_leakage(Prompt.from_text(f"例：{CHINESE}"), corpus_of([LONG])).leaks
    assert (leak.kind, leak.similarity) == ("excerpt", 1)


@pytest.mark.parametrize(
    "line",
    ["冷场了！", "- “冷场了”", "例2：冷场了", "3. 冷场了", "| 冷场了 | 出丑 |", "Example 1: me too.", "😀🐱"],
)
def test_a_tiny_row_matches_a_whole_line_or_example(line):
    assert len(leaked(f"{BEFORE}\n{line}\n{AFTER}")) == 1


def test_a_tiny_row_does_not_match_inside_a_sentence():
    assert (
        leaked("如果观众没有笑，就是冷场了，请如实记录。\n...\nThat happened to me too, last week. 😀🐱")
        == []
    )


def test_a_heading_is_not_a_one_word_row_that_resembles_it():
    assert leaked("# Examples\n", corpus_of(["Example!"])) == []


def test_stock_phrases_do_not_trip_it_but_the_joke_does():
    endings = {
        "owls": "Who",
        "cows": "Moo",
        "monks": "Nun",
        "chefs": "Stew",
        "pirates": "Arr",
        "twins": "Both",
    }
    against = corpus_of(
        [f"How many {who} does it take to change a light bulb? {why}." for who, why in endings.items()]
    )
    assert (
        leaked('Formulas such as "How many X does it take to change a light bulb?" are set-ups.', against)
        == []
    )
    assert leaked("Say, how many pirates does it take to change a light bulb? Arrr! is a pun.", against) == [
        "5"
    ]


FILES = {
    "prompt.txt": (f"Label it.\n\n{CHINESE}\n", 3),
    "prompt.md": (f"# Task\n\nSome words.\n> **{CHINESE[:9]}**{CHINESE[9:]}\n", 4),
    "prompt.json": (json.dumps({"system": "Label it.", "examples": [{"joke": CHINESE}]}, indent=1), 5),
    "keys.json": (json.dumps({"task": 1, CHINESE: "pun"}, indent=1), 3),
    "halves.json": (
        json.dumps({"set_up_of_the_joke": CHINESE[:22], "punchline_of_the_joke": CHINESE[22:]}, indent=1),
        2,
    ),
    "escaped.yaml": (yaml.safe_dump({"a": "Label it.", "b": [CHINESE]}), 3),
    "block.yml": (f"system: |\n  Label it.\n  More words.\n  {CHINESE}\n", 4),
    "prompt.toml": (f"# it's \"ours\"\nname = 'x'\nexample = {json.dumps(CHINESE)}\n", 3),
    "block.toml": (f'text = """\nLabel it.\n{CHINESE}\n"""\n', 3),
    "prompt.py": (f"import x\nPROMPT = {json.dumps(CHINESE)}\n", 2),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_names_file_line_row_and_similarity(cli, name):
    text, line = FILES[name]
    Path(name).write_text(text, encoding="utf-8")
    ran = cli("audit leakage", name, "--against test.csv --json")
    (leak,) = ran.json["leaks"]
    assert (ran.code, leak["file"], leak["line"], leak["row"], leak["similarity"]) == (
        1,
        name,
        line,
        "test.csv#1",
        1,
    )
    assert f"{name}:{line}: " in cli("audit leakage", name, "--against test.csv").out


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_a_prompt_in_another_encoding(cli, encoding):
    Path("prompt.txt").write_text(BEFORE + CHINESE, encoding=encoding)
    assert cli("audit leakage prompt.txt --against test.csv").code == 1


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({}, "absent.txt --against test.csv"),
        ({"p.txt": b" \n"}, "p.txt --against test.csv"),
        ({"p.json": b"{}"}, "p.json --against test.csv"),
        ({"p.json": b'{"a": '}, "p.json --against test.csv"),
        ({"p.yaml": b"a: [b"}, "p.yaml --against test.csv"),
        ({"p.toml": b"a = "}, "p.toml --against test.csv"),
        ({"p.pdf": b"%PDF-1.4"}, "p.pdf --against test.csv"),
        ({"p.bin": bytes(range(256))}, "p.bin --against test.csv"),
        ({"p.tar": b"prompt.txt" + bytes(500)}, "p.tar --against test.csv"),
        ({}, "--against absent.csv"),
        ({"e.csv": b"text,label\n,1\n"}, "--against e.csv"),
        ({}, "--against test.csv --against chinesepun"),
        ({}, ""),
        ({}, "--against test.csv --threshold 70"),
        ({"humourkit.toml": b"evaluated = []"}, ""),
        ({"humourkit.toml": b'evaluted = ["test.csv"]'}, "--against test.csv"),
        ({"humourkit.toml": b'prompts = ["absent/*.md"]'}, "--against test.csv"),
        ({"humourkit.toml": b'prompts = ["absent/**.md"]'}, "--against test.csv"),
        ({"humourkit.toml": b'[models.a]\nprompts = ["p.md"]'}, "--against test.csv"),
        ({"humourkit.toml": b"prompts = []"}, "--against test.csv"),
    ],
)
def test_a_check_that_cannot_run_exits_2(cli, files, arguments):
    for name, content in files.items():
        Path(name).write_bytes(content)
    ran = cli("audit leakage", arguments)
    assert (ran.code, ran.out, ran.err[:6]) == (2, "", "Error:")


@pytest.mark.parametrize(
    ("name", "heading"), [("humourkit.toml", ""), ("pyproject.toml", "[tool.humourkit]")]
)
def test_settings_name_the_prompts_and_the_corpora(cli, monkeypatch, name, heading):
    Path(name).write_text(f'{heading}\nprompts = ["prompts/**/*.md"]\nevaluated = ["test.csv", "demo"]')
    Path("prompts/deep").mkdir(parents=True)
    Path("prompts/deep/a.md").write_text(BEFORE, encoding="utf-8")
    monkeypatch.chdir("prompts")
    assert cli("audit leakage").code == 0
    Path("b.md").write_text(ENGLISH)
    assert cli("audit leakage").code == cli("audit leakage .").code == 1


def test_one_settings_file_does_not_hide_another(cli):
    write_csv("odd.csv", [(ENGLISH, "x")], ("words", "other"))
    Path("p.md").write_text(ENGLISH)
    Path("pyproject.toml").write_text(
        '[tool.humourkit]\nprompts = ["p.md"]\nevaluated = [{ name = "od*.csv", text_column = "words" }]'
    )
    Path("humourkit.toml").write_text('[models.lab]\nmodel = "x"')
    assert cli("audit leakage").code == 1


def test_a_pass_says_what_was_checked_and_what_was_not_read(cli):
    write_csv("wide.csv", [("别的", "x")], ("text", "comment"))
    ran = cli("audit leakage --against wide.csv")
    assert (ran.code, "own prompt" in ran.err, "not from 'comment'" in ran.out) == (0, True, True)


def test_github_gets_one_annotation_a_leak_and_no_forged_one(cli, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    write_csv("hostile.csv", [(HOSTILE[4] + " 100%", 1)])
    Path("a,b.txt").write_text(f"Title\n\n{HOSTILE[4]} 100%")
    ran = cli("audit leakage a,b.txt --against hostile.csv")
    (command,) = (line for line in ran.out.splitlines() if line.strip().startswith("::"))
    assert command.startswith("::error file=a%2Cb.txt,line=3,title=Prompt leak::")
    assert command.endswith("100%25")
    assert "##[" not in ran.out
    assert len(cli("audit leakage a,b.txt --against hostile.csv --json").json["leaks"]) == 1


def test_every_part_of_our_prompt_is_checked():
    taxonomy = load_taxonomy()
    seen = [
        taxonomy.guidance["mechanisms"],
        taxonomy.bonuses[1].definition,
        taxonomy.mechanisms[3].example,
        "用户的下一条消息就是待标注的文本。",
    ]
    assert {leak.row.text for leak in check_leakage(against=corpus_of(seen)).leaks} == set(seen)


def test_ci_gates_every_real_corpus_and_a_planted_leak_fails_it(real, cli, request):
    gate = (request.config.rootpath / ".ci/evaluated.txt").read_text().split()
    for entry in catalogue():
        assert (
            not entry.on_disk
            or any(f"{entry.name}/".startswith(f"{name}/") for name in gate)
            or entry.name == "ccl2019/task2/train"
        )
    taxonomy, row = load_taxonomy(), load("ccl2019/task2/test").row(7)
    planted = json.dumps(row.text.replace("，", " ")[3:], ensure_ascii=False)[1:-1]
    Path("planted.toml").write_text(
        taxonomy.toml.replace(taxonomy.mechanisms[0].example, planted), encoding="utf-8"
    )
    against = " ".join(f"--against {name}" for name in gate if name.startswith(("ccl", "chinese")))
    assert cli("audit leakage", against).code == 0
    ran = cli("audit leakage planted.toml --json", against)
    assert ran.code == 1
    assert row.name in [leak["row"] for leak in ran.json["leaks"]]


def test_the_error_rates_on_real_rows(real):
    against = load_parts("ccl2019/task1/test", "ccl2019/task2/test")
    rates = leak_rates.catch_rates("Chinese", against, trials=100)
    assert statistics.mean(rates.values()) >= 0.99, rates
    clean = [text for texts in leak_rates.clean_prompts("Chinese", against).values() for text in texts]
    assert len(leak_rates.false_alarms(clean, against)) <= 0.01 * len(clean)


def test_common_english_set_ups_pass_against_real_rows(real):
    prompt = """Jokes open with "A man walks into a bar", "Knock knock. Who's there?" or
"What do you call a". Riddles ask "Why did the chicken cross the road?", and the answer
matters. So it does after "How many programmers does it take to change a light bulb?" as well."""
    assert leaked(prompt.replace("\n", " "), "rjokes") == []
