"""How varied a set of texts is, in its words and in its meanings."""

from collections.abc import Sequence
from itertools import pairwise

from humourkit.labelling.labellers.learned.units import Units
from humourkit.models.local.encoders import Embedder


def lexical_diversity(texts: Sequence[str], language: str) -> float:
    """Return distinct-2: the share of the texts' pairs of neighbouring words that are distinct.

    In Chinese the pairs are of characters. Case and punctuation are ignored.

    >>> lexical_diversity(["A horse walks in.", "a horse walks out!"], "en")
    0.666...
    """
    units = Units.of(texts, language)
    words = ([w.lower() for w in units.words[a:b] if w.isalnum()] for a, b in pairwise(units.bounds.tolist()))
    pairs = [pair for own in words for pair in pairwise(own)]
    return len(set(pairs)) / max(1, len(pairs))


def semantic_diversity(texts: Sequence[str], embedder: Embedder) -> float:
    """Return the mean cosine distance between the embeddings of two of the texts."""
    count, total = len(texts), embedder.vectors(texts).sum(axis=0)
    # The vectors have length 1, so their sum gives the mean over all pairs without forming any.
    return float(1 - (total @ total - count) / (count * (count - 1))) if count > 1 else 0.0
