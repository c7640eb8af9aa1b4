"""The pairs of sentences that tell a model that it is reading a joke, or a plain note."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from humourkit.errors import InputError
from humourkit.measures.texts import check_language
from humourkit.settings import read_toml_text

_SHIPPED = Path(__file__).parent / "data" / "frames.toml"


@dataclass(frozen=True)
class Frame:
    name: str
    joke: str
    memo: str
    """What the joke frame is compared with. It may be empty."""


def shipped_frames(language: str) -> list[Frame]:
    check_language(language)
    return _frames(tomllib.loads(read_toml_text(_SHIPPED))[language], _SHIPPED)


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
