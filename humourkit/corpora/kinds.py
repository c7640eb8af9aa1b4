"""What a label measures. Each kind is a type, so that mypy and the running program can tell them apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from humourkit.errors import InputError


@dataclass(frozen=True)
class LabelKind:
    name: ClassVar[str]
    measures: ClassVar[str]
    numeric: ClassVar[bool] = False

    meanings: Mapping[str, str] = field(default_factory=dict)
    caution: str | None = None
    """How this corpus's labels tend to be misread."""

    def explain(self) -> str:
        listed = ", ".join(f"{label} = {meaning}" for label, meaning in self.meanings.items())
        return f"{self.measures} ({listed})" if listed else self.measures


class Funniness(LabelKind):
    name, measures, numeric = "funniness", "how funny people found the text", True


class Origin(LabelKind):
    name, measures = "origin", "where the joke came from"


class PunType(LabelKind):
    name, measures = "pun-type", "which type of pun the joke uses"


class PunPresence(LabelKind):
    name, measures = "pun-presence", "whether the text holds a pun"


class Mechanism(LabelKind):
    name, measures = "mechanism", "how the joke works"


class Popularity(LabelKind):
    name, measures, numeric = "popularity", "how many votes the post drew", True


class Humorous(LabelKind):
    name, measures = "humorous", "whether the text is meant as humour"


class Offence(LabelKind):
    name, measures, numeric = "offence", "how offensive people found the text", True


class Controversy(LabelKind):
    name, measures = "controversy", "whether people disagreed on how funny the text is"


class Category(LabelKind):
    name, measures = "category", "which class the text belongs to"


class Unspecified(LabelKind):
    name, measures = "unspecified", "something that has not been declared"


KINDS: Mapping[str, type[LabelKind]] = {kind.name: kind for kind in LabelKind.__subclasses__()}


def kind_named(name: str) -> type[LabelKind]:
    try:
        return KINDS[name.strip().lower().replace("_", "-").replace(" ", "-")]
    except KeyError:
        raise InputError(f"Unknown label kind {name!r}. The kinds are {', '.join(KINDS)}.") from None


def misuse(name: str, actual: LabelKind, wanted: type[LabelKind]) -> str:
    """Why the labels of the corpus `name` cannot serve as another kind."""
    if isinstance(actual, Unspecified):
        return (
            f"Nothing says what the labels of {name} measure. If they record {wanted.measures}, "
            f"declare it: --label-kind {wanted.name}, or label_kind={wanted.__name__} in Python."
        )
    reason = f"The labels of {name} record {actual.explain()}, not {wanted.measures}."
    return f"{reason} {actual.caution}" if actual.caution else reason
