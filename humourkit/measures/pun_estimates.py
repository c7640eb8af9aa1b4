"""Relatedness and word probabilities from models and a frequency list, in place of people's ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from humourkit.measures.lexicon import common_words, content_words, log_frequency
from humourkit.measures.pun_model import SELF_RELATEDNESS
from humourkit.measures.pun_pairs import Evidence, Pair, locate
from humourkit.models.embedding import Embedder
from humourkit.models.scoring import Query, Scorer
from humourkit.models.tokenising import tokenise
from humourkit.stats.resampling import Floats

EMBEDDERS = {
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
    queries: Sequence[Query]
    """The sentence with each meaning's word, from where the two differ. Empty with no language model."""


def sentence_of(text: str, pair: Pair, scorer: Scorer | None) -> Sentence:
    start, end, other = locate(text, pair)
    before, written, after = text[:start], text[start:end], text[end:]
    context = [*content_words(before), *content_words(after)]
    if scorer is None:
        return Sentence((written, other), context, ())
    if written[0].isupper() and before.rstrip(" \"'“‘")[-1:] in ".!?\n":  # It opens a sentence.
        other = other[0].upper() + other[1:]
    # The pun word may come first, and a model with no BOS must still have something to predict it from.
    opening = "\n" if scorer.tokenizer.bos_token_id is None else ""
    ids = [tokenise(scorer, (opening + (before + word + after).strip())).ids for word in (written, other)]
    shared = next((at for at, (a, b) in enumerate(zip(*ids, strict=False)) if a != b), min(map(len, ids)))
    return Sentence((written, other), context, [Query(each, max(1, shared)) for each in ids])


@dataclass(frozen=True)
class Estimator:
    """A sentence's evidence never depends on which other sentences are scored with it."""

    scorer: Scorer | None
    embedder: Embedder | None
    language: str

    def evidence(self, sentences: Mapping[int, Sentence]) -> dict[int, Evidence]:
        queries = [query for sentence in sentences.values() for query in sentence.queries]
        bits = iter(self.scorer.bits(queries) if self.scorer else ())
        common = common_words(self.language)
        if self.embedder:
            self.embedder.learn(w.lower() for s in sentences.values() for w in (*s.meanings, *s.context))
        found = {}
        for at, sentence in sentences.items():
            priors = np.array([log_frequency(word) for word in sentence.meanings])
            # What comes before the pun word is as likely under both meanings, and cancels.
            logs = [-np.log(2) * next(bits).sum() for _ in sentence.queries] or priors
            relatedness = np.vstack([SELF_RELATEDNESS, self._relatedness(sentence, common)])
            words = [sentence.meanings[0], *sentence.context]
            found[at] = Evidence(sentence.meanings, words, priors, np.array([logs]), relatedness)
        return found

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
