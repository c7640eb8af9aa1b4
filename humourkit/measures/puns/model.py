"""The model of Kao, Levy and Goodman: two meanings, and words that are each relevant to one or not.

Each content word is relevant with prior one half. An irrelevant word has its n-gram probability under a
meaning, and a relevant one has that times exp(R). Words are independent given the meaning, so the sums over
all 2^n sets of relevant words are products of n terms.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_softmax

from humourkit.errors import InputError

SELF_RELATEDNESS = (13.0, 0.0)
"""The pun word's R with its own meaning and with the other, as the authors fitted it."""


@dataclass(frozen=True)
class Interpretation:
    """What the model makes of one sentence."""

    ambiguity: float
    """The entropy of P(meaning | words), in nats: from 0 to ln 2."""
    distinctiveness: float
    """The symmetrised KL divergence between the two meanings' distributions over relevant words."""
    log_odds: float
    """Of the written meaning against the other."""


def interpret(
    log_priors: ArrayLike, log_probabilities: ArrayLike, relatedness: ArrayLike, *, as_published: bool = False
) -> Interpretation:
    """A sentence's ambiguity and distinctiveness. Each array has a column a meaning, the written one first.

    Args:
        log_priors: The natural logarithm of each meaning's prior probability.
        log_probabilities: A row for each word: its log probability under each meaning.
        relatedness: A row for each content word: its R with each meaning.
        as_published: Keep only the term in which every word is relevant, as the authors' outputs do.

    >>> round(interpret([-9, -9], [[-5, -5]], [[2, 0], [0, 2]]).ambiguity, 3)
    0.693
    """
    priors, logs, related = (
        np.asarray(values, float) for values in (log_priors, log_probabilities, relatedness)
    )
    shaped = priors.shape == logs.shape[1:] == related.shape[1:] == (2,)
    if not shaped or not all(np.isfinite(values).all() for values in (priors, logs, related)):
        raise InputError("Give two finite numbers, one for each meaning, for the priors and for every word.")
    joint = priors + logs.sum(0) + (related if as_published else np.logaddexp(0, related)).sum(0)
    posterior = log_softmax(joint)
    # For two coins with log odds a and b, the symmetrised divergence is (a - b)(σ(a) - σ(b)).
    distinctiveness = float((np.diff(related) * np.diff(expit(related))).sum())
    return Interpretation(
        abs(float(np.exp(posterior) @ posterior)), distinctiveness, float(joint[0] - joint[1])
    )
