"""What a data card says."""

from collections.abc import Iterator

from humourkit import __version__
from humourkit.audit import CHECKS
from humourkit.audit.publishing.dataset import Publication
from humourkit.corpora import Source, Unspecified
from humourkit.corpora.table import counted
from humourkit.reports.areas.audit import dropped_rows, how_grouped
from humourkit.reports.areas.phrases import first_few, lines
from humourkit.reports.blocks import Blocks, Card, Group, Line, Listing, Title

_NO_LICENCE = "None stated"
_UNDECLARED = "What they measure was not declared."
_LOADING = 'from datasets import load_dataset\n\ndata = load_dataset("path/to/this/folder")'


def data_card(published: Publication, title: str, loads: bool) -> Blocks:
    """Say where a split's rows came from and what is known of them. With `loads`, say how to load them."""
    split = published.split
    sizes = ", ".join(f"{len(side.corpus):,} in {side.name}" for side in split.sides)
    yield Title("data card", title)
    yield Line(f"This data set has {counted(sum(len(side.corpus) for side in split.sides), 'row')}: {sizes}.")
    yield from [Line(_LOADING, whole=True)] * loads
    yield Group("Sources and their terms", _sources(published))
    yield Group("What the labels mean", _labels(published))
    yield Group("Counts", _counts(published))
    yield Group("How it was split", _method(published))
    yield Group("What was dropped", _dropped(published))
    yield Group("The audit's findings", _findings(published))
    made = Line(f"Made by humourkit {__version__}. This line changes whenever the split can.")
    yield Group("Signature", [made, Line(split.signature, whole=True)])


def left_to_settle(published: Publication) -> Iterator[str]:
    """Yield what must be settled before the rows may be published."""
    parts = published.split.parts
    unlicensed = dict.fromkeys(
        p.source.title for p in parts if p.source and p.source.licence.startswith(_NO_LICENCE)
    )
    yield from (
        f"{title} states no licence. Ask its authors before you publish its rows." for title in unlicensed
    )
    if unstated := [part.name for part in parts if not part.source and part.name not in published.terms]:
        yield f"The card gives no terms for {first_few(unstated, 3)}. State them with --terms."
    if any(any(part.labels) and isinstance(part.kind, Unspecified) for part in parts):
        yield "The card cannot say what the labels measure. Declare that with --label-kind."


def _sources(published: Publication) -> Blocks:
    names: dict[Source | str, list[str]] = {}
    for part in published.split.parts:
        name = published.names[part.name]
        names.setdefault(part.source or published.terms.get(part.name, ""), []).append(name)
    for source, own in names.items():
        if isinstance(source, str):
            yield Card(first_few(own, 20), [Line(source or f"{_NO_LICENCE}.", lead="Terms:")])
        else:
            yield Card(source.title, _public_source(source, own))


def _public_source(source: Source, parts: list[str]) -> Blocks:
    unlicensed = source.licence.startswith(_NO_LICENCE)
    yield Line(
        f"{_NO_LICENCE}. Its authors keep their rights." if unlicensed else source.licence, lead="Terms:"
    )
    yield Line(source.citation, lead="Cite:")
    origin = f", from github.com/{source.repository} at commit {source.commit}" if source.repository else ""
    yield Line(f"{', '.join(parts)}{origin}.", lead="Parts:")


def _labels(published: Publication) -> Blocks:
    corpus = published.split.sides[0].corpus
    if not published.split.sides[0].labels:
        yield Line("No row has a label.")
        return
    column = corpus.label_column or "label"
    kind, declared = corpus.kind, not isinstance(corpus.kind, Unspecified)
    meaning = f"They are {kind.name}, and record {kind.explain()}." if declared else _UNDECLARED
    yield Line(f"The labels are in the column “{column}”. {meaning}")
    yield from lines(filter(None, [corpus.kind.caution]))
    if any(feature.names for feature in published.features):
        yield Line("Loaded with datasets, a class is its place, from 0, in the feature's list of names.")


def _counts(published: Publication) -> Blocks:
    sides, meanings = published.split.sides, published.split.sides[0].corpus.kind.meanings
    totals = {
        "Rows": [len(side.corpus) for side in sides],
        "Joke families": [side.families for side in sides],
    }
    labels = {
        f"Label {label}" + (f" ({meanings[label]})" if label in meanings else ""): [
            side.labels[label] for side in sides
        ]
        for label in sides[0].labels
    }
    blank = [side.corpus.labels.count(None) for side in sides]
    parts = {
        f"From {shown}": [side.parts.get(name, 0) for side in sides]
        for name, shown in published.names.items()
    }
    counts = totals | labels | ({"No label": blank} if labels and any(blank) else {}) | parts
    rows = (
        {"Count": what}
        | {side.name: count for side, count in zip(sides, each, strict=True)}
        | {"All": sum(each)}
        for what, each in counts.items()
    )
    yield Listing("counts", rows)


def _method(published: Publication) -> Blocks:
    split = published.split
    yield Line(
        "All the rows were pooled and dealt afresh. No joke family is on two sides. A family is the rows "
        f"that any chain of these kinds of copy joins: {', '.join(map(str, split.kinds))}. "
        f"Near copies have a similarity of {split.threshold:g} or more."
    )
    yield from how_grouped(split)


def _dropped(published: Publication) -> Blocks:
    split = published.split
    yield from dropped_rows(split)
    yield Line(
        "The folder “dropped” has those rows, each with its reason."
        if split.dropped
        else "No row was dropped."
    )
    yield from (Line(f"{part.name} could not be had, and is not included.") for part in split.missing)
    skipped = dict.fromkeys(
        (published.names[part.name], each.place) for part in split.parts for each in part.skipped
    )
    yield from (Line(f"Not read as rows: {place} of {name}.") for name, place in skipped)


def _findings(published: Publication) -> Blocks:
    audit = published.audit
    yield Line("The audit ran on the rows as they are here, after the split.")
    if passed := sorted(audit.checks_run - {finding.check for finding in audit.findings}):
        yield Line(f"Checked, with nothing found: {', '.join(passed)}.")
    if idle := [name for name in CHECKS if name not in audit.checks_run]:
        yield Line(f"Not checked: {', '.join(idle)}.")
    for finding in audit.findings:
        words = finding.words()
        yield Card(words.headline, [Line(words.detail)], str(finding.severity), finding.check)
