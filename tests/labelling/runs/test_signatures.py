import shutil
from dataclasses import replace
from pathlib import Path

from humourkit.labelling import export_run, open_run, plan_run, run_labelling
from humourkit.labelling.runs import store
from humourkit.labelling.runs.calibration import Calibration
from humourkit.labelling.runs.records import as_run
from tests.support.runs import TAXONOMY, said, synthetic_run


def _person(folder, answer, **options):
    return open_run(synthetic_run(folder, "demo", answer, model="A", labeller="human", **options))


def test_every_change_to_a_persons_answers_changes_the_signature():
    def one_row(answer):
        return lambda row, _: answer if row.number == 3 else said("irony")

    answers = [said("irony"), said("fallacy"), said("irony", "rhyme"), said("irony", unsure=True), None]
    signatures = [_person(f"run{at}", one_row(answer)).signature for at, answer in enumerate(answers)]
    assert len(set(signatures)) == len(answers)


def test_limits_samples_and_resuming_change_the_signature(cli):
    options = ["--limit 20", "--limit 21", "--limit 20 --seed 1", "", "--samples 2"]
    runs = [f"label run demo --model rules --json --out run{at} {more}" for at, more in enumerate(options)]
    assert len({cli(run, "--dry-run").json["signature"] for run in runs}) == len(options)
    signatures = [cli(run).json["signature"] for run in runs]
    assert len(set(signatures)) == len(options)
    assert export_run("run0", "a.csv").signature == signatures[0]

    opened = open_run("run0")
    assert opened.signature == signatures[0]
    resumed = cli("label run demo --model rules --json --out run0").json["signature"]
    assert resumed == signatures[3] == as_run(opened).signature
    # The folder now holds more than this command counts.
    assert cli(runs[0]).json["signature"] not in signatures


def test_equal_runs_have_one_signature_wherever_they_and_their_corpus_lie():
    for folder in ("here", "there"):
        Path(folder).mkdir()
        Path(folder, "jokes.csv").write_text(
            "text\n他说自己从不迟到，只是到得晚。\n猫说今天不上班。\n", "utf-8"
        )
    signatures = {
        run_labelling(plan_run(f"{folder}/jokes.csv", "rules", out=f"{folder}/run")).signature
        for folder in ("here", "there")
    }
    shutil.copytree("here/run", "copy")
    assert signatures == {open_run("copy").signature}


def test_calibration_precision_and_sampling_change_the_signature():
    run = open_run(synthetic_run("run", "demo", lambda *_: said("irony", irony=0.6)))
    made = run.configuration
    calibrations = [Calibration(made.model, made.question, {"irony": at}, "") for at in (0.5, 0.7)]
    signatures = [run.signature, *(open_run("run", calibration=each).signature for each in calibrations)]
    changes = [
        {},
        {"precision": "int8"},
        {"precision": "bfloat16"},
        {"sampling": {"seed": 0, "top_logprobs": 5}},
    ]
    for at, change in enumerate(changes):
        with store.writing(Path(f"other{at}"), replace(made, **change), TAXONOMY):
            signatures.append(open_run(f"other{at}").signature)
    assert len(set(signatures)) == 7
