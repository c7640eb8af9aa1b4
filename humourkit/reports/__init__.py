"""Results as words, tables, pages and JSON. Nothing here prints.

Each module of `areas` says its results once, in the blocks of `blocks`, and `registry` finds the function
for a result. `terminal`, `page`, `frames` and `notebook` only draw those blocks.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

    from humourkit.audit import AuditReport, Split
    from humourkit.reports.notebook import Display

__all__ = ["publish", "show", "tables", "write_html"]


def tables(result: Any) -> "dict[str, DataFrame]":
    """Return the tables of any result as DataFrames, by name. Anything else raises `InputError`.

    Figures are numbers, unrounded, and NaN where undefined. One with an interval has three columns, such
    as `recall`, `recall_low` and `recall_high`. The table `summary` holds the result's single figures.

    >>> from humourkit.audit import run_audit
    >>> tables(run_audit("demo"))["findings"]["check"].tolist()
    ['conflicts', 'split-leakage', 'duplicates', 'garbled']
    """
    from humourkit.reports.frames import frames_of

    return frames_of(result)


def show(result: Any) -> "Display":
    """Return an object that a notebook displays as the result's report, and that prints as plain text.

    >>> from humourkit.audit import dedupe
    >>> print(show(dedupe("demo")))  # doctest: +ELLIPSIS
    Kept 123 of 124 rows.
    ...
    """
    from humourkit.reports.notebook import Display

    return Display(result)


def write_html(report: "AuditReport", out: Path | str, *, overwrite: bool = False) -> None:
    """Write an audit to `out`, as one page that needs no other file and no network.

    An earlier report is replaced. Any other file is replaced only with `overwrite`, and an input never.
    """
    from humourkit.reports.page import write_page

    write_page(report, Path(out), report.copies.files, overwrite)


def publish(
    split: "Split",
    folder: Path | str,
    file_format: str = "jsonl",
    *,
    terms: str | Sequence[str] = (),
    overwrite: bool = False,
) -> list[str]:
    """Write a split with a data card, as README.md, so that `datasets.load_dataset` opens the folder.

    `terms` state the licence of your own sources, as in `"CC BY 4.0"` for all of them or `"a.csv=MIT"` for
    one. A file is replaced only with `overwrite`, and an input never. Returns notes.

    >>> from humourkit.audit import split_corpus
    >>> publish(split_corpus("demo"), "benchmark")
    []
    """
    from humourkit.reports.card import write_with_card

    terms = [terms] if isinstance(terms, str) else terms
    return write_with_card(split, Path(folder), file_format, terms, overwrite)
