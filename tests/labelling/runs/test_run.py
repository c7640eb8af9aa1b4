import asyncio
import json
import math
import signal
import sqlite3
import threading
from contextlib import closing
from itertools import count
from pathlib import Path

import pandas
import pytest

from humourkit.corpora import load
from humourkit.labelling import open_run, plan_run, run_labelling
from humourkit.labelling.labellers.chat.reader import AnswerReader
from humourkit.models.server.replies import read_completion
from humourkit.prompts import answer_schema, load_taxonomy
from tests.support.made_up import HOSTILE, unrelated, write_csv
from tests.support.processes import free_port, start, wait_until
from tests.support.stub_server import StubServer, answer, completion, token

JOKES = unrelated(10)


@pytest.fixture
def label(cli, server):
    write_csv("jokes.csv", [(joke, 1) for joke in JOKES])
    return lambda *more: cli("label run jokes.csv --out run --retries 0", server.options, *more)


def records():
    return list(open_run("run").records())


def failing_on(jokes, response):
    return lambda body: response if body["messages"][-1]["content"] in jokes else answer(body)


def test_each_row_gets_labels_and_probabilities(label, server):
    ran = label("--json")
    assert (ran.code, ran.json["labelled"], ran.json["cache_hit_rate"]) == (0, 10, 0.8)
    assert "reconstruction" in ran.json["signature"]
    assert "10/10" in ran.err
    found = records()[0].answer
    assert (found.primary, found.further, found.bonuses) == ("misunderstanding", ("irony",), ("homophone",))
    assert (
        found.primary_probabilities["misunderstanding"],
        found.primary_probabilities["none"],
    ) == pytest.approx((0.75, 0.25))
    assert (
        len(found.probabilities),
        found.probabilities["homophone"],
        found.probabilities["rhyme"],
    ) == pytest.approx((16, 0.75, 0.125))
    body = server.requests[0]
    assert body["response_format"]["json_schema"]["schema"] == answer_schema(load_taxonomy())
    assert body["chat_template_kwargs"] == {"enable_thinking": False}
    assert body.keys() >= {"temperature", "top_p", "top_k", "repetition_penalty", "seed", "max_tokens"}
    assert len({body["messages"][0]["content"] for body in server.requests}) == 1


def test_probabilities_survive_other_tokenisers():
    taxonomy = load_taxonomy()
    pieces = [token('{ "mechanisms" :[')]
    for lead in ("", ",", ","):
        pieces += [token(lead), token('"B', **{'"B': 0.3, '"A': 0.1, ' "A': 0.1, '"': 0.5}), token('"')]
    pieces.append(token("]"))
    for bonus in taxonomy.bonuses:
        pieces += [
            token(f',"{bonus.id}'),
            token('":f', **{'":f': 0.2, '":true': 0.2, '":the': 0.6}),
            token("alse"),
        ]
    pieces.append(token("}"))
    document = completion("".join(piece["token"] for piece in pieces), tokens=pieces)[1]
    found = AnswerReader(taxonomy).read(read_completion(json.dumps(document).encode())[0])
    assert (found.labels, found.primary_probabilities["misunderstanding"]) == (
        ("misunderstanding",),
        pytest.approx(0.6),
    )
    assert found.probabilities["misdirection"] == pytest.approx(1 - 0.6**3)
    assert [found.probabilities[bonus.id] for bonus in taxonomy.bonuses] == pytest.approx([0.5] * 6)


def test_a_logprob_of_minus_infinity_is_a_probability_of_0(label, server):
    def respond(body):
        status, document = answer(body)
        for piece in document["choices"][0]["logprobs"]["content"]:
            piece["top_logprobs"].append({"token": "A", "logprob": -math.inf})
        return status, document

    server.respond = respond
    assert (label().code, records()[0].answer.primary_probabilities["misdirection"]) == (0, 0)


def test_what_follows_none_is_ignored(label, server):
    server.respond = lambda body: answer(body, "N", further="F")
    label()
    assert (records()[0].answer.mechanisms, records()[0].answer.probabilities["irony"]) == ((), 0)


def test_without_logprobs_probabilities_are_absent(label, server):
    server.respond = lambda body: answer(body, "N", (), logprobs=False)
    assert "10 new answers came with no probabilities" in label("--top-logprobs 0").out
    assert "logprobs" not in server.requests[0]
    assert {
        (r.answer.primary, r.answer.probabilities, r.answer.primary_probabilities) for r in records()
    } == {("none", None, None)}


def test_requests_are_concurrent(label, server):
    together, calls = threading.Barrier(3, timeout=20), count()
    server.respond = lambda body: (next(calls) and together.wait(), answer(body))[1]
    assert label("--concurrency 3").code == 0


def test_raw_text_is_asked_once_and_an_added_row_alone(label, server):
    rows = [(text, 1) for text in ("Ａ，b\n c", "Ａ，b\n c", "a,b c", " ")]
    write_csv("jokes.csv", rows)
    assert "Left out 1 row with no text" in label().out
    assert sorted(server.asked()) == ["a,b c", "Ａ，b\n c"]
    assert (label().code, server.asked()) == (0, [])
    write_csv("jokes.csv", [("新的一行", 1), *rows])
    assert (label().code, server.asked()) == (0, ["新的一行"])
    assert [record.row.text for record in records()] == ["新的一行", "Ａ，b\n c", "Ａ，b\n c", "a,b c"]


def test_a_file_with_no_text_is_an_error(label):
    write_csv("jokes.csv", [("", 1), (" ", 2)])
    assert "is blank in 2 of 2 rows" in label().err
    for ran in (label("--text-column text"), label("--text-column text --dry-run")):
        assert (ran.code, "No row has any text" in ran.err) == (2, True)


def test_one_file_by_two_paths_is_one_part(label, cli, server):
    label()
    assert cli("label run --out run", Path("jokes.csv").resolve(), server.options).code == 0
    assert (len(records()), len(server.asked())) == (10, 10)


def test_when_the_server_dies_the_rerun_sends_only_the_rest(label, server):
    server.respond = failing_on(JOKES[5:], None)
    ran = label("--json")
    assert (ran.code, ran.json["labelled"], len(ran.json["failures"])) == (1, 5, 5)
    server.respond, _ = answer, server.asked()
    assert (label().code, sorted(server.asked())) == (0, sorted(JOKES[5:]))
    assert {record.status for record in records()} == {"labelled"}


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_run_keeps_its_answers_and_excludes_a_second(label, server, stop, code):
    release = threading.Event()
    server.respond = lambda body: answer(body) if len(server.requests) < 7 else release.wait(60) and None
    with start(f"label run jokes.csv --out run --concurrency 1 {server.options}") as process:
        wait_until(lambda: len(server.requests) == 7)
        assert "Another process is labelling" in label().err
        process.send_signal(stop)
        assert (process.wait(30), "Traceback" in process.stderr.read()) == (code, False)
    release.set()
    server.respond, answered = answer, server.asked()[:6]
    assert (label().code, sorted(answered + server.asked())) == (0, sorted(JOKES))


def test_the_first_answers_are_a_fair_sample_of_a_sorted_corpus(label, server):
    jokes = [f"第{number}个笑话" for number in range(200)]
    write_csv("jokes.csv", [(joke, 1) for joke in jokes])
    label("--concurrency 1")
    assert 15 <= len(set(server.asked()[:50]) & set(jokes[100:])) <= 35


def test_another_prompt_or_temperature_reuses_nothing(label, cli, server):
    label()
    Path("mine.toml").write_text(load_taxonomy().toml.replace("不要勉强", "不必勉强"), "utf-8")
    for change, name in (
        ("--taxonomy mine.toml", "prompt"),
        ("--temperature 0.1", "temperature"),
        ("--seed 1", "seed"),
    ):
        ran = label(change)
        assert (ran.code, f"another {name}," in ran.err) == (2, True)
    server.asked()
    for change in ("", "--taxonomy mine.toml", "--temperature 0.1"):
        assert (cli("label run jokes.csv", server.options, change).code, len(server.asked())) == (0, 10)
    assert (cli("label run jokes.csv --concurrency 2 --retries 9", server.options).code, server.asked()) == (
        0,
        [],
    )


def test_three_samples_all_survive_a_resume(label, server):
    write_csv("jokes.csv", [(JOKES[0], 1)])
    letters = iter("ABA")
    server.respond = lambda body: answer(body, next(letters))
    assert (
        label("--samples 2 --concurrency 1").code
        == label("--samples 3").code
        == label("--samples 3").code
        == 0
    )
    assert [(r.sample, r.answer.primary) for r in records()] == [
        (1, "misdirection"),
        (2, "misunderstanding"),
        (3, "misdirection"),
    ]
    assert len({body["seed"] for body in server.requests}) == 3
    assert {body["temperature"] for body in server.requests} == {0.7}


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (completion('{"homophone": true, \ud83d', "length"), "cut off at the token limit"),
        (completion(None), "empty"),
        (completion('{"mechanisms": ["Z"]}'), "ignoring the JSON schema"),
        ((200, {"unexpected": 1}), "not a chat completion"),
        ((400, {"error": {"message": "maximum context length is 4096"}}), "HTTP 400: maximum context length"),
        ((503, {}), "HTTP 503"),
    ],
)
def test_a_bad_reply_is_a_failure_never_no_mechanism(label, server, response, reason):
    server.respond = failing_on(JOKES[:1], response)
    ran = label()
    assert (ran.code, reason in ran.out) == (1, True)
    assert [(r.status, r.answer is None) for r in records()] == [("failed", True)] + [("labelled", False)] * 9


def test_prose_with_http_200_stops_the_run_early(label, server):
    server.respond = lambda body: completion("What a funny joke!")
    ran = label()
    assert (ran.code, len(server.asked())) == (1, 3)
    assert "Stopped early" in ran.out
    assert "ignoring the JSON schema" in ran.out


def test_rows_that_always_fail_do_not_block_the_others(label, server):
    server.respond = failing_on(JOKES[:3], completion("", "length"))
    label()
    assert label("--json").json["labelled"] == 7


def test_busy_and_failing_servers_are_retried(label, server):
    statuses = iter([429, 500])
    server.respond = lambda body: (status, {}) if (status := next(statuses, None)) else answer(body)
    assert (label("--retries 2").code, len(server.asked())) == (0, 12)


def test_a_limit_is_a_seeded_sample_that_grows(cli, server):
    write_csv("jokes.csv", [(joke, 1) for joke in unrelated(200)])
    command = f"label run jokes.csv {server.options} --limit"
    first = (cli(command, "10"), server.asked())[1]
    assert len(first) == 10
    assert set(first) != set(unrelated(200)[:10])
    assert (cli(command, "15").code, len(server.asked())) == (0, 5)
    assert set((cli(command, "10 --seed 1"), server.asked())[1]) != set(first)


def test_a_dry_run_shows_the_exact_prompt_and_sends_nothing(label, server):
    preview = label("--dry-run --json").json
    assert (preview["requests"], server.requests, Path("run").exists()) == (10, [], False)
    assert preview["messages"][0]["content"] in label("--dry-run").out
    label()
    assert server.requests[0]["messages"] == preview["messages"]


@pytest.mark.parametrize("where", ["jokes.csv", "evaluated.csv"])
def test_on_a_leak_nothing_is_sent(label, server, where):
    Path("humourkit.toml").write_text('evaluated = ["evaluated.csv"]')
    write_csv("evaluated.csv", [(JOKES[0], 1)])
    write_csv(where, [(load_taxonomy().mechanisms[2].example, 1)])
    ran = label()
    assert (ran.code, f"{where}#1" in ran.out, server.headers, Path("run").exists()) == (1, True, [], False)


def test_one_file_may_be_labelled_and_evaluated_with_other_columns(label):
    Path("humourkit.toml").write_text('evaluated = ["jokes.csv"]')
    write_csv("jokes.csv", [(JOKES[0], 1, JOKES[1])], ("text", "label", "other"))
    assert label("--label-column none").code == label("--text-column other").code == 0
    write_csv("jokes.csv", [(load_taxonomy().mechanisms[2].example, 1, JOKES[1])], ("text", "label", "other"))
    assert label("--text-column other").code == 1


def test_an_evaluated_corpus_that_is_missing_stops_the_run(label, server):
    Path("humourkit.toml").write_text('evaluated = ["chinesepun"]')
    assert (label().code, server.headers) == (2, [])


def test_text_goes_only_to_the_chosen_address(label, server, monkeypatch):
    with StubServer() as other:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, other.address)
        for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
            monkeypatch.setenv(name, "meant-for-elsewhere")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: meant-for-elsewhere")
        server.respond = failing_on(JOKES[:1], (307, {}, {"Location": f"{other.url}/chat/completions"}))
        assert label("--json").json["labelled"] == 9
        assert other.headers == []
    assert "meant-for-elsewhere" not in json.dumps(server.headers)


def test_a_key_is_sent_but_never_stored(label, server, monkeypatch):
    monkeypatch.setenv("HUMOURKIT_API_KEY", "s3cret-key")
    server.respond = failing_on(JOKES[:1], (401, {"error": {"message": "bad key s3cret-key"}}))
    assert "s3cret-key" not in label().out
    assert server.headers[-1]["Authorization"] == "Bearer s3cret-key"
    assert not any(b"s3cret-key" in path.read_bytes() for path in Path("run").iterdir())


def test_a_wrong_model_or_address_is_named(label):
    assert "serves stub, not other" in label("--model other").err
    assert "Nothing answers at" in label(f"--base-url http://127.0.0.1:{free_port()}/v1").err
    assert "is not a server's address" in label("--base-url 127.0.0.1:1").err


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_export_has_a_record_for_each_row_and_sample(label, cli, server, suffix):
    write_csv("jokes.csv", [(text, 1) for text in HOSTILE])
    server.respond = failing_on(HOSTILE[-1:], completion(None))
    label("--samples 2")
    assert (
        cli(f"label export run --out labels.{suffix} --json").json.items()
        >= {"labelled": 8, "failed": 2}.items()
    )
    exported = load(f"labels.{suffix}", label_column="primary")
    marked = ["'" + text if suffix == "csv" and text[0] in "=+-@" else text for text in HOSTILE]
    assert exported.texts == tuple(text for text in marked for _ in "12")
    assert exported.labels == ("misunderstanding",) * 8 + (None,) * 2
    assert float(exported.table.columns["p_homophone"][0]) == pytest.approx(0.75)


def test_a_newer_format_is_refused_not_misread(label, cli):
    label()
    with closing(sqlite3.connect("run/run.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "Upgrade" in label().err
    assert "is not a labelling run" in cli("label export . --out a.csv").err


def test_python_works_inside_a_running_event_loop(server):
    async def notebook_cell():
        return run_labelling(
            plan_run(pandas.DataFrame({"text": JOKES}), "stub", base_url=server.address, out="run")
        )

    assert asyncio.run(notebook_cell()).complete
    assert open_run("run").to_pandas()["primary_name"].tolist() == ["误会曲解"] * 10


def test_the_default_corpora(real, cli, server):
    result = cli("label run --limit 30 --json --out run", server.options).json
    assert {record.row.part for record in records()} | set(result["missing"]) == {
        "ccl2019/task2/train",
        "ccl2019/task2/test",
        "chinesepun",
    }
