"""The design of the frames experiment: its wordings, which rows are controls, and each joke's foils."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from humourkit.corpora import Humorous, PunPresence
from humourkit.corpora.table import as_text
from humourkit.errors import InputError
from humourkit.languages import find_language
from humourkit.measures.rows import RowSample, as_read
from humourkit.settings import read_toml_text

INCONGRUOUS, LITERAL = "incongruous", "literal"
_GROUP_COLUMNS = ("group", "category", "type", "condition", "组别", "类别", "类型")
_CONTROLS = ("control", "controls", "prose", "nonjoke", "non-joke", "nonpun", "对照", "对照组", "對照")
_SHIPPED = Path(__file__).parents[1] / "data" / "frames.toml"


@dataclass(frozen=True)
class Frame:
    """Two prefixes to compare: one that calls the text a joke, and a memo's, which may be empty."""

    name: str
    joke: str
    memo: str


def shipped_frames(language: str) -> list[Frame]:
    """The wordings that come with humourkit for a language's code.

    >>> shipped_frames("en")[0].joke
    'Here is a well-known joke: '
    """
    return _frames(tomllib.loads(read_toml_text(_SHIPPED))[find_language(language).code], _SHIPPED)


def read_frames(path: Path | str) -> list[Frame]:
    """The frames in a TOML file, each on a line such as `mine = { joke = "A joke: ", memo = "A note: " }`."""
    return _frames(tomllib.loads(read_toml_text(Path(path))), Path(path))


def chosen_frames(asked: Sequence[Frame | str], sweep: bool, language: str) -> list[Frame]:
    """The frames `asked` for, then with `sweep` all the shipped ones, and failing both `wellknown`."""
    shipped = {frame.name: frame for frame in shipped_frames(language)}
    if unknown := [name for name in asked if isinstance(name, str) and name not in shipped]:
        raise InputError(f"There is no frame {unknown[0]!r}. The frames are {', '.join(shipped)}.")
    frames = [shipped[frame] if isinstance(frame, str) else frame for frame in asked]
    frames = list(dict.fromkeys([*frames, *(shipped.values() if sweep else ())])) or [shipped["wellknown"]]
    if len({frame.name for frame in frames}) < len(frames):
        raise InputError("Two different frames have one name. Give each its own.")
    if same := [frame.name for frame in frames if frame.joke == frame.memo]:
        raise InputError(f"The frame {same[0]!r} has the same wording for the joke and the memo.")
    return frames


def _frames(tables: dict[str, Any], path: Path) -> list[Frame]:
    def is_frame(table: Any) -> bool:
        types = {key: type(value) for key, value in table.items()} if isinstance(table, dict) else {}
        return types == {"joke": str, "memo": str}

    if not tables or not all(map(is_frame, tables.values())):
        raise InputError(f'{path}: write each frame as name = {{ joke = "A joke: ", memo = "A note: " }}.')
    return [Frame(name, **table) for name, table in tables.items()]


@dataclass(frozen=True)
class Role:
    """A row's group, its side of the comparison, and its foils by kind."""

    group: str
    is_joke: bool | None
    """None for a row with no group, among rows that have one. It joins neither side."""
    foils: Mapping[str, str]


@dataclass(frozen=True)
class FrameDesign:
    """Which rows are controls, and which columns hold foils. What is unset is found by its usual name."""

    group_column: str | None = None
    """Default: a column named like `group`, or else the labels."""
    controls: Sequence[str] = ()
    """The groups that are not jokes, or the names of whole corpora that are not."""
    incongruous_column: str | None = None
    literal_column: str | None = None

    def roles(self, sample: RowSample) -> list[Role]:
        """The role of each row of `sample`."""
        rows, cells = sample.rows, sample.cells(_GROUP_COLUMNS, self.group_column, "--group-column")
        groups = [as_text(row.label if c is None else c).strip() for row, c in zip(rows, cells, strict=True)]
        grouped = {row.part for row, group in zip(rows, groups, strict=True) if group}
        asked = {name.strip().casefold() for name in self.controls}
        present = {name.casefold() for name in (*groups, *(part.name for part in sample.parts))}
        if absent := sorted(asked - present):
            listed = ", ".join(map(repr, sorted(set(filter(None, groups)))[:12])) or "not given"
            raise InputError(f"--control {absent[0]!r} is no group or corpus here. The groups are {listed}.")
        # In these corpora, 0 is documented as the label of a text with no joke.
        binary = {part.name for part in sample.parts if isinstance(part.kind, Humorous | PunPresence)}
        foils = {
            kind: sample.cells((f"foil_{kind}", f"{kind}_foil", kind), wanted, f"--{kind}-column")
            for kind, wanted in ((INCONGRUOUS, self.incongruous_column), (LITERAL, self.literal_column))
        }
        roles = []
        for at, (row, group) in enumerate(zip(rows, groups, strict=True)):
            usual = (*_CONTROLS, "0") if row.part in binary else _CONTROLS
            if row.part.casefold() in asked:
                group, is_joke = "control", False
            elif group or row.part not in grouped:
                group, is_joke = group or "joke", group.casefold() not in (*asked, *usual)
            else:
                group, is_joke = "no group", None
            endings = {kind: text for kind, column in foils.items() if (text := as_read(column[at] or ""))}
            roles.append(Role(group, is_joke, {} if is_joke is False else endings))
        return roles
