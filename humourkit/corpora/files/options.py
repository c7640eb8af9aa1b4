"""What a user can say about a file."""

from collections.abc import Sequence
from dataclasses import dataclass

NONE = "none"


@dataclass(frozen=True)
class FileOptions:
    """How to read a user's own data. Whatever is left as None is worked out from the data."""

    text_column: str | None = None
    """`setup+punchline` joins two columns, and `a,b` takes the first that a row has text in."""
    label_column: str | None = None
    """`none` reads no labels. Here and below, `a,b` takes the first that a file has."""
    label_kind: str | None = None
    id_column: str | None = None
    split_column: str | None = None
    judge_columns: Sequence[str] = ()
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    labels_needed: bool = True
    """When off, several columns that could be the labels give no labels, not an error."""
    layout: str | None = None
    """How a text file holds its jokes: `lines`, `paragraphs`, `table` or `json`."""
    skip_rows: str | None = None
    """Rows that are not data, by their line in the file or row in the sheet: `1-3,last`, or `none`."""
