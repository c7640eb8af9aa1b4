"""Relatedness and word probabilities from models and a frequency list, in place of people's ratings."""

import math
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
import regex

from humourkit.arrays import Floats
from humourkit.errors import InputError
from humourkit.languages import Language
from humourkit.measures.puns.model import SELF_RELATEDNESS
from humourkit.measures.puns.pairs import Evidence, Pair, locate
from humourkit.measures.rows import Plan, model_notes
from humourkit.models import Model, ModelChoice, Query, Scorer, open_scorer
from humourkit.models.local.encoders import Embedder, GapFiller, is_masked
from humourkit.models.local.loader import check_installed
from humourkit.models.tokens import Bits, shared_length
from humourkit.text import normalise

_NONE = "none"
# The least-squares line from a likeness's z-score to the relatedness ratings of kao2016. Three embedders
# gave slopes of 0.27 to 0.28. Funniness played no part in it.
_SLOPE, _INTERCEPT = 0.28, -0.18
_RAREST = 1e-8
_HAN = regex.compile(r"\p{Han}")
_WORD = regex.compile(r"[\p{L}\p{N}]+(?:['’]\p{L}+)?")
# scikit-learn's stop words would drop bill, fire and interest, which puns lean on.
_FUNCTION_WORDS = frozenset(
    """a about after again all also am an and another any are aren as at be because been before being both but
    by can cannot could couldn did didn do does doesn doing don down during each even ever every for from
    had hadn has hasn have haven having he her here hers herself him himself his how i if in into is isn it
    its itself just may me might more most much must my myself no nor not now of off on once only onto or
    other our ours out over own shall she should shouldn so some such than that the their theirs them
    themselves then there these they this those though through to too under until up upon us very was wasn
    we were weren what when where whether which while who whom whose why will with within without would
    wouldn yet you your yours yourself 是 有 没 没有 说 道 要 会 能 去 来 到 让 问
    """.split()  # noqa: SIM905
)
# Of jieba's tags: nouns, verbs, adjectives, idioms, set phrases, abbreviations, places, states and English.
_CONTENT_TAGS = ("n", "v", "a", "i", "l", "j", "s", "z", "eng")


def _content_words(text: str) -> list[str]:
    """In lower case, and Chinese in Simplified script."""
    import rjieba

    words = []
    for word in _WORD.findall(text):
        if _HAN.search(word):
            words += [piece for piece, tag in rjieba.tag(normalise(word)) if tag.startswith(_CONTENT_TAGS)]
        else:
            words.append(word.lower().replace("’", "'"))
    return [word for word in words if word.split("'")[0] not in _FUNCTION_WORDS]


def log_frequency(word: str) -> float:
    """The log of a word's frequency. A Chinese string that is not listed gets the product of its parts'."""
    import rjieba
    import wordfreq

    if not _HAN.search(word):
        return math.log(wordfreq.word_frequency(word, "en", minimum=_RAREST))
    listed, word = wordfreq.get_frequency_dict("zh"), normalise(word)
    if word in listed:
        return math.log(listed[word])
    parts = [part for piece in rjieba.cut(word) for part in ([piece] if piece in listed else piece)]
    return math.log(max(_RAREST, math.prod(listed.get(part, _RAREST) for part in parts)))


class Estimator:
    """Estimates a sentence's evidence, which never depends on which other sentences are scored with it.

    `model` and `embedder` default to the language's, and `"none"` does without. `stack` closes the model.
    """

    def __init__(
        self, model: Model | None, embedder: str | None, language: Language, stack: ExitStack
    ) -> None:
        check_installed("Scoring puns with no ratings", "wordfreq", "rjieba")
        import wordfreq

        model, embedder = model or language.pun_model, embedder or language.pun_embedder
        choice = ModelChoice(model) if isinstance(model, str) else model
        self.scorer: Scorer | None = None
        self._filler, self._by_frequency = None, 0
        if choice.name != _NONE:
            if isinstance(choice, Scorer) or choice.preset or not is_masked(choice.name):
                self.scorer = stack.enter_context(open_scorer(choice))
            elif choice.device or choice.dtype or choice.tokenizer:
                raise InputError("--device, --dtype and --tokenizer are for causal models.")
            else:
                self._filler = GapFiller(choice.name)
        used = self.scorer or self._filler
        self.signed = {
            "model": used.name if used else _NONE,
            "embedder": embedder,
            "engine": used and used.engine,
        }
        self._embedder = None if embedder == _NONE else Embedder(embedder)
        # A fixed sample of everyday words, against which one word's likeness to another is judged.
        self._common = [word for word in wordfreq.top_n_list(language.code, 6000)[200::20] if word.isalpha()]

    def plan(self, text: str, pair: Pair) -> Plan[Evidence]:
        """The plan for one sentence: a causal model reads it with each word, and a masked one fills the gap.

        Only the ratio of the two sentences' probabilities matters. What comes before the pun word cancels
        from it, and it equals the ratio of the two words' probabilities in the gap.
        """
        start, end, other = locate(text, pair)
        before, written, after = text[:start], text[start:end], text[end:]
        context, meanings = (
            [*_content_words(before), *_content_words(after)],
            [written.lower(), other.lower()],
        )
        opens_sentence = written[0].isupper() and before.rstrip(" \"'“‘")[-1:] in ".!?\n"
        words = written, other[0].upper() + other[1:] if opens_sentence else other
        queries, in_gap = [], self._filler and self._filler.log_probabilities(before, words, after)
        if self.scorer:
            # The pun word may come first, and a model with no BOS must have something to predict it from.
            opening = "" if self.scorer.has_bos else "\n"
            ids = [self.scorer.tokenise(opening + before + word + after).ids for word in words]
            queries = [Query(each, max(1, shared_length(*ids))) for each in ids]
        self._by_frequency += not (queries or in_gap)
        if self._embedder:
            self._embedder.expect([*meanings, *context])

        def finish(*answers: Bits) -> Evidence:
            priors = np.array([log_frequency(written), log_frequency(other)])
            logs = [-np.log(2) * bits.sum() for bits in answers] or in_gap or priors
            relatedness = np.vstack([SELF_RELATEDNESS, self._relatedness(meanings, context)])
            return Evidence((written, other), [written, *context], priors, np.array([logs]), relatedness)

        return queries, finish

    def notes(self, texts: Sequence[str]) -> list[str]:
        """Cautions on the estimates made for `texts`."""
        if self.scorer:
            return model_notes(self.scorer, texts, bos=False)
        why = "the model cannot spell one of the two words" if self._filler else "there is no language model"
        note = (
            f"In {self._by_frequency:,} of the rows {why}, so frequencies stand in, which weakens ambiguity."
        )
        return [note] if self._by_frequency else []

    def _relatedness(self, meanings: list[str], context: list[str]) -> Floats:
        """Some words are like every other, so each likeness is a z-score among that meaning's own."""
        if self._embedder is None or not context:
            return np.zeros((len(context), 2))
        vectors = self._embedder.vectors
        usual, likeness = (vectors(words) @ vectors(meanings).T for words in (self._common, context))
        scaled: Floats = _SLOPE * (likeness - usual.mean(0)) / usual.std(0) + _INTERCEPT
        return scaled
