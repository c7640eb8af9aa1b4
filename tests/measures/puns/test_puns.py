import itertools
import json
from pathlib import Path

import numpy as np
import pandas
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from humourkit.corpora import Funniness, as_selection, from_frame, load
from humourkit.errors import InputError, ModelError
from humourkit.measures import interpret, measure_puns, one_pun
from humourkit.measures.puns.estimates import log_frequency
from humourkit.measures.puns.pairs import Pair, homophone_groups, locate, pairs_of
from humourkit.measures.rows import RowSample
from humourkit.reports.areas.measure_charts import error_ellipse
from humourkit.stats.contrasts import welch
from humourkit.stats.regression import linear_fit, pearson
from tests.support.needs import unavailable

CHANCE, RELATED = st.floats(1e-6, 1), st.floats(-4, 13)


@given(
    st.tuples(CHANCE, CHANCE), st.lists(st.tuples(CHANCE, CHANCE, RELATED, RELATED), min_size=1, max_size=6)
)
def test_the_linear_formulas_equal_enumeration(priors, words):
    chances, related = np.array(words)[:, :2], np.array(words)[:, 2:]
    subsets = np.array(list(itertools.product([0, 1], repeat=len(words))))
    joint = np.array([priors * (0.5 * chances * np.exp(related * f[:, None])).prod(0) for f in subsets])
    found = interpret(np.log(priors), np.log(chances), related)
    assert found.ambiguity == pytest.approx(entropy(joint.sum(0)), abs=1e-9)
    assert found.distinctiveness == pytest.approx(entropy(*joint.T) + entropy(*joint.T[::-1]), abs=1e-9)
    published = interpret(np.log(priors), np.log(chances), related, as_published=True)
    assert published.ambiguity == pytest.approx(entropy(joint[-1]), abs=1e-9)


def test_a_long_text_does_not_underflow_and_nonsense_is_refused():
    assert interpret([-9, -9], np.full((5000, 2), -20), np.ones((5000, 2))).ambiguity == pytest.approx(
        np.log(2)
    )
    with pytest.raises(InputError, match="two finite numbers"):
        interpret([0, 0], [[0, -np.inf]], [[0, 0]])


def test_as_published_matches_the_authors_outputs(real):
    result = measure_puns("kao2016", as_published=True)
    theirs = pandas.concat(map(pandas.read_csv, (real / "kao2016/ModelOutputs").glob("*.csv"))).fillna("")
    theirs.index = theirs.punType + "-" + theirs.sentenceID.astype(str)
    assert (result.rows, result.puns) == (435, 145)
    for score in result.sentences:
        row = theirs.loc[score.row.id]
        assert score.ambiguity == pytest.approx(row.entropy, abs=1e-9, rel=0)
        assert score.distinctiveness == pytest.approx(row.m1KL + row.m2KL, abs=1e-9, rel=0)
        assert list(map(set, score.support)) == [
            set(focus.split(";")) - {""} for focus in (row.m1Focus, row.m2Focus)
        ]
    study = result.study
    assert (study.fit.df, round(result.r_squared, 3)) == ((2, 432), 0.255)
    figures = study.fit.f, study.ambiguity_t.t, study.distinctiveness_t.t, study.distinctiveness_r.r
    assert np.round([*figures, study.top_quartile_t.t], 2).tolist() == [74.07, 7.89, 6.11, 0.28, 3.41]
    (hare,) = (score for score in result.sentences if score.is_pun and score.meanings == ("hare", "hair"))
    assert (round(hare.ambiguity, 2), round(hare.distinctiveness, 2)) == (0.15, 7.87)


def test_the_command_defaults_to_the_sum_and_draws_the_plots(real, cli):
    document = cli("measure puns kao2016 --json --plot p.html --out p.parquet").json
    assert (document["rows"], round(document["r_squared"], 3)) == (435, 0.237)
    assert list(pandas.read_parquet("p.parquet").id) == list(load("kao2016").ids)
    page = Path("p.html").read_text("utf-8")
    assert (page.count(' filled" points'), page.count('class="one large"')) == (2, 4)
    assert "F(2, 432) = 74.07" in cli("measure puns kao2016 --as-published").out


def test_the_ellipse_lies_one_standard_error_from_the_mean():
    points = np.random.default_rng(0).normal(size=(30, 2)) @ [[2, 1], [0, 1]]
    offsets = error_ellipse(points.repeat(3, axis=0), np.arange(30).repeat(3)) - points.mean(0)
    assert (offsets @ np.linalg.inv(np.cov(points.T) / 30) * offsets).sum(1) == pytest.approx(1)


def test_held_out_r_squared_equals_refitting_without_each_group():
    random = np.random.default_rng(0)
    x, groups = random.normal(size=(40, 2)), random.integers(9, size=40)
    y, design = x[:, 0] + random.normal(size=40), sm.add_constant(x)
    errors = [
        y[held] - sm.OLS(y[~held], design[~held]).fit().predict(design[held])
        for held in (groups == group for group in set(groups))
    ]
    fit, whole = linear_fit(x, y, groups), sm.OLS(y, design).fit()
    assert fit.held_out_r_squared == pytest.approx(
        1 - (np.concatenate(errors) ** 2).sum() / whole.centered_tss
    )
    assert (fit.r_squared, fit.f) == pytest.approx((whole.rsquared, whole.fvalue))


def test_copies_do_not_shrink_a_p_value():
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    once, copied = (
        (linear_fit(x[at], y[at], at).p, pearson(x[at], y[at], at).p, welch(y[at], x[at] > 0, at).p)
        for at in (np.arange(40), np.arange(40).repeat([90, *[5] * 39]))
    )
    assert copied == pytest.approx(once)
    assert once[0] == pytest.approx(sm.OLS(y, sm.add_constant(x)).fit().f_pvalue, abs=0.1)


def test_no_word_is_on_both_sides_of_a_fold():
    pairs = [
        ("sea", "see"),
        ("See", "sea"),
        ("see", "she"),
        ("ate", "eight"),
        ("mined", "mind"),
        ("minds", "mine"),
    ]
    groups = homophone_groups(pairs, [None, None, None, None, "7", "7"])
    assert pandas.factorize(groups)[0].tolist() == [0, 0, 0, 1, 2, 2]


@pytest.mark.parametrize(
    ("text", "pair", "found"),
    [
        ("Sea you by the sea, seal", ("sea", "see"), (15, 18, "see")),
        ("I see", ("sea", "see"), (2, 5, "sea")),
        ("the bee’s knees", ("bee's", "bees"), (4, 9, "bees")),
        ("小狗数one数得好", ("one", "汪"), (3, 6, "汪")),
        ("a杯具b", ("杯具", "悲剧"), (1, 3, "悲剧")),
    ],
)
def test_the_pun_word_is_found_as_a_word(text, pair, found):
    assert locate(text, Pair(*pair)) == found


def test_own_ratings_are_read_and_a_bad_one_fails_its_row(cli):
    word = {"word": "<b>sea", "probability": [0.1, 0.2], "relatedness": [0, 0]}
    rows = [
        {
            "text": f"<script>sea {p}",
            "pun_word": "sea",
            "alternative": "see",
            "priors": p,
            "rated_words": [word],
        }
        for p in ([0.3, 0.4], [0, 0.4], [0.3])
    ]
    Path("own.jsonl").write_text("\n".join(map(json.dumps, rows)))
    ran = cli("measure puns own.jsonl --json --plot p.html")
    assert (ran.code, ran.json["rows"], ran.json["r_squared"]) == (1, 1, None)
    assert ran.json["sentences"][0]["log_odds"] == pytest.approx(np.log(0.03 * (1 + np.exp(13)) / (0.08 * 2)))
    assert not any(tag in Path("p.html").read_text("utf-8") for tag in ("<script>", "<b>"))


def test_only_funniness_is_predicted(real):
    frame = load("kao2016").to_pandas()
    assert measure_puns(from_frame(frame, "popularity")).r_squared is None
    assert measure_puns(from_frame(frame, Funniness)).r_squared == measure_puns("kao2016").r_squared


@pytest.mark.parametrize("bos", [True, False])
@pytest.mark.parametrize(
    ("text", "other"), [("Sea you at the beach", "See you at the beach"), ("I sea", "I see")]
)
def test_automatic_odds_are_the_two_sentences_likelihoods(text, other, bos):
    from tests.support.tiny import plain_bits, tiny_scorer

    wordfreq = pytest.importorskip("wordfreq")
    scorer = tiny_scorer(bos=bos)
    (score,) = measure_puns(one_pun(text, "sea", "see"), model=scorer, embedder="none").sentences
    opening = [0] if bos else scorer.tokenizer("\n")["input_ids"]
    costs = [
        sum(plain_bits(scorer.network, opening + scorer.tokenizer(t)["input_ids"])) for t in (text, other)
    ]
    prior = np.log(wordfreq.word_frequency("sea", "en") / wordfreq.word_frequency("see", "en"))
    expected = prior + np.log(2) * (costs[1] - costs[0]) + np.log((1 + np.exp(13)) / 2)
    assert score.log_odds == pytest.approx(expected, abs=1e-3)


def test_a_masked_model_fills_the_gap_from_the_left(tmp_path):
    from tests.support.tiny import SMALL, torch, transformers

    names = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"都是杯具悲剧啊"]
    tokenizer = transformers.BertTokenizer(vocab={name: at for at, name in enumerate(names)})
    torch.manual_seed(0)
    network = transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=len(names), **SMALL)).eval()
    network.save_pretrained(tmp_path), tokenizer.save_pretrained(tmp_path)

    def log_chance(filled, character):
        read = tokenizer(f"都是{filled}啊", return_tensors="pt")
        place = read["input_ids"][0].tolist().index(tokenizer.mask_token_id)
        return network(**read).logits[0, place].log_softmax(-1)[names.index(character)].item()

    written = log_chance("[MASK][MASK]", "杯") + log_chance("杯[MASK]", "具")
    others = [log_chance("[MASK][MASK]", "悲") + log_chance("悲[MASK]", "剧"), log_chance("[MASK]", "悲")]
    frame = pandas.DataFrame(
        {"text": "都是杯具啊", "pun_word": "杯具", "alternative": ["悲剧", "悲", "餐具"]}
    )
    result = measure_puns(from_frame(frame, text_column="text"), model=str(tmp_path), embedder="none")
    priors = [log_frequency("杯具") - log_frequency(word) for word in frame.alternative]
    ratios = [written - others[0], written - others[1], priors[2]]
    expected = np.add(priors, ratios) + np.log((1 + np.exp(13)) / 2)
    assert [score.log_odds for score in result.sentences] == pytest.approx(expected, abs=1e-3)
    assert "In 1 of the rows the model cannot spell" in result.notes[-1]


def test_real_models_find_each_meanings_words(distilgpt2):
    texts = [
        "The baker was paid in flour, and said he would knead a loan.",
        "Bakers knead the dough for bread.",
    ]
    frame = pandas.DataFrame({"text": texts, "pun_word": "knead", "alternative": "need"})
    frame.loc[2] = ["The sailor at the casino bet his boat and lost the sail.", "sail", "sale"]
    try:
        result = measure_puns(frame, model=distilgpt2, embedder="sentence-transformers/all-MiniLM-L6-v2")
    except ModelError as error:
        unavailable(str(error))
    pun, plain, sailor = result.sentences
    assert pun.log_odds < 0 < plain.log_odds
    assert {"sailor", "boat"} <= set(sailor.support[0][:3])
    assert sailor.support[1][0] not in ("sailor", "sail")


def test_every_chinese_homophone_is_scored(real):
    result = measure_puns("chinesepun", model="none", embedder="none")
    assert (result.rows, len(result.unscored), result.failed) == (524, 528, False)
    assert all(score.meanings[0].lower() in score.row.text.lower() for score in result.sentences)
    assert np.median([score.content_words for score in result.sentences]) > 10
    rare, traditional = (
        measure_puns(one_pun(*pun), model="none", embedder="none").sentences[0].log_odds
        for pun in (("茶几上摆满了杯具", "杯具", "悲剧"), ("茶几上擺滿了杯具", "杯具", "悲劇"))
    )
    assert rare == traditional < np.log((1 + np.exp(13)) / 2)


@pytest.mark.parametrize(
    ("words", "alternatives", "expected"),
    [
        (["", "hare"], ["x", "hair"], Pair("hare", "hair")),
        (["a", "hare", "b"], [None, "hair", "bee"], Pair("hare", "hair", others=1)),
        (["hare"], [None], None),
    ],
)
def test_a_blank_in_a_list_of_words_does_not_shift_the_pairs(words, alternatives, expected):
    frame = pandas.DataFrame({"text": ["a hare"], "pun_word": [words], "alternative": [alternatives]})
    assert pairs_of(RowSample(as_selection(frame)), None, None) == [expected]
