"""The options that several commands share. Each field of a dataclass here is one option."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from humourkit.corpora import FileOptions, Selection, Storage


def corpus_names(incomplete: str) -> list[str]:
    """Complete a public corpus's name. A shell offers no files of its own beside these, so those come too."""
    from humourkit.corpora.public.manifest import public_names

    public = [name for name in public_names() if name.startswith(incomplete)]
    return public and public + sorted(map(str, Path().glob(glob.escape(incomplete) + "*")))


NAMING = "A name from `audit corpora`, such as ccl2019/task2, or a file's path, or hf:NAME."
Corpora = Annotated[list[str], Argument(metavar="CORPUS", help=NAMING, autocompletion=corpus_names)]
OptionalCorpora = Annotated[
    list[str] | None, Argument(metavar="CORPUS", help=NAMING, autocompletion=corpus_names)
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an existing file. An input is never replaced.")
]
DataDir = Annotated[Path | None, Option(help="Your copies of public corpora. Default: $HUMOURKIT_DATA.")]
Encoding = Annotated[str | None, Option(help="A file's encoding. Default: detected.")]
SheetName = Annotated[str | None, Option(help="A workbook's sheet.")]
TaxonomyFile = Annotated[
    str | None, Option("--taxonomy", metavar="FILE", help="Default: our reconstruction.")
]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder, or a folder of people's runs.")]
OneSet = Annotated[
    list[Path],
    Argument(metavar="RUN", help="A run's folder. Several people's runs, or a folder of them, count as one."),
]


@dataclass(frozen=True)
class Formula:
    """Whose values the formula takes, and how a table of gags or scores is read."""

    taxonomy: Annotated[
        str | None,
        Option(metavar="FILE", help="Whose G and y to use. Default: the run's, or our reconstruction."),
    ] = None
    book: Annotated[
        bool, Option("--book", help="Use the book's own values, and fail if they are not supplied.")
    ] = False
    assume_largest: Annotated[
        bool,
        Option("--assume-largest", help="With the book's values, let the largest of several labels count."),
    ] = False
    encoding: Encoding = None
    sheet: SheetName = None


@dataclass(frozen=True)
class Places:
    """Where the public corpora are."""

    data_dir: DataDir = None
    offline: Annotated[bool, Option("--offline", help="Never download a corpus.")] = False

    @property
    def storage(self) -> "Storage":
        """The same, as the loaders take it."""
        from humourkit.corpora import Storage

        return Storage(self.data_dir, self.offline, progress=True)


@dataclass(frozen=True)
class Reader(Places):
    """The options of every command that reads corpora."""

    text_column: Annotated[
        str | None,
        Option(help="A file's text column. A+B joins two, and A,B takes the first that a row fills."),
    ] = None
    label_column: Annotated[str | None, Option(help="A file's label column, or none.")] = None
    label_kind: Annotated[str | None, Option(help="What a file's labels measure, such as funniness.")] = None
    id_column: Annotated[str | None, Option(help="A file's id column, or none.")] = None
    split_column: Annotated[str | None, Option(help="A column that says which split a row is in.")] = None
    judge_columns: Annotated[str | None, Option(help="Columns with each judge's grade, with commas.")] = None
    encoding: Encoding = None
    sheet: SheetName = None
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether a file has one. Default: detected.", show_default=False),
    ] = None
    layout: Annotated[
        str | None, Option(help="How a .txt file holds its jokes: lines, paragraphs, table or json.")
    ] = None
    skip_rows: Annotated[
        str | None, Option(help="Which of a file's rows are not data, as in 2 or 1-3,last, or none.")
    ] = None

    def load(self, names: Sequence[str], *, labels: bool = True, beside: Sequence[str] = ()) -> "Selection":
        """Load the named corpora. With `labels` off, a doubt about their column is no reason to stop.

        `beside` are the command's other corpora, which the file options may be meant for.
        """
        from humourkit.corpora import FileOptions, load_parts
        from humourkit.corpora.loader import is_public

        meant_for_others = all(map(is_public, names)) and not all(map(is_public, beside))
        options = replace(FileOptions() if meant_for_others else self.file_options(), labels_needed=labels)
        return load_parts(*names, options=options, storage=self.storage)

    def file_options(self) -> "FileOptions":
        """Return the options that say how to read a file."""
        from humourkit.corpora import FileOptions

        fields = {name: value for name, value in vars(self).items() if name not in ("data_dir", "offline")}
        fields["judge_columns"] = tuple(filter(None, map(str.strip, (self.judge_columns or "").split(","))))
        return FileOptions(**fields)
