from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from humourkit.audit import find_overlap
from humourkit.errors import InputError
from humourkit.measures import Frame, FrameDesign, example_jokes, load_jokes, measure_frames, shipped_frames
from humourkit.stats.contrasts import holm, median_interval, paired_contrast, rank_contrast
from tests.support.tiny import loss_in_bits, tiny_scorer

VALUES = st.lists(st.integers(-3, 3), min_size=2, max_size=9).map(lambda values: np.array(values, float))


def test_every_published_row_matches(distilgpt2, data_dir):
    folder = data_dir / "compression-dividend"
    source = pandas.read_json(folder / "corpus.jsonl", lines=True).set_index("name")
    texts = source.drop(columns=["foil_incongruous", "foil_literal"])
    result = measure_frames(texts, distilgpt2, frames=["wellknown", "neutral"], resamples=200)
    ours, published = result.table.to_pandas(), pandas.read_csv(folder / "distilgpt2_results.csv")
    assert len(published) == 98
    for frame, name, *figures in published.itertuples(index=False):
        row = ours.iloc[source.index.get_loc(name)]
        found = [row[f"{figure}_{frame}"] for figure in ("joke_bits", "memo_bits", "benefit")]
        assert found == pytest.approx(figures, abs=0.002)
    assert result.frames[0].controls.rows == (39, 10)
    assert round(result.frames[0].controls.p, 3) == 0.001


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_sweep_equals_the_tests_done_by_hand(tiny, language):
    result = measure_frames(example_jokes(language), tiny, sweep=True, resamples=50)
    table = result.table.to_pandas()
    jokes, controls = (table[table.group == group] for group in ("joke", "control"))
    assert (result.language, len(jokes), len(controls), len(result.frames)) == (language, 12, 12, 5)
    passing = jokes.incongruous_unframed_bits >= jokes.unframed_bits
    assert 0 < result.foil_checks["incongruous"].as_surprising == passing.sum() < 12
    raw = []
    for tests in result.frames:
        column = f"benefit_{tests.frame.name}"
        leads = {kind: jokes[column] - jokes[f"{kind}_{column}"] for kind in ("incongruous", "literal")}
        leads["incongruous_checked"] = leads["incongruous"][passing]
        for kind, lead in leads.items():
            found = tests.foils[kind]
            expected = stats.wilcoxon(lead).pvalue, lead.median(), sum(lead > 0)
            assert (found.p, found.median.value, found.wins) == pytest.approx(expected)
        raw.append(stats.mannwhitneyu(jokes[column], controls[column]).pvalue)
    assert [tests.controls.p for tests in result.frames] == pytest.approx(raw)
    assert [t.holm_p["controls"] for t in result.frames] == pytest.approx(
        multipletests(raw, method="holm")[1]
    )


def test_a_foil_is_read_after_the_same_frame_and_set_up(tiny):
    table = pandas.DataFrame({"text": ['He said: "Yes."'], "foil_literal": ['No."']})
    (row,) = measure_frames(table, tiny, frames=[Frame("mine", "Joke:", "")]).texts

    def cost(opening):
        return loss_in_bits(
            tiny.network, [0, *tiny.tokenizer(opening + 'No."')["input_ids"]], len(opening) + 1
        )

    found = row.foils["literal"]
    expected = cost('Joke: He said: "'), cost('He said: "')
    assert (found.frames["mine"].joke_bits, found.unframed_bits) == pytest.approx(expected, abs=1e-4)
    assert found.frames["mine"].benefit == pytest.approx(expected[1] - expected[0], abs=1e-4)


def test_a_frame_that_overflows_the_context_fails_the_row(tiny):
    result = measure_frames(pandas.DataFrame({"text": ["x" * 380 + ". End", "A b. C", "Whole"]}), tiny)
    assert [(row.row.number, row.failed) for row in result.unscored] == [(1, True), (3, False)]
    assert (result.rows, result.frames[0].controls, result.frames[0].benefit.low) == (1, None, None)


def test_frames_must_score_the_same_tokens():
    frame = pandas.DataFrame({"setup": ["。"], "punchline": ["他走了"]})
    with pytest.raises(InputError, match="frames change how"):
        measure_frames(frame, tiny_scorer(whole=["：。他"]), frames=[Frame("mine", "笑话：", "记录；")])


def test_controls_are_a_group_or_a_corpus(cli, tiny, tiny_folder):
    frame = pandas.DataFrame({"text": ["Aa. b", "Cc. d", "Ee. f", "Gg. h"], "kind": ["x", "News", None, "y"]})
    result = measure_frames(frame, tiny, design=FrameDesign("kind", ["news"]))
    assert [row.is_joke for row in result.texts] == [True, False, None, True]
    frame[:3].to_csv("a.csv", index=False)
    frame[3:].to_csv("b.csv", index=False)
    Path("f.toml").write_text('mine = { joke = "Ha: ", memo = "Hm: " }')
    ran = cli("measure frames a.csv b.csv --control b.csv --frames-file f.toml --json --model", tiny_folder)
    (tests,) = ran.json["frames"]
    assert (tests["frame"]["name"], tests["controls"]["rows"]) == ("mine", [3, 1])


def test_a_corpus_that_marks_humour_brings_its_own_controls(real, tiny):
    result = measure_frames(load_jokes("hahackathon", limit=30), tiny, resamples=10)
    assert {(text.row.label, text.is_joke) for text in result.texts} == {("0", False), ("1", True)}


def test_the_examples_run_with_no_corpus_and_draw_both_plots(cli, tiny_folder):
    ran = cli("measure frames --plot frames.html --model", tiny_folder)
    assert ran.code == 0
    assert "model-written" in ran.out
    assert "12 jokes against 12 controls" in ran.out
    page = Path("frames.html").read_text("utf-8")
    assert (page.count("<circle"), page.count(' thin" points')) == (24, 24)


def test_each_language_has_the_same_wordings():
    assert [frame.name for frame in shipped_frames("en")] == [frame.name for frame in shipped_frames("zh")]


def test_the_examples_are_in_no_real_corpus(real):
    examples = [example_jokes(language).sample.selection.parts[0] for language in ("en", "zh")]
    assert find_overlap(examples, ["ccl2019/task2/test", "chinesepun", "kao2016"]).overlap.copied == 0


def delta(a, b):
    return np.sign(a[:, None] - b).mean()


@given(VALUES, VALUES)
def test_cliffs_delta_equals_brute_force(a, b):
    first, groups = np.arange(len(a) + len(b)) < len(a), np.arange(len(a) + len(b))
    found = rank_contrast(np.concatenate([a, b]), first, groups, 40, 0).cliffs_delta
    assert found.value == pytest.approx(delta(a, b), abs=1e-9)
    assert -1 <= found.low < found.high <= 1


def test_the_medians_interval_is_the_sign_tests():
    values = np.arange(25.0) ** 2
    found, expected = (
        median_interval(values, range(25), 4000, 1),
        stats.quantile_test(values).confidence_interval(),
    )
    assert (found.value, found.low, found.high) == (144, *expected)
    assert "under 6 joke families" in median_interval(values, np.arange(25) % 5, 4000, 1).why_not


def test_copies_move_no_p_value_and_no_figure():
    values, rows = np.random.default_rng(0).normal(0.3, size=30), np.arange(30).repeat([40, *[1] * 28, 9])
    once, copied = (
        (rank_contrast(values[at], at < 15, at, 99, 0), paired_contrast(values[at], at, 99, 0))
        for at in (np.arange(30), rows)
    )
    assert [each.p for each in copied] == pytest.approx([each.p for each in once])
    assert vars(copied[0].cliffs_delta) == pytest.approx(vars(once[0].cliffs_delta))
    assert (copied[0].medians, copied[1].median) == (once[0].medians, once[1].median)


def test_too_few_jokes_for_an_interval_are_told_so(cli, tiny_folder):
    Path("a.csv").write_text("setup,punchline\nA set-up.,A punchline.\nWho is there?,Nobody at all.\n")
    shown = cli("measure frames a.csv --plot frames.html --model", tiny_folder).out
    for text in (shown, Path("frames.html").read_text("utf-8")):
        assert "No interval for the benefit: under 6 joke families" in text


def test_the_signature_follows_the_wordings_and_not_their_order(tiny):
    first, turned, fewer = (
        measure_frames(example_jokes("en"), tiny, frames=names, resamples=10).signature
        for names in (["book", "stage"], ["stage", "book"], ["book"])
    )
    assert first == turned != fewer


def test_foils_that_equal_their_punchlines_have_no_p():
    assert paired_contrast(np.zeros(4), np.arange(4), 10, 0).p is None
    assert holm([0.01, None, 0.02]) == [0.03, None, 0.04]


def test_a_second_data_frame_does_not_replace_the_first():
    with pytest.raises(InputError, match="have one name"):
        load_jokes([pandas.DataFrame({"text": [text]}) for text in ("One. Two.", "Three. Four.")])


def test_a_sample_of_blank_rows_is_refused():
    with pytest.raises(InputError, match="no rows with text"):
        load_jokes(pandas.DataFrame({"text": ["", " "], "label": [1, 2]}), limit=1)


def test_no_frames_are_shipped_in_another_language():
    with pytest.raises(InputError, match="must be en or zh"):
        shipped_frames("fr")


def test_a_file_named_by_two_paths_is_read_once():
    path = Path("a.csv")
    path.write_text("setup,punchline\nA set-up.,A punchline.\n")
    assert len(load_jokes([path, path.resolve()]).items) == 1
