"""Each labelled row's chance of having a label, over all the draws that some people's runs record."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from humourkit.arrays import Floats, Ints, Mask
from humourkit.corpora import Row
from humourkit.corpora.table import counted
from humourkit.errors import InputError
from humourkit.labelling.runs import store
from humourkit.labelling.runs.draws import arrived, draws_in, merged
from humourkit.labelling.runs.raters import retyped
from humourkit.labelling.runs.team import Team

_QUEUE = (
    "SELECT hash, answer NOT NULL FROM review_queue LEFT JOIN answers USING (hash, sample) ORDER BY position"
)


class CannotCorrectError(InputError):
    """People's labels cannot correct this run, such as when it is not known how their rows were drawn."""


@dataclass(frozen=True)
class Chances:
    """How people's labels fall on a run's rows."""

    drawable: Mask
    """The rows that any of the draws could have taken."""
    labelled: Ints
    chances: Floats
    """For each of the `labelled` places."""
    assumed: Mask
    """For each of them, whether its chance is only assumed."""
    families: Ints | None
    """Each row's family, if one draw has found them all."""
    by_uncertainty: tuple[str, ...]


@dataclass(frozen=True)
class _Pool:
    """The rows that one draw could have taken, and by hash the chance of each text with a label."""

    rows: Mask
    chances: Mapping[str, float]
    density: float
    """The share of its texts that have a label."""
    families: Ints | None = None
    by_uncertainty: str | None = None


def chances_of(rows: Sequence[Row], people: Team, assume_random: bool) -> Chances:
    """Return how people's labels fall on some rows, or raise CannotCorrectError if that is not known."""
    check_whole(people)
    hashes = [store.text_hash(row.text) for row in rows]
    labelled = [at for at, row in enumerate(rows) if row.text in people.verdicts]
    pools = _recorded(hashes, people)
    if loose := {hashes[at] for at in labelled}.difference(*(pool.chances for pool in pools)):
        if not assume_random:
            raise _unknown_draw(people, loose)
        pools.append(_assumed(hashes, rows, loose))

    def chance(at: int) -> float:
        """Draws that could each have taken a row share its weight by their density, so none counts twice."""
        able = [pool for pool in pools if pool.rows[at]]
        weight = sum(pool.density / pool.chances[hashes[at]] for pool in able if hashes[at] in pool.chances)
        return sum(pool.density for pool in able) / weight

    return Chances(
        drawable=np.any([pool.rows for pool in pools], axis=0),
        labelled=np.array(labelled, int),
        chances=np.array(list(map(chance, labelled))),
        assumed=np.array([hashes[at] in loose for at in labelled], bool),
        families=pools[0].families if len(pools) == 1 else None,
        by_uncertainty=tuple(sorted({pool.by_uncertainty for pool in pools if pool.by_uncertainty})),
    )


def check_whole(people: Team) -> None:
    """Raise CannotCorrectError for a team's export, whose disputed rows have only a ruling, never blind."""
    tables = {part.fingerprint for run in people.annotators if run.imported for part in run.parts}
    for run in people.adjudications:
        if run.imported and tables.intersection(part.fingerprint for part in run.parts):
            lost = {each.row.text for each in run.rows()}.difference(people.verdicts)
            if lost := lost.difference(retyped(lost, people.verdicts)):
                raise CannotCorrectError(
                    f"{run.folder} holds the only labels for {counted(len(lost), 'row')}, and they are not "
                    "blind. Leaving out the disputed rows would bias every figure. Use the annotators' own "
                    "runs, or import each annotator's own export."
                )


def _recorded(hashes: Sequence[str], people: Team) -> list[_Pool]:
    held, answered = (
        [(run, draws_in(run.folder)) for run in people.annotators],
        defaultdict[str, set[str]](set),
    )
    for run, draws in held:
        for draw in draws:
            answered[draw.identity] |= {store.text_hash(each.row.text) for each in run.rows() if each.answer}
    # A label from a run with no draw of its own, such as an imported table, counts for any that has its text.
    spare, pools = set(map(store.text_hash, people.verdicts)).difference(*answered.values()), []
    for draw in merged(draw for _, draws in held for draw in draws):
        chances = draw.chances(answered[draw.identity] | spare)
        if not chances.keys().isdisjoint(hashes):
            families, density = draw.families_of(hashes), len(chances) / draw.pool_size
            pools.append(_Pool(families >= 0, chances, density, families, draw.by_uncertainty))
    return pools


def _assumed(hashes: Sequence[str], rows: Sequence[Row], loose: set[str]) -> _Pool:
    """As if every row had had the same chance, in the parts that have any of these texts."""
    parts = {row.part for name, row in zip(hashes, rows, strict=True) if name in loose}
    copies = Counter(name for name, row in zip(hashes, rows, strict=True) if row.part in parts)
    density = len(loose) / len(copies)
    chances = {name: float(arrived(np.array(copies[name]), density)) for name in loose}
    return _Pool(np.array([name in copies for name in hashes]), chances, density)


def _unknown_draw(people: Team, loose: set[str]) -> CannotCorrectError:
    runs = (r for r in people.annotators if any(store.text_hash(e.row.text) in loose for e in r.rows()))
    folders = ", ".join(str(run.folder) for run in runs) or str(people.folder)
    return CannotCorrectError(
        f"It is not known how {len(loose):,} of the rows in {folders} were drawn, and rows that were picked "
        "would bias every figure. If `label review` drew them, name the run that it made too or, for a run "
        "from an earlier release, give that command again. If each row had the same chance, pass "
        "--assume-random."
    )


def left_unlabelled(people: Team) -> tuple[int, int]:
    """Return how many drawn texts nobody has labelled, and how many of those an annotator passed over."""
    asked, passed = set[str](), set[str]()
    for run in people.annotators:
        with store.reading(run.folder) as own:
            queue = own.database.execute(_QUEUE).fetchall() if own.has_table("review_queue") else []
        last = max((at for at, (_, answered) in enumerate(queue) if answered), default=0)
        asked.update(name for name, answered in queue if not answered)
        passed.update(name for name, answered in queue[:last] if not answered)
    labelled = set(map(store.text_hash, people.verdicts))
    return len(asked - labelled), len(passed - labelled)
