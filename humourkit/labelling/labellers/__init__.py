"""What turns texts into answers. Each kind is one file here, and one line in `LABELLERS`."""

from pathlib import Path
from pkgutil import resolve_name

from humourkit.labelling.labellers.interface import (
    Configuration,
    Labeller,
    LabellerChoice,
    Outcome,
    Pace,
    PersonRole,
    Question,
)

__all__ = [
    "CARD",
    "LABELLERS",
    "Configuration",
    "Labeller",
    "LabellerChoice",
    "Outcome",
    "Pace",
    "PersonRole",
    "Question",
    "open_labeller",
]

# A labeller's module is imported only when it is chosen, since some are slow to load.
LABELLERS = {
    "rules": f"{__name__}.rules:RulesLabeller",
    "learned": f"{__name__}.learned.labeller:LearnedLabeller",
    "learned-fast": f"{__name__}.learned.labeller:LearnedLabeller",
}
CARD = "labeller.json"
"""A folder that holds this file is a learned labeller."""
_FOR_ANY_OTHER_NAME = f"{__name__}.chat:ChatLabeller"


def open_labeller(choice: LabellerChoice | str | Path) -> Labeller:
    """Return the labeller that a name stands for. Nothing is loaded or asked until it labels.

    Args:
        choice: What `--model` takes, or a `LabellerChoice` with a taxonomy and other options. A name in
            `LABELLERS` or a folder from `label train` is that labeller, unless it has a server's address, a
            provider or a preset in the settings. Any other is a chat model's.

    >>> (answer,) = open_labeller("rules").label(["早上喝碗汤，晚上吃块糖。"])
    >>> answer.labels, answer.not_assessed
    (('rhyme',), ('implication', 'polysemy', 'free_pun', 'resegmenting'))
    """
    choice = choice if isinstance(choice, LabellerChoice) else LabellerChoice(str(choice))
    trained = LABELLERS["learned"] if (Path(choice.name).expanduser() / CARD).is_file() else None
    is_chat = choice.base_url or choice.provider or choice.name in choice.settings.models
    registered = None if is_chat else LABELLERS.get(choice.name, trained)
    labeller: Labeller = resolve_name(registered or _FOR_ANY_OTHER_NAME)(choice)
    return labeller
