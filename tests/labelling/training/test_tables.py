"""Columns that would otherwise be lost to training in silence."""

import pandas
import pytest

from humourkit.corpora import from_frame
from humourkit.errors import InputError
from humourkit.labelling.training.sources import source_of
from tests.support.made_up import unrelated
from tests.support.runs import TAXONOMY


def source_with(column):
    frame = pandas.DataFrame({"text": unrelated(2), "irony": [1, 0], column: [0, 1]})
    return source_of((from_frame(frame), None), TAXONOMY)


@pytest.mark.parametrize(("column", "meant"), [("exageration", "exaggeration"), ("协音", "谐音")])
def test_a_misspelt_category_column_is_refused(column, meant):
    with pytest.raises(InputError, match=f"'{column}' looks like a misspelling of '{meant}'"):
        source_with(column)


def test_a_tie_in_a_teams_export_is_no_negative():
    columns = {"primary": ["irony", "none", None], "unsettled": [None, None, "primary irony"]}
    corpus = from_frame(pandas.DataFrame({"text": unrelated(3), **columns}))
    assert source_of((corpus, None), TAXONOMY).truth == {"irony": [True, False, None]}


def test_any_other_column_of_flags_is_named_as_unread():
    source = source_with("satire")
    assert (list(source.truth), "did not read 'satire'" in source.notes[0]) == (["irony"], True)
    assert list(source_with("Faulty logic").truth) == ["irony", "fallacy"]
