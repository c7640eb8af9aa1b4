"""The options that several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from humourkit.corpora import FileOptions, Selection, Storage

NAMING = "A name from `audit corpora`, such as ccl2019/task2, or a file's path, or hf:NAME."
Corpora = Annotated[list[str], Argument(metavar="CORPUS...", help=NAMING)]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an existing file. An input is never replaced.")
]
Threshold = Annotated[float, Option(help="The least similarity of a near copy, above 0 and at most 1.")]
Kinds = Annotated[
    str, Option(help="The kinds of copy to seek: identical, near, retold, fragment, with commas, or all.")
]
DataDir = Annotated[Path | None, Option(help="Your copies of public corpora. Default: $HUMOURKIT_DATA.")]
Encoding = Annotated[str | None, Option(help="A file's encoding. Default: detected.")]
SheetName = Annotated[str | None, Option(help="A workbook's sheet.")]
Offline = Annotated[bool, Option("--offline", help="Never download a corpus.")]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
Resamples = Annotated[int, Option(help="How many times to resample joke families, for the intervals.")]
Seed = Annotated[int, Option(help="Seeds the resampling, and any split.")]


@dataclass(frozen=True)
class Reader:
    """The options of every command that reads corpora."""

    text_column: Annotated[str | None, Option(help="A file's text column. A+B joins two.")] = None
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
    data_dir: DataDir = None
    offline: Offline = False

    @property
    def storage(self) -> "Storage":
        from humourkit.corpora import Storage

        return Storage(self.data_dir, self.offline, progress=sys.stderr.isatty())

    def load(
        self, names: Sequence[str], *, labels: bool = True, whole: bool = False, beside: Sequence[str] = ()
    ) -> "Selection":
        """With `labels` off, a doubt about which column holds them is no reason to stop.

        `beside` are the command's other corpora, which the file options may be meant for.
        """
        from humourkit.corpora import FileOptions, load_parts
        from humourkit.corpora.loading import is_public

        meant_for_others = all(map(is_public, names)) and not all(map(is_public, beside))
        options = replace(FileOptions() if meant_for_others else self.file_options(), labels_needed=labels)
        return load_parts(*names, options=options, storage=self.storage, whole=whole)

    def file_options(self) -> "FileOptions":
        from humourkit.corpora import FileOptions

        fields = {name: value for name, value in vars(self).items() if name not in ("data_dir", "offline")}
        fields["judge_columns"] = tuple(filter(None, map(str.strip, (self.judge_columns or "").split(","))))
        return FileOptions(**fields)


def reads_corpora(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `Reader`, gathered into its `reader` argument."""
    shared = inspect.signature(Reader).parameters
    own = [
        parameter
        for parameter in inspect.signature(command).parameters.values()
        if parameter.name != "reader"
    ]
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *shared.values())]

    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        reader = Reader(**{name: options.pop(name) for name in shared})
        command(reader=reader, **options)

    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered
