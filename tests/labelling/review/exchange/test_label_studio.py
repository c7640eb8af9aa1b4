"""The round trip through Label Studio.

The two exports are as Label Studio 1.23.2 wrote them. Their jokes are model-written, and a model chose their
labels, through two accounts in a browser.
"""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from humourkit.corpora import load
from humourkit.errors import InputError
from humourkit.labelling import export_run, open_labels, open_run
from humourkit.labelling.review import BadCellsError, export_label_studio, import_labels, prepare_review
from humourkit.labelling.runs.draws import draws_in
from humourkit.prompts import load_taxonomy
from tests.labelling.review.synthetic import TAXONOMY, answer, answers_in, give, queue, revisions
from tests.support.runs import said, synthetic_run

FIRST = {
    1: answer("misunderstanding", ["irony", "exaggeration"], ["polysemy"], note="变量 is read two ways"),
    2: answer("personification"),
    3: answer("none"),  # A further mechanism had been ticked, and was then hidden.
    5: answer("exaggeration", unsure=True),
    6: answer("irony"),
    7: answer("personification"),
}
SECOND = {
    1: answer("misunderstanding", [], ["polysemy"]),
    2: answer("imitation"),
    3: answer("fallacy"),
    4: answer("personification"),
}


@pytest.fixture
def sample(cli):
    shutil.copytree(Path(__file__).with_name("label-studio"), ".", dirs_exist_ok=True)
    ran = cli("label review jokes.csv --label-kind funniness --repeats 1 --label-studio studio --json")
    return Path(ran.json["folder"])


def read(file):
    return json.loads(Path(file).read_text("utf-8"))


def edited(change, file="export.json"):
    tasks = read(file)
    change(tasks)
    Path("edited.json").write_text(json.dumps(tasks), "utf-8")
    return "edited.json"


def test_each_user_gets_a_run_with_the_samples_rows_and_draw(cli, sample):
    assert [task["data"] for task in read("studio/tasks.json")] == [t["data"] for t in read("export.json")]
    found = cli("label import export.json --out people --json").json
    assert (found["added"], found["blank"], found["draw_known"]) == (10, 0, True)
    assert found["notes"] == ["Left out 1 annotation that only skipped the task."]
    assert (answers_in("people/user-1"), answers_in("people/user-2")) == (FIRST, SECOND)
    assert draws_in(Path("people/user-2")) == draws_in(sample) != []
    assert [each.row for each in open_labels("people").rows()] == [e.row for e in open_run(sample).rows()]


def test_a_later_export_updates_the_runs_and_an_earlier_one_undoes_nothing(cli, sample):
    home = Path(
        cli("label import export.json --annotator 1=first --annotator 2=second --json").json["folder"]
    )
    later = import_labels("later-export.json")
    assert (later.added, later.replaced, later.unchanged) == (1, 1, 9)
    assert sorted(each.name for each in home.iterdir()) == ["first", "second"]
    now = {**SECOND, 2: answer("personification"), 5: answer("exaggeration")}
    assert "has a later answer" in import_labels("export.json").notes[-1]
    assert answers_in(home / "second") == now
    assert ("imitation", "label-studio") in revisions(home / "second")
    assert import_labels("export.json", overwrite=True).replaced == 1
    give(home / "second", {2: answer("irony")})
    with pytest.raises(BadCellsError, match="task 2, column 'primary': primary is 'irony' in the run"):
        import_labels("later-export.json")


def test_a_users_last_annotation_counts_and_a_later_skip_erases_nothing(sample):
    def again(tasks):
        own, other = tasks[1]["annotations"]
        later = {**own, "result": other["result"], "updated_at": "2099-01-01T00:00:00Z"}
        skip = {**own, "result": [], "was_cancelled": True, "updated_at": "2099-01-02T00:00:00Z"}
        tasks[1]["annotations"] = [skip, later | {"completed_by": {"id": 1}}, own, other]

    assert "1 annotation that the same user" in import_labels(edited(again), out="people").notes[-1]
    assert answers_in("people/user-1")[2] == answer("imitation")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda task: task.update(predictions=[1]),
        lambda task: task["annotations"][0].update(parent_prediction=1),
        lambda task: task["annotations"][0].update(parent_annotation=8),
        lambda task: task["annotations"][0].update(updated_by=2),
    ],
)
def test_an_answer_that_may_not_be_blind_is_left_out(sample, spoil):
    assert "may not be blind" in import_labels(edited(lambda tasks: spoil(tasks[0])), out="p").notes[-1]
    assert answers_in("p/user-1").keys() == FIRST.keys() - {1}


def test_another_servers_first_user_is_not_taken_for_ours(sample):
    def elsewhere(tasks):
        for task in tasks:
            task.update(created_at="2099-01-01T00:00:00Z", annotations=task["annotations"][:1])

    import_labels("export.json", out="people")
    with pytest.raises(InputError, match="may be somebody else"):
        import_labels(edited(elsewhere), out="people")
    assert import_labels("edited.json", annotator="third", out="people").runs[0].folder == Path(
        "people/third"
    )


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (
            lambda t: t[5]["annotations"][0].update(result=[]),
            "",
            "task 6, column 'primary': user 1 submitted",
        ),
        (lambda t: t[5]["annotations"][0]["result"][0].update(value={"choices": ["x"]}), "", "'x' is not a"),
        (lambda t: t[5]["data"].update(code="J0"), "", "task 6, column 'code'"),
        (lambda t: t[5]["data"].update(text="Another joke."), "", "task 6, column 'text'"),
        (lambda t: t[5]["annotations"][0].update(completed_by=None), "", "not as Label Studio exports"),
        (lambda t: [task["data"].pop("code") for task in t], "", "have no codes"),
        (lambda t: [task.update(annotations=[]) for task in t], "", "no answers"),
        (lambda t: [task.update(task["data"], annotation_id=1, annotator=1) for task in t], "", "as JSON"),
        (list, "--annotator first", "users 1, 2"),
        (list, "--annotator 1=same --annotator 2=same", "have one name"),
        (list, "--annotator 3=third", "User 3 has no answer"),
    ],
)
def test_a_faulty_export_stores_nothing(cli, sample, spoil, options, cause):
    ran = cli("label import --out people", edited(spoil), options)
    assert (ran.code, cause in ran.err, Path("people").exists()) == (2, True, False), ran.err


def test_a_sample_that_has_moved_is_named(cli, sample):
    sample.rename("elsewhere")
    assert "Name its folder with --rows-from" in cli("label import export.json").err
    assert cli("label import export.json --rows-from elsewhere").code == 0
    assert "nobody has labelled" in cli("label import studio/tasks.json").err


def test_tasks_drawn_by_a_model_show_nothing_of_it_and_a_larger_sample_adds_a_file():
    synthetic_run("teacher", "demo", lambda row, _: said("irony", irony=row.number % 9 / 10))
    for size in (10, 15, 15):
        folder = prepare_review("demo", "team", sample=size, repeats=0, by_uncertainty="teacher").folder
        project = export_label_studio(folder, "studio")
    tasks = [*read("studio/tasks.json"), *read("studio/tasks-2.json")]
    assert [task["data"] for task in tasks] == [{"text": s.text, "code": s.code} for s in queue(folder)]
    assert (project.tasks, len(tasks), {*tasks[0]}) == (None, 15, {"data", "meta"})
    assert not any("teacher" in file.read_text("utf-8") for file in Path("studio").iterdir())
    with pytest.raises(InputError, match="tasks of another sample"):
        export_label_studio(prepare_review("demo", "team", sample=5, seed=1).folder, "studio")


def test_an_estimate_is_the_same_through_label_studio_and_a_table_has_no_draw(cli):
    synthetic_run("teacher", "demo", lambda row, _: said("irony", irony=row.number % 9 / 10))
    folder = prepare_review("demo", "team", sample=60, repeats=0, by_uncertainty="teacher").folder
    tasks, chosen = read(export_label_studio(folder, "studio").tasks), ["irony", "none", "fallacy"] * 20
    for at, task in enumerate(tasks):
        result = [{"from_name": "primary", "value": {"choices": [chosen[at]]}}]
        task.update(id=at, annotations=[{"completed_by": 1, "result": result}])
    Path("export.json").write_text(json.dumps(tasks))
    import_labels("export.json", out="people")
    give(folder, {at: answer(name) for at, name in enumerate(chosen, 1)})
    theirs, ours = (cli("label estimate teacher --json --against", each).json for each in ("people", folder))
    assert theirs["prevalence"] == ours["prevalence"] != []
    import_labels(export_run("people", "labels.csv").out, out="table")
    command = "label estimate teacher --against table"
    assert (cli(command).code, cli(command, "--assume-random").code) == (2, 0)


@pytest.mark.parametrize(("language", "name"), [("zh", "歪理"), ("en", "Faulty logic")])
def test_the_interface_shows_names_in_the_readers_language_and_exports_ids(sample, language, name):
    root = ElementTree.parse(export_label_studio(sample, language, language=language).interface)
    offered = {
        group.get("name"): {choice.get("alias"): choice.get("value") for choice in group}
        for group in root.iter("Choices")
    }
    assert [*offered["further"], *offered["bonuses"]] == list(TAXONOMY.ids)
    assert (offered["primary"]["fallacy"], "none" in offered["primary"]) == (name, True)


def test_a_taxonomys_words_stay_text():
    Path("own.toml").write_text(TAXONOMY.toml.replace('"歪理"', '"<b>$code</b> & \\u0001"'), "utf-8")
    folder = prepare_review(load("demo"), "team", sample=3, taxonomy=load_taxonomy("own.toml")).folder
    root = ElementTree.parse(export_label_studio(folder, "studio", language="zh").interface)
    assert root.find(".//Choice[@alias='fallacy']").get("value") == "<b>＄code</b> &"
