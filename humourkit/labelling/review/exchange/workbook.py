"""A review's unanswered jokes as a workbook with drop-down lists."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM
from humourkit.labelling.review import ledger
from humourkit.labelling.review.exchange.columns import HEADINGS, Vocabulary
from humourkit.labelling.review.form import gloss_of, words_in
from humourkit.labelling.review.summary import Review, open_review
from humourkit.languages import detect_language
from humourkit.outputs import check_destination, whole_file
from humourkit.prompts import Taxonomy, TaxonomyEntry
from humourkit.results import result

# Each column's role and width. An adjudicator's sheet has the other answers after the joke.
_OPENING = (("position", 7), ("text", 64))
_CLOSING = (
    *(("primary", 21), ("further", 22), ("further", 22), ("bonuses", 22), ("bonuses", 22)),
    *(("unsure", 10), ("note", 30), ("code", 17), ("run", 12)),
)
_LONGEST_CELL, _TALLEST_ROW = 32_000, 409
_GUIDE_WIDTHS = (24, 64, 70)
_FIRST_DEFINITION = 7


@result
class Workbook:
    """A workbook that was written to `out`, with so many `jokes` to fill in."""

    out: Path
    language: str
    jokes: int
    review: Review
    signature: str


def check_workbook_destination(out: Path, inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
    """Raise InputError unless `out` names an xlsx file that may be written."""
    if out.suffix.lower() != ".xlsx":
        raise InputError(f"Drop-down lists need an xlsx file, so name it {out.stem}.xlsx.")
    check_destination(out, inputs=inputs, overwrite=overwrite)


def export_workbook(
    folder: Path | str, out: Path | str, *, language: str | None = None, overwrite: bool = False
) -> Workbook:
    """Write the unanswered jokes of the review in `folder` to the xlsx file `out`, and say what was written.

    `language` is `zh` or `en`, and by default that of the jokes. Only `overwrite` lets it replace a file.
    """
    import xlsxwriter

    review, out = open_review(folder), Path(out)
    with ledger.reading(review.folder) as book:
        check_workbook_destination(out, book.opened.files, overwrite)
        showings, taxonomy = [showing for showing in book.showings() if not showing.answer], book.taxonomy
    if not showings:
        raise InputError(f"Every joke in {folder} is answered. `humourkit label export` writes the answers.")
    language = detect_language([showing.text for showing in showings], language)[0].code
    with (
        whole_file(out) as scratch,
        scratch.open("wb") as file,
        xlsxwriter.Workbook(file, {"in_memory": True}) as excel,
    ):
        sheets = _Sheets(excel, taxonomy, language)
        sheets.write_jokes(showings, nearby(review.folder))
        sheets.write_guide(review)
    return Workbook(out, language, len(showings), review, review.signature)


def nearby(folder: Path) -> str:
    """Return a run's folder for a file that is sent to others. It names little of this machine."""
    whole = Path(os.path.normpath(folder.absolute()))
    return (whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else folder).as_posix()


class _Sheets:
    def __init__(self, excel: Any, taxonomy: Taxonomy, language: str) -> None:
        self._taxonomy, self._language = taxonomy.in_language(language), language
        self._words, self._vocabulary = words_in(language), Vocabulary(taxonomy)
        self._jokes = excel.add_worksheet(self._words["sheetJokes"])
        self._guide = excel.add_worksheet(self._words["sheetGuide"])
        wrapped = {"text_wrap": True, "valign": "top"}
        self._plain = excel.add_format(wrapped)
        self._heading = excel.add_format({**wrapped, "bold": True, "bg_color": "#DDE2E8"})
        self._faint = excel.add_format({"valign": "top", "align": "left", "font_color": "#8A94A0"})
        # As text, a note such as 1/2 or =) stays as it was typed.
        self._input = excel.add_format(
            {**wrapped, "num_format": "@", "bg_color": "#FFFBEB", "border": 1, "border_color": "#DDE2E8"}
        )

    def write_jokes(self, showings: Sequence[ledger.Showing], run: str) -> None:
        sheet, roles = self._jokes, [role for role, _ in _CLOSING]
        sources = list(dict.fromkeys(source for showing in showings for source in showing.others))
        columns = [(HEADINGS[role][self._language], width) for role, width in _OPENING]
        columns += [(source, 22) for source in sources]
        for at, (role, width) in enumerate(_CLOSING):
            number = f" {roles[: at + 1].count(role)}" if roles.count(role) > 1 else ""
            self._offer_choices(role, len(columns), len(showings))
            columns.append((HEADINGS[role][self._language] + number, width))
        for at, (heading, width) in enumerate(columns):
            sheet.set_column(at, at, width)
            sheet.write_string(0, at, heading, self._heading)
        sheet.freeze_panes(1, len(_OPENING))
        sheet.autofilter(0, 0, len(showings), len(columns) - 1)
        for row, showing in enumerate(showings, 1):
            sheet.write_number(row, 0, showing.position, self._faint)
            shown = [showing.text, *(self._described(showing.others.get(source)) for source in sources)]
            for at, text in enumerate(shown, 1):
                cut = text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + self._words["cut"]
                _write_text(sheet, row, at, cut, self._plain)
            sheet.set_row(row, _height(shown, [width for _, width in columns[1:]]))
            for at, role in enumerate(roles, len(shown) + 1):
                if fixed := {"code": showing.code, "run": run}.get(role):
                    sheet.write_string(row, at, fixed, self._faint)
                else:
                    sheet.write_blank(row, at, None, self._input)

    def write_guide(self, review: Review) -> None:
        sheet, words, taxonomy = self._guide, self._words, self._taxonomy
        for at, width in enumerate(_GUIDE_WIDTHS):
            sheet.set_column(at, at, width)
        caution = words["reconstruction"] if taxonomy.origin == "reconstruction" else ""
        about = [
            (words["annotator"], f"{review.annotator} · {words['blind' if review.blind else 'notBlind']}"),
            (words["taxonomy"], f"{taxonomy.title} {caution}"),
            (words["howTo"], words["sheetHelp"]),
            (words["mechanisms"], taxonomy.guidance["mechanisms"].strip()),
            (words["bonuses"], taxonomy.guidance["bonuses"].strip()),
            (words["signature"], review.signature),
        ]
        for row, (heading, text) in enumerate(about):
            sheet.write_string(row, 0, heading, self._heading)
            sheet.merge_range(row, 1, row, len(_GUIDE_WIDTHS) - 1, "", self._plain)
            sheet.write_string(row, 1, text, self._plain)
            sheet.set_row(row, _height([text], [sum(_GUIDE_WIDTHS[1:])]))
        for at, heading in enumerate(("name", "definition", "example")):
            sheet.write_string(_FIRST_DEFINITION - 1, at, words[heading], self._heading)
        entries = list(map(self._explained, taxonomy.categories))
        none = self._vocabulary.word_for(NO_MECHANISM, self._language)
        entries.insert(len(taxonomy.mechanisms), (none, words["noneMeans"], ""))
        for row, cells in enumerate(entries, _FIRST_DEFINITION):
            sheet.set_row(row, _height(cells, _GUIDE_WIDTHS))
            for at, text in enumerate(cells):
                _write_text(sheet, row, at, text, self._plain)

    def _explained(self, category: TaxonomyEntry) -> tuple[str, str, str]:
        choice = self._vocabulary.word_for(category.id, self._language)
        name = f"{category.name} {gloss_of(category, self._taxonomy, self._language)}".strip()
        # Where the lists offer an id, the name goes above the definition.
        definition = category.definition if choice == name else f"{name}\n{category.definition}"
        return choice, definition, category.example

    def _offer_choices(self, role: str, column: int, rows: int) -> None:
        mechanisms, bonuses = len(self._taxonomy.mechanisms), len(self._taxonomy.bonuses)
        # A list in the rule itself may have only 255 characters, so these point into the guide.
        spans = {
            "primary": (0, mechanisms + 1),
            "further": (0, mechanisms),
            "bonuses": (mechanisms + 1, bonuses),
        }
        skipped, count = spans.get(role, (0, 0))
        first = _FIRST_DEFINITION + 1 + skipped
        listed = f"='{self._guide.name}'!$A${first}:$A${first + count - 1}"
        if count or role == "unsure":
            rule = {
                "validate": "list",
                "source": listed if count else [self._words["yes"]],
                # Several further mechanisms or bonuses may be typed into one cell.
                "error_type": "warning" if role in ("further", "bonuses") else "stop",
                "error_message": self._words["notListed"],
            }
            self._jokes.data_validation(1, column, rows, column, rule)

    def _described(self, answer: Mapping[str, Any] | None) -> str:
        if answer is None:
            return ""
        primary, *more = (
            self._vocabulary.word_for(name, self._language)
            for name in (answer["primary"], *answer["further"], *answer["bonuses"])
        )
        remarks = [self._words["unsure"] if answer["unsure"] else "", answer["note"]]
        return "\n".join([primary, *(f"+ {name}" for name in more), *filter(None, remarks)])


def _height(texts: Sequence[str], widths: Sequence[int]) -> int:
    """In points. Not every spreadsheet fits a row to its text, and the punchline is what would be cut."""
    lines = max(
        sum(1 + int(1.15 * cell_len(line) / width) for line in text.split("\n"))
        for text, width in zip(texts, widths, strict=False)
    )
    return min(_TALLEST_ROW, 16 * lines + 8)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    # XlsxWriter takes a string of this shape for its own rich-text XML, and would not escape it.
    looks_rich = text.startswith("<r>") and text.endswith("</r>")
    sheet.write_string(row, column, text + " " if looks_rich else text, style)
