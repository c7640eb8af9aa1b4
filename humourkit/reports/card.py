"""Writing a split with its data card, whose YAML header tells `datasets` how to load the folder."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from humourkit.audit.publishing.dataset import prepare
from humourkit.audit.publishing.layout import DELIMITED, LOADABLE, Feature
from humourkit.audit.splits import CARD_MARK, Split
from humourkit.corpora.files import format_of
from humourkit.outputs import whole_file
from humourkit.reports.areas.card import data_card, left_to_settle
from humourkit.reports.markdown import to_markdown


def write_with_card(
    split: Split, folder: Path, file_format: str, terms: Sequence[str], overwrite: bool
) -> list[str]:
    """Write the sides and the card, or none of them, and return notes."""
    files = split.files_in(folder, file_format, overwrite, card=True)
    ending = format_of(files.sides["train"])
    published, loads = prepare(split, ending, terms), ending in LOADABLE
    header = [
        "---",
        CARD_MARK,
        *(_loading(files.sides, published.features) if loads else ()),
        "tags:",
        "- humour",
        "---",
    ]
    body = to_markdown(data_card(published, folder.resolve().name, loads))
    notes = [f"Replaced {files.card}, with any changes that you had made to it."] * files.card.exists()
    with whole_file(files.card) as scratch:
        scratch.write_text("\n".join([*header, "", body]), encoding="utf-8", newline="\n")
        notes += files.write(published.tables, published.record)
    if not loads:
        notes.append(
            f"datasets cannot load {ending} files with their classes. For that, use jsonl, parquet or csv."
        )
    return [*notes, *left_to_settle(published)]


def _loading(sides: Mapping[str, Path], features: Sequence[Feature]) -> Iterator[str]:
    """Each file is named, so that nothing else in the folder is taken for data."""
    yield from ("configs:", "- config_name: default", "  data_files:")
    for side, path in sides.items():
        yield from (
            f"  - split: {'validation' if side == 'dev' else side}",
            f"    path: {_quoted(path.name)}",
        )
    if format_of(sides["train"]) in DELIMITED:
        # Otherwise pandas guesses: NA would be missing, 007 would be 7, and the label 1 the second class.
        yield from ("  keep_default_na: false", '  na_values: [""]', "  skip_blank_lines: false")
        yield from _declared(features)
    yield "dataset_info:"
    yield from _declared(features)


def _declared(features: Sequence[Feature]) -> Iterator[str]:
    yield "  features:"
    for feature in features:
        yield f"  - name: {_quoted(feature.name)}"
        if feature.names:
            yield from ("    dtype:", "      class_label:", "        names:")
            yield from (f"          '{code}': {_quoted(name)}" for code, name in enumerate(feature.names))
        else:
            yield f"    {'list' if feature.is_list else 'dtype'}: {feature.dtype}"


def _quoted(text: str) -> str:
    """A YAML string. PyYAML would leave tags as typed, and some viewers draw a header as Markdown."""

    def escaped(mark: re.Match[str]) -> str:
        code = ord(mark[0])
        return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"

    return '"' + re.sub(r"[^\w ,.'/-]", escaped, text) + '"'
