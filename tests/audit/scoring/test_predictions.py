"""Predictions as people save them give the same score, or a message that names the cause."""

import pandas
import pytest

from humourkit.audit import score_predictions
from humourkit.corpora import from_frame, load, write_table
from humourkit.corpora.table import table_of_frame
from humourkit.errors import InputError
from tests.support.made_up import unrelated

TEXTS = ["=等号开头的笑话", *unrelated(7)]
GOLD = pandas.DataFrame({"id": range(10, 18), "joke": TEXTS, "label": [0, 1, 1, 1, 0, 1, 0, 1]})
FILE = GOLD.assign(row=range(1, 9), prediction=[0, 1, 1, 0, 1, 1, 0, 1]).drop(columns="label")
TRAIN = from_frame(pandas.DataFrame({"text": unrelated(3, seed=1), "label": [0, 1, 1]}), name="train")


def accuracy(predictions, gold=GOLD, name="p.csv", **options):
    write_table(table_of_frame(predictions), name, overwrite=True)
    return score_predictions(gold, name, train=TRAIN, resamples=39, **options).all.model.accuracy


def spelt(*names):
    return FILE.assign(prediction=FILE.prediction.map(dict(enumerate(names))))


SAME = {
    **{f"by {key}": FILE[[key, "prediction"]] for key in ("id", "row", "joke")},
    "text for joke": FILE[["joke", "prediction"]].rename(columns={"joke": "text"}),
    "tokenised": FILE[["joke", "prediction"]].assign(joke=[" ".join(text) for text in TEXTS]),
    "floats": FILE[["id", "prediction"]].astype(float).astype(str),
    "truths": spelt("False", "TRUE"),
    "a pipeline's names": spelt("LABEL_0", "LABEL_1"),
    "ids of its own beside the texts": FILE.assign(id=range(8), row=range(8)),
    "rows from 0 beside the ids": FILE.drop(columns="joke").assign(row=range(8)),
    "a line twice": pandas.concat([FILE, FILE[:2]]),
    "the gold labels too": FILE.assign(label=GOLD.label).rename(columns={"prediction": "Pred"}),
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_predictions_give_the_same_score_in_any_order(form):
    assert accuracy(SAME[form]) == accuracy(SAME[form].sample(frac=1, random_state=1)) == 0.75


@pytest.mark.parametrize("ending", ["jsonl", "parquet", "xlsx", "tsv.gz"])
def test_each_format_is_read(ending):
    assert accuracy(FILE, name=f"p.{ending}") == 0.75


REFUSED = {
    "lacks 1 row, such as data#17": FILE[:7],
    "has 1 unknown row, such as its row 9": pandas.concat([FILE, FILE[:1].assign(id=1, row=9, joke="别的")]),
    "Rows count from 1": FILE[["prediction"]].assign(row=range(8)),
    "several different predictions": pandas.concat([FILE, FILE[:1].assign(prediction=1)]),
    "point to different rows": FILE.drop(columns="joke").assign(row=range(8, 0, -1)),
    "lacks 8 rows": FILE.assign(joke=unrelated(8, seed=5)),
    "Give it a column id, row": FILE[["prediction"]],
    "no column 'prediction'": GOLD,
    "row 2: the prediction is blank.*like 4 more.*--invalid-as-wrong": spelt(0, None),
    "'2', which is not one of the labels '0', '1'.*--classes": spelt(1, 2),
    "probabilities": spelt(0.2, 0.9),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_does_not_fit_is_refused(message):
    with pytest.raises(InputError, match=message):
        accuracy(REFUSED[message])


def test_options_settle_other_columns_codes_and_refusals():
    assert accuracy(FILE.rename(columns={"prediction": "label"}), prediction_column="label") == 0.75
    assert accuracy(spelt(1, 0), classes=["1", "0"]) == 0.75
    assert accuracy(spelt("I cannot say", 1), invalid_as_wrong=True) == 0.5
    with pytest.raises(InputError, match="not one of the labels"):
        accuracy(spelt("neither", "nor"), invalid_as_wrong=True)


def test_a_label_may_be_given_by_its_name():
    test = load("demo/test")
    names = [test.kind.meanings[label].title() for label in test.labels]
    result = score_predictions("demo", pandas.DataFrame({"id": test.ids, "prediction": names}), resamples=39)
    assert (result.all.model.accuracy, result.all.model.rmse) == (1, 0)
    with pytest.raises(InputError, match="'funny', which is not a grade"):
        score_predictions("demo", pandas.DataFrame({"id": test.ids, "prediction": [*names[1:], "funny"]}))


def test_repeated_ids_need_the_corpus_s_order_or_the_texts():
    gold, file = GOLD.assign(id=[1, 2, 3, 4] * 2), FILE.assign(id=[1, 2, 3, 4] * 2).drop(columns="row")
    assert accuracy(file.drop(columns="joke"), gold) == accuracy(file[::-1], gold) == 0.75
    for doubtful in (file[::-1], file[:4]):
        with pytest.raises(InputError, match="cannot be told from another row"):
            accuracy(doubtful.drop(columns="joke"), gold)


def test_a_repeated_text_may_be_answered_once_or_each_time():
    gold = pandas.concat([GOLD, GOLD[:2]], ignore_index=True).drop(columns="id")
    once = FILE[["joke", "prediction"]]
    each = pandas.concat([once, once[:2].assign(prediction=1)])[::-1]
    assert (accuracy(once, gold), accuracy(each, gold)) == (0.8, 0.7)
    gold.loc[8, "label"] = 1
    with pytest.raises(InputError, match="cannot be told from another row"):
        accuracy(each, gold)


def test_a_row_with_no_label_needs_no_prediction():
    gold = GOLD.assign(label=[None, *GOLD.label[1:]])
    blank = FILE.assign(prediction=[None, *FILE.prediction[1:]])
    assert accuracy(FILE[1:], gold) == accuracy(blank[::-1], gold) == 5 / 7
