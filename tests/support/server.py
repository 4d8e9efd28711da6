"""An OpenAI-compatible server on loopback, whose every response a test can script."""

import json
import os
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GOOD = "ANSWER: TRUE\nCONFIDENCE: 0.75\nREASONING_STEPS: 2"


def completion(text=GOOD, finish="stop", prompt_tokens=None, **message):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": text, **message},
    }
    return {"model": "stand-in", "choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 7}}


def chunks_of(document, with_usage=True, size=9):
    """The completion as a server would stream it."""
    (choice,) = document["choices"]
    head, deltas = {name: value for name, value in document.items() if name not in ("choices", "usage")}, []
    for name, value in choice.get("message", {}).items():
        if name == "tool_calls":
            for index, call in enumerate(value):
                function = call.get("function", {})
                deltas.append({name: [call | {"index": index, "function": function | {"arguments": ""}}]})
                pieces = ({"arguments": piece} for piece in function.get("arguments", ""))
                deltas += [{name: [{"index": index, "function": piece}]} for piece in pieces]
        elif name != "role" and value:
            step = size if isinstance(value, str) else 1
            deltas += [{name: value[at : at + step]} for at in range(0, len(value), step)]
    chunks = [head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks.append(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]})
    return chunks + ([head | {"choices": [], "usage": document.get("usage")}] if with_usage else [])


def events(chunks):
    return [f"data: {json.dumps(chunk)}\n\n" for chunk in chunks]


DONE = "data: [DONE]\n\n"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if server.route:
            return self.send(server.route("POST", self.path, content))
        body = json.loads(content)
        with server.lock:
            server.requests.append(body)
            server.times.append(time.monotonic())
            server.headers.append(self.headers)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        try:
            response = server.respond(body)
        finally:
            with server.lock:
                server.in_flight -= 1
        if server.streams and body.get("stream") and isinstance(response, dict) and response.get("choices"):
            response = iter(["".join([*events(chunks_of(response, "stream_options" in body)), DONE])])
        self.send(response)

    def stream(self, pieces):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for piece in pieces:
            if piece is None:
                return self.send(None)
            self.wfile.write(b"%x\r\n%b\r\n" % (len(piece.encode()), piece.encode()))
        self.wfile.write(b"0\r\n\r\n")

    def send(self, response):
        if isinstance(response, Iterator):
            return self.stream(response)
        if response is None:
            self.close_connection = True
            return
        code, content, *headers = response if isinstance(response, tuple) else (200, response)
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(code)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **dict(*headers),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        if self.server.route:
            return self.send(self.server.route("GET", self.path, b""))
        self.server.requests.append(self.path)
        self.server.headers.append(self.headers)
        self.send(self.server.respond(self.path))

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """`respond` returns a body, a (status, body[, headers]) tuple, or None to drop the connection.

    A completion is streamed if the request asks for that and the server `streams`. An iterator gives a stream's pieces.
    """

    request_queue_size = 256

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.lock = threading.Lock()
        self.requests, self.headers, self.times = [], [], []
        self.route, self.streams = None, True
        self.in_flight = self.most_in_flight = 0
        self.respond = lambda body: completion()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed, and hang up, on purpose."""

    def entry(self, **more):
        return {"provider": "openai", "model": "stand-in", "base_url": self.url, **more}


def by_prompt(body):
    """A reply that depends on the prompt alone, so that any two complete runs agree."""
    prompt = body["messages"][0]["content"]
    number = zlib.crc32(prompt.encode())
    text = f"ANSWER: {'TRUE' if number % 2 else 'FALSE'}\nCONFIDENCE: 0.{number % 97}\nREASONING_STEPS: 1"
    return completion(text, prompt_tokens=len(prompt) // 4)


if __name__ == "__main__":
    print(os.getpid(), flush=True)
    ChatServer(int(sys.argv[1])).serve_forever()
