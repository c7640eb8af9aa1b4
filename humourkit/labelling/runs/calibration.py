"""Thresholds on a model's probabilities, and the labels that follow from them. No model is asked again."""

import json
from collections.abc import Mapping
from dataclasses import field, replace
from pathlib import Path

from humourkit.corpora.files import decode, read_bytes
from humourkit.errors import InputError
from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.labelling.labellers import Configuration
from humourkit.outputs import check_destination, whole_file
from humourkit.prompts import Taxonomy
from humourkit.results import result
from humourkit.signature import digest

FORMAT = 2
# These choose which answer is drawn, or where it is cut off, and leave its probabilities as they are.
_HARMLESS = ("seed", "max_tokens")


@result
class Calibration:
    """Thresholds for one model and prompt, from `validate_run` or `load_calibration`."""

    model: str
    question: str
    """A digest of the prompt and schema. Thresholds mean nothing for another."""
    thresholds: Mapping[str, float]
    """A category is present where its probability is at least this. Others keep the model's own answer."""
    signature: str
    conditions: Mapping[str, object] = field(default_factory=dict)
    """Whatever else moved the probabilities when it was fitted."""
    inputs: tuple[Path, ...] = field(default=(), repr=False, compare=False)
    """The files that it was fitted from, which saving it must not replace."""

    @property
    def identity(self) -> str:
        """A digest of the thresholds."""
        return digest(json.dumps(self.thresholds, sort_keys=True))[:12]

    def check_fits(self, configuration: Configuration, taxonomy: Taxonomy) -> None:
        """Raise InputError unless the thresholds apply to a run with this configuration and taxonomy."""
        if (self.model, self.question) != (configuration.model, configuration.question):
            other = "another prompt" if self.model == configuration.model else f"another model, {self.model}"
            raise InputError(
                f"This calibration was fitted for {other}, so its thresholds do not apply. "
                "Fit one with `label validate --save-calibration`."
            )
        theirs = conditions_of(configuration)
        if changed := [name for name, value in self.conditions.items() if theirs.get(name) != value]:
            fitted, found = (
                " and ".join(
                    f"{name} {'unknown' if side.get(name) is None else side[name]}" for name in changed
                )
                for side in (self.conditions, theirs)
            )
            raise InputError(
                f"This calibration was fitted with {fitted}, and the run has {found}. That moves the "
                "probabilities, so its thresholds do not apply. "
                "Fit one with `label validate --save-calibration`."
            )
        if unknown := self.thresholds.keys() - set(taxonomy.ids):
            raise InputError(f"The calibration names {min(unknown)!r}, which is not in the run's taxonomy.")

    def applied_to(self, answer: Answer, taxonomy: Taxonomy) -> Answer:
        """Return an answer with its labels set by the thresholds.

        The primary mechanism stays if it is still present. Otherwise the likeliest one left takes over.
        """
        given = answer.probabilities or {}
        thresholds = {name: at for name, at in self.thresholds.items() if name not in answer.not_assessed}
        if lacking := thresholds.keys() - given.keys():
            raise InputError(
                f"An answer in this run has no probability for {min(lacking)}, so it cannot be calibrated."
            )
        present = {name for name in answer.labels if name not in thresholds}
        present |= {name for name, threshold in thresholds.items() if given[name] >= threshold}
        mechanisms = [mechanism.id for mechanism in taxonomy.mechanisms if mechanism.id in present]
        likelihood = answer.primary_probabilities or given
        primary = max(
            mechanisms,
            key=lambda name: (name == answer.primary, likelihood.get(name, 0), given.get(name, 0)),
            default=NO_MECHANISM,
        )
        return replace(
            answer,
            primary=primary,
            further=tuple(name for name in mechanisms if name != primary),
            bonuses=tuple(bonus.id for bonus in taxonomy.bonuses if bonus.id in present),
        )

    def save(self, out: Path | str, *, overwrite: bool = False) -> None:
        """Write the calibration to the JSON file `out`."""
        if not self.thresholds:
            raise InputError("No threshold could be fitted, so there is no calibration to save.")
        check_destination(Path(out), inputs=self.inputs, overwrite=overwrite)
        with whole_file(Path(out)) as scratch:
            document = {"calibration_format": FORMAT, **vars(self)}
            del document["inputs"]
            scratch.write_text(json.dumps(document, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


def conditions_of(configuration: Configuration) -> dict[str, object]:
    """Return all in a configuration that moves its probabilities, besides the model and the question."""
    sampling = {name: value for name, value in configuration.sampling.items() if name not in _HARMLESS}
    return {"labeller": str(configuration.labeller), "precision": configuration.precision, **sampling}


def load_calibration(path: Path | str) -> Calibration:
    """Return the calibration in a file that `Calibration.save` wrote."""
    text = decode(read_bytes(Path(path)), None, str(path))[0]
    try:
        document = json.loads(text)
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    match document:
        case {"calibration_format": int(version)} if version > FORMAT:
            raise InputError(f"{path} was saved by a later humourkit. Upgrade it.")
        case {"model": str(model), "question": str(question), "thresholds": dict(thresholds)}:
            for name, value in thresholds.items():
                if type(value) not in (int, float) or not 0 <= value <= 1:
                    raise InputError(
                        f"{path}: the threshold for {name} is {value!r}, not a number from 0 to 1."
                    )
            # Format 1 does not say its precision, so it fits only runs that have none to differ in.
            if isinstance(conditions := document.get("conditions", {"precision": None}), dict):
                return Calibration(
                    model, question, thresholds, str(document.get("signature", "")), conditions
                )
    raise InputError(f"{path} is not a calibration. `label validate --save-calibration` writes one.")
