"""An OpenAI-compatible server on loopback, whose answers are synthetic. Run as a script, it poses as vLLM."""

import json
import math
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def token(text, **alternatives):
    top = [{"token": name, "logprob": math.log(p)} for name, p in alternatives.items()]
    return {"token": text, "logprob": 0.0, "top_logprobs": top}


def completion(content, finish_reason="stop", tokens=None):
    choice = {
        "message": {"content": content},
        "finish_reason": finish_reason,
        "logprobs": tokens and {"content": tokens},
    }
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 80}}
    return 200, {"choices": [choice], "usage": usage}


def answer(body, primary="B", present=("homophone",), logprobs=True, further="F"):
    tokens = [token("{")]
    for key in list(body["response_format"]["json_schema"]["schema"]["properties"])[:-1]:
        p = 0.75 if key in present else 0.125
        tokens += [
            token(f'"{key}":'),
            token(f" {json.dumps(p > 0.5)}", **{" true": p, " false": 1 - p}),
            token(", "),
        ]
    for lead, code in zip(('"mechanisms": ["', '", "', '", "'), (primary, further, "N"), strict=True):
        tokens += [token(lead), token(code, **{"N": 0.2, "Sure": 0.2, code: 0.6})]
    tokens.append(token('"]}'))
    return completion("".join(t["token"] for t in tokens), tokens=tokens if logprobs else None)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append({name.title(): value for name, value in self.headers.items()})
        pages = {"/v1/models": {"data": [{"id": self.server.model, **self.server.card}]}, **self.server.pages}
        self.reply(200 if self.path in pages else 404, pages.get(self.path, {}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.headers.append({name.title(): value for name, value in self.headers.items()})
        self.server.requests.append(body)
        if response := self.server.respond(body):
            status, document, *headers = response
            self.reply(status, {"model": self.server.model, **document}, *headers)

    def reply(self, status, document, headers=None):
        content = json.dumps(document).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "retry-after-ms": 1,
            **(headers or {}),
        }.items():
            self.send_header(name, value)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Loopback(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, handler, port=0):
        super().__init__(("127.0.0.1", port), handler)
        self.address = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # Some tests kill the client.
            super().handle_error(request, client_address)


class StubServer(Loopback):
    def __init__(self, port=0, model="stub"):
        super().__init__(Handler, port)
        self.model, self.respond, self.requests, self.headers = model, answer, [], []
        self.card, self.pages = {}, {}
        self.url = f"{self.address}/v1"
        self.options = f"--model {model} --base-url {self.url}"

    def asked(self):
        """The jokes sent since the last call."""
        jokes, self.requests = [body["messages"][-1]["content"] for body in self.requests], []
        return jokes


if __name__ == "__main__":
    options = dict(zip(sys.argv[1:], sys.argv[2:], strict=False))
    Path("launched.json").write_text(
        json.dumps({"pid": os.getpid(), "argv": sys.argv, "env": dict(os.environ)})
    )
    if "--crash" in sys.argv:
        sys.exit("ValueError: not enough memory")
    stub = StubServer(int(options["--port"]), options["--model"])
    if "--hang" in sys.argv:
        stub.respond = lambda body: Path("asked").touch() or threading.Event().wait(60)
    stub.serve_forever()
