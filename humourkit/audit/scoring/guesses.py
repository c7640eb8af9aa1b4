"""The true labels beside every model's and baseline's guesses, as classes or as grades."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from humourkit.arrays import Floats, Ints, numbered
from humourkit.audit.baselines import Baselines
from humourkit.audit.copies import AnyCorpus, Copies
from humourkit.audit.labels import exact_classes
from humourkit.audit.scoring.predictions import Predictions, class_codes, grades_in
from humourkit.corpora import Unspecified
from humourkit.corpora.files import as_number
from humourkit.corpora.table import counted, listed
from humourkit.errors import InputError

_FOLDS = 5
_IF_GRADES = "If they are grades, say so, as in --label-kind funniness"


@dataclass(frozen=True)
class RowGuesses:
    """Each scored row's `truth` and each predictor's guess, as a class's code or, with `amounts`, a grade."""

    amounts: bool
    truth: Floats
    by: Mapping[str, Floats]


class Labels:
    """The labels of the scored rows and of the training rows, and what a prediction may be.

    Attributes:
        rows: The places in `copies` of the test rows that have a label.
        classes: Every label of either side.
        notes: What was assumed or left out.
    """

    def __init__(self, copies: Copies, test: AnyCorpus, training: Sequence[AnyCorpus]) -> None:
        self._copies, self._test, self._own, self.notes = copies, test, exact_classes(test), []
        self.rows = copies.rows_of(test)[self._own.codes >= 0]
        self._truth = [label for label in test.labels if label is not None]
        if test.kind.numeric and self._own.values is None:
            raise InputError(
                f"The grades of {test.name} must be numbers, but they are {listed(self._own.names)}."
            )
        taught = [part for part in training if self._teaches(part)]
        labels = [label for part in taught for label in part.labels]
        self._known = copies.rows_of(taught)[np.array([label is not None for label in labels], bool)]
        self._taught = [label for label in labels if label is not None]
        others = sorted({*self._taught, *(() if test.kind.numeric else test.kind.meanings)})
        unseen = class_codes(others, self._own.names, test.kind) < 0
        self.classes = sorted(
            [*self._own.names, *np.array(others, object)[unseen]],
            key=lambda name: (as_number(name) or 0, name),
        )
        if not taught:
            self.notes.append(
                "No training labels are on hand, so the majority is that of the scored rows, the length "
                "baseline is cross-validated on them, and there is none that copies."
            )

    def _teaches(self, part: AnyCorpus) -> bool:
        """Whether a training part's labels mean what the test rows' do."""
        kinds, theirs = {type(part.kind), type(self._test.kind)} - {Unspecified}, exact_classes(part)
        if self._own.values is not None and (self._own.is_fine_scale or self._test.kind.numeric):
            fits = bool(theirs.names) and not np.isnan(grades_in(theirs.names, self._test.kind)).any()
        else:
            fits = bool((class_codes(theirs.names, self._own.names, self._test.kind) >= 0).any())
        if theirs.names and not (fits and len(kinds) < 2):
            self.notes.append(
                f"The labels of {part.name} are of another kind, so no baseline learns from them."
            )
        return fits and len(kinds) < 2

    def guesses(self, models: Mapping[str, Predictions], invalid_as_wrong: bool) -> list[RowGuesses]:
        """Return the guesses as classes, as grades, or as both if every grade that is guessed is a label."""
        kind, own = self._test.kind, self._own
        codes = {name: class_codes(model.cells, self.classes, kind) for name, model in models.items()}
        graded = kind.numeric
        if own.values is not None and not graded and len(self.classes) > 2:
            # Undeclared numbers may be the codes of classes, unless some are fractions.
            numbers = np.concatenate([own.values, *(grades_in(each.cells, kind) for each in models.values())])
            graded = bool((numbers % 1 > 0).any())
            taken = "grades" if graded else f"classes. {_IF_GRADES}"
            self.notes.append(f"Nothing says what the labels measure, so they were taken as {taken}.")
        found = []
        if not graded or not (own.is_fine_scale or any((each < 0).any() for each in codes.values())):
            for name, model in models.items():
                self._check_classes(model, np.flatnonzero(codes[name] < 0), invalid_as_wrong)
            sides = (class_codes(labels, self.classes, kind) for labels in (self._truth, self._taught))
            found.append(self._beside_baselines(False, codes, *sides))
        if graded:
            grades = {name: grades_in(model.cells, kind) for name, model in models.items()}
            truth, taught = (grades_in(labels, kind) for labels in (self._truth, self._taught))
            for name, model in models.items():
                self._check_grades(model, grades[name], np.r_[truth, taught])
            found.append(self._beside_baselines(True, grades, truth, taught))
        return found

    def _check_classes(self, model: Predictions, bad: Ints, invalid_as_wrong: bool) -> None:
        if len(bad) and invalid_as_wrong and len(bad) < len(model.cells):
            self.notes.append(
                f"{model.name}: counted {counted(len(bad), 'blank or unknown answer')} as wrong."
            )
        elif len(bad):
            numbers = grades_in([model.cells[at] for at in bad], self._test.kind)
            advice = "To count such answers as wrong, pass --invalid-as-wrong."
            if (numbers % 1 > 0).any():
                advice = "If these are probabilities, give the class that each stands for."
            elif not np.isnan(numbers).all():
                advice = "If these are codes, list their labels in order with --classes."
            if self._own.values is not None:
                advice += f" Nothing says what the labels measure. {_IF_GRADES}."
            raise model.refusal(bad, f"one of the labels {listed(self.classes)}", advice)

    def _check_grades(self, model: Predictions, grades: Floats, scale: Floats) -> None:
        if len(bad := np.flatnonzero(~(np.abs(grades) < 1e100))):
            raise model.refusal(bad, "a grade", "Every labelled row needs a number.")
        if np.mean((grades < scale.min()) | (grades > scale.max())) > 0.1:
            self.notes.append(
                f"{model.name} runs from {grades.min():.4g} to {grades.max():.4g}, and the labels from "
                f"{scale.min():.4g} to {scale.max():.4g}. RMSE and the verdict take both to be on one scale."
            )

    def _beside_baselines(
        self, amounts: bool, models: Mapping[str, Ints | Floats], truth: Ints | Floats, taught: Ints | Floats
    ) -> RowGuesses:
        copies, rows, by = self._copies, self.rows, dict(models)
        known, labels = (self._known, taught) if len(taught) else (rows, truth)
        learnt = Baselines(copies, known, labels, amounts)
        by["majority"] = np.full(len(rows), learnt.usual)
        if len(taught):
            by["length"] = learnt.by_length(rows)
            by["copy"] = learnt.by_copy(copies.closest(rows, self._known), learnt.usual)
        elif (folds := numbered(copies.family_of[rows]) % _FOLDS).any():
            by["length"] = np.empty(len(rows))
            for held in (folds == fold for fold in np.unique(folds)):
                by["length"][held] = Baselines(copies, rows[~held], truth[~held], amounts).by_length(
                    rows[held]
                )
        return RowGuesses(
            amounts, truth.astype(float), {name: each.astype(float) for name, each in by.items()}
        )
