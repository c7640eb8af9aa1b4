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
    ambiguity: float
    """The entropy of P(meaning | words), in nats: from 0 to ln 2."""
    distinctiveness: float
    """The symmetrised KL divergence between the two meanings' distributions over relevant words."""
    log_odds: float
    """Of the written meaning against the other."""


def interpret(
    log_priors: ArrayLike, log_probabilities: ArrayLike, relatedness: ArrayLike, *, as_published: bool = False
) -> Interpretation:
    """Each argument has a column for each meaning, the written one first.

    `log_probabilities` has a row for each word and `relatedness` one for each content word. `as_published`
    keeps only the term in which every word is relevant, which is what the authors' outputs match.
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
