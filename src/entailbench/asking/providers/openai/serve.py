"""Runs the user's own model server for the length of one job."""

import os
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from entailbench.asking.providers.openai.config import without_key
from entailbench.core.errors import UserError
from entailbench.core.progress import log

SECONDS_TO_STOP = 20
# This script ends the server's process group when its input closes, which happens even if this job is killed.
_GUARD = f"""trap '' INT TERM; read -r _; kill -TERM -- "-$1" 2>/dev/null
for _ in $(seq {SECONDS_TO_STOP * 10}); do kill -0 -- "-$1" 2>/dev/null || exit 0; sleep 0.1; done
kill -KILL -- "-$1" 2>/dev/null"""


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _is_ready(url: str) -> bool:
    with requests.Session() as session, suppress(requests.RequestException):
        session.trust_env = False  # A cluster's proxy cannot reach this node's loopback.
        return session.get(f"{url}/models", timeout=5, allow_redirects=False).status_code < 500
    return False


@contextmanager
def served(name: str, command: str, seconds: float, output: Path, key: str | None = None) -> Iterator[str]:
    """Starts the server, yields its base URL once it answers, and then stops it. Its log goes to `output`."""
    port = _free_port()
    url = f"http://127.0.0.1:{port}/v1"
    no_proxy = os.environ.get("no_proxy", os.environ.get("NO_PROXY"))
    os.environ["no_proxy"] = f"127.0.0.1,{no_proxy}" if no_proxy else "127.0.0.1"
    output.parent.mkdir(parents=True, exist_ok=True)
    server = subprocess.Popen(
        ["bash", "-c", command.replace("{port}", str(port))],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )

    def copy_output() -> None:
        assert server.stdout is not None
        with server.stdout, output.open("w", encoding="utf-8", buffering=1) as file:
            for line in server.stdout:
                file.write(without_key(key, line.decode(errors="replace")))

    copier = threading.Thread(target=copy_output, daemon=True)
    copier.start()
    guard = subprocess.Popen(
        ["bash", "-c", _GUARD, "guard", str(server.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        log.info("Starting the server on port %d; its output is in %s", port, output)
        deadline = time.monotonic() + seconds
        while not _is_ready(url):
            if server.poll() is not None:
                raise UserError(
                    f"models.{name}: the `serve` command ended with code {server.returncode} before it answered. "
                    f"Its output is in {output}. It must stay in the foreground."
                )
            if time.monotonic() > deadline:
                raise UserError(
                    f"models.{name}: the server did not answer at {url} within `serve_seconds`, {seconds:g}. "
                    f"Its output is in {output}. Raise the limit if it was still loading."
                )
            time.sleep(0.2)
        yield url
    finally:
        assert guard.stdin is not None
        guard.stdin.close()
        server.wait()
        guard.wait()
        copier.join(5)
