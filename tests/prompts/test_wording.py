"""One taxonomy in several languages."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from humourkit.errors import InputError
from humourkit.guards import check_leakage
from humourkit.prompts import instructions_for, load_taxonomy
from humourkit.prompts.taxonomy import parse_taxonomy
from tests.support.made_up import corpus_of

OURS = load_taxonomy()
ENGLISH = OURS.in_language("en")
IN_CHINESE = """
name = "mine"
origin = "custom"
bonuses = []
guidance = { task = "请判断笑话的类型。", mechanisms = "选一种。", bonuses = "没有。" }
[[mechanisms]]
id = "boast"
name = "吹牛"
group = "other"
definition = "把自己说得太好。"
provenance = { name = "attested", group = "attested", definition = "attested" }
"""
ADDED = """
[wording.en]
guidance = { task = "Decide the joke's type.", mechanisms = "Choose one.", bonuses = "There are none." }
categories.boast = { name = "Tall tale", definition = "The teller overrates themselves." }
"""


def parsed(toml):
    return parse_taxonomy(toml, Path("mine.toml"))


def test_a_translation_changes_only_the_words_and_attests_none_of_them():
    assert (OURS.languages, ENGLISH.languages, ENGLISH.language) == (("zh", "en"), ("zh", "en"), "en")
    outlines = [[(c.id, c.group, c.g, c.y) for c in each.categories] for each in (OURS, ENGLISH)]
    assert outlines[0] == outlines[1]
    assert ENGLISH.difference(OURS) is None
    attested = [(c.id, f) for c in ENGLISH.categories for f, how in c.provenance.items() if how == "attested"]
    assert attested == [("free_pun", "y")]
    assert ENGLISH.in_language("zh") == OURS
    with pytest.raises(InputError, match="not 'fr'"):
        OURS.in_language("fr")


def test_a_run_of_the_first_format_has_the_english_wording(request):
    with closing(sqlite3.connect(":memory:")) as run:
        run.executescript((request.config.rootpath / "tests/labelling/runs/format-1.sql").read_text("utf-8"))
        stored = parsed(
            json.loads(run.execute("SELECT value FROM meta WHERE key = 'taxonomy'").fetchone()[0])
        )
    assert stored.difference(ENGLISH) is None
    assert stored.in_language("en").names == ENGLISH.names


@pytest.mark.parametrize(
    ("old", "new", "languages", "difference"),
    [
        ("g = 1.5", "g = 1.2", ("zh", "en"), None),
        ("不要勉强", "不必勉强", ("zh",), None),
        ("跑步机上", "在跑步机上", ("zh",), None),
        ("道理却站不住", "其实不通", ("zh",), "they differ on fallacy"),
    ],
)
def test_our_english_never_stands_in_for_words_that_were_edited(old, new, languages, difference):
    edited = parsed(OURS.toml.replace(old, new))
    assert (edited.languages, edited.difference(ENGLISH)) == (languages, difference)
    assert (instructions_for(edited, "en") == instructions_for(edited)) == (languages == ("zh",))


def test_a_file_gains_a_language_and_stays_the_same_taxonomy():
    alone, both = parsed(IN_CHINESE), parsed(IN_CHINESE + ADDED)
    assert (alone.languages, both.languages) == (("zh",), ("zh", "en"))
    assert alone.difference(both.in_language("en")) is None
    assert "A. Tall tale (boast): The teller overrates themselves." in instructions_for(both, "en")
    assert both.difference(parsed(IN_CHINESE + ADDED.replace("over", "under"))) == "they differ on boast"
    english = parsed(both.in_language("en").editable_toml())
    assert english.difference(both) is None
    assert english.difference(alone) == "one is worded only in en and the other only in zh"


def test_a_file_in_english_alone_gets_an_english_frame_whatever_is_asked(cli):
    assert cli("label taxonomy --language en --copy mine.toml").code == 0
    assert load_taxonomy("mine.toml").difference(OURS) is None
    toml = Path("mine.toml").read_text("utf-8")
    assert "model-written" in toml
    edited = parsed(toml.replace('language = "en"', "").replace("in earnest", "gravely"))
    assert (edited.languages, edited.difference(OURS)) == (("en",), "they differ on fallacy")
    assert instructions_for(edited, "zh") == instructions_for(ENGLISH).replace("in earnest", "gravely")


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (IN_CHINESE + ADDED.replace(".boast", ".brag"), "nothing for boast; wording en has brag"),
        (IN_CHINESE + ADDED.replace("Tall tale", ""), "wording en categories boast name is blank"),
        (IN_CHINESE + ADDED.replace(".en]", ".fr]"), "the language 'fr' is not en or zh"),
        (IN_CHINESE + ADDED.replace(".en]", ".zh]"), "is itself in zh"),
        ('language = "english"' + IN_CHINESE, "the language 'english' is not en or zh"),
    ],
)
def test_a_faulty_wording_is_named(toml, message):
    with pytest.raises(InputError, match=message):
        parsed(toml)


def test_any_name_leads_to_its_id_unless_two_categories_share_it():
    for each in (*OURS.categories, *ENGLISH.categories):
        assert {ENGLISH.id_of(name) for name in (each.id, each.name, each.name.upper(), each.english)} == {
            each.id
        }
    assert [OURS.id_of(name) for name in ("誇張", "None", "無", "", "joke")] == [
        "exaggeration",
        "none",
        "none",
        None,
        None,
    ]
    twins = parsed(OURS.toml.replace('name = "出丑"', 'name = "夸张"'))
    assert (twins.id_of("夸张"), twins.id_of("embarrassment")) == (None, "embarrassment")


def test_the_leak_check_reads_the_english_prompt_too():
    seen = [ENGLISH.bonuses[0].example, ENGLISH.mechanisms[0].definition, ENGLISH.guidance["bonuses"]]
    assert {leak.row.text for leak in check_leakage(against=corpus_of(seen)).leaks} == set(seen)


def test_the_commands_show_either_language(cli):
    assert cli("label prompt --language en").out == instructions_for(ENGLISH) + "\n"
    assert cli("label prompt --json").json["prompt"] == instructions_for(OURS)
    both, english = cli("label taxonomy").out, cli("label taxonomy --language en").out
    assert ("歪理" in both, "Faulty logic" in both, "歪理" in english) == (True, True, False)
    signatures = {cli("label taxonomy --json --language", code).json["signature"] for code in ("zh", "en")}
    assert len(signatures) == 2
    Path("mine.toml").write_text(IN_CHINESE, "utf-8")
    refused = cli("label prompt --taxonomy mine.toml --language en")
    assert (refused.code, "worded only in zh" in refused.err) == (2, True)
