"""An OpenAI-compatible server on loopback, whose every response a test can script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GOOD = "ANSWER: TRUE\nCONFIDENCE: 0.75\nREASONING_STEPS: 2"


def completion(text=GOOD, finish="stop", prompt_tokens=None, **message):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": text, **message},
    }
    return {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 7}}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(body)
            server.headers.append(self.headers)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        try:
            response = server.respond(body)
        finally:
            with server.lock:
                server.in_flight -= 1
        self.send(response)

    def send(self, response):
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
        self.server.requests.append(self.path)
        self.send(self.server.respond(self.path))

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """`respond` returns a body, a (status, body[, headers]) tuple, or None to drop the connection."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.lock = threading.Lock()
        self.requests, self.headers = [], []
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
