"""A language is one record, and every record has its data files."""

import pytest
import regex

from humourkit.errors import InputError
from humourkit.labelling.review.form import words_in
from humourkit.languages import LANGUAGES, detect_language, find_language
from humourkit.measures import example_jokes, shipped_frames
from humourkit.prompts import instructions_for, load_taxonomy
from humourkit.prompts.wording import phrases_in


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.code)
def test_each_language_has_frames_and_examples_in_its_own_script(language):
    texts = [joke.text for joke in example_jokes(language.code).items]
    texts += [frame.joke for frame in shipped_frames(language.code)]
    assert detect_language(texts, language.code) == (language, [])


def test_the_majority_decides_unless_a_language_is_named():
    texts = ["今天天气很好", "他笑了", "Thyme well spent.", " "]
    found, [note] = detect_language(texts)
    assert (found.code, "1 of the rows" in note) == ("zh", True)
    named, [note] = detect_language(texts, "en")
    assert (named.code, "2 of the rows" in note) == ("en", True)
    assert detect_language([]) == (find_language("en"), [])


def test_an_unknown_code_lists_the_known_ones():
    with pytest.raises(InputError, match="must be en or zh, not 'fr'"):
        find_language("fr")


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.code)
def test_each_language_has_the_reconstruction_a_prompt_and_every_word_of_the_review(language):
    taxonomy = load_taxonomy().in_language(language.code)
    assert taxonomy.wordings[language.code].categories.keys() == set(taxonomy.ids)
    texts = [words for c in taxonomy.categories for words in (c.name, c.definition, c.example)]
    assert detect_language([*texts, *taxonomy.guidance.values()], language.code) == (language, [])
    prompt = instructions_for(load_taxonomy(), language.code)
    assert [words for words in texts if not words or words not in prompt] == []
    assert bool(regex.search(r"\p{Han}|[（），：]", prompt)) == language.is_cjk
    assert phrases_in(language.code).keys() == phrases_in("en").keys()
    assert words_in(language.code).keys() == words_in("en").keys()
