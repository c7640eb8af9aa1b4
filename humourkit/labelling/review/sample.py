"""Which jokes a person sees, and in what order. Nothing here depends on who they are."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from humourkit.arrays import Floats, Ints, numbered
from humourkit.audit import families_of
from humourkit.corpora import Storage
from humourkit.errors import InputError
from humourkit.labelling.runs.arrays import arrays_of
from humourkit.labelling.runs.draws import Draw, Ticket, arrived, lot_for, pool_of
from humourkit.labelling.runs.raters import learnt_among
from humourkit.labelling.runs.records import Run
from humourkit.labelling.runs.store import Key, text_hash
from humourkit.signature import digest

_JOKES_PER_REPEAT = 20
# So many other jokes come between the two showings, in a sample that is large enough.
_FORGETTING = 40
# This share of a family's rate owes nothing to the model, so that a confident mistake is still found.
_EVEN_SHARE = 0.5


@dataclass(frozen=True)
class Uncertainty:
    """How unsure a run is of each text that it can be corrected on."""

    whose: str
    spreads: Mapping[str, float]
    """By text, the standard deviation of its labels, if the run's probabilities are right."""
    learnt: Collection[str] = ()


def uncertainty_of(
    run: Run, focus: Sequence[str], texts: Sequence[str], storage: Storage | None
) -> Uncertainty:
    """Return a run's uncertainty on those of `texts` that it answered, over the `focus` or every category."""
    ids = run.taxonomy.ids
    if unknown := [name for name in focus if run.taxonomy.id_of(name) not in ids]:
        raise InputError(f"--focus {unknown[0]!r} is not a category. Use {', '.join(ids)}.")
    columns = [at for at, name in enumerate(ids) if not focus or name in map(run.taxonomy.id_of, focus)]
    guesses, wanted = arrays_of(run), set(texts)
    likely = guesses.likelihoods[:, columns].clip(0, 1)
    every = np.sqrt(np.nansum(likely * (1 - likely), axis=1)).round(4).tolist()
    answered = zip(guesses.rows, every, guesses.sort_of.tolist(), strict=True)
    spreads = {row.text: s for row, s, sort in answered if guesses.sorts[sort] and row.text in wanted}
    about = ", ".join(ids[at] for at in columns) if focus else "any category"
    if not spreads:
        raise InputError(f"{run.folder} has labelled none of these jokes. Name a run of the same corpus.")
    if not any(spreads.values()):
        raise InputError(
            f"{run.folder} gives no probability for {about}, so it shows no uncertainty to draw by. "
            "Name another run, or leave out --by-uncertainty."
        )
    whose = run.configuration.model + f" on {about}" * bool(focus)
    return Uncertainty(whose, spreads, learnt_among(spreads, run, storage))


class Race:
    """The order in which a corpus's joke families are drawn, as `labelling.runs.draws` describes.

    `texts` are its rows in their drawing order, and each family sends its first. With no `uncertainty`
    the families arrive in that order too. `entrants` has the index of each text sent, as they arrive.
    """

    def __init__(self, texts: Sequence[str], seed: int, uncertainty: Uncertainty | None = None) -> None:
        self._seed, self._by = seed, uncertainty.whose if uncertainty else None
        self.hashes, self.families = list(map(text_hash, texts)), numbered(families_of(texts))
        self._rows = _drawable(texts, self.families, uncertainty) if uncertainty else np.arange(len(texts))
        _, firsts, family, sizes = np.unique(
            self.families[self._rows], return_index=True, return_inverse=True, return_counts=True
        )
        turns: Floats = firsts / len(texts)
        rates: Floats = sizes.astype(float)
        if uncertainty:
            spreads = [uncertainty.spreads[texts[at]] for at in self._rows.tolist()]
            rates = rates_for(np.bincount(family, spreads) / sizes)
            lots = np.array([lot_for(f"{seed} turn {self.hashes[at]}") for at in self._rows[firsts].tolist()])
            turns = arrived(1 / rates, lots)
        order = np.argsort(turns)
        self.entrants: list[int] = self._rows[firsts[order]].tolist()
        self._turns, self._rates, self._sizes = turns[order], rates[order], sizes[order]
        entered = [self.hashes[at] for at in self.entrants], self._turns.round(9).tolist()
        self.identity = digest(repr(entered))[:12]

    def after(self, taken: Collection[str], count: int) -> list[int]:
        """Return the next `count` entrants whose families have no hash in `taken`, in the order to show."""
        families = self.families.tolist()
        met = {family for family, name in zip(families, self.hashes, strict=True) if name in taken}
        new = [at for at in self.entrants if families[at] not in met][:count]
        # The model is least sure of those that arrive first, which their order must not tell.
        return (
            sorted(new, key=lambda at: lot_for(f"{self._seed} order {self.hashes[at]}")) if self._by else new
        )

    def draw_of(self, sample: Collection[str]) -> Draw | None:
        """Return the record of a sample, given as hashes. None unless it is the first to arrive."""
        size = len(sample)
        first = [self.hashes[at] for at in self.entrants[:size]]
        if set(first) != set(sample):
            return None
        stop = float(self._turns[size]) if size < len(self._turns) else 1.0
        copies = Counter(self.hashes[at] for at in self._rows.tolist())
        shares, rates = np.array([copies[name] for name in first]) / self._sizes[:size], self._rates[:size]
        figures = np.column_stack([self._turns[:size], rates, shares, shares * arrived(rates, stop)]).tolist()
        tickets = {name: Ticket(*own) for name, own in zip(first, figures, strict=True)}
        pool = {self.hashes[at]: int(self.families[at]) for at in self._rows.tolist()}
        return Draw(self.identity, self._by, (stop,), tickets, *pool_of(pool))


def rates_for(spreads: Floats) -> Floats:
    """Return each family's rate, which averages 1. In proportion to its spread, variance would be least."""
    return _EVEN_SHARE + (1 - _EVEN_SHARE) * (spreads / spreads.mean() if spreads.any() else spreads + 1)


def _drawable(texts: Sequence[str], families: Ints, uncertainty: Uncertainty) -> Ints:
    """A person's label could not correct the run on any other row, and would be wasted."""
    learnt = np.isin(families, families[[text in uncertainty.learnt for text in texts]])
    if not len(rows := np.flatnonzero(np.array([text in uncertainty.spreads for text in texts]) & ~learnt)):
        raise InputError(
            "The run's labeller learnt from all of these jokes, or from copies, so none could correct it."
        )
    return rows


def first_of_each_family(texts: Sequence[str], taken: Collection[str]) -> Iterator[int]:
    """Yield the index of each joke family's first text, unless the hash of one of its texts is `taken`."""
    families = families_of(texts).tolist()
    met = {family for family, text in zip(families, texts, strict=True) if text_hash(text) in taken}
    for index, family in enumerate(families):
        if family not in met:
            met.add(family)
            yield index


def with_repeats(queued: Sequence[Key], new: Sequence[str], repeats: int | None, seed: int) -> list[Key]:
    """Return what to add to a queue: the `new` hashes, and second showings up to `repeats` in all."""
    jokes = [name for name, sample in queued if sample == 1] + list(new)
    repeated = {name for name, sample in queued if sample == 2}
    first_new, gap = len(jokes) - len(new), max(1, min(_FORGETTING, len(jokes) // 3))
    early = [at for at, name in enumerate(jokes[:-gap]) if name not in repeated]
    if repeats is None:
        repeats = -(-len(jokes) // _JOKES_PER_REPEAT) if new else 0
    elif repeats > (most := len(early) + len(repeated)):
        raise InputError(
            f"A sample of {len(jokes):,} has room for at most {most:,} repeats. Lower --repeats."
        )

    def lot(purpose: str, at: int) -> int:
        return int(digest(f"{seed} {purpose} {jokes[at]}"), 16)

    placed = [(at, 1, jokes[at]) for at in range(first_new, len(jokes))]
    for at in sorted(early, key=lambda at: lot("repeat", at))[: max(0, repeats - len(repeated))]:
        soonest = max(at + gap, first_new - 1)
        placed.append((soonest + lot("place", at) % (len(jokes) - soonest), 2, jokes[at]))
    return [(name, sample) for _, sample, name in sorted(placed)]
