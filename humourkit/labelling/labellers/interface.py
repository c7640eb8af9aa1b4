"""The one interface of a labeller: texts in, answers out, and a statement of what it can assess."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from humourkit.errors import InputError
from humourkit.guards import Prompt
from humourkit.labelling.answers import Answer
from humourkit.labelling.labellers.costs import Budget, Price
from humourkit.labelling.labellers.scope import CategoryScope, Check, LabellerScope, LearntRows
from humourkit.models import Preset
from humourkit.prompts import Taxonomy, load_taxonomy
from humourkit.settings import Settings, load_settings
from humourkit.signature import digest, sign


class PersonRole(StrEnum):
    """The part that a person plays in a run."""

    HUMAN = "human"
    """They saw no other answers."""
    ADJUDICATOR = "human-not-blind"
    """They saw other runs' answers, so their labels never score those runs' labellers."""


_MADE_BY = {
    "rules": "rule-labelled",
    PersonRole.HUMAN: "human-labelled",
    PersonRole.ADJUDICATOR: "adjudicated (not blind)",
}


@dataclass(frozen=True)
class Configuration:
    """All that can change an answer. Retries, concurrency and a server's address are not part of it."""

    model: str
    """The name of the model that gave the answers or, in a person's run, that person's name."""
    prompt: str
    """A chat model's instructions. Any other labeller describes itself here, with its version."""
    schema: Mapping[str, Any]
    """The form of an answer, which names the categories."""
    sampling: Mapping[str, Any] = field(default_factory=dict)
    labeller: str = "model"
    """The kind of labeller, or a person's `PersonRole`."""
    precision: str | None = None
    """The type of the numbers in a model that runs in this process, such as `int8`."""

    @property
    def by_person(self) -> bool:
        """Whether a person gave the answers."""
        return self.labeller in (PersonRole.HUMAN, PersonRole.ADJUDICATOR)

    @property
    def labelled_by(self) -> str:
        """The kind and the name, as an export gives them: `model:NAME`, `human:NAME` or `rules`."""
        return self.model if self.labeller == "rules" else f"{self.labeller}:{self.model}"

    @property
    def made_by(self) -> str:
        """The word that credits the labels in a report, such as `model-labelled`."""
        return _MADE_BY.get(self.labeller, "model-labelled")

    @property
    def always_unassessed(self) -> tuple[str, ...]:
        """What no answer assesses. The rules say it here, and before run format 3 their answers did not."""
        return tuple(self.schema.get("undetectable", ()))

    @property
    def question(self) -> str:
        """A digest of the prompt and the schema."""
        return digest(json.dumps([self.prompt, self.schema]))[:12]

    @property
    def identity(self) -> str:
        """A digest of the whole configuration, which names a run's default folder."""
        fields = {name: getattr(self, name) for name in ("model", "prompt", "schema", "sampling")}
        return digest(json.dumps(fields) + (self.precision or ""))[:12]

    def differences(self, other: "Configuration") -> list[str]:
        """Return the names of the fields and sampling values in which `other` differs."""
        ours, theirs = ({**asdict(side), **side.sampling} for side in (self, other))
        return [name for name in ours | theirs if name != "sampling" and ours.get(name) != theirs.get(name)]

    def signature(self, corpus: str, taxonomy: str, **more: object) -> str:
        """Return a signature for labels made this way, from a corpus's fingerprint and a taxonomy's title."""
        return sign(
            corpus=corpus,
            taxonomy=taxonomy,
            model=None if self.by_person else self.model,
            labelled_by=self.labelled_by if self.by_person else None,
            precision=self.precision,
            prompt=digest(self.prompt)[:12] if self.prompt else None,
            temperature=self.sampling.get("temperature"),
            seed=self.sampling.get("seed"),
            **more,
        )


@dataclass(frozen=True)
class LabellerChoice:
    """A labeller as a user chose it, with the options of `label run`. Each kind reads those that it has."""

    model: str | Preset
    taxonomy: Taxonomy | None = None
    """None leaves it to the labeller: the one that it was trained under, or else our reconstruction."""
    base_url: str | None = None
    temperature: float = 0.0
    seed: int = 0
    top_logprobs: int = 20
    settings: Settings = field(default_factory=load_settings)
    provider: str | None = None
    language: str | None = None
    """The code of the language to ask a chat model in. None leaves it to the texts."""
    price: Price | None = None

    @property
    def name(self) -> str:
        """What the user called the labeller."""
        return self.model if isinstance(self.model, str) else self.model.name


@dataclass(frozen=True)
class Pace:
    """How hard to press a labeller that can be slow or can fail. None of it changes an answer."""

    concurrency: int | None = None
    """How many questions may be open at a time. None leaves it to the labeller."""
    timeout: float = 600
    retries: int = 4
    log_folder: Path = Path()
    """Where a server that has to be started writes its log."""
    budget: Budget = field(default_factory=Budget)

    def __post_init__(self) -> None:
        if (
            (self.concurrency is not None and self.concurrency < 1)
            or not self.timeout > 0
            or self.retries < 0
        ):
            raise InputError("--concurrency and --timeout must be above 0, and --retries at least 0.")


class Question(NamedTuple):
    """A text to label, and the key under which its answer is stored: the text's hash and a sample number."""

    key: tuple[str, int]
    text: str


class Outcome(NamedTuple):
    """What came of a question: an answer, or else the reason why there is none."""

    question: Question
    answer: Answer | None
    failure: str | None = None
    reply: str | None = None
    """The model's own words, where it has any."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None
    identity: Mapping[str, str] | None = None
    """What the server said that the model is."""
    lasting: bool = False
    """Whether the same question would fail again."""


class Labeller(ABC):
    """Anything that labels texts. A new kind must supply `configuration`, `assesses` and `label`."""

    language = "text"
    """What a text must hold for `reads` to accept it, as a word for messages."""
    code = "any"
    """The same language's code."""
    gives_probabilities = True
    batch_size = 256
    prompt_language: str | None = None
    """The code of the language that a chat model is asked in."""
    price: Price | None = None

    def __init__(self, choice: LabellerChoice) -> None:
        self.choice, self.taxonomy = choice, load_taxonomy(choice.taxonomy)

    @property
    @abstractmethod
    def configuration(self) -> Configuration:
        """All that can change its answers. A run is resumed only under an equal one."""

    @property
    @abstractmethod
    def assesses(self) -> tuple[str, ...]:
        """The ids of the categories that it can judge. Its answers list the rest as `not_assessed`."""

    @abstractmethod
    def label(self, texts: Sequence[str]) -> list[Answer]:
        """Return an answer for each text, in order."""

    def for_texts(self, texts: Iterable[str]) -> "Labeller":
        """Return the labeller to use on these texts, which for most kinds is this one."""
        return self

    @property
    def identity(self) -> Mapping[str, str]:
        """What its server says that the model is. A run is resumed only while that stays the same."""
        return {}

    def tokens_for(self, texts: Sequence[str]) -> tuple[int, int]:
        """Return about how many tokens a model would read and write for the texts, for a dry run."""
        return 0, 0

    def statements(self) -> Iterator[CategoryScope]:
        """Yield what it says of each category. By default, those that it assesses are unchecked."""
        for name in self.taxonomy.ids:
            yield CategoryScope(
                name, self.code, Check.UNCHECKED if name in self.assesses else Check.NOT_ASSESSED
            )

    def scope(self) -> LabellerScope:
        """Return, for each category and language, what it learnt from and how it scored, if it did."""
        stated = tuple(self.statements())
        signature = sign(
            model=self.choice.name, taxonomy=self.taxonomy.title, scope=digest(repr(stated))[:12]
        )
        return LabellerScope(
            self.choice.name, self.taxonomy.title, stated, self.taxonomy.names, self.credits, signature
        )

    @property
    def credits(self) -> tuple[str, ...]:
        """Who labelled the rows that it learnt from."""
        return ()

    @property
    def learnt(self) -> LearntRows:
        """The rows that it is known to have learnt from, on which it is never scored."""
        return LearntRows()

    def reads(self, text: str) -> bool:
        """Return whether it can judge anything in a text. A run leaves out the texts that it cannot."""
        return True

    def prompts(self) -> Sequence[Prompt]:
        """Return all that a model is shown besides the joke, for the leak check."""
        return ()

    def messages(self, text: str) -> list[dict[str, str]]:
        """Return the messages that a model would be sent for a text, for a dry run."""
        return []

    def check(self) -> None:
        """Raise if it could not start, so that no run's folder is made in vain."""
        return

    def stream(
        self, questions: Sequence[Question], receive: Callable[[Sequence[Outcome]], None], pace: Pace
    ) -> str | None:
        """Label `questions`, and pass their outcomes to `receive` as soon as they are known.

        It first passes none, to say that it is ready. It returns the reason if it gives up early.
        """
        receive(())
        for start in range(0, len(questions), self.batch_size):
            batch = questions[start : start + self.batch_size]
            receive(list(map(Outcome, batch, self.label([question.text for question in batch]))))
        return None


def texts_in(texts: Iterable[str]) -> list[str]:
    """Return the texts that were given to `label` as a list. One string alone raises InputError."""
    if isinstance(texts, str):
        raise InputError("A labeller takes a list of texts. Put this one in a list.")
    return list(texts)
