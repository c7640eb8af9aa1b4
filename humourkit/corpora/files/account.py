"""What a user can say about a file, and the account of what reading it left out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from humourkit.corpora.files.cells import texts_of
from humourkit.corpora.files.names import NONE, Headings
from humourkit.corpora.table import Skipped, counted
from humourkit.errors import InputError

Rows = dict[int, Sequence[Any]]  # By their line in a text file, or their row in a sheet.
Columns = dict[str, Sequence[Any]]


@dataclass(frozen=True)
class FileOptions:
    """How to read a user's own data. Whatever is left as None is worked out from the data.

    Attributes:
        text_column: `setup+punchline` joins two columns, and `a,b` takes the first that a row has text in.
        label_column: `none` reads no labels. Here and below, `a,b` takes the first that a file has.
        label_kind: What the labels measure, such as `funniness`.
        id_column: `none` numbers the rows from 1.
        split_column: The column whose values each become a split.
        judge_columns: One column of grades for each judge.
        encoding: A text file's encoding, such as `gb18030`.
        sheet: The name of the workbook's sheet to read.
        header: Whether the file has a row of column names.
        labels_needed: When off, several columns that could be the labels give no labels, not an error.
        layout: How a text file holds its jokes: `lines`, `paragraphs`, `table` or `json`.
        skip_rows: Rows that are not data, by line in the file or row in the sheet: `1-3,last`, or `none`.
    """

    text_column: str | None = None
    label_column: str | None = None
    label_kind: str | None = None
    id_column: str | None = None
    split_column: str | None = None
    judge_columns: Sequence[str] = ()
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    labels_needed: bool = True
    layout: str | None = None
    skip_rows: str | None = None


@dataclass
class Account:
    """How the file at `where` is to be read, and what has so far been left out of it or assumed."""

    where: str
    options: FileOptions
    headings: Headings
    notes: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    header_assumed: bool = False
    row_numbers: Sequence[int] = ()

    def leave_out(self, place: str, rows: Iterable[Iterable[Any]], what: str) -> None:
        """Record that the `rows` at `place` are not read, with a note that ends in `what`."""
        self.skipped.append(Skipped.of(place, rows))
        self.notes.append(f"Skipped {place}, {what}.")

    def skip(self, rows: Rows, line: int, what: str, *, certain: bool) -> None:
        """Remove a `line` that is `what` and no data. If not `certain`, only `--skip-rows` can settle it."""
        shown = repr(" ".join(filter(None, texts_of(rows[line])))[:60])
        if certain:
            self.leave_out(f"line {line}", [rows.pop(line)], f"{what}: {shown}")
        elif not self.options.skip_rows:
            raise InputError(
                f"{self.where}, line {line}: {shown} may be {what}, or data. Remove it or, for a corpus, "
                f"pass --skip-rows {line} to skip it or --skip-rows none to keep it."
            )

    def skip_as_asked(self, rows: Rows) -> None:
        """Remove from `rows` those that `--skip-rows` names."""
        if rows and (asked := self.options.skip_rows) and asked != NONE:
            numbers = asked.replace("last", str(max(rows))).replace(" ", "")
            if not re.fullmatch(r"(\d{1,9}(-\d{1,9})?(,|$))+", numbers):
                raise InputError(f"--skip-rows takes numbers, as in 2 or 1-3,last, or none. It is {asked!r}.")
            spans = [range(int(a), int(b or a) + 1) for a, b in re.findall(r"(\d+)-?(\d*)", numbers)]
            named = [rows.pop(line) for line in list(rows) if any(line in span for span in spans)]
            self.leave_out(counted(len(named), "row"), named, "named by --skip-rows")
