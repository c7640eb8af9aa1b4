"""Whether a run's labels are spread widely enough to say anything. This needs no human labels."""

from collections.abc import Iterable, Mapping

import numpy as np

from humourkit.arrays import Mask
from humourkit.labelling.answers import NO_MECHANISM, PRIMARY, Answer, never_assessed
from humourkit.labelling.runs.raters import Runs, families_by_text
from humourkit.labelling.runs.team import open_labels
from humourkit.prompts import Taxonomy
from humourkit.results import result
from humourkit.stats import FEWEST_FAMILIES, Interval, rate_interval

OVERUSED_SHARE = 0.5


@result
class Health:
    """How often a run uses each label. A row is left out of a label's figures where that label is unknown."""

    rows: int
    families: int
    unsettled: int
    """Rows whose samples tie on a label."""
    left_out: int
    """Rows that have no answer."""
    counts: Mapping[str, int]
    """For each category that was assessed, the rows that have it."""
    shares: Mapping[str, Interval]
    """For each of those and for `none`, its share with each joke family counting once."""
    overused: tuple[str, ...]
    """Labels on over half of the joke families, beyond sampling error."""
    unused: tuple[str, ...]
    not_assessed: tuple[str, ...]
    """Categories that the labeller judged on no row. They have no count or share, and are not unused."""
    no_mechanism: int
    """Rows with none of the mechanisms that were assessed."""
    mechanisms_not_assessed: int
    """Rows in which no mechanism was assessed, which are in no mechanism's figures."""
    mostly_no_mechanism: bool
    purely_imagistic: int
    purely_logical: int
    c1_testable: bool
    """Whether each of those two groups has enough joke families to compare their funniness."""


def label_health(run: Runs) -> Health:
    """Return the label health of a run or a run's folder. Each row counts with its samples' consensus."""
    run = open_labels(run)
    return health_of(((row.row.text, row.answer) for row in run.rows()), run.taxonomy)


def health_of(labelled: Iterable[tuple[str, Answer | None]], taxonomy: Taxonomy) -> Health:
    """Return the label health of texts, each given with its answer or None."""
    # Few answers differ in their labels, so one of each sort is kept, and not every row's probabilities.
    sorts: dict[tuple[tuple[str, ...], ...], tuple[int, Answer]] = {}
    texts, sort_of, left_out = [], [], 0
    for text, answer in labelled:
        if answer is None:
            left_out += 1
            continue
        texts.append(text)
        sort = answer.labels, answer.unsettled, answer.not_assessed
        sort_of.append(sorts.setdefault(sort, (len(sorts), answer))[0])
    answers, places = [answer for _, answer in sorts.values()], np.array(sort_of, int)

    def listing(attribute: str, *names: str) -> Mask:
        """The rows whose answer has any of these names in that attribute."""
        listed = np.array([not set(names).isdisjoint(getattr(a, attribute)) for a in answers], bool)
        return listed.take(places)

    family = families_by_text(texts)
    families, unseen = np.array([family[text] for text in texts]), never_assessed(answers, taxonomy)
    assessed = [name for name in taxonomy.ids if name not in unseen]
    has, unknown = ({name: listing(held, name) for name in assessed} for held in ("labels", "unknown"))
    logical, imagistic = (
        listing("labels", *(m.id for m in taxonomy.mechanisms if m.group == group))
        for group in ("logical", "imagistic")
    )
    undecided = listing("unsettled", *(m.id for m in taxonomy.mechanisms)) | listing("not_assessed", PRIMARY)
    bare = ~listing("labels", *(m.id for m in taxonomy.mechanisms))
    has[NO_MECHANISM], unknown[NO_MECHANISM] = bare & ~undecided, bare & undecided
    shares = {name: rate_interval(has[name][~unknown[name]], families[~unknown[name]]) for name in has}
    common = [name for name, share in shares.items() if (share.low or 0) > OVERUSED_SHARE]
    pure = imagistic & ~logical & ~undecided, logical & ~imagistic & ~undecided
    used = {name for answer in answers for name in (*answer.labels, *answer.unsettled)}
    return Health(
        rows=len(families),
        families=len(np.unique(families)),
        unsettled=int(listing("unsettled", *assessed).sum()),
        left_out=left_out,
        counts={name: int(has[name].sum()) for name in assessed},
        shares=shares,
        overused=tuple(name for name in common if name != NO_MECHANISM),
        unused=tuple(name for name in assessed if name not in used),
        not_assessed=unseen,
        no_mechanism=int(has[NO_MECHANISM].sum()),
        mechanisms_not_assessed=int(listing("not_assessed", PRIMARY).sum()),
        mostly_no_mechanism=NO_MECHANISM in common,
        purely_imagistic=int(pure[0].sum()),
        purely_logical=int(pure[1].sum()),
        c1_testable=min(len(np.unique(families[rows])) for rows in pure) >= FEWEST_FAMILIES,
    )
