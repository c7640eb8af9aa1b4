"""Each row's pun word and the word that it sounds like, and any ratings that come with them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from humourkit.arrays import Floats
from humourkit.corpora.table import as_text
from humourkit.errors import InputError
from humourkit.measures.puns.model import SELF_RELATEDNESS
from humourkit.measures.rows import RowSample, as_read
from humourkit.models.tokens import UnscorableError, check_unicode
from humourkit.text import normalise

_WORD_COLUMNS = ("pun_word", "pun_words", "word", "m1", "双关词")
_ALTERNATIVE_COLUMNS = ("alternative", "alternative_word", "alternative_words", "homophone", "m2", "谐音词")
_SPACED_LETTER = r"[[\p{L}\p{N}]--\p{Han}]"


@dataclass(frozen=True)
class Pair:
    """A pun word as written, the word that it sounds like, and how many further pairs its row lists."""

    word: str
    alternative: str
    others: int = 0


@dataclass(frozen=True)
class Evidence:
    """What the model needs for one sentence. Each array has a column for each meaning."""

    meanings: tuple[str, str]
    words: Sequence[str]
    """The content words, the pun word first."""
    log_priors: Floats
    log_probabilities: Floats
    relatedness: Floats


def pairs_of(sample: RowSample, word_column: str | None, alternative_column: str | None) -> list[Pair | None]:
    """Each row's first pair of words, from the columns named or else those with the usual names."""
    words = sample.cells(_WORD_COLUMNS, word_column, "--word-column")
    alternatives = sample.cells(_ALTERNATIVE_COLUMNS, alternative_column, "--alternative-column")
    if all(None in cells for cells in zip(words, alternatives, strict=True)):
        raise InputError(
            f"{sample.parts[0].name} does not give word pairs. It needs the pun word as written and "
            "the word that it sounds like: name those columns with --word-column and --alternative-column."
        )
    return list(map(_first_pair, words, alternatives))


def _first_pair(words: str | None, alternatives: str | None) -> Pair | None:
    """Blanks go only after pairing, or a word would meet its neighbour's alternative."""
    pairs = [pair for pair in zip(_words_in(words), _words_in(alternatives), strict=False) if all(pair)]
    return Pair(*pairs[0], others=len(pairs) - 1) if pairs else None


def _words_in(cell: str | None) -> list[str]:
    try:
        words = json.loads(cell) if cell and cell.startswith("[") else [cell]
    except ValueError:
        words = [cell]
    return [as_read(as_text(word)) for word in words]


def locate(text: str, pair: Pair) -> tuple[int, int, str]:
    """The pun word's last place, and the word that is not there. If only the other is written, they swap."""
    check_unicode(text + pair.word + pair.alternative)
    if pair.word.casefold() == pair.alternative.casefold():
        raise UnscorableError("the two words are the same, so nothing tells their meanings apart")
    for written, other in ((pair.word, pair.alternative), (pair.alternative, pair.word)):
        spelt = regex.sub("['’]", "['’]", regex.escape(written))
        before, after = (regex.match(_SPACED_LETTER, edge, regex.V1) for edge in (written[0], written[-1]))
        pattern = (
            (f"(?<!{_SPACED_LETTER})" if before else "") + spelt + (f"(?!{_SPACED_LETTER})" if after else "")
        )
        if found := regex.search(pattern, text, regex.V1 | regex.IGNORECASE | regex.REVERSE):
            return *found.span(), other
    raise UnscorableError(f"neither {pair.word!r} nor {pair.alternative!r} is a word of the text")


def ratings_of(sample: RowSample) -> list[tuple[str, str] | None]:
    """Each row's `priors` and `rated_words` cells, as `kao2016` has them, or None."""
    columns = (sample.cells([name]) for name in ("priors", "rated_words"))
    return [(priors or "", words) if words else None for priors, words in zip(*columns, strict=True)]


def rated_evidence(ratings: tuple[str, str] | None, pair: Pair) -> Evidence:
    """A row's evidence, from its cells in `ratings_of`. Raises UnscorableError if they are malformed."""
    try:
        listed_priors, rated = map(json.loads, ratings or ())
        words = [str(word["word"]) for word in rated]
        priors = np.array(listed_priors, float).reshape(2)
        probabilities, relatedness = (
            np.array([word[figure] for word in rated], float).reshape(len(words), 2)
            for figure in ("probability", "relatedness")
        )
        relatedness[0] = SELF_RELATEDNESS
    except (ValueError, LookupError, TypeError):
        raise UnscorableError(
            'it needs priors [a, b] and rated_words [{"word", "probability": [a, b], "relatedness": [a, b]}]'
        ) from None
    chances = np.vstack([priors, probabilities])
    if not (((chances > 0) & (chances <= 1)).all() and np.isfinite(relatedness).all()):
        raise UnscorableError("its ratings need probabilities above 0 and at most 1, and finite relatedness")
    return Evidence((pair.word, pair.alternative), words, np.log(priors), np.log(probabilities), relatedness)


def homophone_groups(pairs: Sequence[Sequence[str]], names: Sequence[str | None]) -> NDArray[np.intp]:
    """Each sentence's group number. A chain of shared words, or of shared pair names, makes one group."""
    joined = DisjointSet()
    keys = [
        [*map(normalise, pair), *([f"#{name}"] if name else [])]
        for pair, name in zip(pairs, names, strict=True)
    ]
    for first, *others in keys:
        for key in (first, *others):
            joined.add(key)
            joined.merge(first, key)
    return np.unique([joined[first] for first, *_ in keys], return_inverse=True)[1]
