"""What the study is given about each joke."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from humourkit.audit import families_of
from humourkit.corpora import Corpus, Funniness
from humourkit.guards import funniness_grades
from humourkit.labelling import Answer
from humourkit.measures.formula_scorers import Flags, flags_of
from humourkit.prompts import Taxonomy
from humourkit.signature import digest
from humourkit.stats.resampling import Floats
from humourkit.text.arrays import Ints


@dataclass(frozen=True)
class Sample:
    """Rows that each have a grade, an answer and every further score."""

    corpus: Corpus[Funniness]
    answers: Sequence[Answer]
    taxonomy: Taxonomy
    scores: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def fingerprint(self) -> str:
        """A run's signature says how it was labelled, but not which of its rows have answers yet."""
        scores = {name: values.tolist() for name, values in self.scores.items()}
        return digest(repr((self.corpus.fingerprint, [answer.labels for answer in self.answers], scores)))

    @cached_property
    def grades(self) -> Floats:
        return funniness_grades(self.corpus)

    @cached_property
    def families(self) -> Ints:
        return families_of(self.corpus.texts)

    @cached_property
    def flags(self) -> Flags:
        return flags_of([answer.labels for answer in self.answers], self.taxonomy)

    @cached_property
    def probabilities(self) -> Floats | None:
        """None unless every row has one for every category, and they say more than the labels do."""
        ids = [category.id for category in self.taxonomy.categories]
        table = np.array([[(a.probabilities or {}).get(name) for name in ids] for a in self.answers], float)
        return None if np.isnan(table).any() or np.isin(table, (0, 1)).all() else table
