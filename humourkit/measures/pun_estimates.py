"""Relatedness and word probabilities from models and a frequency list, in place of people's ratings."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import numpy as np

from humourkit.errors import InputError
from humourkit.measures.lexicon import check_lexicon, common_words, content_words, log_frequency
from humourkit.measures.model_notes import model_notes
from humourkit.measures.pun_model import SELF_RELATEDNESS
from humourkit.measures.pun_pairs import Evidence, Pair, locate
from humourkit.models.choosing import DEFAULT_MODEL, Model, ModelChoice, open_scorer
from humourkit.models.encoders import Embedder, GapFiller, is_masked
from humourkit.models.scoring import Query, Scorer, shared_length
from humourkit.models.tokenising import tokenise
from humourkit.stats.resampling import Floats

NONE = "none"
_MODELS = {"en": DEFAULT_MODEL, "zh": "google-bert/bert-base-multilingual-cased"}
_EMBEDDERS = {
    "en": "sentence-transformers/all-mpnet-base-v2",
    "zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
# The least-squares line from a likeness's z-score to the relatedness ratings of kao2016. Three embedders
# gave slopes of 0.27 to 0.28. Funniness played no part in it.
_SLOPE, _INTERCEPT = 0.28, -0.18


@dataclass(frozen=True)
class Sentence:
    meanings: tuple[str, str]
    context: Sequence[str]
    """Its content words, but for the pun word."""
    queries: Sequence[Query] = ()
    """For a causal model: the sentence with each meaning's word, from where the two differ."""
    in_gap: Sequence[float] | None = None
    """From a masked model: each word's log probability in the pun word's place."""


@dataclass
class Estimator:
    """A sentence's evidence never depends on which other sentences are scored with it.

    Only the ratio of the two sentences' probabilities matters. What comes before the pun word cancels from
    it, and it equals the ratio of the two words' probabilities in the gap.
    """

    model: Scorer | GapFiller | None
    embedder: Embedder | None
    language: str
    signed: Mapping[str, str | None]
    by_frequency: int = field(default=0, init=False)

    def sentence(self, text: str, pair: Pair) -> Sentence:
        start, end, other = locate(text, pair)
        before, written, after = text[:start], text[start:end], text[end:]
        context, model = [*content_words(before), *content_words(after)], self.model
        opens_sentence = written[0].isupper() and before.rstrip(" \"'“‘")[-1:] in ".!?\n"
        words = written, other[0].upper() + other[1:] if opens_sentence else other
        if not isinstance(model, Scorer):
            in_gap = model.log_probabilities(before, words, after) if model else None
            self.by_frequency += in_gap is None
            return Sentence((written, other), context, in_gap=in_gap)
        # The pun word may come first, and a model with no BOS must still have something to predict it from.
        opening = "\n" if model.tokenizer.bos_token_id is None else ""
        ids = [tokenise(model, opening + before + word + after).ids for word in words]
        first = max(1, shared_length(*ids))
        return Sentence((written, other), context, [Query(each, first) for each in ids])

    def evidence(self, sentences: Mapping[int, Sentence]) -> dict[int, Evidence]:
        queries = [query for sentence in sentences.values() for query in sentence.queries]
        bits = iter(self.model.bits(queries) if isinstance(self.model, Scorer) else ())
        common = common_words(self.language)
        if self.embedder:
            self.embedder.learn(w.lower() for s in sentences.values() for w in (*s.meanings, *s.context))
        found = {}
        for at, sentence in sentences.items():
            priors = np.array([log_frequency(word) for word in sentence.meanings])
            logs = [-np.log(2) * next(bits).sum() for _ in sentence.queries] or sentence.in_gap or priors
            relatedness = np.vstack([SELF_RELATEDNESS, self._relatedness(sentence, common)])
            words = [sentence.meanings[0], *sentence.context]
            found[at] = Evidence(sentence.meanings, words, priors, np.array([logs]), relatedness)
        return found

    def notes(self, texts: Sequence[str]) -> list[str]:
        if isinstance(self.model, Scorer):
            return model_notes(self.model, texts, bos=False)
        why = "the model cannot spell one of the two words" if self.model else "there is no language model"
        note = (
            f"In {self.by_frequency:,} of the rows {why}, so frequencies stand in, which weakens ambiguity."
        )
        return [note] if self.by_frequency else []

    def _relatedness(self, sentence: Sentence, common: list[str]) -> Floats:
        """Some words are like every other, so each likeness is a z-score among that meaning's own."""
        if self.embedder is None or not sentence.context:
            return np.zeros((len(sentence.context), 2))
        meanings = self.embedder.vectors([word.lower() for word in sentence.meanings]).T
        usual, likeness = (
            self.embedder.vectors(list(words)) @ meanings for words in (common, sentence.context)
        )
        scaled: Floats = _SLOPE * (likeness - usual.mean(0)) / usual.std(0) + _INTERCEPT
        return scaled


@contextmanager
def open_estimator(model: Model | None, embedder: str | None, language: str) -> Iterator[Estimator]:
    check_lexicon()
    model, embedder = model or _MODELS[language], embedder or _EMBEDDERS[language]
    choice = ModelChoice(model) if isinstance(model, str) else model
    with ExitStack() as stack:
        opened: Scorer | GapFiller | None = None
        if (
            isinstance(choice, ModelChoice)
            and choice.name != NONE
            and not choice.preset
            and is_masked(choice.name)
        ):
            if choice.device or choice.dtype or choice.tokenizer:
                raise InputError("--device, --dtype and --tokenizer are for causal models.")
            opened = GapFiller(choice.name)
        elif choice.name != NONE:
            opened = stack.enter_context(open_scorer(choice))
        signed = {"model": NONE, "embedder": embedder} | (
            {"model": opened.name, "engine": opened.engine} if opened else {}
        )
        yield Estimator(opened, None if embedder == NONE else Embedder(embedder), language, signed)
