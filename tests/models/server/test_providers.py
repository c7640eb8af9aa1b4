"""Each provider, on a loopback stub that follows its docs."""

import json
import socketserver
import threading
from itertools import count
from pathlib import Path

import pytest

from humourkit.errors import InputError, ModelError
from humourkit.labelling import open_run, plan_run, run_labelling
from humourkit.models import find_preset, locate
from humourkit.models.server.providers import PROVIDERS
from humourkit.models.token_counts import CutWatch, fewest_tokens, likely_tokens, most_tokens
from humourkit.prompts import instructions_for, load_taxonomy
from tests.support import dialects
from tests.support.dialects import answered, counted, error, tokens_in
from tests.support.made_up import unrelated, write_csv
from tests.support.stub_server import StubServer

JOKES = unrelated(6)
LONG = "".join(unrelated(400))


@pytest.fixture
def label(cli, server):
    write_csv("jokes.csv", [(joke, 1) for joke in JOKES])
    return lambda *more: cli("label run jokes.csv --out run --retries 0", server.options, *more)


def homophones():
    answers = [record.answer for record in open_run("run").records() if record.answer]
    return [(answer.probabilities or {}).get("homophone") for answer in answers]


@pytest.mark.parametrize("name", ["openai", "deepseek", "dashscope", "ollama"])
def test_a_refusal_names_the_provider_that_then_works(label, server, name):
    server.respond = getattr(dialects, name)
    ran = label()
    hint = "ollama" if name == "ollama" else f"Try --provider {name}."
    assert (ran.code, hint in ran.out, "same command" in ran.out) == (1, True, False)
    assert len({json.dumps(sorted(body)) for body in server.requests}) == 1
    server.asked()
    assert (label("--provider", name).code, sorted(server.asked())) == (0, sorted(JOKES))
    assert homophones() == pytest.approx([0.75] * 6)


def test_only_openais_reasoning_models_are_told_not_to_think(label, server):
    server.respond = dialects.openai
    assert label("--provider openai --model gpt-5.2").code == 0
    assert server.requests[0]["reasoning_effort"] == "none"


def test_a_preset_picks_the_provider_and_adds_fields(cli, server):
    server.respond = dialects.deepseek
    preset = f'[models.ds]\nmodel = "m"\nprovider = "deepseek"\nbase_url = "{server.url}"\n'
    Path("humourkit.toml").write_text(f"{preset}request = {{ max_tokens = 999 }}")
    assert cli("label run demo --limit 2 --model ds --out run").code == 0
    assert server.requests[0]["max_tokens"] == 999
    Path("humourkit.toml").write_text(preset)
    assert "request" in cli("label run demo --limit 2 --model ds --out run").err


def test_a_provider_has_an_address_and_an_unknown_one_is_named():
    assert find_preset("qwen3", provider="ollama").base_url == "http://127.0.0.1:11434/v1"
    assert find_preset("local-35b", provider="vllm").base_url is None
    with pytest.raises(InputError, match=r"vllm, sglang, llama\.cpp, ollama"):
        find_preset("m", provider="olama")


@pytest.mark.parametrize("options", ["--provider sglang", "", "--provider vllm"])
def test_sglangs_temperature_is_undone_even_when_it_is_not_named(label, server, options):
    server.respond, server.card = dialects.sglang, {"owned_by": "sglang"}
    assert label("--temperature 0.4", options).code == 0
    assert homophones() == pytest.approx([0.75] * 6)


def test_logprobs_of_unknown_meaning_are_absent_and_counted(label, server):
    server.respond = dialects.deepseek
    result = label("--provider deepseek --temperature 0.7 --json").json
    assert (result["without_probabilities"], result["absent_probabilities"]) == (6, 96)
    assert homophones() == [None] * 6


def test_a_model_is_found_under_its_latest_tag(label, server):
    server.model, server.respond, server.card = "stub:latest", dialects.ollama, {"owned_by": "library"}
    assert (label("--json").json["model"], server.requests[0]["model"]) == ("stub:latest", "stub:latest")


@pytest.mark.parametrize(
    ("provider", "become"),
    [
        ("vllm", lambda server, what: server.card.update(root=what)),
        ("llama.cpp", lambda server, what: server.card.update(meta={"n_params": len(what)})),
        ("llama.cpp", lambda server, what: server.pages.update({"/props": {"model_path": f"{what}.gguf"}})),
        ("sglang", lambda server, what: server.pages.update({"/model_info": {"model_path": what}})),
        (
            "ollama",
            lambda s, what: s.pages.update({"/api/tags": {"models": [{"name": "stub", "digest": what}]}}),
        ),
        ("openai", lambda server, what: setattr(server, "model", what)),
    ],
)
def test_another_model_behind_the_same_name_is_refused(label, server, provider, become):
    server.respond = answered
    become(server, "first")
    assert label("--limit 2 --provider", provider).code == 0
    become(server, "second")
    ran = label("--provider", provider)
    assert (ran.code, "another model behind the same name" in ran.err, len(homophones())) == (2, True, 2)
    become(server, "first")
    assert (label("--provider", provider).code, len(homophones())) == (0, 6)


def test_a_change_of_model_in_the_middle_of_a_run_stops_it(label, server, monkeypatch):
    monkeypatch.setattr("humourkit.models.server.client._SECONDS_BETWEEN_LOOKS", 0)
    server.respond = lambda body: server.card.update(root=str(len(server.requests) > 3)) or answered(body)
    assert (label("--concurrency 1").code, len(homophones())) == (2, 3)


@pytest.mark.parametrize(
    ("options", "context", "keeps", "told"),
    [
        ("", 4096, 4096, False),
        ("--provider ollama", 4096, 4095, False),
        ("--provider ollama", 4096, 2050, False),
        ("--provider ollama", 3000, 3000, True),
    ],
)
def test_a_row_that_the_server_cut_fails_alone(label, server, options, context, keeps, told):
    long = LONG[: (context - 1000) * 3 // 2]
    write_csv("jokes.csv", [(joke, 1) for joke in [*JOKES, long]])
    server.respond = lambda body: dialects.ollama(body | {"reasoning_effort": "none"}, context, keeps)
    server.pages["/api/ps"] = {"models": [{"name": "stub", "context_length": context}] if told else []}
    result = label(options, "--json").json
    assert (result["labelled"], result["rerun_helps"]) == (6, False)
    assert [(f["text"], "cut the prompt" in f["reason"]) for f in result["failures"]] == [(long, True)]


@pytest.mark.parametrize(("options", "read"), [("", 300), ("", 2048), ("--provider ollama", 100)])
def test_a_context_that_holds_no_prompt_stops_the_run(label, server, options, read):
    server.respond = lambda body: counted(answered(body), read)
    ran = label(options)
    assert (ran.code, homophones(), len(server.requests)) == (1, [], 3)
    assert ("OLLAMA_CONTEXT_LENGTH" in ran.out, "same command" in ran.out) == (True, False)


def test_a_real_tokenizers_counts_lie_between_the_bounds_and_show_no_cut(distilgpt2):
    for code in ("zh", "en"):
        prompt = instructions_for(load_taxonomy(), code)
        watch = CutWatch(prompt, "never")
        for text in ("a", "哈" * 300, "-" * 500, "ha " * 200, " " * 99, "😀🐱", LONG[:900], prompt):
            read = len(distilgpt2.tokenizer.encode(text, verbose=False))
            assert fewest_tokens(text) <= read <= most_tokens(text)
            assert not watch.was_cut(text, len(distilgpt2.tokenizer.encode(prompt + text)), 50, None)
    assert likely_tokens(prompt) == pytest.approx(read, rel=0.15)


def test_sustained_rate_limits_are_waited_out(label, server):
    calls = count()
    busy = error(429, "Rate limit reached", "rate_limit_exceeded", {"retry-after-ms": 2})
    server.respond = lambda body: answered(body) if next(calls) % 25 == 24 else busy
    ran = label("--provider openai")
    assert (ran.code, ran.err.count("Waiting for the server's rate limit"), len(homophones())) == (0, 1, 6)


def test_a_rate_limit_of_hours_stops_the_run_with_nothing_failed(label, server):
    server.respond = lambda body: error(
        429, "Daily limit", headers={"retry-after-ms": "", "retry-after": 9000}
    )
    result = label("--provider openai --json").json
    assert ("429" in result["stopped"], result["failures"], result["rerun_helps"]) == (True, [], True)


@pytest.mark.parametrize(
    ("name", "response"),
    [
        ("openai", error(429, "You exceeded your current quota", "insufficient_quota")),
        ("deepseek", error(402, "Insufficient Balance")),
        ("dashscope", error(400, "Access denied", "Arrearage")),
    ],
)
def test_an_empty_account_is_not_waited_for(label, server, name, response):
    server.respond = lambda body: response
    ran = label("--provider", name)
    assert (ran.code, "needs credit" in ran.out, "same command" in ran.out) == (1, True, False)


@pytest.mark.parametrize(
    "response",
    [
        error(400, "Input data may contain inappropriate content.", "data_inspection_failed"),
        error(400, "Content Exists Risk"),
        (200, {"choices": [{"message": {"content": None}, "finish_reason": "content_filter"}]}),
        (200, {"choices": [{"message": {"content": None, "refusal": "I cannot help with that."}}]}),
    ],
)
def test_filtered_rows_never_stop_the_rest(label, server, response):
    write_csv("jokes.csv", [(joke, 1) for joke in unrelated(30)])
    server.respond = lambda body: answered(body) if len(server.requests) > 25 else response
    result = label("--provider dashscope --concurrency 1 --json").json
    assert (result["labelled"], result["stopped"], result["rerun_helps"]) == (5, None, False)
    assert all("content filter" in failure["reason"] for failure in result["failures"])


@pytest.mark.parametrize("name", PROVIDERS)
def test_only_a_hosted_provider_goes_through_a_proxy(label, server, monkeypatch, name):
    with StubServer() as proxy:
        proxy.respond = server.respond = answered
        for variable in ("NO_PROXY", "no_proxy", "ALL_PROXY", "all_proxy", "HTTP_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv("http_proxy", proxy.address)
        assert label("--limit 1 --provider", name).code == 0
    hosted = name in ("openai", "deepseek", "dashscope")
    assert (bool(proxy.headers), bool(server.headers)) == (hosted, not hosted)


@pytest.mark.parametrize("scheme", ["socks", "socks5"])
def test_a_socks_proxy_beside_an_http_one_is_left_unused(label, monkeypatch, scheme):
    with StubServer() as proxy:
        proxy.respond = answered
        for variable in ("NO_PROXY", "no_proxy", "all_proxy", "HTTP_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv("http_proxy", proxy.address)
        monkeypatch.setenv("ALL_PROXY", proxy.address.replace("http", scheme))
        assert (label("--limit 1 --provider openai").code, len(proxy.requests)) == (0, 1)
        proxy.respond = lambda body: None
        assert (
            "must be an HTTP one" in label("--limit 2 --provider openai --json").json["failures"][0]["reason"]
        )


def test_a_socks_proxy_alone_is_named_as_the_cause(label, monkeypatch):
    def refuse(connection, *_):
        connection.recv(1 << 20)
        connection.sendall(b"\x05\xff")

    with socketserver.TCPServer(("127.0.0.1", 0), refuse) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        for variable in ("NO_PROXY", "no_proxy", "all_proxy", "HTTP_PROXY", "http_proxy"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv("ALL_PROXY", f"socks5://me:s3cret@127.0.0.1:{proxy.server_address[1]}")
        ran = label("--limit 1 --provider openai --json")
    assert "must be an HTTP one" in ran.json["failures"][0]["reason"]
    assert (ran.code, "s3cret" in ran.out + ran.err) == (1, False)


def test_a_proxy_that_wants_a_login_is_not_blamed_on_the_provider(label, server):
    server.respond = lambda body: error(407, "Proxy Authentication Required")
    assert "The proxy wants a login" in label("--provider openai --json").json["stopped"]


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("Unsupported value: 'temperature' does not support 0 with this model.", "Try --temperature 1"),
        ("Model Not Exist", "Check --model"),
        ("This model's maximum context length is 512 tokens.", "a longer context"),
        ("request (1300 tokens) exceeds the available context size (512 tokens)", "a longer context"),
    ],
)
def test_a_refusal_of_every_row_stops_the_run_with_advice_that_can_help(label, server, said, advice):
    server.respond = lambda body: error(400, said)
    stopped = label("--provider openai --json").json["stopped"]
    assert (advice in stopped, "--provider" in stopped, len(server.requests)) == (True, False, 3)


def test_a_row_beyond_a_minutes_allowance_fails_alone_and_is_not_waited_for(label, server):
    large = error(429, "Request too large for m on tokens per min", headers={"retry-after": 9000})
    server.respond = lambda body: large if len(server.requests) == 1 else answered(body)
    result = label("--provider openai --json").json
    assert (result["labelled"], len(result["failures"]), result["rerun_helps"]) == (5, 1, False)


def test_a_gateway_that_took_too_long_is_tried_again(label, server):
    late = error(504, "The upstream server took too long to respond", headers={"retry-after-ms": 1})
    server.respond = lambda body: late if len(server.requests) == 1 else answered(body)
    assert label("--retries 1").code == 0


@pytest.mark.parametrize("filler", ["a", "1"])
def test_a_filler_for_a_key_changes_no_answer_and_no_name(label, server, monkeypatch, filler):
    server.respond, server.card = answered, {"root": "llama-3.1"}
    assert label("--limit 2").code == 0
    monkeypatch.setenv("OPENAI_API_KEY", filler)
    assert (label().code, homophones()) == (0, pytest.approx([0.75] * 6))


def test_a_providers_own_key_goes_to_its_own_host_alone(label, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", " meant-for-openai\n")
    openai = PROVIDERS["openai"]
    assert (openai.key(openai.address), openai.key(PROVIDERS["deepseek"].address)) == (
        "meant-for-openai",
        None,
    )
    assert label("--provider openai").code == 0
    assert "meant-for-openai" not in json.dumps(server.headers)
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(ModelError, match="needs a key"):
        locate(find_preset("gpt-4o", provider="openai")).check()


@pytest.mark.parametrize(
    "response",
    [
        error(401, "Incorrect API key provided: sk-s3cr****key"),
        error(400, "Bad header: Bearer sk-s3cret-key"),
        (200, {"choices": [{"message": {"content": "Your key is sk-s3cret-key"}}]}),
    ],
)
def test_no_part_of_a_key_is_shown_or_stored(label, server, monkeypatch, response):
    monkeypatch.setenv("HUMOURKIT_API_KEY", "sk-s3cret-key")
    server.respond = lambda body: response
    ran = label("--provider openai")
    assert (ran.code, "s3cr" in ran.out + ran.err) == (1, False)
    assert not any(b"s3cr" in path.read_bytes() for path in Path("run").iterdir())


def test_a_mangled_key_is_named_but_not_shown(label, monkeypatch):
    monkeypatch.setenv("HUMOURKIT_API_KEY", "sk-s3cret\nkey")
    ran = label()
    assert (ran.code, "HUMOURKIT_API_KEY holds" in ran.err, "s3cret" in ran.err) == (2, True, False)


PRICES = "--provider openai --input-price 100 --output-price 400"


def billed(server):
    return sum(100 * tokens_in(body) + 400 * 50 for body in server.requests) / 1e6


def test_a_dry_run_gives_the_tokens_and_cost_of_what_is_left(label, server):
    server.respond = answered
    whole = label(PRICES, "--dry-run --json").json
    assert (server.headers, f"Cost: about {whole['cost']:.3f}" in label(PRICES, "--dry-run").out) == (
        [],
        True,
    )
    assert label(PRICES, "--limit 3 --json").json["cost"] == pytest.approx(billed(server))
    rest = label(PRICES, "--dry-run --json").json
    assert (rest["cost"], whole["cost"]) == pytest.approx((billed(server), 2 * billed(server)), rel=0.2)
    assert label("--provider openai --dry-run --json").json["cost"] is None


def test_a_run_stops_before_its_cost_limit_and_resumes(label, server):
    write_csv("jokes.csv", [(joke, 1) for joke in unrelated(40)])
    unusable = {"message": {"content": "No."}}

    def respond(body):
        response = answered(body)
        response[1]["choices"][0] |= unusable if len(server.requests) in (3, 4) else {}
        return response

    server.respond = respond
    ran = label(PRICES, "--max-cost 2 --json")
    assert (ran.code, "--max-cost 2" in ran.json["stopped"], ran.json["rerun_helps"]) == (1, True, True)
    assert 1.6 < ran.json["cost"] == pytest.approx(billed(server))
    assert ran.json["cost"] <= 2
    server.respond, _ = answered, server.asked()
    assert (label(PRICES).code, len(server.asked())) == (0, 40 - ran.json["labelled"])


def test_a_request_with_no_reply_is_counted_at_its_most(server):
    server.respond = lambda body: None
    plan = plan_run("demo", "stub", base_url=server.url, input_price=100, output_price=400)
    result = run_labelling(plan, max_cost=1, retries=9)
    assert (len(server.requests), "--max-cost" in result.stopped) == (2, True)


def test_a_limit_that_allows_nothing_or_has_no_price_says_so(label, server):
    ran = label(PRICES, "--max-cost 0.001")
    assert (ran.code, "could cost" in ran.out, "same command" in ran.out, server.requests) == (
        1,
        True,
        False,
        [],
    )
    for options in ("--max-cost 1", "--input-price 1", "--input-price nan --output-price 1"):
        ran = label(options)
        assert (ran.code, "--output-price" in ran.err) == (2, True)
