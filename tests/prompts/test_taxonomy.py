import re
import tomllib
from pathlib import Path

import pytest

from humourkit.errors import InputError
from humourkit.prompts import BookValuesError, instructions_for, load_taxonomy
from humourkit.prompts.validation import validate


def test_only_what_is_known_is_marked_attested():
    taxonomy = load_taxonomy()
    validate(tomllib.loads(taxonomy.toml), taxonomy.path)
    assert (len(taxonomy.mechanisms), len(taxonomy.bonuses), "reconstruction" in taxonomy.title) == (
        10,
        6,
        True,
    )
    attested = {
        (c.name, field)
        for c in taxonomy.categories
        for field, status in c.provenance.items()
        if status == "attested"
    }
    assert attested == {("欲擒故纵", "name"), ("自由双关", "name"), ("自由双关", "y")}
    assert {(m.group, m.g) for m in taxonomy.mechanisms} == {("logical", 1.5), ("imagistic", 0.7)}
    assert {bonus.name: bonus.y for bonus in taxonomy.bonuses if bonus.y != 3.0} == {"自由双关": 3.5}


def test_the_prompt_holds_every_definition_with_separate_guidance():
    taxonomy = load_taxonomy()
    mechanisms, bonuses = instructions_for(taxonomy).split("# 二、")
    assert all(c.definition in mechanisms and c.example in mechanisms for c in taxonomy.mechanisms)
    assert all(c.definition in bonuses and c.example in bonuses for c in taxonomy.bonuses)
    assert taxonomy.guidance["bonuses"].strip() in bonuses


def test_the_books_values_never_fall_back(cli):
    with pytest.raises(BookValuesError):
        load_taxonomy().book_values()
    assert cli("label taxonomy --taxonomy book").code == 2
    Path("claimed.toml").write_text(
        load_taxonomy().toml.replace('origin = "reconstruction"', 'origin = "book"'), "utf-8"
    )
    with pytest.raises(InputError, match='origin cannot be "book"'):
        load_taxonomy("claimed.toml")


def test_the_template_works_once_it_is_filled_in(cli):
    assert cli("label taxonomy --template book.toml").code == 0
    with pytest.raises(InputError, match="mechanisms 1 id is blank"):
        load_taxonomy("book.toml")
    text = Path("book.toml").read_text("utf-8").replace('group = ""', 'group = "logical"')
    text = re.sub(r'= ""\n', lambda blank: f'= "x{blank.start()}"\n', text).replace("= 0\n", "= 1.2\n")
    Path("book.toml").write_text(text, "utf-8")
    assert sorted(load_taxonomy("book.toml").book_values().values()) == [1.2] * 15 + [3.5]


def test_a_renamed_reconstruction_still_says_so(cli):
    cli("label taxonomy --copy mine.toml")
    Path("mine.toml").write_text(
        Path("mine.toml").read_text("utf-8").replace("xiangsheng-reconstruction", "mine"), "utf-8"
    )
    assert "mine (reconstruction)" in cli("label taxonomy --taxonomy mine.toml").out
