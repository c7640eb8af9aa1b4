"""All that can change an answer. Retries, concurrency and the server's address are not part of it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from humourkit.signature import digest, sign


@dataclass(frozen=True)
class Configuration:
    model: str
    prompt: str
    schema: Mapping[str, Any]
    sampling: Mapping[str, Any]

    @property
    def identity(self) -> str:
        return digest(json.dumps(asdict(self)))[:12]

    def differences(self, other: "Configuration") -> list[str]:
        ours, theirs = ({**asdict(side), **side.sampling} for side in (self, other))
        return [name for name in ours if name != "sampling" and ours[name] != theirs.get(name)]

    def signature(self, corpus: str, taxonomy: str) -> str:
        return sign(
            corpus=corpus,
            taxonomy=taxonomy,
            model=self.model,
            prompt=digest(self.prompt)[:12],
            temperature=self.sampling["temperature"],
            seed=self.sampling["seed"],
        )
