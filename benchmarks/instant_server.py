"""A server that answers at once with synthetic labels, so that only the client is timed."""

import json
import re
import sys
from functools import cache

from aiohttp import web


def example(schema: dict) -> object:
    if schema["type"] == "object":
        return {key: example(value) for key, value in schema["properties"].items()}
    if schema["type"] == "array":
        return [example(schema["items"])] * schema.get("minItems", 1)
    return (
        schema["enum"][0]
        if "enum" in schema
        else {"boolean": True, "integer": 1, "string": "a"}[schema["type"]]
    )


@cache
def completion(content: str, alternatives: int, read: int) -> bytes:
    """As large as vLLM's, in which every token has its alternatives, each with its bytes."""

    def entry(text: str, logprob: float) -> dict:
        return {"token": text, "logprob": logprob, "bytes": list(text.encode())}

    others = [entry(text, -3.123456789012345) for text in [" false", *"BCDEFGHIJN", *["filler"] * 8]]
    tokens = [
        {**entry(piece, -0.5), "top_logprobs": [entry(piece, -0.5), *others][:alternatives]}
        for piece in re.findall(r" ?[A-Za-z]{1,5}| ?[^A-Za-z ]+", content)
    ]
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content},
        "finish_reason": "stop",
        "logprobs": {"content": tokens} if alternatives else None,
    }
    usage = {"prompt_tokens": read, "completion_tokens": len(tokens), "total_tokens": read + len(tokens)}
    document = {"id": "1", "object": "chat.completion", "created": 0, "model": "instant"}
    return json.dumps({**document, "choices": [choice], "usage": usage}).encode()


async def chat(request: web.Request) -> web.Response:
    body = json.loads(await request.read())
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {"type": "string"})
    read = sum(len(message["content"]) for message in body["messages"]) // 50 * 40  # Rounded, to be cached.
    reply = completion(json.dumps(example(schema)), body.get("top_logprobs", 0), read)
    return web.Response(body=reply, content_type="application/json")


async def models(_: web.Request) -> web.Response:
    return web.json_response({"data": [{"id": "instant", "owned_by": "vllm"}]})


if __name__ == "__main__":
    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", chat), web.get("/v1/models", models)])
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), print=None, access_log=None)
