import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from humourkit.audit import correlate_with_funniness, find_duplicates
from humourkit.corpora import KINDS, Funniness, from_frame, load, pool
from humourkit.corpora.public.fingerprints import fingerprints
from humourkit.corpora.public.manifest import DATA
from humourkit.errors import LabelKindError
from humourkit.guards import funniness_grades
from tests.support.made_up import corpus_of, write_csv
from tests.support.needs import slow

ROWS = [("a", "1"), ("b", "3"), ("c", "5"), ("d", "")]
PROGRAM = """\
from humourkit.audit import correlate_with_funniness
from humourkit.corpora import Funniness, Origin, Popularity, load
from humourkit.guards import funniness_grades

funniness_grades(load("ccl2019/task2", Funniness))
funniness_grades(load("demo").require(Funniness))
origin, votes = load("ccl2019/task1", Origin), load("rjokes", Popularity)
funniness_grades(origin)  # rejected
funniness_grades(load("ccl2019/task1"))  # rejected
correlate_with_funniness(votes, [1.0])  # rejected
"""


@slow
def test_mypy_rejects_other_labels(request):
    Path("program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(Path("program.py").resolve())]
    output = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True).stdout
    rejected = [str(number) for number, line in enumerate(PROGRAM.splitlines(), 1) if "rejected" in line]
    assert re.findall(r"program.py:(\d+): error", output) == rejected, output
    assert output.count('expected "Corpus[Funniness]"') == 3


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"funniness"}))
def test_other_labels_raise_at_run_time(kind):
    with pytest.raises(LabelKindError, match="how funny people found the text"):
        correlate_with_funniness(corpus_of(ROWS, kind=kind), [1, 2, 3, 4])


def test_funniness_is_accepted():
    corpus = corpus_of(ROWS, kind=Funniness)
    np.testing.assert_array_equal(funniness_grades(corpus), [1, 3, 5, np.nan])
    assert correlate_with_funniness(corpus, [9, 5, 1, 100]) == pytest.approx(-1)


def test_different_kinds_are_never_pooled():
    parts = corpus_of(ROWS, "train.csv", "funniness"), corpus_of(ROWS, "test.csv", "popularity")
    assert find_duplicates(parts).pooled == ()
    with pytest.raises(LabelKindError, match="cannot be pooled"):
        pool(parts)


def test_subtask_1_by_name_is_refused_before_any_download(cli):
    ran = cli("audit duplicates ccl2019/task1 --label-kind funniness")
    assert ran.code == 2
    assert "where the joke came from" in ran.err
    assert "ccl2019/task2" in ran.err


@pytest.mark.parametrize("kind", ["funniness", "humorous"])
def test_subtask_1_by_path_is_refused(real, cli, kind):
    ran = cli("audit duplicates", real / "ccl2019/task1/task1_test_with_label.csv", "--label-kind", kind)
    assert ran.code == 2
    assert "holds the rows and labels of ccl2019/task1" in ran.err


def test_subtask_1_is_known_however_it_is_disguised(real):
    origin, graded = load("ccl2019/task1"), load("ccl2019/task2/test")
    rows = random.Random(0).sample(list(zip(origin.texts, origin.labels, strict=True)), 400)
    disguises = {
        "five rows": rows[:5],
        "renamed labels": [(text + "！", {"0": 1, "1": 5}[label]) for text, label in rows[:40]],
        "mixed in": rows + list(zip(graded.texts, graded.labels, strict=True))[:600],
    }
    for name, disguised in disguises.items():
        with pytest.raises(LabelKindError, match="ccl2019/task1"):
            load(write_csv(f"{name}.csv", disguised), Funniness)
    with pytest.raises(LabelKindError):
        from_frame(origin.to_pandas(), Funniness)
    assert load(write_csv("undeclared.csv", rows)).kind.name == "origin"


def test_the_same_texts_with_real_grades_are_accepted(real):
    rng = random.Random(0)
    regraded = [(text, rng.choice("135")) for text in load("ccl2019/task1/test").texts]
    for path in (
        write_csv("regraded.csv", regraded),
        real / "ccl2019/task2/task2_test_with_label.csv",
        real / "ccl2018/data/humor_degree_train.txt",
    ):
        assert load(path, Funniness).kind.name == "funniness"


def test_the_shipped_fingerprints_are_those_of_subtask_1(real):
    # Another OpenCC version may move a few rows.
    assert len(np.setxor1d(np.load(DATA / "ccl2019-task1.npy"), fingerprints(load("ccl2019/task1")))) <= 20
