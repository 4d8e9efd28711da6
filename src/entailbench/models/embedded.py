"""Runs a Hugging Face model in this process, on the CPU, with its reply's format held by a grammar."""

import json
import os
import re
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from entailbench.errors import UserError
from entailbench.models.config import Embedded
from entailbench.parsing.answers import VERDICT
from entailbench.progress import log
from entailbench.replies import OK, TOO_LONG, TRUNCATED, Keep, Reply, Request
from entailbench.tables import Row

MOST_TOKENS = 1024
_FILES = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]


def grammar(item: Row, mode: str) -> str:
    answer_type, spellings = item["answer_type"], item["spellings"]
    if answer_type == "text":
        return r"([^\n]{1,160}\n){1,10}"
    one = "(" + "|".join(re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", name) for name in spellings) + ")"
    answer = f"{one}(, {one}){{0,{max(len(spellings) - 1, 0)}}}" if answer_type == "set" else one
    reasoning = r"([^\n]{1,240}\n){1,6}" if mode == "cot" else ""
    if item["reply_form"] == VERDICT:
        return f"{reasoning}FINAL_ANSWER: {answer}" if reasoning else answer
    return rf"{reasoning}ANSWER: {answer}\nCONFIDENCE: (0\.[0-9]|1\.0)\nREASONING_STEPS: [0-9]{{1,2}}"


class NotDownloaded(UserError):
    def __init__(self, name: str, model: str, cause: str) -> None:
        self.reason = f"{model} could not be downloaded ({cause})"
        super().__init__(
            f"models.{name}: {self.reason}. Check its name and the network, or run without it:\n"
            f"  ./run --config skip_models={name}   (or snakemake)"
        )


def has_weights(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


def model_folder(name: str, model: Embedded) -> Path:
    if (local := Path(model.model).expanduser()).is_dir():
        return local.resolve()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from huggingface_hub import snapshot_download

    log.info("Fetching %s, unless it is cached", model.model)
    try:
        folder = Path(snapshot_download(model.model, revision=model.revision, allow_patterns=_FILES))
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and ValueError.
        raise NotDownloaded(name, model.model, type(error).__name__) from None
    if not has_weights(folder):  # When the hub is down, the client returns whatever an interrupted download left.
        raise NotDownloaded(name, model.model, "config.json or the .safetensors files are missing")
    return folder


def ask_embedded(name: str, model: Embedded, folder: Path, rounds: Iterable[Sequence[Request]], keep: Keep) -> None:
    os.environ.setdefault("RUST_LOG", "error")
    import mistralrs

    try:
        window = json.loads((folder / "config.json").read_bytes()).get("max_position_embeddings")
        # CPUs without BF16 instructions are many times slower in a model's own type.
        which = mistralrs.Which.Plain(model_id=str(folder), dtype=mistralrs.ModelDType.F32)
        runner = mistralrs.Runner(which=which, token_source="none")  # type: ignore[arg-type]
    except (OSError, ValueError) as error:
        raise UserError(
            f"models.{name}: {model.model} could not be loaded ({error}). It must be a chat model in safetensors "
            f"files, at {folder}. To run without it:\n  ./run --config skip_models={name}   (or snakemake)"
        ) from None
    # Sorted, neighbours share a cached prefix.
    for request in (request for requests in rounds for request in sorted(requests, key=lambda one: one.text)):
        started = time.monotonic()
        ask = mistralrs.ChatCompletionRequest(
            model="default",
            messages=request.messages,
            max_tokens=MOST_TOKENS,
            temperature=0,
            grammar_type="regex",
            grammar=request.grammar,
        )
        try:
            response = runner.send_chat_completion_request(ask)
        except ValueError as error:
            if not re.search(r"longer than|too long|exceeds", str(error)):
                raise UserError(f"models.{name}: {error}. Replies so far are kept; run again.") from None
            keep(request.key, Reply(TOO_LONG))
            continue
        assert isinstance(response, mistralrs.ChatCompletionResponse)
        choice, usage = response.choices[0], response.usage
        status = TRUNCATED if choice.finish_reason == "length" else OK
        if window and usage.prompt_tokens >= window:
            status = TOO_LONG
        seconds = time.monotonic() - started
        keep(
            request.key,
            Reply(
                status,
                choice.message.content or "",
                None,
                usage.prompt_tokens,
                usage.completion_tokens,
                seconds,
            ),
        )
