"""A language is one record, and every record has its data files."""

import pytest

from humourkit.errors import InputError
from humourkit.languages import LANGUAGES, detect_language, find_language
from humourkit.measures import example_jokes, shipped_frames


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
