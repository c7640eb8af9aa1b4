"""`learned` or `learned-fast`, cross-fitted by family: no Chinese text is labelled by a fit that saw it."""

import sys
from dataclasses import replace

import numpy as np

from humourkit.corpora import FileOptions
from humourkit.corpora.storage import cache_folder
from humourkit.labelling.labellers.learned.model import Features, ear_for, predict
from humourkit.labelling.labellers.learned.units import CHINESE, Units
from humourkit.labelling.training.examples import examples_of
from humourkit.labelling.training.fit import fit
from humourkit.labelling.training.models import ENCODERS, STATES_FILE
from humourkit.labelling.training.sources import load_sources, source_of
from humourkit.labelling.training.twins import twins_of
from humourkit.models.local.states import Encoder
from humourkit.prompts import load_taxonomy

# The shipped labellers' sources.
SOURCES = ("chinesepun", "ccl2018/type", "cmhl", "pun2pun", "semeval2017", "hahackathon")
CATEGORIES = ("homophone", "polysemy", "misdirection", "fallacy", "personification", "imitation")
FOLDS = 5


def cross_fitted(model: str) -> dict[str, dict[str, float]]:
    """Each probability, by category and then by text."""
    real = [source_of(each, load_taxonomy()) for each in load_sources(SOURCES, FileOptions(), None)]
    examples = examples_of([*real, *twins_of(real, 0)], [], CHINESE, [], 0)[CHINESE]
    states = None
    if model == "learned":
        encoder = Encoder(ENCODERS[CHINESE], ear_for(CHINESE).rivals)
        states = encoder.read_cached(examples.units.passages(), cache_folder() / STATES_FILE)
    features, table = Features(examples.units, states), np.zeros((len(examples.texts), len(CATEGORIES)))
    fold = np.random.default_rng(0).integers(FOLDS, size=examples.family.max() + 1)[examples.family]
    for held in (fold == at for at in range(FOLDS)):
        others = replace(examples, learnt=~held, scored=held)
        weights, _ = fit(others, features, CATEGORIES, np.ones_like(held), 0, lambda: None)
        for block in np.array_split(np.flatnonzero(held & examples.real), 8):
            units = Units.of([examples.texts[at] for at in block], CHINESE)
            table[block] = predict(Features(units, states and [states[at] for at in block]), weights)[0]
        print(f"Fitted a fold of {model}.", file=sys.stderr)
    rows = np.flatnonzero(examples.real).tolist()
    return {
        name: {examples.texts[at]: round(table[at, column], 6) for at in rows}
        for column, name in enumerate(CATEGORIES)
    }
