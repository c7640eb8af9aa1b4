"""The options that several commands share."""

import functools
import glob
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from humourkit.corpora import FileOptions, Selection, Storage


def corpus_names(incomplete: str) -> list[str]:
    """Public corpora and their parts. A shell offers no files of its own beside these, so those come too."""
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
    data_dir: DataDir = None
    offline: Offline = False

    @property
    def storage(self) -> "Storage":
        from humourkit.corpora import Storage

        return Storage(self.data_dir, self.offline, progress=True)

    def load(
        self, names: Sequence[str], *, labels: bool = True, whole: bool = False, beside: Sequence[str] = ()
    ) -> "Selection":
        """With `labels` off, a doubt about which column holds them is no reason to stop.

        `beside` are the command's other corpora, which the file options may be meant for.
        """
        from humourkit.corpora import FileOptions, load_parts
        from humourkit.corpora.loader import is_public

        meant_for_others = all(map(is_public, names)) and not all(map(is_public, beside))
        options = replace(FileOptions() if meant_for_others else self.file_options(), labels_needed=labels)
        return load_parts(*names, options=options, storage=self.storage, whole=whole)

    def file_options(self) -> "FileOptions":
        from humourkit.corpora import FileOptions

        fields = {name: value for name, value in vars(self).items() if name not in ("data_dir", "offline")}
        fields["judge_columns"] = tuple(filter(None, map(str.strip, (self.judge_columns or "").split(","))))
        return FileOptions(**fields)


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """An argument whose type is a dataclass becomes one option for each field, listed after the rest."""
    own = dict(inspect.signature(command).parameters)
    groups = {name: own.pop(name).annotation for name in list(own) if is_dataclass(own[name].annotation)}
    shared = {name: inspect.signature(group).parameters for name, group in reversed(groups.items())}
    everything = chain(own.values(), *(fields.values() for fields in shared.values()))
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in everything]

    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        for name, group in groups.items():
            options[name] = group(**{field: options.pop(field) for field in shared[name]})
        command(**options)

    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered
