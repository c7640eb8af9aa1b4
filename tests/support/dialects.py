"""How each provider answers a stub's requests, as its docs or its source describe. No hosted one was run."""

import json
import math

from humourkit.prompts import answer_schema, load_taxonomy
from tests.support.stub_server import answer

STANDARD = {
    "model",
    "messages",
    "response_format",
    "logprobs",
    "top_logprobs",
    "temperature",
    "top_p",
    "seed",
}
STANDARD |= {"presence_penalty", "frequency_penalty", "max_tokens"}
SCHEMA = {"response_format": {"json_schema": {"schema": answer_schema(load_taxonomy())}}}


def error(status, message, code=None, headers=None):
    return status, {"error": {"message": message, "code": code}}, headers or {}


def entries(response):
    return response[1]["choices"][0]["logprobs"]["content"]


def counted(response, read, written=50):
    response[1]["usage"] = {"prompt_tokens": read, "completion_tokens": written}
    return response


def tokens_in(body):
    return sum(len(message["content"].encode()) for message in body["messages"]) // 4


def answered(body):
    return counted(answer(SCHEMA), tokens_in(body))


def _described(body):
    """With no schema, a model knows the keys only from the prompt."""
    prompt = body["messages"][0]["content"]
    if "json" not in prompt.lower():
        return error(400, "The messages must contain the word 'json' to use json_object")
    response = answered(body)
    if '"mechanisms": [' not in prompt:
        response[1]["choices"][0]["message"]["content"] = json.dumps({"labels": "a guess at the form"})
    return response


def openai(body):
    reasons = body["model"].startswith("gpt-5")
    known = STANDARD | {"max_completion_tokens"} | ({"reasoning_effort"} if reasons else set())
    if unknown := sorted(body.keys() - known):
        return error(400, f"Unrecognized request arguments supplied: {', '.join(unknown)}")
    if reasons and "max_tokens" in body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if reasons and body.get("reasoning_effort") != "none" and body.get("logprobs"):
        return error(400, "Unsupported parameter: 'logprobs' is not supported with this model.")
    return answered(body)


def deepseek(body):
    if body["response_format"]["type"] != "json_object":
        return error(400, "This response_format type is unavailable now")
    if body.get("thinking") != {"type": "disabled"}:
        return error(400, "Thinking mode does not support logprobs")
    return _described(body)


def dashscope(body):
    if body.get("enable_thinking") is not False:
        return error(400, "parameter.enable_thinking must be set to false for non-streaming calls")
    if body.get("top_logprobs", 0) > 5:
        return error(400, "Range of top_logprobs should be [0, 5]")
    if body["response_format"]["type"] != "json_object":
        return error(400, "This model does not support json_schema")
    return _described(body)


def sglang(body):
    response = answered(body)
    for entry in entries(response):
        scaled = [each["logprob"] / (body["temperature"] or 1) for each in entry["top_logprobs"]]
        for each, logit in zip(entry["top_logprobs"], scaled, strict=True):
            each["logprob"] = logit - math.log(sum(map(math.exp, scaled)))
    return response


def ollama(body, context=4096, keeps=4096):
    response = answered(body)
    if body.get("reasoning_effort") != "none":
        response[1]["choices"][0] |= {
            "message": {"content": "", "reasoning": "Hmm"},
            "finish_reason": "length",
        }
    return counted(response, keeps) if tokens_in(body) > context else response
