"""A row that is planted in a prompt never passes, whatever the syntax, escapes, encoding and folder."""

import csv
import gzip
import html
import io
import json
import random
import tempfile
import unicodedata
from contextlib import chdir
from pathlib import Path
from urllib.parse import quote

import pytest
import yaml
from pypinyin import Style, lazy_pinyin

from humourkit.guards import Prompt, check_leakage
from tests.support.made_up import CHINESE, ENGLISH, corpus_of

SHORT_CHINESE, SHORT_ENGLISH = "猫辞职了，嫌我吵。", "My yacht sank. So did I."
ROWS = [
    CHINESE,
    ENGLISH,
    SHORT_CHINESE,
    SHORT_ENGLISH,
    "我的日历很紧张，因为它的日子不多了",
    "冷场了",
    "Me too",
    'Well, "ouch", it\'s 1,000 cuts',
    "Salt &amp; pepper\\n100% split",
    "😀🐱",
]
with tempfile.TemporaryDirectory() as folder, chdir(folder):  # No test's own folder exists yet.
    CORPUS = corpus_of(ROWS)


def table(row, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "text", "label"), (1, row, "pun")])
    return text.getvalue()


def literal(row):
    return json.dumps(row, ensure_ascii=False)


def each(form):
    return lambda row: "".join(form(c) if not c.isascii() or c in "\"'\\e" else c for c in row)


def in_bytes(form):
    return each(lambda c: "".join(form.format(byte) for byte in c.encode()))


ESCAPES = [
    each(lambda c: f"\\u{{{ord(c):x}}}"),
    each(lambda c: f"\\U{ord(c):08x}"),
    each(lambda c: f"\\N{{{unicodedata.name(c)}}}"),
    each(lambda c: f"&#{ord(c)};"),
    each(lambda c: f"&amp;#x{ord(c):x};"),
    in_bytes("\\x{:02x}"),
    in_bytes("\\{:03o}"),
    quote,
    lambda row: quote(quote(row)),
]
FORMATS = [
    ("txt", lambda row: f"Label it.\n\n{row}\n"),
    ("md", lambda row: f"| text | label |\n|---|---|\n| {row} | pun |"),
    ("md", lambda row: f"Examples\n\n> 1. **{row}**\n> 2. Another"),
    ("md", lambda row: f"```python\nshots = [({literal(row)}, 'pun')]\n```"),
    ("md", lambda row: f"Examples:\n{table(row, ',')}"),
    ("html", lambda row: f'<li class="shot">{html.escape(row)}</li><li>Another</li>'),
    ("j2", lambda row: f"Try {{% if shots %}}{row}{{% endif %}} now"),
    ("csv", lambda row: table(row, ",")),
    ("csv", lambda row: table(row, ";")),
    ("tsv", lambda row: table(row, "\t")),
    ("py", lambda row: f"SHOTS = [({row!r}, 'pun')]  # It's one."),
    ("py", lambda row: f"shot = (\n    f{row[:2]!r}\n    f{row[2:]!r}\n)"),
    ("py", lambda row: f'ask(text="""{row} """, label=1)'),
    ("js", lambda row: f"const shots = [{{ text: `{row}`, label: 1 }}];"),
    ("sh", lambda row: f"printf {literal(row)} | ask"),
    ("json", lambda row: json.dumps({"shots": [{"text": row}]})),
    ("jsonl", lambda row: literal({"id": 1}) + "\n" + json.dumps({"body": json.dumps({"text": row})})),
    ("ndjson", lambda row: literal({"body": literal([literal({"text": row})])})),
    ("ipynb", lambda row: json.dumps({"cells": [{"source": ["x = 1\n", f"ask({literal(row)}, 2)\n"]}]})),
    ("yaml", lambda row: yaml.safe_dump({"shots": [row]}, width=20)),
    (
        "yml",
        lambda row: yaml.safe_dump({"shots": [[row, "pun"]]}, allow_unicode=True, default_flow_style=True),
    ),
    ("toml", lambda row: f"shots = [{literal(row)}]"),
    *(("py", lambda row, escape=escape: f'shots = [("{escape(row)}", 1)]') for escape in ESCAPES),
]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"]
ENCODINGS += ["gb18030", "gbk", "big5", "cp1252", "cp932", "cp949"]
FOLDERS = ["", "a/b", ".hidden", "a/.hidden/b", "linked", "linked/.hidden"]


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_row_never_passes(seed):
    rng, planted = random.Random(seed), {}
    for folder in ("prompts", "outside"):
        Path(folder).mkdir()
    Path("prompts/linked").symlink_to("../outside")
    for suffix, form in FORMATS:
        for row in ROWS:
            text = form(row).replace("\n", rng.choice(["\n", "\r\n"]))
            fitting = [name for name in ENCODINGS if text.encode(name, "replace").decode(name) == text]
            encoding, packed = rng.choice(fitting), rng.random() < 0.2
            name = f"{rng.choice(['', '.'])}{len(planted)}.{suffix}{'.gz' * packed}"
            path = Path("prompts", rng.choice(FOLDERS), name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(gzip.compress(text.encode(encoding)) if packed else text.encode(encoding))
            planted[str(path), row] = encoding, text
    found = {(leak.file, leak.row.text) for leak in check_leakage("prompts", CORPUS).leaks}
    assert [how for place, how in planted.items() if place not in found] == []


def leaked(text):
    return [leak.row.text for leak in check_leakage(Prompt.from_text(text), CORPUS).leaks]


@pytest.mark.parametrize("row", [ROWS[4], SHORT_CHINESE, SHORT_ENGLISH, ENGLISH[:60]])
@pytest.mark.parametrize(
    "between",
    [
        "{% if show_the_punchline and not brief %}",
        "{% if hint %}Stop here and think about how it may end.{% endif %}",
        "{% if hint %}Stop here and think about how it may end.{% else %}",
        "{{#if show_the_punchline}}",
        "{# the punchline comes next,\nand nothing should be said before it #}",
        "<!-- the punchline comes next,\nand nothing should be said before it -->",
        "{separator_between_the_parts!s:>4}",
        "${pause(settings.length)}",
        '"  # the punchline comes next, on a line of its own\n    "',
        '" + SEPARATOR_BETWEEN_THE_PARTS + "',
        '<span class="punchline" style="' + "color: red; " * 9 + '">',
        " (pause here for as long as you dare) ",
        "\nscore: 3\nreason: the listener expects something quite different here\nending: ",
    ],
)
def test_what_stands_between_the_halves_of_a_row_hides_nothing(row, between):
    half = len(row) // 2
    text = f'Read this.\n"{row[:half]}{between}{row[half:]}"\nNow answer.'
    assert not check_leakage(Prompt.from_text(text), corpus_of([row])).passed


@pytest.mark.parametrize("row", [CHINESE, SHORT_CHINESE, "冷场了"])
@pytest.mark.parametrize("style", [Style.NORMAL, Style.TONE, Style.TONE3, Style.BOPOMOFO])
@pytest.mark.parametrize(
    "form", ["{}({})", "{}（{}）", "{}{} ", "{}[{}]", "<ruby>{}<rp>(</rp><rt>{}</rt><rp>)</rp></ruby>"]
)
def test_pinyin_hides_nothing(row, style, form):
    assert leaked("".join(form.format(c, *lazy_pinyin(c, style)) if c.isalpha() else c for c in row)) == [row]


def test_any_latin_syntax_between_ideographs_hides_nothing():
    assert leaked("".join(f"\\ruby{{{c}}}{{sound}}" for c in ROWS[4])) == [ROWS[4]]


def test_a_short_row_is_caught_in_prose_unless_many_rows_contain_it():
    assert leaked(f'Take "{SHORT_ENGLISH}" for one, or 比如有人写{SHORT_CHINESE}这样') == ROWS[2:4]
    common = corpus_of([SHORT_ENGLISH, *(f"{SHORT_ENGLISH} {ENGLISH[at:]}" for at in range(0, 40, 10))])
    assert check_leakage(Prompt.from_text(f'Many open with "{SHORT_ENGLISH}" and go on.'), common).passed
