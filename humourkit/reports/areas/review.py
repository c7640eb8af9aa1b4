"""What people's reviews, workbooks and imports say."""

from humourkit.corpora.table import counted
from humourkit.labelling.review import Imported, ImportedLabels, LabelStudioProject, Review, Workbook
from humourkit.reports.areas.phrases import opening
from humourkit.reports.blocks import Blocks, Group, Line, Listing


def review(
    result: Review,
    url: str | None = None,
    written: Workbook | None = None,
    project: LabelStudioProject | None = None,
) -> Blocks:
    """Say what a review covers and how far it is, then where to label it: at `url`, or in those files."""
    yield from opening(result.missing, result.notes)
    jokes = counted(result.rows, "joke")
    yield Line(
        f"A blind sample of {jokes}, one from each family, with {counted(result.repeats, 'repeat')}."
        if result.blind
        else f"{jokes} on which the runs disagree, the most disputed first."
    )
    if result.covering_limit:
        yield Line(f"`label run --limit {result.covering_limit}` covers them, with the same corpus and seed.")
    yield from _for_label_studio(project) if project else _progress(result)
    if url:
        yield Line(f"Open {url}", "strong", whole=True)
        yield Line("Each answer is saved as it is given. Ctrl-C stops, and the same command resumes.")
    if written:
        yield Line(f"Wrote {counted(written.jokes, 'row')} to fill in to {written.out}", "strong", whole=True)
        yield Line("Keep the run's folder. `humourkit label import` stores the workbook's answers there.")


def workbook(result: Workbook) -> Blocks:
    """Say which review a workbook was written for, and where."""
    return review(result.review, written=result)


def label_studio(result: LabelStudioProject) -> Blocks:
    """Say which review Label Studio's files were written for, and what to do with them."""
    return review(result.review, project=result)


def _for_label_studio(result: LabelStudioProject) -> Blocks:
    if result.tasks:
        yield Line(f"Wrote {counted(result.new_tasks, 'task')} to {result.tasks}", "strong", whole=True)
    else:
        yield Line(f"Every task is in {result.interface.parent} already.", "strong", whole=True)
    yield Line(f"The labelling interface is {result.interface}", whole=True)
    yield Line("In Label Studio, paste the interface into a project's Labeling Setup, and import the tasks.")
    yield Line("Export the project as JSON, and `humourkit label import` makes a run for each annotator.")
    yield Line(f"That needs the sample, so keep {result.review.folder}", whole=True)


def imported_labels(result: ImportedLabels) -> Blocks:
    """Say how many answers an import stored for each labeller, and what is known of their draw."""
    yield from opening((), result.notes)
    yield _counts(result)
    rows = (
        {"Labelled by": run.labelled_by, "Run": str(run.folder), "New": run.added}
        | {"Replaced": run.replaced, "Already stored": run.unchanged}
        for run in result.runs
    )
    yield Listing("runs", rows, left=2)
    if not result.draw_known and any(run.labelled_by.startswith("human:") for run in result.runs):
        yield Line("How the rows were drawn is not known, so `label estimate` needs --assume-random.")
    yield Line(f"Stored in {result.folder}, under the taxonomy {result.taxonomy}.", whole=True)


def _counts(result: Imported | ImportedLabels) -> Line:
    return Line(
        f"Imported {counted(result.added, 'new answer')}. {result.replaced:,} replaced, "
        f"{result.unchanged:,} already stored, {counted(result.blank, 'row')} left blank.",
        "strong",
    )


def imported(result: Imported) -> Blocks:
    """Say how many answers an import stored, and where the review now stands."""
    yield from opening((), result.notes)
    yield _counts(result)
    yield from closing(result.review)


def closing(result: Review) -> Blocks:
    """Say where a review stands when its annotator stops, and the command that writes the labels."""
    yield from _progress(result)
    whose = f"{result.annotator}'s labels" if result.blind else "the final labels"
    command = Line(f"  {result.labels_command}", whole=True)
    yield Group(f"To write {whose}{' as they stand' if result.remaining else ''}:", [command])


def _progress(result: Review) -> Blocks:
    answered = f"{result.answered:,} of {result.answered + result.remaining:,}"
    yield Line(f"{result.annotator} has answered {answered}, under the taxonomy {result.taxonomy}.")
    if result.asked_again:
        yield Line(f"Asked again, since the answers have changed: {counted(result.asked_again, 'ruling')}.")
    if result.dropped:
        yield Line(f"Dropped, since the runs have come to agree: {counted(result.dropped, 'ruling')}.")
    if result.beyond_sample:
        beyond, whole = counted(result.beyond_sample, "more dispute"), result.rows + result.beyond_sample
        yield Line(f"The sample leaves out {beyond}. --sample {whole} takes them all.", "caution")
    if not result.blind:
        yield Line("These labels are not blind. A ruling never scores a labeller that it shows.", "caution")
    yield Line(f"Stored in {result.folder}", whole=True)
