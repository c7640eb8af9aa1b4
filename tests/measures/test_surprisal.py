import json
from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humourkit.corpora import FileOptions
from humourkit.errors import InputError
from humourkit.measures import load_jokes, measure_surprisal, one_joke, punchline_start
from tests.support.tiny import loss_in_bits, plain_bits, tiny_scorer, tokenizers


def scored(scorer, *text, **options):
    return measure_surprisal(one_joke(*text), scorer, **options).texts[0]


@pytest.fixture(scope="module")
def source_texts(data_dir):
    return list(map(json.loads, (data_dir / "compression-dividend/corpus.jsonl").read_text().splitlines()))


@pytest.mark.parametrize(("bos", "figures"), [(False, [16.15, 0.29]), (True, [15.79, 0.65])])
def test_the_published_garden_path(distilgpt2, source_texts, bos, figures):
    text = scored(distilgpt2, source_texts[0]["setup"] + source_texts[0]["punchline"], bos=bos)
    twist = [token for token in text.tokens if token.in_punchline][:2]
    assert [round(token.bits, 2) for token in twist] == figures
    assert (text.punchline.peak_token, text.tokens[0].bits is None) == (twist[0].text, not bos)


def test_splitting_finds_nearly_all_of_the_sources_boundaries(source_texts):
    whole = [row["setup"] + row["punchline"] for row in source_texts]
    found = [
        punchline_start(text) == len(row["setup"]) + 1 for text, row in zip(whole, source_texts, strict=True)
    ]
    assert sum(found) == 46


@pytest.mark.parametrize("bos", [True, False])
@pytest.mark.parametrize(
    "parts", [("I alphabetised my spices.", "Thyme well spent."), ("钱包瘦了。", "我没有。")]
)
def test_means_equal_the_models_own_loss(distilgpt2, parts, bos):
    text = scored(distilgpt2, *parts, bos=bos)
    opening = [distilgpt2.tokenizer.bos_token_id] * bos
    ids, setup = (opening + distilgpt2.tokenizer(each)["input_ids"] for each in (text.row.text, parts[0]))
    assert text.mean_bits == pytest.approx(loss_in_bits(distilgpt2.network, ids), abs=1e-4)
    assert text.punchline.mean_bits == pytest.approx(
        loss_in_bits(distilgpt2.network, ids, len(setup)), abs=1e-4
    )


@pytest.mark.parametrize(
    "marked",
    [
        "One thing. Another thing! |A third?",
        "Dr. Who met Mr. J. Smith at 10:30, e.g. for $3.50 on http://a.b",
        'He left. |She said so, and "why?" he asked.',
        'She leaned in and said, "|Not today."',
        "A: Hello.\nB: |Go away.",
        "why so sad? |no reason :)",
        "So do I. |Nobody knew... 😀",
        "First line\n|second line",
        "老师问：“作业呢？”小明说：“|在路上。”",
        "“你吃了吗？”“|吃了一惊。”",
        "“几点了？”“|不早了。”他说。",
        "你去哪儿？|去还书。小王回答说。",
        "“谁干的？”|我不知道。",
        "今天很冷!|我穿了3.5件。",
        "只有一句，没有别的。",
        "……！？",
    ],
)
def test_the_punchline_is_the_last_sentence_or_turn(marked):
    assert punchline_start(marked.replace("|", "")) == (marked.index("|") if "|" in marked else None)


def test_a_whole_turn_or_a_clause_can_be_the_punchline():
    text = "甲：你好。乙：不好。我饿了，很饿。"
    endings = [text[punchline_start(text, split) :] for split in ("turn", "sentence", "clause")]
    assert endings == ["不好。我饿了，很饿。", "我饿了，很饿。", "很饿。"]


@settings(max_examples=40)
@given(*[st.text("ab .\n笑话。😀é", min_size=1, max_size=12).filter(str.strip)] * 2)
def test_every_character_and_every_bit_is_counted_once(tiny, setup, punchline):
    text = scored(tiny, setup, punchline)
    assert "".join(token.text for token in text.tokens) == text.row.text
    assert "".join(token.text for token in text.tokens if token.in_punchline) == punchline.strip()
    assert [token.model_tokens for token in text.tokens] == [len(each.encode()) for each in text.row.text]
    assert text.punchline.tokens == len(punchline.strip().encode())
    assert sum(token.bits for token in text.tokens) == pytest.approx(text.mean_bits * text.scored_tokens)


def test_differences_that_no_reader_sees_cost_nothing(tiny):
    assert scored(tiny, "A cafe\u0301.  ", "\xa0So\xa0what").tokens == scored(tiny, "A café. So what").tokens


def test_the_spike_follows_its_definitions(tiny):
    text = scored(tiny, "A set-up.", "And then a twist")
    ids, size = list(text.read.ids), len("And then a twist")
    bits = np.array(plain_bits(tiny.network, ids))
    own, peak = bits[-size:], bits[-size:].argmax()
    assert peak < size - 2
    recovery = next(step for step, cost in enumerate(own[peak + 1 :], 1) if cost <= bits[:-size].mean())
    damage = own.mean() - np.mean(plain_bits(tiny.network, ids[:1] + ids[-size:]))
    found = text.punchline
    assert [found.peak_bits, found.sharpness, found.recovery, found.context_damage] == pytest.approx(
        [own[peak], own[peak] / own[peak + 1 :].mean(), recovery, damage], abs=1e-4
    )
    last = scored(tiny, "A set-up.", "x").punchline
    assert (last.sharpness, last.recovery) == (None, None)


def test_a_token_across_the_boundary_is_declared_or_refused():
    scorer = tiny_scorer(whole=["。他", "吃饭"])
    result = measure_surprisal(one_joke("我来了。他走了。"), scorer)
    assert (result.texts[0].punchline.borrowed, result.texts[0].punchline.tokens) == ("。", 1 + 9)
    assert "also holds the punctuation" in " ".join(result.notes)
    with pytest.raises(InputError, match="'吃饭', spans the set-up and the punchline"):
        scored(scorer, "我想吃", "饭了")


def test_a_model_with_no_bos_leaves_the_first_character_unscored():
    scorer = tiny_scorer(bos=False)
    result = measure_surprisal(one_joke("笑了。No"), scorer)
    (text,) = result.texts
    assert (result.bos, text.tokens[0].bits, text.scored_tokens) == (False, None, 10)
    assert "has no BOS" in result.notes[0]
    assert text.mean_bits == pytest.approx(loss_in_bits(scorer.network, text.read.ids), abs=1e-4)
    alone = plain_bits(scorer.network, text.read.ids[-2:])[0]
    assert text.punchline.context_damage == pytest.approx(text.tokens[-1].bits - alone, abs=1e-4)
    with pytest.raises(InputError, match="one token"):
        scored(scorer, "a")


def test_a_special_tokens_name_is_only_text(tiny):
    assert scored(tiny, "a<s>b").scored_tokens == 5


@pytest.mark.parametrize("unknown", [None, "<s>"])
def test_a_character_that_the_model_cannot_spell_is_refused(unknown):
    scorer = tiny_scorer()
    scorer.tokenizer.backend_tokenizer.model = tokenizers.models.BPE(
        {"<s>": 0, "a": 1}, [], unk_token=unknown
    )
    scorer.tokenizer.unk_token = unknown
    with pytest.raises(InputError, match="no token for"):
        scored(scorer, "aba")


def test_scores_join_back_and_a_long_row_fails_alone(cli, tiny_folder):
    texts = ["x" * 399, "x" * 400, "", "=1+1 is a sum. <script>\x1b[2J ::error::x", "One line"]
    pandas.DataFrame({"id": ["007", "7", "7", "a", "b"], "text": texts}).to_csv("jokes.csv", index=False)
    ran = cli("measure surprisal jokes.csv --out s.csv --tokens t.jsonl --plot p.html --model", tiny_folder)
    assert ran.code == 1
    assert "longer than the model's context of 400" in ran.out
    assert "did not separate jokes from prose" in ran.out
    table = pandas.read_csv("s.csv", dtype={"id": str})
    assert (list(table.id), list(table.row)) == (["007", "7", "7", "a", "b"], [1, 2, 3, 4, 5])
    assert list(table.text_bits.isna()) == list(table.unscored.notna()) == [False, True, True, False, False]
    assert list(table.punchline_bits.notna()) == [False, False, False, True, False]
    assert table.text[3].startswith("'=")
    tokens = pandas.read_json("t.jsonl", lines=True)
    assert list(tokens.groupby("row").bits.mean()) == pytest.approx(list(table.text_bits.dropna()))
    assert "<script>" not in Path("p.html").read_text("utf-8")


def test_one_text_gives_its_tokens_as_json(cli, tiny_folder):
    document = cli("measure surprisal --text Hi --no-bos --json --model", tiny_folder).json
    assert [(token["text"], token["bits"] is None) for token in document["tokens"]] == [
        ("H", True),
        ("i", False),
    ]
    assert "bos:no" in document["signature"]
    assert "\x1b" not in cli("measure surprisal --text a\x1b[2J --model", tiny_folder).out


def test_columns_give_the_boundary_and_a_frame_keeps_its_index(tiny):
    frame = pandas.DataFrame(
        {"Set-up": ["One. Two", "问", None], "Punchline": ["three. Four", "答", "x"]}, [9, 8, 7]
    )
    table = measure_surprisal(frame, tiny).table.to_pandas()
    assert list(table.index) == [9, 8, 7]
    assert list(table.text) == ["One. Two three. Four", "问答", "x"]
    assert list(table.punchline.fillna("")) == ["three. Four", "答", ""]
    named = load_jokes(frame.set_axis(["q", "a"], axis=1), setup_column="q", punchline_column="a")
    joined = load_jokes(frame.set_axis(["q", "a"], axis=1), options=FileOptions("q+a"))
    assert named.items[0].punchline == joined.items[0].punchline == "three. Four"


def test_a_limit_samples_across_parts_and_keeps_each_rows_name(tiny):
    whole = {(joke.row.part, joke.row.number): joke.text for joke in load_jokes("demo").items}
    table = measure_surprisal(load_jokes("demo", limit=30), tiny).table.to_pandas()
    assert (len(table), set(table.part)) == (30, {"demo/train", "demo/test"})
    assert [whole[key] for key in zip(table.part, table.row, strict=True)] == list(table.text)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("surprisal", "either a corpus or one text"),
        ("surprisal j.csv --text x", "either a corpus or one text"),
        ("surprisal j.csv --out j.csv --overwrite", "never overwritten"),
        ("surprisal j.csv --out a.csv --tokens a.csv", "name one file"),
        ("surprisal j.csv --out a.txt", "cannot hold"),
        ("surprisal j.csv --plot a.png", "HTML"),
        ("surprisal j.csv --setup-column text", "both --setup-column and --punchline-column"),
        ("surprisal j.csv --setup-column a --punchline-column b", "Cannot join --setup-column"),
        ("surprisal j.csv --split word", "--split must be"),
        ("surprisal j.csv --limit 0", "--limit must be"),
        ("surprisal j.csv --dtype int8", "--dtype must be"),
        ("surprisal j.csv --model ./absent", "Cannot load the model"),
        ("surprisal j.csv --model rules", "not probabilities"),
        ("frames j.csv --frame shouty", "no frame 'shouty'"),
        ("frames j.csv --frames-file j.csv", "not valid TOML"),
        ("frames j.csv --control memo", "no group or corpus"),
        ("frames --language fr", "en or zh"),
        ("puns --text x --word x --alternative y --device cpu", "go with --model"),
        ("puns j.csv", "--word-column"),
        ("puns --text x --word x", "go together"),
    ],
)
def test_bad_input_is_named_before_any_model_loads(cli, command, message):
    Path("j.csv").write_text("text\nOne. Two.\n")
    ran = cli(f"measure {command}")
    assert ran.code == 2
    assert message in ran.err
    assert Path("j.csv").read_text() == "text\nOne. Two.\n"
