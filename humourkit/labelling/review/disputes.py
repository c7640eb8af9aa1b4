"""Keeping an adjudicator's queue up with the answers that it is about."""

from collections import Counter
from dataclasses import dataclass

from humourkit.labelling.consensus import disagreement
from humourkit.labelling.review.form import answer_from
from humourkit.labelling.review.ledger import Ledger
from humourkit.labelling.review.rulings import LAST_KNOWN, SCOPE, Standing
from humourkit.labelling.review.sample import first_of_each_family
from humourkit.labelling.runs.store import text_hash
from humourkit.signature import digest


@dataclass(frozen=True)
class Backlog:
    """The disputes that have no turn in the queue."""

    due: tuple[str, ...] = ()
    """The texts that are to join it."""
    beyond_sample: int = 0
    held_back: int = 0


def backlog_of(book: Ledger, standing: Standing) -> Backlog:
    """What an adjudication's queue lacks. Nothing is written."""
    queued = {turn.text for turn in book.turns()}
    # Without a scope it is not known which corpus was named, so only the jokes already queued are followed.
    scope = book.run.meta(SCOPE, {"sample": None, "only": []})
    only = None if scope["only"] is None else set(scope["only"])
    disputed = {
        text for text in standing.disputes if text in queued or only is None or text_hash(text) in only
    }
    lacking = disputed - standing.turns.keys() - standing.held_back
    if standing.missing:
        lacking &= queued  # Any other dispute would be shown without one of its answers.

    def rank(text: str) -> tuple[float, str]:
        answers = [answer_from(given, book.taxonomy) for given in standing.disputes[text].values()]
        return -disagreement(answers), digest(f"{book.configuration.sampling['seed']} {text}")

    kept, new = sorted(disputed & queued), sorted(lacking - queued, key=rank)
    texts = kept + new
    drawn = [texts[at] for at in first_of_each_family(texts, set(map(text_hash, kept)))] if new else []
    room = len(drawn) if scope["sample"] is None else max(0, scope["sample"] - len(kept))
    asked = {showing.text for showing in book.showings()}
    return Backlog(
        due=(*sorted(lacking & queued), *drawn[:room]),
        beyond_sample=len(drawn[room:]),
        held_back=len(disputed & standing.held_back - asked),
    )


class Follower:
    """Gives each new or changed dispute a turn. For a blind review it does nothing."""

    def __init__(self, book: Ledger) -> None:
        self._book, self._backlog = book, Backlog()
        self._followed: Standing | None = None

    def catch_up(self) -> Backlog:
        """Queue what is due, and return the backlog as it was found."""
        book = self._book
        if not book.blind and (standing := book.standing()) is not self._followed:
            self._backlog = backlog_of(book, standing)
            known = {text_hash(text): sample for text, sample in standing.turns.items()}
            book.run.set_meta(LAST_KNOWN, known | self._enqueue(standing))
            self._followed = standing
        return self._backlog

    def _enqueue(self, standing: Standing) -> dict[str, int]:
        due = {text_hash(text): standing.disputes[text] for text in self._backlog.due}
        if not due:
            return {}
        earlier = Counter(turn.key[0] for turn in self._book.turns())
        for source in standing.sources.values():
            self._book.copy_rows(source.folder, due)
        self._book.enqueue(((name, earlier[name] + 1), others) for name, others in due.items())
        return {name: earlier[name] + 1 for name in due}
