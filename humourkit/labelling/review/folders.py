"""Each person's own run: its configuration, its folder, and whether that folder is theirs."""

import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from humourkit.corpora import Corpus, LabelKind
from humourkit.errors import InputError
from humourkit.labelling.review.form import form_schema
from humourkit.labelling.review.ledger import holds_review
from humourkit.labelling.runs import store
from humourkit.labelling.runs.configuration import Configuration, Labeller
from humourkit.labelling.runs.records import Run, RunPart, open_run
from humourkit.prompts import Taxonomy
from humourkit.signature import digest

RUNS = Path("runs")
_LONGEST_NAME = 60


def checked_name(annotator: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(annotator.split()))
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise InputError(f"--annotator needs a name of 1 to {_LONGEST_NAME} printable characters.")
    return name


def configuration_for(annotator: str, labeller: str, seed: int, taxonomy: Taxonomy) -> Configuration:
    return Configuration(checked_name(annotator), "", form_schema(taxonomy), {"seed": seed}, labeller)


def default_folder(
    parts: Sequence[Corpus[LabelKind] | RunPart],
    configuration: Configuration,
    taxonomy: Taxonomy,
    adjudicated: Sequence[str] = (),
) -> Path:
    """Named by what the user chose and by nothing of this release, so an upgrade finds it again."""
    tasks = (Path(part.name).stem if Path(part.name).suffix else part.task for part in parts)
    corpus, person = (
        "-".join(re.findall(r"\w+", words))[:30]
        for words in (" ".join(dict.fromkeys(tasks)), configuration.model)
    )
    chosen = [
        [configuration.labelled_by, configuration.sampling["seed"], taxonomy.name],
        sorted(Path(part.name).name for part in parts),
        sorted(adjudicated),
    ]
    words = [corpus, person, "adjudicated" if adjudicated else "", digest(json.dumps(chosen))[:8]]
    return RUNS / "-".join(filter(None, words))


def earlier_run(folder: Path, configuration: Configuration) -> Run | None:
    """The run to carry on with, if there is one. Anybody else's is refused."""
    if not store.holds_run(folder):
        return None
    run = open_run(folder)
    theirs = run.configuration
    if (theirs.by_person, theirs.model) != (True, configuration.model):
        held = f"the labels of {theirs.labelled_by}"
    elif theirs.labeller != configuration.labeller:
        held = "blind labels" if theirs.labeller == Labeller.HUMAN else "labels that are not blind"
    elif theirs.sampling != configuration.sampling:
        held = f"a sample drawn with --seed {theirs.sampling.get('seed')}"
    elif not holds_review(folder) and any(record.answer for record in run.records()):
        held = "labels that `label review` did not make"
    else:
        return run
    raise mixed(folder, held)


def check_taxonomy(earlier: Run, taxonomy: Taxonomy) -> None:
    if difference := earlier.taxonomy.difference(taxonomy):
        raise mixed(earlier.folder, f"labels under another taxonomy ({difference})")


def mixed(folder: Path, held: str) -> InputError:
    return InputError(f"{folder} holds {held}, and runs are never mixed. Choose another --out.")
