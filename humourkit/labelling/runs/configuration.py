"""All that can change an answer. Retries, concurrency and the server's address are not part of it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from humourkit.signature import digest, sign


class Labeller(StrEnum):
    MODEL = "model"
    RULES = "rules"
    HUMAN = "human"
    ADJUDICATOR = "human-not-blind"
    """A person who saw other runs' answers. These labels never count towards accuracy."""


@dataclass(frozen=True)
class Configuration:
    model: str
    """Or a person's name."""
    prompt: str
    schema: Mapping[str, Any]
    sampling: Mapping[str, Any]
    labeller: str = Labeller.MODEL
    precision: str | None = None

    @property
    def by_person(self) -> bool:
        return self.labeller in (Labeller.HUMAN, Labeller.ADJUDICATOR)

    @property
    def labelled_by(self) -> str:
        return self.labeller if self.labeller == Labeller.RULES else f"{self.labeller}:{self.model}"

    @property
    def undetectable(self) -> tuple[str, ...]:
        """The categories that the labeller never gives, whatever the text."""
        return tuple(self.schema.get("undetectable", ()))

    @property
    def question(self) -> str:
        return digest(json.dumps([self.prompt, self.schema]))[:12]

    @property
    def identity(self) -> str:
        fields = {
            "model": self.model,
            "prompt": self.prompt,
            "schema": self.schema,
            "sampling": self.sampling,
        }
        return digest(json.dumps(fields) + (self.precision or ""))[:12]

    def differences(self, other: "Configuration") -> list[str]:
        ours, theirs = ({**asdict(side), **side.sampling} for side in (self, other))
        return [name for name in ours if name != "sampling" and ours[name] != theirs.get(name)]

    def signature(self, corpus: str, taxonomy: str, **more: object) -> str:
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
