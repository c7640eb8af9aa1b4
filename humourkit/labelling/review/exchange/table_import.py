"""Storing a table of texts and labels as runs, one for each labeller that it names: all, or none."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from humourkit.corpora import FileOptions, Row
from humourkit.corpora.builder import split_in
from humourkit.corpora.columns import Roles
from humourkit.corpora.files.cells import unguarded
from humourkit.corpora.files.names import NONE
from humourkit.corpora.kinds import Unspecified, kind_named
from humourkit.corpora.public.manifest import part_specs
from humourkit.corpora.table import counted, listed
from humourkit.errors import InputError
from humourkit.labelling.answers import Answer
from humourkit.labelling.labellers import Configuration, PersonRole
from humourkit.labelling.review import ledger
from humourkit.labelling.review.exchange.faults import BadCellsError, difference
from humourkit.labelling.review.exchange.receipts import ImportedLabels, ImportedRun, folder_for, receipt
from humourkit.labelling.review.exchange.table import LabelTable
from humourkit.labelling.review.form import form_schema
from humourkit.labelling.review.preparation import RUNS, checked_name
from humourkit.labelling.runs import store
from humourkit.labelling.runs.raters import retyped
from humourkit.labelling.runs.records import IMPORTED, Run, RunPart, open_run
from humourkit.signature import digest

_MOST_LABELLERS, _MOST_SAMPLES = 200, 1000
# A consensus of several kinds goes by the first of these that it has, which is the least to be trusted.
_KINDS = ("learned", "model", "rules", PersonRole.ADJUDICATOR, PersonRole.HUMAN)
_PEOPLE = _KINDS[-2:]


class _Maker(NamedTuple):
    kind: str
    name: str


@dataclass
class _Share:
    """One labeller's rows and answers, each answer with its place in the table."""

    rows: dict[Row, None] = field(default_factory=dict)
    answers: dict[store.Key, tuple[Answer, int]] = field(default_factory=dict)


def import_table(
    table: LabelTable,
    annotator: str | None,
    out: Path | None,
    source: Run | None,
    text_column: str | None,
    overwrite: bool,
) -> ImportedLabels:
    """Store a table's answers, or raise InputError and store none. The rest is as in `import_labels`."""
    sheet, notes = table.sheet, list(table.sheet.table.notes)
    texts, titles = _texts(table, text_column), set(table.cells("taxonomy")) - {"", table.taxonomy.title}
    if titles:
        raise InputError(
            f"{sheet.name} was labelled under the taxonomy {min(titles)}. Pass it as --taxonomy."
        )
    makers = _makers(table, annotator, notes)
    rows, parts = _rows_from(source, table, texts) if source else _own_rows(table, texts)
    shares = _shares(table, makers, rows)
    table.check()
    if not shares:
        raise InputError(f"{sheet.name} has no answers. Was it saved after it was filled in?")
    if len(shares) > _MOST_LABELLERS:
        raise InputError(
            f"{sheet.name} names {len(shares):,} labellers, and the limit is {_MOST_LABELLERS}. Keep one "
            "answer for each text, and store those as one run with --annotator."
        )

    # A table with a column of annotators may have more of them next time.
    alone = out is not None and len(shares) == 1 and bool(annotator or not sheet.column("annotator"))
    stem = "-".join(re.findall(r"\w+", sheet.path.name.partition(".")[0])) if sheet.path else ""
    home = out or RUNS / f"{stem or 'table'}-imported"
    folders = {maker: folder_for(home, *maker, alone) for maker in sorted(shares)}
    stored = {maker: _stored_in(folder, maker, table) for maker, folder in folders.items()}
    for maker, share in shares.items() if not overwrite else ():
        for key, (answer, at) in share.answers.items():
            if stored[maker].get(key, answer) != answer:
                table.refuse(at, table.heading, difference(stored[maker][key], answer))
    if table.problems:
        remedy = "Pass --overwrite to replace them, or --annotator if these are somebody else's."
        raise BadCellsError(sheet.name, table.problems, f"Other answers are stored for some rows. {remedy}")

    with ExitStack() as stack:
        runs = {
            maker: stack.enter_context(store.writing(folder, _configuration(maker, table), table.taxonomy))
            for maker, folder in folders.items()
        }
        for run in runs.values():
            run.set_meta(IMPORTED, True)
            run.add_origins(filter(None, [sheet.path]))
        for run in runs.values():  # Nothing is committed until every run has all of its answers.
            stack.enter_context(run.database)
        written = [_store(runs[maker], maker, shares[maker], stored[maker], parts) for maker in runs]
    notes += _notes_on(table, list(folders))
    folder = written[0].folder if out is None and len(written) == 1 else home
    return receipt(sheet.path, folder, written, table.answers.count(None), False, notes)


def _texts(table: LabelTable, column: str | None) -> list[str]:
    """As a corpus's would be read, so that they meet a model's run of that corpus."""
    sheet = table.sheet
    if not (column or sheet.columns("text")):
        raise InputError(
            f"{sheet.name} has no column text (笑话). Name the texts' column with --text-column. "
            f"Its columns are {listed(sheet.table.columns)}."
        )
    options = FileOptions(text_column=column or sheet.column("text"), label_column=NONE, id_column=NONE)
    texts, used = Roles(sheet.table, options, sheet.name).read_texts()
    table.read_columns.update(used)
    for at, (text, answer) in enumerate(zip(texts, table.answers, strict=True)):
        if answer and not text.strip():
            table.refuse(at, options.text_column or "", "the row has labels and no text")
    # Only our own CSV is known to put an apostrophe before what a spreadsheet would run.
    ours = "signature" in sheet.table.columns and sheet.path and {".csv", ".tsv"} & {*sheet.path.suffixes}
    return list(map(unguarded, texts)) if ours else texts


def _makers(table: LabelTable, annotator: str | None, notes: list[str]) -> list[_Maker | None]:
    """Who gave each row's answer. No name makes a model's answer a blind person's."""
    sheet = table.sheet
    credited = table.values(sheet.column("labelled_by"), _maker_in)
    people = table.values(
        sheet.column("annotator"), lambda cell: _Maker(PersonRole.HUMAN, _name_in(cell)) if cell else None
    )
    makers = [
        _Maker(PersonRole.ADJUDICATOR, person.name)
        if person and by and by.kind != person.kind
        else person or by
        for by, person in zip(credited, people, strict=True)
    ]
    if annotator is not None:
        named = {maker for maker, answer in zip(makers, table.answers, strict=True) if maker and answer}
        blind = all(maker.kind == PersonRole.HUMAN for maker in named)
        own = _Maker(PersonRole.HUMAN if blind else PersonRole.ADJUDICATOR, checked_name(annotator))
        if others := sorted(f"{kind}:{name}".removeprefix("rules:") for kind, name in named - {own}):
            notes.append(f"The table credits {listed(others)}. Its labels are stored as {own.name}'s.")
        return [own] * len(makers)
    if not any(makers) and not any(cell.heading == sheet.column("labelled_by") for cell in table.problems):
        raise InputError(f"{sheet.name} does not say who labelled it. Name them with --annotator.")
    for at, (maker, answer) in enumerate(zip(makers, table.answers, strict=True)):
        column = sheet.column("annotator") or sheet.column("labelled_by") or ""
        if answer and not maker and not table.is_bad(at):
            table.refuse(at, column, "this is empty. Say who labelled the row")
    return makers


def _name_in(cell: str) -> str:
    try:
        return checked_name(unguarded(cell))
    except InputError:
        raise InputError(f"{cell[:40]!r} is too long for a name, or is not printable") from None


def _maker_in(cell: str) -> _Maker | None:
    """An export credits one labeller as `KIND:NAME`, and a consensus joins several with a plus."""
    if not cell:
        return None
    credits = [(each if each != "rules" else "rules:rules").partition(":") for each in cell.split(" + ")]
    if not all(kind in _KINDS and name and name.isprintable() for kind, _, name in credits):
        raise InputError(
            f"{cell[:40]!r} may be a person or a model. Write human:NAME or model:NAME or, if they are all "
            "people, rename the column annotator"
        )
    kind = min((kind for kind, _, _ in credits), key=_KINDS.index)
    return _Maker(kind, ", ".join(name for _, _, name in credits))


def _own_rows(table: LabelTable, texts: Sequence[str]) -> tuple[list[Row | None], dict[str, RunPart]]:
    """Our export says which row of which corpus each text is, and gives its grade. Others are a new part."""
    sheet = table.sheet
    exported = all(sheet.column(role) for role in ("part", "row", "corpus_label_kind"))
    column = {role: sheet.column(role) if exported else None for role in ("part", "row", "corpus_label")}
    names, labels = (table.values(column[role], unguarded) for role in ("part", "corpus_label"))
    kinds = table.values(
        sheet.column("corpus_label_kind") if exported else None,
        lambda cell: kind_named(cell or Unspecified.name).name,
    )
    numbers, ids = table.values(column["row"], _whole_number), table.values(sheet.column("id"), unguarded)
    rows: list[Row | None] = []
    held: dict[str, dict[int, Row]] = defaultdict(dict)
    kind_of: dict[str, str] = {}
    for at, text in enumerate(texts):
        name, number = (names[at], numbers[at]) if names[at] and numbers[at] else (sheet.name, at + 1)
        row = Row(name, number, ids[at] or str(number), text, labels[at] or None)
        if (first := held[name].setdefault(number, row)).text != text:
            table.refuse(at, "row", "an earlier row has this part and number, and another text")
        rows.append(first)
        kind_of.setdefault(name, kinds[at])
    specs, parts = {spec.name: spec for spec in part_specs()}, {}
    for name, own in held.items():
        task, split = (specs[name].task, specs[name].split) if name in specs else _task_of(name)
        fingerprint = digest(repr([(n, own[n].text, own[n].label) for n in sorted(own)]))[:12]
        parts[name] = RunPart(name, task, split, fingerprint, max(own), kind_of[name], 1)
    return rows, parts


def _task_of(part: str) -> tuple[str, str | None]:
    """A file with a split column has parts such as `jokes.csv/train`."""
    file, _, last = part.rpartition("/")
    return (file, split_in(last)[0] or last) if Path(file).suffix and "." not in last else (part, None)


def _rows_from(
    source: Run, table: LabelTable, texts: Sequence[str]
) -> tuple[list[Row | None], dict[str, RunPart]]:
    theirs: dict[str, Row] = {}
    for labelled in source.rows():
        theirs.setdefault(labelled.row.text, labelled.row)
    spelt = retyped(texts, theirs)
    rows = [theirs.get(spelt.get(text, text)) for text in texts]
    for at, (row, answer) in enumerate(zip(rows, table.answers, strict=True)):
        if answer and not row and texts[at].strip():
            table.refuse(at, "text", f"{texts[at][:40]!r} is not a text of {source.folder}")
    return rows, {part.name: part for part in source.parts}


def _whole_number(cell: str) -> int:
    if cell and not re.fullmatch(r"[1-9][0-9]{0,8}", cell):
        raise InputError(f"{cell[:40]!r} is not a whole number from 1")
    return int(cell or 0)


def _shares(
    table: LabelTable, makers: Sequence[_Maker | None], rows: Sequence[Row | None]
) -> dict[_Maker, _Share]:
    by_model = any(maker and maker.kind not in _PEOPLE for maker in makers)
    in_full = table.with_probabilities() if by_model else table.answers
    samples = table.values(table.sheet.column("sample"), _whole_number)
    shares: dict[_Maker, _Share] = defaultdict(_Share)
    for at, (maker, row, sample) in enumerate(zip(makers, rows, samples, strict=True)):
        answer = (table.answers if maker and maker.kind in _PEOPLE else in_full)[at]
        if not (maker and row and answer) or table.is_bad(at):
            continue
        share, key = shares[maker], (store.text_hash(row.text), sample or 1)
        share.rows[row] = None
        first, where = share.answers.setdefault(key, (answer, at))
        if sample > _MOST_SAMPLES:
            table.refuse(at, "sample", f"a text may have {_MOST_SAMPLES:,} answers at most. Is this its id?")
        elif replace(first, note="") != replace(answer, note=""):
            remedy = "Remove one, or tell them apart in a column annotator or sample"
            table.refuse(
                at, table.heading, f"row {table.numbers[where]} labels this text otherwise. {remedy}"
            )
    return shares


def _configuration(maker: _Maker, table: LabelTable) -> Configuration:
    """A model's prompt is not in its export, so `label run` can never resume such a run."""
    prompt = "" if maker.kind in _PEOPLE else "Imported from a table"
    return Configuration(maker.name, prompt, form_schema(table.taxonomy), {}, maker.kind)


def _stored_in(folder: Path, maker: _Maker, table: LabelTable) -> dict[store.Key, Answer]:
    if not store.holds_run(folder):
        return {}
    run = open_run(folder)
    made, changed = run.configuration, run.taxonomy.difference(table.taxonomy)
    if (made.labeller, made.model) != maker:
        held = f"the labels of {made.labelled_by}"
    elif ledger.holds_review(folder) or not run.imported:
        held = "labels that did not come from a table"
    elif changed:
        held = f"labels under another taxonomy ({changed})"
    else:
        return {(store.text_hash(r.row.text), r.sample): r.answer for r in run.records() if r.answer}
    raise InputError(f"{folder} holds {held}, and runs are never mixed. Choose another --out.")


def _store(
    run: store.Store,
    maker: _Maker,
    share: _Share,
    stored: Mapping[store.Key, Answer],
    parts: Mapping[str, RunPart],
) -> ImportedRun:
    database = run.database
    known = dict(database.execute("SELECT fingerprint, name FROM parts"))
    held = {name for (name,) in database.execute("SELECT hash FROM rows")}
    for row in (row for row in share.rows if store.text_hash(row.text) not in held):
        part, name = parts[row.part], store.text_hash(row.text)
        if part.fingerprint not in known:
            # The table may have been edited since it was last imported. Earlier rows stay as they were.
            taken = part.name in known.values()
            known[part.fingerprint] = f"{part.name}@{part.fingerprint}" if taken else part.name
            cells = astuple(replace(part, name=known[part.fingerprint], samples=1))
            database.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)", cells)
        database.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", [name, row.text])
        cells = known[part.fingerprint], row.number, row.id, name, row.label
        database.execute("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", cells)
    changes = {key: answer for key, (answer, _) in share.answers.items() if stored.get(key) != answer}
    for key, answer in changes.items():
        database.execute("DELETE FROM answers WHERE hash = ? AND sample = ?", key)
        run.stage_answer(key, answer)
    database.execute("UPDATE parts SET samples = (SELECT max(sample) FROM answers)")
    replaced, by = len(changes.keys() & stored.keys()), Configuration(maker.name, "", {}, {}, maker.kind)
    counts = len(changes) - replaced, replaced, len(share.answers) - len(changes)
    return ImportedRun(run.folder, by.labelled_by, *counts)


def _notes_on(table: LabelTable, makers: Sequence[_Maker]) -> list[str]:
    notes = []
    if models := [maker.name for maker in makers if maker.kind not in _PEOPLE]:
        notes.append(f"The labels of {listed(models)} are no person's, and are stored as a model's run.")
    if sighted := [maker.name for maker in makers if maker.kind == PersonRole.ADJUDICATOR]:
        notes.append(
            f"The labels of {listed(sighted)} began as a model's, or were given in sight of other answers. "
            "They are stored as not blind, and never score or correct a model."
        )
        if any(maker.kind == PersonRole.HUMAN for maker in makers):
            notes.append("The other rows are the easier ones, so score a model on the annotators' own runs.")
    if unseen := table.never_assessed:
        notes.append(f"The table has no way to give {', '.join(unseen)}, so those count as not assessed.")
    unread = [name for name in table.sheet.table.columns if name not in table.read_columns]
    if unread := [name for name in unread if any(table.sheet.texts(name)) and not name.startswith("p_")]:
        notes.append(f"Did not read {counted(len(unread), 'column')}: {listed(unread)}.")
    return notes
