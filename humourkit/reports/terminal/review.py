"""People's reviews, workbooks and imports."""

from humourkit.corpora.table import counted
from humourkit.labelling.review import Imported, Review, Workbook
from humourkit.reports.terminal.pieces import Unbroken, View, line, missing_parts, noted, signed


def serving_view(review: Review, url: str) -> View:
    yield from _sample(review)
    yield ""
    yield Unbroken(f"Open {url}", "bold")
    yield line("Each answer is saved as it is given. Ctrl-C stops, and the same command resumes.")
    yield from signed(review.signature)


def workbook_view(review: Review, workbook: Workbook) -> View:
    yield from _sample(review)
    yield ""
    yield Unbroken(f"Wrote {counted(workbook.jokes, 'row')} to fill in to {workbook.out}", "bold")
    yield line("Keep the run's folder. `humourkit label import` stores the workbook's answers there.")
    yield from signed(review.signature)


def imported_view(result: Imported) -> View:
    yield from noted(result.notes)
    yield line(
        f"Imported {counted(result.added, 'new answer')}. {result.replaced:,} replaced, "
        f"{result.unchanged:,} already stored, {counted(result.blank, 'row')} left blank.",
        "bold",
    )
    yield from closing_view(result.review)
    yield from signed(result.signature)


def closing_view(review: Review) -> View:
    """Where a review stands when its annotator stops, and the command that writes the labels."""
    yield from _progress(review)
    yield ""
    whose = f"{review.annotator}'s labels" if review.blind else "the final labels"
    yield line(f"To write {whose}{' as they stand' if review.remaining else ''}:")
    yield Unbroken(f"  {review.labels_command}", "bold")


def _progress(review: Review) -> View:
    total = review.answered + review.remaining
    yield line(
        f"{review.annotator} has answered {review.answered:,} of {total:,}, "
        f"under the taxonomy {review.taxonomy}."
    )
    if review.asked_again:
        yield line(f"Asked again, since the answers have changed: {counted(review.asked_again, 'ruling')}.")
    if review.dropped:
        yield line(f"Dropped, since the runs have come to agree: {counted(review.dropped, 'ruling')}.")
    if review.beyond_sample:
        beyond, whole = counted(review.beyond_sample, "more dispute"), review.rows + review.beyond_sample
        yield line(f"The sample leaves out {beyond}. --sample {whole} takes them all.", "yellow")
    if not review.blind:
        yield line("These labels are not blind, and never count towards accuracy.", "yellow")
    yield Unbroken(f"Stored in {review.folder}")


def _sample(review: Review) -> View:
    yield from missing_parts(review.missing)
    yield from noted(review.notes)
    jokes = counted(review.rows, "joke")
    yield line(
        f"A blind sample of {jokes}, one from each family, with {counted(review.repeats, 'repeat')}."
        if review.blind
        else f"{jokes} on which the runs disagree, the most disputed first."
    )
    if review.covering_limit:
        yield line(f"`label run --limit {review.covering_limit}` covers them, with the same corpus and seed.")
    yield from _progress(review)
