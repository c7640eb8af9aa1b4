"""Which rows are jokes and which are controls, and the foils that go with each."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from humourkit.corpora import Humorous, PunPresence
from humourkit.corpora.table import as_text
from humourkit.errors import InputError
from humourkit.languages import find_language
from humourkit.measures.jokes import Jokes
from humourkit.measures.texts import as_read
from humourkit.settings import read_toml_text

INCONGRUOUS, LITERAL = "incongruous", "literal"
_GROUP_COLUMNS = ("group", "category", "type", "condition", "组别", "类别", "类型")
_CONTROLS = ("control", "controls", "prose", "nonjoke", "non-joke", "nonpun", "对照", "对照组", "對照")
_FOIL_COLUMNS = {
    INCONGRUOUS: ("foil_incongruous", "incongruous_foil", "incongruous"),
    LITERAL: ("foil_literal", "literal_foil", "literal"),
}


@dataclass(frozen=True)
class FrameDesign:
    """How to read the rows' roles. Whatever is left unset is found by its usual name."""

    group_column: str | None = None
    """Default: a column named like `group`, or else the labels."""
    controls: Sequence[str] = ()
    """The groups that are not jokes, or the names of whole corpora that are not."""
    incongruous_column: str | None = None
    literal_column: str | None = None


@dataclass(frozen=True)
class Role:
    group: str
    is_joke: bool | None
    """None for a row with no group, among rows that have one. It joins neither side."""
    foils: Mapping[str, str]


def roles_of(jokes: Jokes, design: FrameDesign) -> list[Role]:
    sheet = jokes.sheet
    cells = sheet.cells(_GROUP_COLUMNS, design.group_column, "--group-column")
    rows = [joke.row for joke in jokes.items]
    groups = [
        as_text(row.label if cell is None else cell).strip() for row, cell in zip(rows, cells, strict=True)
    ]
    grouped = {row.part for row, group in zip(rows, groups, strict=True) if group}
    asked = {name.strip().casefold() for name in design.controls}
    present = {name.casefold() for name in (*groups, *(part.name for part in sheet.selection.parts))}
    if absent := sorted(asked - present):
        listed = ", ".join(map(repr, sorted(set(filter(None, groups)))[:12])) or "not given"
        raise InputError(f"--control {absent[0]!r} is no group or corpus here. The groups are {listed}.")
    # In these corpora, 0 is documented as the label of a text with no joke.
    binary = {part.name for part in sheet.selection.parts if isinstance(part.kind, Humorous | PunPresence)}
    wanted = {INCONGRUOUS: design.incongruous_column, LITERAL: design.literal_column}
    foils = {
        kind: sheet.cells(usual, wanted[kind], f"--{kind}-column") for kind, usual in _FOIL_COLUMNS.items()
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
        endings = {kind: ending for kind, column in foils.items() if (ending := as_read(column[at] or ""))}
        roles.append(Role(group, is_joke, {} if is_joke is False else endings))
    return roles


_SHIPPED = Path(__file__).parents[1] / "data" / "frames.toml"


@dataclass(frozen=True)
class Frame:
    name: str
    joke: str
    memo: str
    """What the joke frame is compared with. It may be empty."""


def shipped_frames(language: str) -> list[Frame]:
    return _frames(tomllib.loads(read_toml_text(_SHIPPED))[find_language(language).code], _SHIPPED)


def read_frames(path: Path | str) -> list[Frame]:
    """A TOML file with a line such as `mine = { joke = "A joke: ", memo = "A note: " }` for each wording."""
    return _frames(tomllib.loads(read_toml_text(Path(path))), Path(path))


def chosen_frames(asked: Sequence[Frame | str], sweep: bool, language: str) -> list[Frame]:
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
