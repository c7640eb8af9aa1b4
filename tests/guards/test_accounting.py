"""The gate passes only what it has read. All else is named as skipped, or is an error."""

import gzip
import json
import os
import threading
import zipfile
from pathlib import Path

import openpyxl
import pandas
import pytest

from humourkit.corpora import Missing, Selection, from_frame, load
from humourkit.errors import CorpusUnavailableError
from humourkit.guards import Prompt, check_leakage, leakage, paths, prompt_files, quotations
from humourkit.guards.readings import sections_of
from humourkit.labelling import plan_run
from humourkit.prompts import load_taxonomy
from tests.support.made_up import CHINESE, ENGLISH, corpus_of, unrelated, write_csv

CLEAN = "Read the text and say how it works.\n"
SETUP, PUNCHLINE = "Why did the lighthouse skip the reunion?", "It could not get the night off."


@pytest.fixture(autouse=True)
def rows(isolated):
    write_csv("test.csv", [(CHINESE, 1), (ENGLISH, 1)])


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def gate(cli):
    return lambda prompts, more="": cli("audit leakage", prompts, "--against test.csv", more)


@pytest.mark.parametrize("named", ["prompts", "prompts/**/*.md", "prompts/*", "prompts/**"])
@pytest.mark.parametrize(
    "place", ["prompts/.old/a.md", "prompts/.a.md", "prompts/__pycache__/a.md", "far/a.md"]
)
def test_hidden_and_linked_folders_are_read(gate, named, place):
    write("prompts/clean.md", CLEAN)
    write("far/clean.md", CLEAN)
    Path("prompts/linked").symlink_to("../far")
    assert gate(named).code == 0
    write(place, CHINESE)
    assert gate(named).code == 1


def test_whatever_is_skipped_is_named_and_counted(gate):
    write_csv("test.csv", [(CHINESE, 1), (ENGLISH, 1), ("", 1), ("...", 1)])
    write("prompts/a.md", CLEAN + "\n" + CLEAN)
    write("prompts/.git/HEAD", "ref")
    write("prompts/.DS_Store", bytes(9))
    write("prompts/empty.md", " \n")
    Path("prompts/loop").symlink_to(".")
    Path("prompts/twin.md").symlink_to("a.md")
    ran, shown = gate("prompts", "--json"), gate("prompts").out
    names = {f"prompts/{name}" for name in (".git", ".DS_Store", "empty.md", "loop", "twin.md")}
    assert (ran.code, {skipped["name"] for skipped in ran.json["skipped"]}) == (0, names)
    assert ran.json["checked"] == {
        "files": 1,
        "lines": 2,
        "files_skipped": 5,
        "rows": 2,
        "rows_skipped": 2,
        "other_rows": 0,
        "records": 0,
        "sheets": 0,
        "sheets_skipped": 0,
    }
    assert all(f"Skipped {name}: " in shown for name in names)
    assert "Prompt files: 1 checked (2 lines), 5 skipped. Rows: 2 checked, 2 skipped" in shown


def test_records_and_sheets_are_counted(cli):
    write("prompts/a.csv", 'text,label\n"two\nlines",1\n\nplain,0\n')
    write("prompts/b.jsonl", '{"a": ["x", "y", "z"]}\n{"a": []}\n')
    write("prompts/c.json", json.dumps({"task": CLEAN, "shots": [{"a": "b"}] * 4}, indent=1))
    book = openpyxl.Workbook()
    book.active.title = "test"
    for row in (["text"], [ENGLISH]):
        book.active.append(row)
    book.create_sheet("notes").append(["Collected in the spring, from three forums."])
    book.save("test.xlsx")
    shown = " ".join(cli("audit leakage prompts --against test.xlsx").out.split())
    assert "9 records), 0 skipped. Sheets: 2 checked, 0 skipped." in shown
    counts = cli("audit leakage prompts --against test.xlsx --sheet test --json").json["checked"]
    assert (counts["records"], counts["sheets"], counts["sheets_skipped"]) == (9, 1, 1)


def test_instructions_that_every_record_repeats_are_searched_once(gate):
    rules = " ".join(f"Rule {number} says how to read a text." for number in range(150))
    records = [json.dumps({"system": rules, "user": f"Question {number}"}) for number in range(100, 140)]
    write("batch.jsonl", "\n".join(records))
    [prompt] = prompt_files.read_prompts(["batch.jsonl"])
    assert sum(len(section.letters) for section in sections_of(0, prompt.readings)) < len(rules) * len(
        records
    )
    write("batch.jsonl", "\n".join([*records, json.dumps({"system": f"{rules} {ENGLISH} {rules}"})]))
    assert [leak["line"] for leak in gate("batch.jsonl", "--json").json["leaks"]] == [41]


@pytest.mark.parametrize(
    ("row", "prompt", "code"),
    [
        ("Stairs? Step aside!", "For example Stairs? Step aside! gets a three.", 1),
        ("Stairs? Step aside!", "If you meet on the stairs step aside and wait.", 0),
        ("我很瘦，在梦里", "比如我很瘦，在梦里就是反转。", 1),
        ("瘦只在梦里", "笑话：瘦只在梦里 评分：3", 1),
        ("瘦只在梦里", "他说瘦只在梦里出现过。", 0),
        ("瘦只在梦里", "\x1b[32m瘦只在梦里\x1b[0m", 1),
        (
            f"{SETUP} {PUNCHLINE}",
            "".join(
                f"{at}\n00:01:{at},000 --> 00:01:{at},900\n{word}\n\n"
                for at, word in enumerate(f"{SETUP} {PUNCHLINE}".split(), 10)
            ),
            1,
        ),
    ],
)
def test_a_row_is_seen_beside_labels_colours_and_subtitle_times(gate, row, prompt, code):
    write_csv("test.csv", [(row, 1), (ENGLISH, 1)])
    write("prompt.txt", prompt)
    assert gate("prompt.txt").code == code


def test_a_template_that_is_not_yet_yaml_is_told_how_to_be_checked(gate):
    write("prompts/a.yaml", f"{{% if shots %}}\nshot: {ENGLISH}\n{{% endif %}}\n")
    ran = gate("prompts")
    assert (ran.code, "add .txt or .j2" in ran.err) == (2, True)
    Path("prompts/a.yaml").rename("prompts/a.yaml.j2")
    assert gate("prompts").code == 1


def zipped(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", CHINESE)


UNREADABLE = {
    "dangling": lambda path: path.symlink_to("absent"),
    "circular": lambda path: path.symlink_to(path.name),
    "pipe": os.mkfifo,
    "shots.docx": zipped,
    "shots.xlsx": lambda path: pandas.DataFrame({"text": [CHINESE]}).to_excel(path),
    "shots.parquet": lambda path: pandas.DataFrame({"text": [CHINESE]}).to_parquet(path),
    "picture.png": lambda path: write(path, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(40))),
    "renamed.txt": lambda path: write(path, "%PDF-1.4 stream"),
    "cut.md.gz": lambda path: write(path, gzip.compress(CHINESE.encode())[:40]),
    "deep.json": lambda path: write(path, "[" * 9000 + "]" * 9000),
    "deep.yaml": lambda path: write(path, "[" * 900 + "]" * 900),
    "deep.toml": lambda path: write(path, "a = " + "[" * 9000 + "]" * 9000),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_what_cannot_be_read_in_a_folder_is_an_error_that_names_it(gate, name):
    write("prompts/clean.md", CLEAN)
    UNREADABLE[name](Path("prompts", name))
    ran = gate("prompts")
    assert (ran.code, name in ran.err) == (2, True)


@pytest.mark.parametrize("named", ["prompts", "prompts/**/*.md", "prompts/*/*.md"])
def test_a_folder_that_cannot_be_listed_is_an_error(gate, monkeypatch, named):
    write("prompts/open/a.md", CLEAN)
    write("prompts/locked/a.md", CHINESE)
    listing = Path.iterdir

    def locked(folder):  # A mode would not stop the superuser.
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return listing(folder)

    monkeypatch.setattr(Path, "iterdir", locked)
    ran = gate(named)
    assert (ran.code, "prompts/locked: Permission denied" in ran.err) == (2, True)


@pytest.mark.parametrize(("sent", "code"), [(CHINESE, 1), (CLEAN, 0), ("", 2)])
def test_a_pipe_that_is_named_outright_is_read(gate, sent, code):
    write("clean.md", CLEAN)
    os.mkfifo("pipe")
    threading.Thread(target=write, args=("pipe", sent), daemon=True).start()
    assert gate("clean.md pipe").code == code


@pytest.mark.parametrize(
    ("module", "limit", "said"),
    [
        (prompt_files, "MOST_BYTES", "over the limit"),
        (paths, "MOST_FILES", "more than"),
        (quotations, "MOST_WORK", "letters to search"),
    ],
)
def test_prompts_past_a_limit_are_refused(gate, monkeypatch, module, limit, said):
    monkeypatch.setattr(module, limit, 2)
    for name in "abc":
        write(f"prompts/{name}.md", name)
    ran = gate("prompts")
    assert (ran.code, said in ran.err) == (2, True)


def test_a_flood_of_leaks_stops_the_search_and_says_so(monkeypatch):
    monkeypatch.setattr(leakage, "MOST_LEAKS", 5)
    texts = unrelated(20, 30, seed=1)
    result = check_leakage(Prompt.from_text("\n".join(texts)), corpus_of(texts))
    assert (len(result.leaks), "stopped at 5" in result.notes[-1]) == (5, True)


def test_a_row_is_found_wherever_a_long_prompt_is_cut():
    filler = "".join(unrelated(1, 5_100, seed=2))
    prompts = [
        Prompt.from_text(filler[:at] + CHINESE + filler[:500], str(at)) for at in range(4_940, 5_010, 10)
    ]
    leaks = check_leakage(prompts, "test.csv").leaks
    assert [(leak.similarity, len(leak.passage) < 2100) for leak in leaks] == [(1, True)] * len(prompts)


@pytest.mark.parametrize(
    "content",
    [
        (CLEAN * 40 + CHINESE).encode("gbk"),
        (CLEAN * 40 + CHINESE).encode("utf-16-be"),
        CHINESE.encode("utf-16-le"),
        CHINESE.encode("utf-32-be"),
        CHINESE.encode() + b"\ncaf\xe9 \n",
        "说明\n".encode() + CHINESE.encode("gbk"),
        CLEAN.encode("utf-16") + CHINESE.encode() + b"\n" * (len(CHINESE.encode()) % 2),
        gzip.compress(CHINESE.encode("gbk")),
    ],
)
def test_a_prompt_is_checked_in_every_encoding_that_it_may_be_in(gate, content):
    write("prompt.txt", content)
    assert gate("prompt.txt").code == 1


def test_legacy_bytes_that_happen_to_be_valid_utf8():
    row = "小女十一"
    content = (CLEAN + row).encode("gbk")
    write("prompt.txt", content.decode("utf-8"))
    assert not check_leakage("prompt.txt", corpus_of([row])).passed


def test_an_alphabet_in_its_own_code_page():
    row = "Мой будильник опять проспал и просит разбудить его завтра пораньше"
    write("prompt.txt", f"Прочитайте шутку и оцените её.\n{row}".encode("cp1251"))
    assert not check_leakage("prompt.txt", corpus_of([row])).passed


def test_an_evaluated_file_that_was_read_in_the_wrong_encoding():
    row = "我的猫不想上班"
    write("legacy.csv", f"text\n{ENGLISH}\n{row}\n".encode("gbk"))
    misread = load("legacy.csv", encoding="cp1252")
    assert row not in misread.texts
    assert [leak.row.number for leak in check_leakage(Prompt.from_text(row), misread).leaks] == [2]


@pytest.mark.parametrize("options", ["", "--text-column joke"])
def test_a_row_whose_text_is_in_other_columns(cli, options):
    write("rows.json", json.dumps([{"joke": ENGLISH}, {"setup": SETUP, "delivery": PUNCHLINE}]))
    write("prompt.md", f"Example: {SETUP} {PUNCHLINE}")
    assert cli("audit leakage prompt.md --against rows.json", options).code in (1, 2)


def test_a_frame_s_row_with_nested_text_in_another_column():
    frame = pandas.DataFrame({"joke": [ENGLISH, None], "parts": [None, {"a": SETUP, "b": [PUNCHLINE]}]})
    result = check_leakage(Prompt.from_text(f"{SETUP} {PUNCHLINE}"), from_frame(frame, text_column="joke"))
    assert ([leak.row.number for leak in result.leaks], result.checked.rows) == ([2], 2)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    book.save("rows.xlsx")


@pytest.mark.parametrize("row", [CHINESE, "冷场了"])
def test_a_sheet_with_no_header_is_checked_unless_another_is_named(cli, row):
    workbook(
        train=[("text", "label"), (ENGLISH, "pun")], test=[(row, "irony"), ("别的笑话也在这里", "irony")]
    )
    write("prompt.md", row)
    assert cli("audit leakage prompt.md --against rows.xlsx").code in (1, 2)
    ran = cli("audit leakage prompt.md --against rows.xlsx --sheet train")
    assert (ran.code, "Did not check sheet 'test'" in ran.out) == (0, True)
    write("prompt.md", "text\nlabel\npun\nirony")
    assert cli("audit leakage prompt.md --against rows.xlsx").code != 1


def test_skipped_cells_are_part_of_the_signature():
    signatures = set()
    for other in (SETUP, PUNCHLINE):
        workbook(train=[("text", "label"), (ENGLISH, 1)], test=[(other, 1)])
        result = check_leakage(Prompt.from_text(CLEAN), load("rows.xlsx", sheet="train"))
        signatures.add(result.signature)
    assert (len(signatures), result.checked.other_rows) == (2, 1)


def test_a_file_with_no_text_is_an_error(cli):
    write_csv(
        "links.csv", [(n, f"https://example.invalid/{n}", n % 2) for n in range(4)], ("id", "url", "label")
    )
    assert cli("audit leakage --against links.csv").code == 2


def test_a_pattern_of_corpora_leaves_nothing_out(cli):
    write("prompt.md", CHINESE)
    write("data/test-a.csv", f"text\n{SETUP}\n")
    write("data/test-b/.part.csv", f"text\n{CHINESE}\n")
    assert cli("audit leakage prompt.md --against data/test*").code == 1
    assert not check_leakage("prompt.md", "data/**/*.csv").passed
    Path("data/gone.csv").symlink_to("absent.csv")
    assert cli("audit leakage prompt.md --against data/*.csv").code == 2


def test_two_settings_for_one_file_are_both_checked(cli):
    write_csv("two.csv", [(ENGLISH, CHINESE)], ("en", "zh"))
    entries = ", ".join(f'{{ name = "two.csv", text_column = "{column}" }}' for column in ("en", "zh"))
    write("humourkit.toml", f"evaluated = [{entries}]")
    write("prompt.md", ENGLISH)
    assert cli("audit leakage prompt.md").code == 1


def test_only_a_training_part_may_be_missing():
    def without(name):
        return check_leakage(against=Selection((corpus_of([ENGLISH]),), (Missing(name, "Not on disk."),)))

    assert without("ccl2019/task2/train").passed
    with pytest.raises(CorpusUnavailableError, match="ccl2019/task2/test"):
        without("ccl2019/task2/test")


def test_the_default_corpora_need_their_test_parts(real, cli, monkeypatch):
    Path("data/ccl2019/task1").mkdir(parents=True)
    for kept in ("chinesepun", "ccl2019/task1/task1_train.csv"):
        Path("data", kept).symlink_to(real / kept)
    monkeypatch.setenv("HUMOURKIT_DATA", "data")
    ran = cli("audit leakage")
    assert (ran.code, "ccl2019/task1/test" in ran.err, "ccl2019/task2/test" in ran.err) == (2, True, True)


def test_labelling_checks_the_skipped_cells_too(server):
    workbook(train=[("text", "label"), (ENGLISH, 1)], test=[(load_taxonomy().mechanisms[3].example, 1)])
    with pytest.raises(leakage.LeakError):
        plan_run(load("rows.xlsx", sheet="train"), "stub", base_url=server.url)
