"""Which jokes a person sees, and in what order. Nothing here depends on who they are."""

from collections.abc import Collection, Iterator, Sequence

from humourkit.audit import families_of
from humourkit.errors import InputError
from humourkit.labelling.runs.store import Key, text_hash
from humourkit.signature import digest

_JOKES_PER_REPEAT = 20
# So many other jokes come between the two showings, in a sample that is large enough.
_FORGETTING = 40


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
