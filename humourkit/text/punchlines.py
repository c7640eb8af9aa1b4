"""Telling two jokes on one template from two tellings of one joke, by the words that make the joke.

docs/auditing.md gives the error rates of the numbers here.
"""

import re
from collections.abc import Sequence
from itertools import count

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Prefix

from humourkit.arrays import Floats, Ints, Mask, lengths_of, offsets, text_array
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.text.normalisation import is_cjk
from humourkit.text.pairs import Pairs
from humourkit.text.templates import CJK, OTHER, Filling, Templates

# In normalised characters. Two short rows are enough to show a template, if each has its own ending.
_SHORT_CJK, _SHORT, _TINY = 35, 100, 40
# Where a template leaves no more than this, the subject makes the joke as much as the ending does.
_TERSE_CJK, _TERSE = 10, 32
_MANY_VARIED, _PROVERB, _SAME_PROVERB = 10, 32, 0.87
_WORD_CJK, _WORD = 2, 4
# So many insertions and deletions may be a slip of the finger.
_SLIP = 3
_DIGIT, _UNITS = re.compile(r"\d"), re.compile(r"\d+|.", re.DOTALL)
_WORDS = 6
_SUBJECT, _ENDING, _OWN, _LAST_FIFTH, _LAST_WORD, _LATTER_PART = range(_WORDS)


def template_pairs(texts: Sequence[str], pairs: Pairs) -> Mask:
    """Which pairs share a template and differ in the words that make the joke.

    `texts` are the distinct normalised texts of a corpus, and `pairs` are scored by their similarity.
    """
    links, found = pairs.per_text(len(texts)), np.zeros(len(pairs.left), bool)
    words = _Words(texts, links)
    for at, block in pairs.blocks():
        found[at] = words.differ(*block)
    varied = pairs.per_text(len(texts), found)
    # Where variations on a template are the rule, so are twisted proverbs, and one word makes those.
    if np.count_nonzero(varied) >= max(_MANY_VARIED, np.count_nonzero(links) / 4):
        proverb = ~is_cjk(texts) & (lengths_of(texts) < _PROVERB)
        for at, (left, right, score) in pairs.blocks():
            found[at] |= (proverb[left] | proverb[right]) & (score < _SAME_PROVERB)
    return found


class _Words:
    """The words that may make the joke in each linked text, as sets of short runs of characters."""

    def __init__(self, corpus: Sequence[str], links: Ints) -> None:
        linked = np.flatnonzero(links)
        texts = [corpus[at] for at in linked.tolist()]
        self._place = np.cumsum(links > 0) - 1
        self._texts = text_array(texts)
        self._lengths, self._cjk = lengths_of(texts), is_cjk(texts)
        self._short = self._lengths < np.where(self._cjk, _SHORT_CJK, _SHORT)
        self._tiny = ~self._cjk & (self._lengths < _TINY)
        # A long text with one match has no template, and counting its phrases would be most of the work.
        doubtful = np.flatnonzero(self._short | (links[linked] > 1)).tolist()
        learnt = Templates(corpus).fillings([texts[at] for at in doubtful])
        fillings = [learnt.get(text, Filling([""], False)) for text in texts]
        own = lengths_of(["".join(filling.slots) for filling in fillings])
        self._fixed = np.array([filling.fixed for filling in fillings], bool)
        self._terse = own <= np.where(self._cjk, _TERSE_CJK, _TERSE)
        runs: list[set[str]] = []
        for text, filling, cjk, short in zip(texts, fillings, self._cjk, self._short, strict=True):
            if not (short or filling.slots[0]):
                runs += [set()] * _WORDS
                continue
            size, fifth = (CJK.run, max(3, len(text) // 5)) if cjk else (OTHER.run, max(6, len(text) // 5))
            *earlier, ending = (_runs(slot, size) for slot in filling.slots)
            subject = set[str]().union(*earlier)
            # A mark for the end makes the last letters count for more.
            marked = text + "\n" * (not cjk)
            starts = (len(text) - fifth, len(text) - 4, len(text) // 3)
            ends = (marked[max(0, start) :] if short else "" for start in starts)
            runs += [subject, ending, subject | ending, *(_runs(words, size) for words in ends)]
        number = dict(zip(set().union(*runs), count()))
        columns = np.array([number[run] for held in runs for run in held], np.int32)
        self._sizes = np.array(list(map(len, runs)), np.int64)
        shape = len(runs), len(number)
        from scipy.sparse import csr_array  # Here, so that the leak check need not load scipy.

        self._runs = csr_array((np.ones(len(columns), bool), columns, offsets(self._sizes)), shape)
        self._runs.sort_indices()

    def differ(self, left: Ints, right: Ints, score: Floats) -> Mask:
        """Say for each pair of texts, given its similarity, whether they differ in those words."""
        a, b = self._place[left], self._place[right]
        differ = np.zeros(len(a), bool)

        def both(texts: Mask) -> Ints:
            return np.flatnonzero(~differ & texts[a] & texts[b])

        def lacking(at: Ints, words: int, within: int, most: float) -> Ints:
            """Those pairs in which neither has more than so much of the other's words."""
            for one, other in ((a, b), (b, a)):
                sought, held = _WORDS * one[at] + words, _WORDS * other[at] + within
                shared = np.diff(self._runs[sought].multiply(self._runs[held]).indptr)
                at = at[(shared <= most * self._sizes[sought]) & (self._sizes[sought] > 0)]
            return at

        differ[lacking(both(self._fixed), _ENDING, _OWN, 0.5)] = True
        differ[lacking(both(self._fixed | self._terse), _SUBJECT, _OWN, 0.4)] = True
        # A shared last word counts for little in rows that have little else in common.
        at = both(self._short)
        differ[lacking(at[score[at] < NEAR_THRESHOLD], _ENDING, _LATTER_PART, 0.45)] = True
        # The rest is for rows that are worded more freely, and end in different words.
        at = lacking(both(self._short), _LAST_WORD, _LATTER_PART, 0.9)
        differ[lacking(at, _ENDING, _LATTER_PART, 0.45)] = True
        edits = np.rint((1 - score[at]) * (self._lengths[a[at]] + self._lengths[b[at]]))
        at = at[~differ[at] & (edits > _SLIP)]
        differ[lacking(at, _LAST_FIFTH, _LATTER_PART, 0.24)] = True
        differ[lacking(at[self._tiny[a[at]] | self._tiny[b[at]]], _LAST_WORD, _LATTER_PART, 0)] = True
        at = np.flatnonzero(~differ)
        differ[at] = self._part_at_the_end(a[at], b[at], score[at])
        return differ

    def _part_at_the_end(self, a: Ints, b: Ints, score: Floats) -> Mask:
        """Whether two texts are word for word the same up to their endings, and those are unlike."""
        opening = process.cpdist(self._texts[a], self._texts[b], scorer=Prefix.similarity, dtype=np.int32)
        lengths = np.array([self._lengths[a], self._lengths[b]])
        tails, shared = lengths - opening, score * lengths.sum(axis=0) / 2 - opening
        worded = tails.min(axis=0) >= np.where(self._cjk[a], _WORD_CJK, _WORD)
        unlike: Mask = worded & (tails.max(axis=0) <= opening) & (shared <= 0.4 * tails.min(axis=0))
        return unlike


def _runs(words: str, size: int) -> set[str]:
    """A number is one unit, since 1234 is no nearer to 1235 than to 9."""
    units = tuple(_UNITS.findall(words)) if _DIGIT.search(words) else words
    if size == 1 or len(units) <= size:
        return set(units) if size == 1 or not units else {"".join(units)}
    return set(map("".join, zip(*(units[step:] for step in range(size)), strict=False)))
