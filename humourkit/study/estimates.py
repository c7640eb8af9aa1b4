"""`label estimate`: each category's share and each claim's contrast, corrected by people's labels."""

from collections.abc import Sequence
from math import inf
from pathlib import Path

import numpy as np

from humourkit.arrays import numbered
from humourkit.corpora import Storage
from humourkit.defaults import WIDTH
from humourkit.errors import InputError, LabelKindError
from humourkit.guards import funniness_grades
from humourkit.labelling import Run, open_labels
from humourkit.labelling.runs.raters import Runs
from humourkit.labelling.runs.records import RunPart
from humourkit.labelling.trust.corrections import Basis, Corrector, Prevalence, figures_of
from humourkit.results import result
from humourkit.signature import digest, sign
from humourkit.stats.corrected import corrected_difference
from humourkit.stats.effects import effects
from humourkit.study.claims import Claim, ClaimEstimate, Sides, load_claims, verdict_on
from humourkit.study.sample import corpus_of, graded_tasks
from humourkit.text import normaliser_name


@result
class Estimates:
    """What a run says of a corpus once people's labels have corrected it."""

    run: Path
    labelled_by: str
    made_by: str
    taxonomy: str
    basis: Basis
    prevalence: tuple[Prevalence, ...]
    claims: tuple[ClaimEstimate, ...]
    """Each claim in each task that has funniness grades. Empty if none has."""
    signature: str


def estimate_labels(
    run: Run | Path | str,
    against: Runs,
    *,
    assume_random: bool = False,
    claims: Sequence[Path | str] | Path | str = (),
    width: float = WIDTH,
    claim_width: float | None = None,
    storage: Storage | None = None,
) -> Estimates:
    """Estimate each category's share and each claim's contrast as people would find them on every row.

    The intervals hold however biased the run is. The better it is, the narrower they are.

    Args:
        run: A model's run, or its folder.
        against: People's runs on a sample of its rows, with any adjudication, or a folder of them.
        assume_random: Take rows whose draw is not recorded to have had equal chances. Without it, such
            rows raise CannotCorrectError.
        claims: TOML files of claims to judge beside the shipped ones.
        width: How wide a share's interval is wanted to be, from end to end.
        claim_width: The same for a claim, in grades. By default it is half as wide as it is now.
        storage: Where the public corpora are that the run's labeller learnt from.

    Returns:
        The corrected figures, each with the uncorrected one, people's own, and what more labels would buy.

    >>> import pandas
    >>> from humourkit.corpora import load
    >>> from humourkit.labelling import plan_run, run_labelling
    >>> from humourkit.labelling.review import import_labels
    >>> run = run_labelling(plan_run("demo", "rules")).folder
    >>> table = pandas.DataFrame({"text": load("demo").texts, "primary": "irony"}).sample(60, random_state=0)
    >>> imported = import_labels(table, annotator="first", out="first")
    >>> found = {each.label: each for each in estimate_labels(run, "first", assume_random=True).prevalence}
    >>> round(found["irony"].estimate, 2), found["irony"].uncorrected < 0.1
    (1.0, True)
    """
    if not 0 < width < 1:
        raise InputError(f"--width is a share between 0 and 1, such as 0.05 for five points. Got {width:g}.")
    if claim_width is not None and not 0 < claim_width < inf:
        raise InputError(f"--claim-width is in grades, and must be above 0. Got {claim_width:g}.")
    run = open_labels(run)
    declared = load_claims([claims] if isinstance(claims, Path | str) else claims, run.taxonomy)
    corrector = Corrector(run, open_labels(against, scoring=run), assume_random, storage)
    try:
        tasks = graded_tasks(run)[0]
    except LabelKindError:
        tasks = []
    how = sign(
        against=corrector.basis.signature,
        assume_random=True if corrector.basis.assumed_random else None,
        normaliser=normaliser_name(),
        claims=digest(repr(declared))[:12],
        width=width,
        claim_width=claim_width,
    )
    return Estimates(
        run=run.folder,
        labelled_by=run.configuration.labelled_by,
        made_by=run.configuration.made_by,
        taxonomy=run.taxonomy.title,
        basis=corrector.basis,
        prevalence=corrector.prevalence(width),
        claims=tuple(
            each for parts in tasks for each in corrected_claims(declared, parts, corrector, claim_width)
        ),
        signature=f"{run.signature}|{how.partition('|')[2]}",
    )


def corrected_claims(
    claims: Sequence[Claim], parts: Sequence[RunPart], corrector: Corrector, width: float | None = None
) -> list[ClaimEstimate]:
    """Return each claim as people's labels correct it, in the graded rows of one task's `parts`."""
    guesses, names = corrector.guesses, {part.name for part in parts}
    rows = corrector.usable & [row.part in names and row.label is not None for row in guesses.rows]
    if not (graded := [guesses.rows[at] for at in np.flatnonzero(rows).tolist()]):
        return []
    corpus, sampled = corpus_of(parts, graded), corrector.sampled(rows)
    grades, strata, found = funniness_grades(corpus), numbered([row.part for row in graded]), []
    for claim in claims:
        sides = Sides(claim, corrector.run.taxonomy)
        own = guesses.of_each(sides.of)[rows]
        guess = own if claim.by == "primary" else sides.chances(guesses.likelihoods[rows])
        truth = corrector.truth(rows, sides.deciding, sides.of).reshape(-1, 2)
        correction = corrected_difference(truth, guess, grades, strata, sampled)
        used, uncorrected = (own == 1).any(axis=1), None
        if (own == 1).any(axis=0).all():
            columns = own[used, :1] == 1, grades[used], strata[used], sampled.groups[used]
            uncorrected = effects(*columns, resamples=1, seed=0)[0].value
        ends = correction.estimate.low, correction.estimate.high
        halved = None if ends[0] is None or ends[1] is None else float(f"{(ends[1] - ends[0]) / 2:.2g}")
        higher, lower = (len(np.unique(sampled.groups[sampled.labelled[side > 0]])) for side in truth.T)
        found.append(
            ClaimEstimate(
                **vars(figures_of(correction, uncorrected, width or halved)),
                id=claim.id,
                statement=claim.statement,
                task=corpus.name,
                verdict=verdict_on(correction.estimate),
                sides=(higher, lower),
            )
        )
    return found
