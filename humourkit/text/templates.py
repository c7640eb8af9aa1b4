"""Templates, learnt from a corpus: the wording that different jokes share.

"How many ... does it take to change a light bulb" is one. A much-copied joke shares its wording too, but
it recurs to its last word and its copies vary all over, whereas a template is kept intact and has many
endings. The audit asks whether two rows are different jokes on a template, and the leak gate whether a
prompt has only a row's template. docs/auditing.md gives the error rates of the numbers here.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from humourkit.text.arrays import Ints, Mask
from humourkit.text.normalising import is_cjk
from humourkit.text.phrases import phrase_uses


class Script(NamedTuple):
    """Lengths in normalised characters."""

    phrase: int
    run: int
    """Single letters line up by accident, so only runs of this many count as shared."""


CJK, OTHER = Script(phrase=4, run=1), Script(phrase=12, run=3)
_FEWEST_JOKES, _MANY_JOKES = 3, 10
# A row with a fifth of its characters edited still scores this.
_LIGHTLY_EDITED = 0.8


class Filling(NamedTuple):
    """What a text puts into its template."""

    slots: Sequence[str]
    """The stretches that are not template. The last is its ending."""
    fixed: bool
    """Whether the rows that use the template keep it word for word, as a form or a footer is kept."""


class _Member(NamedTuple):
    text: str
    script: Script
    uses: int
    slots: list[str]
    ends_own: bool


class Templates:
    """The templates of some texts, learnt from the distinct normalised texts of a corpus."""

    def __init__(self, corpus: Sequence[str], texts: Sequence[str]) -> None:
        self._corpus = corpus
        self._scripts = {
            text: CJK if wide else OTHER for text, wide in zip(texts, is_cjk(texts), strict=True)
        }
        self._uses: dict[str, Ints] = {}
        for script in (CJK, OTHER):
            chosen = [text for text, its in self._scripts.items() if its is script]
            self._uses.update(zip(chosen, phrase_uses(corpus, chosen, script.phrase), strict=True))

    def explain(self, row: str, passage: str, score: float) -> bool:
        """Whether a passage that matches a row with `score` has the row's template, and lacks its ending."""
        (phrase, run), uses = self._scripts[row], self._uses[row]
        if _quoted_share(row[-phrase:], passage, run) == 1:
            return False
        if score < _LIGHTLY_EDITED and 3 * np.count_nonzero(uses > _FEWEST_JOKES) >= len(uses):
            ending = row[-max(2, len(row) // 5) :]
            if _quoted_share(ending, passage[-len(ending) * 3 // 2 - 1 :], run) <= 0.5:
                return True
        # A closer match may be an edited copy, so it takes a template that many rows use.
        stock = self._cover(row) >= max((_FEWEST_JOKES + 1) * uses[-1], 0.0004 * len(self._corpus))
        template = "".join(_stretches(row, stock))
        if 2 * len(template) < len(row) or LCSseq.similarity(template, passage) < 0.88 * len(template):
            return False
        punchline = _stretches(row, ~stock)[-1]
        return _quoted_share(punchline, passage[-2 * len(punchline) - 1 :], run) < 0.5

    def fillings(self) -> dict[str, Filling]:
        """The own words of each text that is on a template."""
        frames: dict[tuple[str, ...], list[_Member]] = defaultdict(list)
        for text, uses in self._uses.items():
            script = self._scripts[text]
            if 4 * script.phrase * np.count_nonzero(uses >= _FEWEST_JOKES) < len(text):
                continue
            cover = self._cover(text)
            # A frame is the commonest wording that makes up a quarter of the text, or a half.
            found: dict[tuple[str, ...], _Member] = {}
            for level in set(np.sort(cover)[[len(text) * 3 // 4, len(text) // 2]].tolist()):
                stock, rare = cover >= max(_FEWEST_JOKES, 0.8 * level), cover < max(_FEWEST_JOKES, level / 10)
                if level >= _FEWEST_JOKES and (slots := _stretches(text, rare if rare.any() else ~stock)):
                    found[tuple(_stretches(text, stock))] = _Member(
                        text, script, level, slots, bool(rare[-1])
                    )
            for frame, member in found.items():
                frames[frame].append(member)
        # Wording that is a row by itself is a whole joke, to which others only add a title or a remark.
        whole = set(map("".join, frames)).intersection(self._corpus)
        frames = {frame: members for frame, members in frames.items() if "".join(frame) not in whole}
        intact = {frame for frame, members in frames.items() if _kept_intact(members)}
        # A row that rewords the middle of such a frame still opens or closes as it does.
        edges = {edge for frame in intact for edge in _edges(frame, frames[frame][0].script)}
        filled = [
            each
            for frame, members in frames.items()
            for each in _filled(
                members, frame in intact, not edges.isdisjoint(_edges(frame, members[0].script))
            )
        ]
        # Of a text's two frames, a fixed one is the better guide, and then the one that leaves less.
        return dict(sorted(filled, key=lambda each: (each[1].fixed, -len("".join(each[1].slots)))))

    def _cover(self, text: str) -> Ints:
        """For each character, the uses of the commonest phrase that it is part of."""
        uses, cover = self._uses[text], np.zeros(len(text), np.int64)
        for step in range(self._scripts[text].phrase):
            np.maximum(cover[step : step + len(uses)], uses, out=cover[step : step + len(uses)])
        return cover


def _kept_intact(members: Sequence[_Member]) -> bool:
    """Whether most of the rows that have a frame's wording have all of it, or very many do."""
    fewest = _FEWEST_JOKES + (not all(member.ends_own for member in members))
    return len(members) >= max(fewest, min(2 * _MANY_JOKES, 0.7 * min(member.uses for member in members)))


def _edges(frame: Sequence[str], script: Script) -> tuple[str, str]:
    longest = max(frame, key=len)
    return longest[: script.phrase], longest[-script.phrase :]


def _filled(members: Sequence[_Member], intact: bool, akin: bool) -> Iterator[tuple[str, Filling]]:
    # Parts of a template may be too short to be phrases, but most of its rows have them.
    run = members[0].script.run
    held = Counter(
        piece
        for member in (members if intact else ())
        for piece in {slot[at : at + run] for slot in member.slots for at in range(len(slot) - run + 1)}
    )
    least = max(_FEWEST_JOKES, 0.7 * len(members))
    usual = {piece for piece, count in held.items() if count >= least and not piece.isdigit()}
    for text, _, uses, slots, ends_own in members:
        own = (
            [piece for slot in slots for piece in _stretches(slot, ~_within(slot, usual, run))]
            if usual
            else slots
        )
        fixed = intact and sum(map(len, own)) <= 0.4 * len(text)
        numbering = len(own) == 1 and own[0].isdigit() and text.startswith(own[0])
        if own and not numbering and (fixed or (ends_own and (akin or uses >= _MANY_JOKES))):
            yield text, Filling(own, fixed)


def _within(text: str, pieces: Container[str], run: int) -> Mask:
    """Which characters lie in a run that is one of the pieces."""
    within = np.zeros(len(text), bool)
    for at in range(len(text) - run + 1):
        if text[at : at + run] in pieces:
            within[at : at + run] = True
    return within


def _stretches(text: str, chosen: Mask) -> list[str]:
    """The unbroken stretches of a text's chosen characters."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
    return [text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def _quoted_share(words: str, passage: str, run: int) -> float:
    return float(_within(words, passage, min(run, len(words))).mean())
