"""Relatedness and word probabilities from models and a frequency list, in place of people's ratings."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import numpy as np
import regex

from humourkit.errors import InputError
from humourkit.languages import Language
from humourkit.measures.puns.model import SELF_RELATEDNESS
from humourkit.measures.puns.pairs import Evidence, Pair, locate
from humourkit.measures.texts import model_notes
from humourkit.models.interface import Query, Scorer, shared_length
from humourkit.models.local.encoders import Embedder, GapFiller, is_masked
from humourkit.models.local.loader import check_installed
from humourkit.models.scorers import Model, ModelChoice, open_scorer
from humourkit.models.tokens import tokenise
from humourkit.stats.intervals import Floats
from humourkit.text import normalise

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


def check_lexicon() -> None:
    check_installed("Scoring puns with no ratings", "wordfreq", "rjieba")


def content_words(text: str) -> list[str]:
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
    """A Chinese string that is no listed word gets the product of its parts' frequencies."""
    import rjieba
    import wordfreq

    if not _HAN.search(word):
        return math.log(wordfreq.word_frequency(word, "en", minimum=_RAREST))
    listed, word = wordfreq.get_frequency_dict("zh"), normalise(word)
    if word in listed:
        return math.log(listed[word])
    parts = [part for piece in rjieba.cut(word) for part in ([piece] if piece in listed else piece)]
    return math.log(max(_RAREST, math.prod(listed.get(part, _RAREST) for part in parts)))


def common_words(language: str) -> list[str]:
    """A fixed sample of everyday words, against which one word's likeness to another is judged."""
    import wordfreq

    return [word for word in wordfreq.top_n_list(language, 6000)[200::20] if word.isalpha()]


NONE = "none"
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
def open_estimator(model: Model | None, embedder: str | None, language: Language) -> Iterator[Estimator]:
    check_lexicon()
    model, embedder = model or language.pun_model, embedder or language.pun_embedder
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
        yield Estimator(opened, None if embedder == NONE else Embedder(embedder), language.code, signed)
