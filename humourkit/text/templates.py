"""Templates, learnt from a corpus: the wording that different jokes share.

"How many ... does it take to change a light bulb" is one. A much-copied joke shares its wording too, but
it recurs to its last word and its copies vary all over, whereas a template is kept intact and has many
endings. The audit asks whether two rows are different jokes on a template, and the leak gate whether a
prompt has only a row's template. docs/auditing.md gives the error rates of the numbers here.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from humourkit.arrays import Ints, Mask, Words, batches, code_points, in_threads, lengths_of, offsets
from humourkit.text.normalisation import is_cjk

_READ_AT_ONCE, _SOUGHT_AT_ONCE = 1 << 17, 1 << 22
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SIEVE_BITS = 23
_TO_SIEVE = np.uint64(64 - _SIEVE_BITS)


def phrase_uses(
    corpus: Sequence[str], texts: Sequence[str], size: int, phrases: Words | None = None
) -> Iterator[tuple[Ints, Ints]]:
    """For each text, how often `corpus` has the `size` characters that start at each place in it.

    With that comes its cover: for each character, the uses of the commonest phrase that it is part of.
    Given the corpus's sorted `phrases`, it does not read the corpus.
    """
    for group in batches(lengths_of(texts), _SOUGHT_AT_ONCE):
        hashes, is_phrase = _hashed(texts[group], size)
        wanted, place = np.unique(hashes, return_inverse=True)
        if phrases is None:
            uses = _counted(corpus, wanted, size)
        else:
            uses = phrases.searchsorted(wanted, "right") - phrases.searchsorted(wanted)
        lengths, uses = lengths_of(texts[group]), (uses[place] * is_phrase).astype(np.int32)
        cover = uses.copy()
        for step in range(1, size):
            np.maximum(cover[step:], uses[:-step], out=cover[step:])
        for start, length in zip(offsets(lengths).tolist(), lengths.tolist(), strict=False):
            yield uses[start : start + max(0, length - size + 1)], cover[start : start + length]


def _counted(corpus: Sequence[str], wanted: Words, size: int) -> Ints:
    sieve, uses = np.zeros(1 << _SIEVE_BITS, bool), np.zeros(len(wanted), np.int64)
    sieve[wanted >> _TO_SIEVE] = True

    def met_in(batch: slice) -> Ints:
        met, whole = _hashed(corpus[batch], size)
        met = np.sort(met[sieve[met >> _TO_SIEVE] & whole])
        number: Ints = np.searchsorted(wanted, met).clip(max=len(wanted) - 1)
        return number[np.flatnonzero(wanted[number] == met)]

    for numbers in in_threads(met_in, batches(lengths_of(corpus), _READ_AT_ONCE)):
        np.add.at(uses, numbers, 1)
    return uses


def _sorted_phrases(corpus: Sequence[str], size: int) -> Words:
    hashed = (_hashed(corpus[batch], size) for batch in batches(lengths_of(corpus), _READ_AT_ONCE))
    phrases = np.concatenate([hashes[whole] for hashes, whole in hashed])
    phrases.sort()
    return phrases


def _hashed(texts: Sequence[str], size: int) -> tuple[Words, Mask]:
    """For each character of the texts, the hash of the phrase that it starts, and whether that is whole."""
    codes = code_points("".join(texts) + " " * size)
    hashes = np.zeros(len(codes) - size + 1, np.uint64)
    for step in range(size):
        hashes += codes[step : step + len(hashes)]
        hashes *= _MIX
    whole = np.ones(len(hashes), bool)
    whole[(offsets(lengths_of(texts))[1:, None] - np.arange(1, size)).clip(min=-1)] = False
    whole[-1] = False
    return hashes, whole


class _Script(NamedTuple):
    """How long a phrase is, and a shared run, in the normalised characters of one script."""

    phrase: int
    run: int
    """Single letters line up by accident, so only runs of this many count as shared."""


CJK, OTHER = _Script(phrase=4, run=1), _Script(phrase=12, run=3)
_FEWEST_JOKES, _MANY_JOKES = 3, 10
# A row with a fifth of its characters edited still scores this.
_LIGHTLY_EDITED = 0.8
_CHOSEN = re.compile(b"\x01+")


class Filling(NamedTuple):
    """What a text puts into its template."""

    slots: Sequence[str]
    """The stretches that are not template. The last is its ending."""
    fixed: bool
    """Whether the rows that use the template keep it word for word, as a form or a footer is kept."""


# The stretches of a text that many rows share.
_Frame = tuple[str, ...]


class _Member(NamedTuple):
    """A text that has a frame."""

    text: str
    script: _Script
    uses: int
    """How often the corpus has the frame's wording."""
    cover: Ints
    stock: Mask
    """Which characters are the frame."""

    @property
    def rare_below(self) -> float:
        return max(_FEWEST_JOKES, self.uses / 10)

    @property
    def ends_own(self) -> bool:
        return bool(self.cover.item(-1) < self.rare_below)

    def slots(self) -> list[str]:
        """The rare stretches outside the frame, with the letters at each end that others share by chance."""
        rare, chance, slots = (self.cover < self.rare_below).tobytes(), self.script.phrase // 3, []
        for start, stop in _spans(~self.stock):
            if (first := rare.find(1, start, stop)) >= 0:
                last = rare.rfind(1, start, stop) + 1
                slots.append(
                    self.text[
                        start if first - start <= chance else first : stop if stop - last <= chance else last
                    ]
                )
        return slots or _stretches(self.text, ~self.stock)


class Templates:
    """The templates in the distinct normalised texts of a corpus.

    With `indexed`, it keeps eight bytes for each letter, and can be asked about texts one at a time.
    """

    def __init__(self, corpus: Sequence[str], *, indexed: bool = False) -> None:
        self._corpus = corpus
        self._phrases = cache(lambda size: _sorted_phrases(corpus, size) if indexed else None)
        self._scripts: dict[str, _Script] = {}
        self._uses: dict[str, Ints] = {}
        self._covers: dict[str, Ints] = {}

    def learn(self, texts: Iterable[str]) -> None:
        """Count these texts' phrases. It reads the whole corpus, so give it all that will be asked about."""
        new = [text for text in dict.fromkeys(texts) if text not in self._uses]
        self._scripts |= {text: CJK if wide else OTHER for text, wide in zip(new, is_cjk(new), strict=True)}
        for script in (CJK, OTHER):
            chosen = [text for text in new if self._scripts[text] is script]
            phrases = self._phrases(script.phrase) if chosen else None
            uses = phrase_uses(self._corpus, chosen, script.phrase, phrases)
            for text, found in zip(chosen, uses, strict=True):
                self._uses[text], self._covers[text] = found

    def explain(self, row: str, passage: str, score: float) -> bool:
        """Whether a passage that matches a row with `score` has the row's template, and lacks its ending."""
        if row not in self._uses:
            self.learn([row])
        (phrase, run), uses = self._scripts[row], self._uses[row]
        if _quoted_share(row[-phrase:], passage, run) == 1:
            return False
        if score < _LIGHTLY_EDITED and 3 * np.count_nonzero(uses > _FEWEST_JOKES) >= len(uses):
            ending = row[-max(2, len(row) // 5) :]
            if _quoted_share(ending, passage[-len(ending) * 3 // 2 - 1 :], run) <= 0.5:
                return True
        # A closer match may be an edited copy, so it takes a template that many rows use.
        stock = self._covers[row] >= max((_FEWEST_JOKES + 1) * uses[-1], 0.0004 * len(self._corpus))
        template = "".join(_stretches(row, stock))
        if 2 * len(template) < len(row) or LCSseq.similarity(template, passage) < 0.88 * len(template):
            return False
        punchline = _stretches(row, ~stock)[-1]
        return _quoted_share(punchline, passage[-2 * len(punchline) - 1 :], run) < 0.5

    def fillings(self, texts: Sequence[str]) -> dict[str, Filling]:
        """The own words of those of the texts that are on a template."""
        self.learn(texts)
        frames: dict[_Frame, list[_Member]] = defaultdict(list)
        for text in texts:
            for frame, member in self._frames_of(text).items():
                frames[frame].append(member)
        # Wording that is a row by itself is a whole joke, to which others only add a title or a remark.
        whole = set(map("".join, frames)).intersection(self._corpus)
        forms, loose = _sorted_out({f: members for f, members in frames.items() if "".join(f) not in whole})
        fillings = [(member.text, Filling(member.slots(), False)) for member in loose]
        fillings += [each for members in forms for each in _filled(members)]
        # Of a text's two frames, a fixed one is the better guide, and then the one that leaves less.
        return dict(sorted(fillings, key=lambda each: (each[1].fixed, -len("".join(each[1].slots)))))

    def _frames_of(self, text: str) -> dict[_Frame, _Member]:
        """The commonest wording that makes up a quarter of a text, and that which makes up most of it."""
        cover, found = self._covers[text], {}
        ordered = np.sort(cover)
        for level in dict.fromkeys((ordered.item(len(text) * 3 // 4), ordered.item(len(text) * 2 // 5))):
            least = max(_FEWEST_JOKES, 0.8 * level)
            if level >= _FEWEST_JOKES and ordered.item(0) < least:
                stock = cover >= least
                found[tuple(_stretches(text, stock))] = _Member(
                    text, self._scripts[text], level, cover, stock
                )
        return found


def _sorted_out(frames: Mapping[_Frame, list[_Member]]) -> tuple[list[list[_Member]], list[_Member]]:
    """The texts of each frame that is kept intact, and the other texts that are on a template."""
    edges: dict[_Frame, list[str]] = {}
    holders: dict[str, set[str]] = defaultdict(set)
    for frame, members in frames.items():
        size = members[0].script.phrase
        edges[frame] = [edge for stretch in frame for edge in (stretch[:size], stretch[-size:])]
        for edge in edges[frame]:
            holders[edge].update(member.text for member in members)
    intact = {
        frame: list(members)
        for frame, members in frames.items()
        if _kept_intact(members, max(len(holders[edge]) for edge in edges[frame]))
    }
    # A row that rewords part of such a frame, or adds to it by chance, still opens or closes as it does.
    by_edge, loose = {edge: frame for frame in intact for edge in edges[frame]}, []
    for frame, members in frames.items():
        kin = next(filter(None, map(by_edge.get, edges[frame])), ())
        for member in members if frame not in intact else ():
            if (
                kin
                and all(part in member.text for part in kin)
                and 3 * frames[kin][0].uses <= 4 * member.uses
            ):
                intact[kin].append(member)
            elif member.ends_own and (kin or member.uses >= _MANY_JOKES):
                loose.append(member)
    return list(intact.values()), loose


def _kept_intact(members: Sequence[_Member], rivals: int) -> bool:
    """Whether most of the rows that have a frame's wording have all of it, or very many do.

    `rivals` of the texts at hand have some of it. Its other uses are in rows too unlike to be retellings.
    """
    fewest = _FEWEST_JOKES + (not all(member.ends_own for member in members))
    uses = min(member.uses for member in members)
    # A few Chinese characters are so much of a row that most rows on its template are not near each other.
    if members[0].script is CJK and len(members) >= max(2, 0.7 * rivals) and uses >= max(6, 2 * rivals):
        return True
    return len(members) >= max(fewest, min(2 * _MANY_JOKES, 0.7 * uses))


def _filled(members: Sequence[_Member]) -> Iterator[tuple[str, Filling]]:
    """The fillings of a frame that is kept intact."""
    # Parts of a template may be too short to be phrases, but most of its rows have them.
    run, least = members[0].script.run, max(_FEWEST_JOKES, 0.7 * len(members))
    own = [member.slots() for member in members]
    held = Counter(
        piece
        for slots in own
        for piece in {slot[at : at + run] for slot in slots for at in range(len(slot) - run + 1)}
    )
    usual = {piece for piece, count in held.items() if count >= least and not piece.isdigit()}
    for member, slots in zip(members, own, strict=True):
        text = member.text
        if usual:
            slots = [piece for slot in slots for piece in _stretches(slot, ~_within(slot, usual, run))]
        fixed = sum(map(len, slots)) <= 0.4 * len(text)
        numbering = len(slots) == 1 and slots[0].isdigit() and text.startswith(slots[0])
        if slots and not numbering and (fixed or member.ends_own):
            yield text, Filling(slots, fixed)


def _within(text: str, pieces: Container[str], run: int) -> Mask:
    """Which characters lie in a run that is one of the pieces."""
    within = np.zeros(len(text), bool)
    for at in range(len(text) - run + 1):
        if text[at : at + run] in pieces:
            within[at : at + run] = True
    return within


def _stretches(text: str, chosen: Mask) -> list[str]:
    """The unbroken stretches of a text's chosen characters."""
    return [text[start:stop] for start, stop in _spans(chosen)]


def _spans(chosen: Mask) -> Iterator[tuple[int, int]]:
    return (found.span() for found in _CHOSEN.finditer(chosen.tobytes()))


def _quoted_share(words: str, passage: str, run: int) -> float:
    return float(_within(words, passage, min(run, len(words))).mean())
