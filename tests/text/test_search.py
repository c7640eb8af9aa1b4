"""The search must equal brute force, whichever filters it picks."""

import random
import string
from contextlib import ExitStack
from itertools import combinations, product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel, LCSseq

from humourkit.corpora import Storage, load_parts
from humourkit.errors import InputError
from humourkit.text import contained_pairs, excerpts_in, quoted_in, similar_between, similar_pairs
from humourkit.text._search import grams, join, kernels, subsequences
from tests.support.made_up import HAN
from tests.support.strategies import corpora

THRESHOLDS = st.sampled_from([0.3, 0.5, 0.55, 0.65, 2 / 3, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0])


@st.composite
def routes(draw):
    """Tuning that sends a small input down the paths that large ones take."""
    size = draw(st.sampled_from([None, 0, 1, 1, 2, 2, 3, 4]))
    return [
        (subsequences, "SECONDS_TO_START", draw(st.sampled_from([0, 0, 0, 0, 1e9]))),
        (subsequences, "SECONDS_A_CHARACTER", 0),
        (subsequences, "FEWEST_TO_ALIGN", 1),
        (subsequences, "gram_size", grams.gram_size if size is None else lambda *_: size),
        (subsequences, "WARM_UP_SECONDS", draw(st.sampled_from([-1, np.inf]))),
        (join, "TILE", draw(st.sampled_from([7, join.TILE]))),
        (join, "TILE_RATIO", draw(st.sampled_from([1.15, 9]))),
        (grams, "BLOCK_WORDS", draw(st.sampled_from([12, 1 << 16]))),
        (grams, "FEW_PAIRS", draw(st.sampled_from([0, 0, 500]))),
        (kernels, "SCATTERED", draw(st.sampled_from([0, 2]))),
        (subsequences, "USEFUL_SHARE", draw(st.sampled_from([1, 1, 1, 0.15]))),
    ]


def by(route, search, *arguments):
    with ExitStack() as stack:
        for tuning in route:
            stack.enter_context(patch.object(*tuning))
        return search(*arguments)


def listed(pairs):
    return [
        (left, right, round(score, 9))
        for left, right, score in zip(*(side.tolist() for side in pairs), strict=True)
    ]


def reaching(scored, threshold):
    return [(left, right, round(score, 9)) for left, right, score in scored if score >= threshold - 1e-9]


def indel(a, b):
    return 2 * LCSseq.similarity(a, b) / (len(a) + len(b)) if a and b else 0


@settings(max_examples=300)
@given(corpora(), THRESHOLDS, routes())
def test_similar_pairs_equal_brute_force(texts, threshold, route):
    everything = ((i, j, indel(a, b)) for (i, a), (j, b) in combinations(enumerate(texts), 2))
    assert listed(by(route, similar_pairs, texts, threshold)) == reaching(everything, threshold)


@settings(max_examples=150)
@given(corpora(), THRESHOLDS, routes())
def test_similar_between_equals_brute_force(texts, threshold, route):
    left, right = texts[::2], texts[1::2]
    everything = ((i, j, indel(a, b)) for (i, a), (j, b) in product(enumerate(left), enumerate(right)))
    assert listed(by(route, similar_between, left, right, threshold)) == reaching(everything, threshold)


@settings(max_examples=150)
@given(corpora(), THRESHOLDS, routes())
def test_contained_pairs_equal_brute_force(texts, threshold, route):
    pairs = product(enumerate(texts), repeat=2)
    everything = ((i, j, fuzz.partial_ratio(a, b) / 100) for (i, a), (j, b) in pairs if 0 < len(a) < len(b))
    assert listed(by(route, contained_pairs, texts, texts, threshold)) == reaching(everything, threshold)


@settings(max_examples=100)
@given(corpora(), THRESHOLDS, routes())
def test_quotations_equal_brute_force(texts, threshold, route):
    rows, documents = texts[8:], ["".join(texts[:6]), *texts[6:8]]
    pairs = product(enumerate(rows), enumerate(documents))
    everything = ((i, j, fuzz.partial_ratio(a, b) / 100) for (i, a), (j, b) in pairs if 0 < len(a) <= len(b))
    found = by(route, quoted_in, rows, documents, threshold)
    assert [(f.text, f.document, round(f.score, 9)) for f in found] == reaching(everything, threshold)


@settings(max_examples=80)
@given(corpora(), THRESHOLDS, routes(), st.sampled_from([3, 10, 30, 90]))
def test_excerpts_equal_brute_force(texts, threshold, route, length):
    rows, documents = texts[5:20], ["".join(texts[:4]), *texts[4:5]]
    everything = (
        (i, j, max(fuzz.partial_ratio(a[at : at + length], b) for at in range(len(a) - length + 1)) / 100)
        for (i, a), (j, b) in product(enumerate(rows), enumerate(documents))
        if min(len(a), len(b)) >= length
    )
    found = by(route, excerpts_in, rows, documents, length, threshold)
    assert [(f.text, f.document, round(f.score, 9)) for f in found] == reaching(everything, threshold)


@pytest.mark.parametrize(("shared", "threshold"), [(11, 0.55), (13, 0.65), (14, 0.7), (16, 0.8), (20, 1.0)])
def test_a_pair_exactly_on_the_threshold_counts(shared, threshold):
    texts = ["".join(HAN[:20]), "".join(HAN[:shared] + HAN[100 : 120 - shared])]
    assert listed(similar_pairs(texts, threshold)) == [(0, 1, threshold)]


@pytest.mark.parametrize("threshold", [0, -1, 80, float("nan")])
def test_an_impossible_threshold_is_refused(threshold):
    with pytest.raises(InputError, match="at most 1"):
        similar_pairs(["a"], threshold)


@pytest.fixture(params=[np.inf, -1], ids=["uncompiled", "compiled"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(subsequences, "WARM_UP_SECONDS", request.param)


def assert_equal_to_brute_force(texts):
    scores = np.triu(
        process.cdist(texts, texts, scorer=Indel.normalized_similarity, dtype=np.float64, workers=-1), 1
    )
    for threshold in (0.55, 0.65, 0.8, 0.9, 1.0):
        found = similar_pairs(texts, threshold)
        assert np.array_equal(np.stack(found[:2]), np.nonzero(scores >= threshold - 1e-9))
        assert len(found.left)


@pytest.mark.parametrize(("name", "rows"), [("ccl2018/type", 4000), ("rjokes", 2500)])
def test_real_rows_equal_brute_force_with_the_shipped_tuning(data_dir, either_way, name, rows):
    assert_equal_to_brute_force(load_parts(name, storage=Storage(data_dir)).parts[0].normalised[:rows])


def unrelated(alphabet, count, length):
    rng = random.Random(0)
    return ["".join(rng.choices(alphabet, k=rng.randint(length, length + 3))) for _ in range(count)]


@pytest.mark.parametrize("alphabet", [HAN[:300], string.ascii_lowercase], ids=["han", "latin"])
def test_more_texts_than_a_tile_holds_equal_brute_force(either_way, alphabet):
    texts = unrelated(alphabet, join.TILE + 200, 30)
    assert_equal_to_brute_force(texts + [text[cut % 16 :] for cut, text in enumerate(texts[::9])])


@pytest.mark.parametrize(
    ("alphabet", "length", "warm_up"),
    [
        (HAN[:3000], 50, np.inf),
        (HAN[:3000], 50, -1),
        (string.ascii_lowercase, 60, -1),
        ("etaoinshrdlu", 600, -1),
    ],
    ids=["han", "han-compiled", "one-liners", "stories"],
)
def test_the_filters_leave_few_unrelated_pairs(monkeypatch, alphabet, length, warm_up):
    left, real = [], subsequences._verified

    def verified(join, candidates):
        left.append(candidates.counts().sum())
        return real(join, candidates)

    monkeypatch.setattr(subsequences, "_verified", verified)
    monkeypatch.setattr(subsequences, "WARM_UP_SECONDS", warm_up)
    assert not len(similar_pairs(unrelated(alphabet, 1500, length), 0.8).left)
    assert left
    assert sum(left) < 0.005 * 1500**2


def test_code_compiles_with_nowhere_to_cache_it():
    names = {}
    exec("def double(number): return 2 * number", names)  # It has no file to be cached beside.
    assert kernels.compiled(names["double"])(21) == 42
