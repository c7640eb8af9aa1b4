"""Where a punchline starts, in characters and then in a model's tokens."""

import regex

from humourkit.errors import InputError
from humourkit.models.tokenising import Tokenised, UnscorableError

_CLOSE, _OPEN = r"""["'”’」』）)\]]""", r"""["'“‘「『]"""
_NOT_AN_END = r"(?<!\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|[A-HJ-Z]|[a-z]\.[a-z])\.)"
# What follows speech and only says who spoke: `"Why?" he asked.` or `“好。”他说。`
_NOT_A_TAG = (
    rf"(?!(?<={_CLOSE}\s*)(?:[a-z]|\p{{Han}}{{0,12}}[说說问問][。.]?\s*$)"
    r"|\p{Han}{0,12}(?:[说說问問答]道|回答[说說])[。.]?\s*$)"
)
_TURN = rf"\n|：|:(?=\s|{_OPEN}|\p{{Han}})|[,，](?=\s*[\"“「『])|[”」』](?=\s*[“「『])"
_SENTENCE = rf"(?:[。！？…]++{_CLOSE}*+|[.!?]++{_NOT_AN_END}{_CLOSE}*+(?=\s|\p{{Han}}|[“「]))\s*+{_NOT_A_TAG}"
_CLAUSE = r"[，；]|[,;](?=\s|\p{Han})|—+|\s-+\s|\.{3,}"
# A quotation mark that opens the punchline stays with the set-up.
SPLITS = {
    name: regex.compile(rf"(?:{'|'.join(marks)})\s*{_OPEN}?")
    for name, marks in {
        "sentence": (_TURN, _SENTENCE),
        "turn": (_TURN,),
        "clause": (_TURN, _SENTENCE, _CLAUSE),
    }.items()
}
_WORD = regex.compile(r"[\p{L}\p{N}]")
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{N}]")
_UNSPACED = regex.compile(r"[\s\p{Han}\u3000-\u303f\uff00-\uffef]")


def check_split(split: str) -> None:
    if split not in SPLITS:
        raise InputError(f"--split must be one of {', '.join(SPLITS)}, not {split!r}.")


def punchline_start(text: str, split: str = "sentence") -> int | None:
    """Where the last sentence, turn or clause begins. None unless there are words on both sides."""
    check_split(split)
    first, last = _WORD.search(text), _LAST_WORD.search(text)
    if first is None or last is None:
        return None
    ends = (mark.end() for mark in SPLITS[split].finditer(text))
    return max((end for end in ends if first.start() < end <= last.start()), default=None)


def joined(before: str, after: str) -> str:
    """With a space between them, unless there is one already or they are Chinese."""
    touching = before.rstrip("”’…")[-1:] + after.lstrip("“‘")[:1]
    return before + ("" if not before or not after or _UNSPACED.search(touching) else " ") + after


def punchline_piece(text: Tokenised, start: int) -> tuple[int, str]:
    """The punchline's first piece, and any punctuation that this piece takes from the set-up.

    The text is tokenised whole, as the model would meet it: cut in two, it could give tokens that the model
    never sees together. A piece that holds words of both sides has a cost that belongs to neither.
    """
    piece = text.piece_at(start)
    begins, ends = text.character_edges[piece : piece + 2]
    borrowed = text.text[begins:start].strip()
    if _WORD.search(borrowed) or piece == 0:
        raise UnscorableError(f"one token, {text.text[begins:ends]!r}, spans the set-up and the punchline")
    return piece, borrowed
