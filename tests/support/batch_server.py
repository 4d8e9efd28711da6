"""The Batch API, as OpenAI documents it, on top of the stand-in chat server."""

import json
from urllib.parse import parse_qs, urlsplit

from support.server import completion


class BatchApi:
    """`outcome` gives a request's (status, body), or None to leave it undone. Pages hold one batch each."""

    def __init__(self, server):
        self.files, self.batches = {}, []
        self.state, self.outcome = "completed", lambda body: (200, completion(prompt_tokens=10))
        server.route = self.route

    @property
    def submitted(self):
        return [line for batch in self.batches for line in self.files[batch["input_file_id"]]]

    def route(self, method, target, content):
        path = urlsplit(target).path.removeprefix("/v1")
        if (method, path) == ("POST", "/files"):
            assert b'name="purpose"\r\n\r\nbatch' in content
            name = f"file-{len(self.files)}"
            self.files[name] = [json.loads(line) for line in content.splitlines() if line.startswith(b"{")]
            return {"id": name}
        if (method, path) == ("POST", "/batches"):
            self.batches.append({**json.loads(content), "id": f"batch_{len(self.batches)}", "status": "validating"})
            return self.batches[-1]
        if path == "/batches":
            after = parse_qs(urlsplit(target).query).get("after", ["batch_-1"])[0]
            rest = self.batches[int(after.split("_")[1]) + 1 :]
            return {"data": rest[:1], "has_more": len(rest) > 1}
        if path.startswith("/batches/"):
            return self._status(self.batches[int(path.split("_")[1])])
        if path.endswith("/content"):
            return "".join(json.dumps(line) + "\n" for line in self.files[path.split("/")[2]])
        raise AssertionError(f"A batch run called {method} {target}")

    def _status(self, batch):
        if self.state not in ("completed", "expired"):
            return batch | {"status": self.state, "errors": {"data": [{"message": "no such model"}]}}
        good, bad = [], []
        for line in reversed(self.files[batch["input_file_id"]]):
            outcome = self.outcome(line["body"])
            response = outcome and {"status_code": outcome[0], "body": outcome[1]}
            entry = {"custom_id": line["custom_id"], "response": response, "error": None if outcome else {"code": "x"}}
            (good if outcome and outcome[0] == 200 else bad).append(entry)
        self.files |= {f"out-{batch['id']}": good, f"err-{batch['id']}": bad}
        files = {
            "output_file_id": f"out-{batch['id']}" if good else None,
            "error_file_id": f"err-{batch['id']}" if bad else None,
        }
        return batch | files | {"status": self.state, "request_counts": {"completed": len(good), "failed": len(bad)}}
