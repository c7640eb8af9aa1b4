"""The formula as a score of any text: the y·G to expect, given a labeller's probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from humourkit.corpora import Storage
from humourkit.defaults import DEFAULT_LABELLER
from humourkit.errors import InputError, ModelError
from humourkit.labelling.answers import PRIMARY, Answer
from humourkit.labelling.labellers import LabellerChoice, Outcome, Pace, Question, open_labeller
from humourkit.labelling.labellers.learned.units import ANY, language_of
from humourkit.languages import find_language
from humourkit.measures.formula.values import TaxonomySource, scorer_for
from humourkit.prompts import TaxonomyEntry, load_taxonomy
from humourkit.signature import digest

HELD_G = 1.0
"""G in seconds where the labeller assesses no mechanism. The formula's own 0 would leave nothing to rank."""


@dataclass(frozen=True)
class Term:
    """A category that may be present in a text, with its G or y."""

    category: str
    probability: float
    value: float


@dataclass(frozen=True)
class FormulaWorking:
    """How one text's expected seconds of laughter come about. A text that was not read has only zeros."""

    score: float = 0.0
    g: float = 0.0
    y: float = 0.0
    g_is_held: bool = False
    """Whether no mechanism was assessed, so that G is `HELD_G`."""
    mechanisms: tuple[Term, ...] = ()
    bonuses: tuple[Term, ...] = ()
    evidence: str = ""
    """The span likeliest to carry a pun, if the labeller says."""
    was_read: bool = False


class ExpectedLaughter:
    """Scores texts by the formula. Categories count as independent, and the largest that is present counts.

    Args:
        model: What `label run --model` takes, or a `LabellerChoice`.
        language: `zh` or `en` gives 0 to a text in any other, since two languages' scores do not compare.
        taxonomy: Whose categories and values to use. The default is the labeller's, or the reconstruction.
        assume_largest: With the book's values, let the largest of several labels count.
        texts: What will be scored, if that is known. A chat model is asked in `language`, or else in theirs.
    """

    def __init__(
        self,
        model: str | Path | LabellerChoice = DEFAULT_LABELLER,
        *,
        language: str | None = None,
        taxonomy: TaxonomySource = None,
        assume_largest: bool = False,
        texts: Sequence[str] = (),
    ) -> None:
        choice = model if isinstance(model, LabellerChoice) else LabellerChoice(str(model))
        if taxonomy:
            choice = replace(choice, taxonomy=load_taxonomy(taxonomy))
        if language not in (None, ANY):
            choice = replace(choice, language=choice.language or find_language(str(language)).code)
        self.labeller = open_labeller(choice).for_texts(texts) if texts else open_labeller(choice)
        self.scorer = scorer_for(self.labeller.taxonomy, assume_largest=assume_largest)
        if not self.scorer.takes_largest:
            raise InputError(
                "A text can have several labels, and the book's rule for that is not known. "
                "Pass --assume-largest to use the reconstruction's."
            )
        self.labeller.check()
        self._language, self.reads = language, self.labeller.language
        self.title = f"{self.scorer.title}, labelled by {self.labeller.configuration.model}"
        self.identity = digest(f"{self.labeller.configuration.identity} {self.scorer.fingerprint}")[:12]

    def learnt_texts(self, storage: Storage | None = None) -> list[str]:
        """Return the texts that the labeller learnt from. Public corpora are loaded through `storage`."""
        return self.labeller.learnt.texts(storage)

    def scores(self, texts: Sequence[str]) -> list[float]:
        """Return each text's expected seconds of laughter."""
        return [working.score for working in self.workings(texts)]

    def workings(self, texts: Sequence[str]) -> list[FormulaWorking]:
        """Return each text's working. Raises ModelError only if the labeller's server stops answering."""
        asked = [Question((digest(t)[:32], 1), t) for t in dict.fromkeys(texts) if self._reads(t)]
        outcomes = list[Outcome]()
        if asked and (stopped := self.labeller.stream(asked, outcomes.extend, Pace())):
            raise ModelError(f"{self.labeller.choice.name} stopped answering: {stopped}")
        found = {each.question.text: self._working(each.answer) for each in outcomes if each.answer}
        return [found.get(text, FormulaWorking()) for text in texts]

    def _reads(self, text: str) -> bool:
        return is_written_in(text, self._language) and self.labeller.reads(text)

    def _working(self, answer: Answer) -> FormulaWorking:
        taxonomy = self.scorer.taxonomy
        likely = dict.fromkeys(answer.labels, 1.0) | dict(answer.probabilities or {})
        mechanisms, bonuses = (self._terms(side, likely) for side in (taxonomy.mechanisms, taxonomy.bonuses))
        held = PRIMARY in answer.not_assessed
        g, y = HELD_G if held else expected_largest(mechanisms, 0.0), expected_largest(bonuses, 1.0)
        return FormulaWorking(round(g * y, 9), g, y, held, mechanisms, bonuses, answer.evidence, True)

    def _terms(self, side: Sequence[TaxonomyEntry], likely: Mapping[str, float]) -> tuple[Term, ...]:
        terms = (Term(c.id, likely[c.id], self.scorer.values[c.id]) for c in side if likely.get(c.id, 0) > 0)
        return tuple(sorted(terms, key=lambda term: -term.probability))


def expected_largest(terms: Sequence[Term], otherwise: float) -> float:
    """Return the mean of the largest value that is present, which is `otherwise` when none is.

    >>> expected_largest([Term("homophone", 0.5, 3.0)], 1.0)
    2.0
    """
    for term in sorted(terms, key=lambda term: term.value):
        otherwise += term.probability * (term.value - otherwise)
    return otherwise


def is_written_in(text: str, language: str | None) -> bool:
    """Return whether a text has a letter or digit, and is in `language`. None and `any` take every one."""
    return any(map(str.isalnum, text)) and (language in (None, ANY) or language_of(text) == language)
