"""What a label measures. Each kind is a type, so that mypy and the running program can tell them apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from humourkit.errors import InputError


@dataclass(frozen=True)
class LabelKind:
    """What a corpus's labels record. `meanings` explains each label, and `caution` how they get misread."""

    name: ClassVar[str]
    measures: ClassVar[str]
    numeric: ClassVar[bool] = False

    meanings: Mapping[str, str] = field(default_factory=dict)
    caution: str | None = None

    def explain(self) -> str:
        """Return what the labels measure, with the meaning of each, as a phrase for a message."""
        listed = ", ".join(f"{label} = {meaning}" for label, meaning in self.meanings.items())
        return f"{self.measures} ({listed})" if listed else self.measures


class Funniness(LabelKind):
    """Grades of how funny people found a text, which alone a funniness computation accepts."""

    name, measures, numeric = "funniness", "how funny people found the text", True


class Origin(LabelKind):
    """Where a joke came from, such as a person or a generator."""

    name, measures = "origin", "where the joke came from"


class PunType(LabelKind):
    """Which type of pun a joke uses."""

    name, measures = "pun-type", "which type of pun the joke uses"


class PunPresence(LabelKind):
    """Whether a text holds a pun."""

    name, measures = "pun-presence", "whether the text holds a pun"


class Mechanism(LabelKind):
    """How a joke works."""

    name, measures = "mechanism", "how the joke works"


class Popularity(LabelKind):
    """How many votes a post drew, which is not how funny it is."""

    name, measures, numeric = "popularity", "how many votes the post drew", True


class Humorous(LabelKind):
    """Whether a text is meant as humour."""

    name, measures = "humorous", "whether the text is meant as humour"


class Offence(LabelKind):
    """Grades of how offensive people found a text."""

    name, measures, numeric = "offence", "how offensive people found the text", True


class Controversy(LabelKind):
    """Whether people disagreed on how funny a text is."""

    name, measures = "controversy", "whether people disagreed on how funny the text is"


class Category(LabelKind):
    """Any class that no other kind describes."""

    name, measures = "category", "which class the text belongs to"


class Unspecified(LabelKind):
    """A file's labels, until their kind is declared."""

    name, measures = "unspecified", "something that has not been declared"


KINDS: Mapping[str, type[LabelKind]] = {kind.name: kind for kind in LabelKind.__subclasses__()}


def kind_named(name: str) -> type[LabelKind]:
    """Return the kind with this name, such as `pun-type`. An unknown name raises InputError."""
    try:
        return KINDS[name.strip().lower().replace("_", "-").replace(" ", "-")]
    except KeyError:
        raise InputError(f"Unknown label kind {name!r}. The kinds are {', '.join(KINDS)}.") from None


def misuse(name: str, actual: LabelKind, wanted: type[LabelKind]) -> str:
    """Return why the `actual` labels of the corpus `name` cannot serve as the `wanted` kind."""
    if isinstance(actual, Unspecified):
        return (
            f"Nothing says what the labels of {name} measure. If they record {wanted.measures}, "
            f"declare it: --label-kind {wanted.name}, or label_kind={wanted.__name__} in Python."
        )
    reason = f"The labels of {name} record {actual.explain()}, not {wanted.measures}."
    return f"{reason} {actual.caution}" if actual.caution else reason
