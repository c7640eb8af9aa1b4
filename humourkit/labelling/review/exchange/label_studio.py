"""A blind review as a project for Label Studio: its tasks, and an interface to label them in."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from humourkit.corpora.files.content import read_text
from humourkit.corpora.files.records import json_values
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM
from humourkit.labelling.review import ledger
from humourkit.labelling.review.exchange.columns import HEADINGS
from humourkit.labelling.review.exchange.workbook import nearby
from humourkit.labelling.review.form import words_in
from humourkit.labelling.review.summary import Review, open_review
from humourkit.languages import detect_language
from humourkit.outputs import check_destination, whole_file
from humourkit.prompts import Taxonomy, TaxonomyEntry
from humourkit.results import result

INTERFACE = "interface.xml"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNLESS_NONE = {"visibleWhen": "choice-unselected", "whenTagName": "primary", "whenChoiceValue": NO_MECHANISM}
_ONE_NOTE = {"rows": "2", "maxSubmissions": "1", "editable": "true", "showSubmitButton": "false"}
_STYLE = """
.joke { position: sticky; top: 0; z-index: 2; max-height: 40vh; overflow: auto; margin-bottom: 8px;
  padding: 12px 16px; background: #fffbeb; border-radius: 6px; }
.joke * { font-size: 20px !important; line-height: 1.5 !important; color: #1b1f24 !important; }
.choices { display: flex; flex-wrap: wrap; gap: 0 40px; }
"""
_HEADING, _PLAIN = "font-size: 16px; font-weight: 600", "font-size: 14px; font-weight: 400; line-height: 1.5"


@result
class LabelStudioProject:
    """The files that were written for Label Studio."""

    interface: Path
    tasks: Path | None
    """The file of the tasks that no earlier one in the folder has. None if there are no more."""
    new_tasks: int
    language: str
    review: Review
    signature: str


def export_label_studio(
    folder: Path | str, out: Path | str, *, language: str | None = None, overwrite: bool = False
) -> LabelStudioProject:
    """Write the blind review in `folder` as Label Studio's tasks and interface, into the folder `out`.

    A task holds a joke and a code, and nothing else about its row. Once the sample has grown, the new jokes
    go to a further file, such as `tasks-2.json`, so that none is added to a project twice.

    Args:
        folder: A run from `prepare_review`. Keep it, since `import_labels` takes the rows and the draw there.
        out: The folder to write `tasks.json` and `interface.xml` in.
        language: The interface's language, `zh` or `en`. By default it is that of the jokes.
        overwrite: Replace an interface that differs.

    >>> from humourkit.labelling.review import prepare_review
    >>> export_label_studio(prepare_review("demo", "team", sample=20).folder, "studio").new_tasks
    21
    """
    review, out = open_review(folder), Path(out)
    if not review.blind:
        raise InputError("Label Studio gets blind tasks only. Settle disputes on the page or in a workbook.")
    if out.is_file():
        raise InputError(f"{out} is a file. Name a folder for Label Studio's files.")
    with ledger.reading(review.folder) as book:
        showings, taxonomy, inputs = book.showings(), book.taxonomy, book.opened.files
    language = detect_language([showing.text for showing in showings], language)[0].code
    sent, free = _sent_from(out)
    if not sent <= {showing.code for showing in showings}:
        raise InputError(f"{out} holds the tasks of another sample. Choose another folder.")
    about = {"run": nearby(review.folder)}
    tasks = [
        {"data": {"text": s.text, "code": s.code}, "meta": about} for s in showings if s.code not in sent
    ]
    files = {out / INTERFACE: interface_for(taxonomy, language)}
    if (out / INTERFACE).is_file() and (out / INTERFACE).read_bytes() == files[out / INTERFACE].encode():
        files = {}
    if tasks:
        files[free] = json.dumps(tasks, ensure_ascii=False, indent=1) + "\n"
    for path in files:
        check_destination(path, inputs=inputs, overwrite=overwrite)
    for path, content in files.items():
        with whole_file(path) as scratch:
            scratch.write_bytes(content.encode())
    written = free if tasks else None
    return LabelStudioProject(out / INTERFACE, written, len(tasks), language, review, review.signature)


def _sent_from(out: Path) -> tuple[set[str], Path]:
    """The codes in a folder's files of tasks, and the name for the next such file."""
    codes: set[str] = set()
    numbers = count(2)
    path = out / "tasks.json"
    while path.exists():
        try:
            (tasks,) = json_values(read_text(path, None)[0], str(path))
            codes.update(task["data"]["code"] for task in tasks)
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{path} does not hold a review's tasks. Choose another folder.") from None
        path = out / f"tasks-{next(numbers)}.json"
    return codes, path


def interface_for(taxonomy: Taxonomy, language: str) -> str:
    """Return Label Studio's labelling configuration. A choice shows its name, and is exported as its id."""
    taxonomy, words = taxonomy.in_language(language), words_in(language)
    mechanisms = [*taxonomy.mechanisms, TaxonomyEntry(NO_MECHANISM, words["none"], words["noneMeans"], {})]
    names = Counter(entry.name for entry in (*mechanisms, *taxonomy.bonuses))
    root = Element("View")
    SubElement(root, "Style").text = _STYLE
    SubElement(SubElement(root, "View", className="joke"), "Text", name="text", value="$text")
    columns = SubElement(root, "View", className="choices")

    def choices(role: str, entries: Iterable[TaxonomyEntry], when: Mapping[str, str], **how: str) -> None:
        column = SubElement(columns, "View", dict(when))
        _add(column, "Header", value=HEADINGS[role][language], style=_HEADING)
        group = _add(column, "Choices", name=role, toName="text", **how)
        for entry in entries:
            shown = entry.name + f" ({entry.id})" * (names[entry.name] > 1)
            _add(group, "Choice", value=shown, alias=entry.id)

    needed = {"required": "true", "requiredMessage": words["choosePrimary"]}
    choices("primary", mechanisms, {}, choice="single-radio", **needed)
    choices("further", taxonomy.mechanisms, _UNLESS_NONE, choice="multiple")
    if taxonomy.bonuses:
        choices("bonuses", taxonomy.bonuses, {}, choice="multiple")
    choices("unsure", [TaxonomyEntry("yes", words["yes"], "", {})], {}, choice="multiple")
    _add(root, "TextArea", name="note", toName="text", placeholder=words["note"], **_ONE_NOTE)

    for kind, entries in (("mechanisms", mechanisms), ("bonuses", taxonomy.bonuses)):
        lines = [f"{e.name}: {e.definition}" + f" [{e.example}]" * bool(e.example) for e in entries]
        for line in [words[kind], taxonomy.guidance[kind], *lines] if entries else ():
            _add(root, "Header", value=line, style=_HEADING if line == words[kind] else _PLAIN)
    caution = words["reconstruction"] if taxonomy.origin == "reconstruction" else ""
    _add(root, "Header", value=f"{words['taxonomy']}: {taxonomy.title}. {caution}", style=_PLAIN)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _add(parent: Element, tag: str, **attributes: str) -> Element:
    """Label Studio would take a dollar sign in a taxonomy's words for a field of the task."""
    plain = {name: " ".join(_NOT_XML.sub("", value).split()) for name, value in attributes.items()}
    return SubElement(parent, tag, {name: value.replace("$", "＄") for name, value in plain.items()})
