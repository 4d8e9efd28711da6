"""`provider: embedded`: runs a Hugging Face model in this process, on the CPU, with its replies held to a grammar."""

import json
import os
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from entailbench.asking.config import StoredModel
from entailbench.asking.provider import NotDownloaded, Prompt, Session
from entailbench.asking.sender import Sender
from entailbench.asking.stored import StoredProvider
from entailbench.core.errors import UserError
from entailbench.core.progress import log
from entailbench.core.reply import OK, TOO_LONG, TRUNCATED, Reply, Request

MOST_TOKENS = 1024
_FILES = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]


class Embedded(StoredModel):
    provider: Literal["embedded"]
    tool_calling: Literal[False] = False
    """It writes its calls out."""
    optional: bool = False
    """If the model cannot be downloaded, the run leaves it out and says so. Otherwise the run fails."""

    @model_validator(mode="after")
    def _is_asked_once(self) -> Self:
        if self.repeats > 1:
            raise ValueError("runs at temperature 0, so `repeats` would give copies; remove it")
        return self

    def identity(self) -> dict[str, Any]:
        return self.model_dump(include={"provider", "model", "revision"}, exclude_none=True)


def _has_weights(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


class EmbeddedProvider(StoredProvider[Embedded]):
    config_class, needs_download, runs_weights, may_charge = Embedded, True, True, False

    def is_optional(self) -> bool:
        return self.config.optional

    def grammar(self, prompt: Prompt) -> str | None:
        return prompt.task.grammar(prompt.item, prompt.mode) if prompt.task else r"([^\n]{1,160}\n){1,10}"

    def check(self, budget_usd: float | None) -> str:
        folder = Path(self.config.model).expanduser()
        if not folder.is_dir():
            if self.config.model.startswith(("/", ".", "~")):
                raise UserError(f"{self.config.model} is not a folder. Paths start from {Path.cwd()}.")
            return "it is fetched from Hugging Face, unless it is cached"
        if not _has_weights(folder):
            raise UserError(
                f"{folder} lacks config.json or the .safetensors files. Name a Hugging Face model's folder."
            )
        return "its files are here"

    def download(self) -> Path:
        model = self.config.model
        if (local := Path(model).expanduser()).is_dir():
            return local.resolve()
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        from huggingface_hub import snapshot_download

        log.info("Fetching %s, unless it is cached", model)
        try:
            folder = Path(snapshot_download(model, revision=self.config.revision, allow_patterns=_FILES))
        except Exception as error:  # The hub's client raises its own errors, its HTTP library's and ValueError.
            raise NotDownloaded(self.name, f"{model} could not be downloaded ({type(error).__name__})") from None
        if not _has_weights(folder):  # When the hub is down, the client returns whatever an interrupted download left.
            raise NotDownloaded(self.name, f"{model} could not be downloaded with config.json and .safetensors files")
        return folder

    def run(self, sender: Sender, session: Session) -> None:
        self._load(session.model_folder or self.download())
        # In sorted order, neighbouring requests share a prefix that the model has cached.
        sender.driver.missing = dict(sorted(sender.driver.missing.items(), key=lambda entry: entry[1].text))
        super().run(sender, session)

    def _load(self, folder: Path) -> None:
        os.environ.setdefault("RUST_LOG", "error")
        import mistralrs

        try:
            self._window = json.loads((folder / "config.json").read_bytes()).get("max_position_embeddings")
            # CPUs without BF16 instructions are many times slower in a model's own type.
            which = mistralrs.Which.Plain(model_id=str(folder), dtype=mistralrs.ModelDType.F32)
            self._runner = mistralrs.Runner(which=which, token_source="none")  # type: ignore[arg-type]
        except (OSError, ValueError) as error:
            raise UserError(
                f"models.{self.name}: {self.config.model} could not be loaded ({error}). It must be a chat model in "
                f"safetensors files, at {folder}. To run without it:\n"
                f"  ./run --config skip_models={self.name}   (or snakemake)"
            ) from None

    def complete(self, request: Request) -> Reply:
        import mistralrs

        chat = mistralrs.ChatCompletionRequest(
            model="default",
            messages=request.messages,
            max_tokens=MOST_TOKENS,
            temperature=0,
            grammar_type="regex" if request.grammar else None,
            grammar=request.grammar,
        )
        try:
            response = self._runner.send_chat_completion_request(chat)
        except ValueError as error:
            if not re.search(r"longer than|too long|exceeds", str(error)):
                raise UserError(f"models.{self.name}: {error}. Replies so far are kept; run again.") from None
            return Reply(TOO_LONG)
        assert isinstance(response, mistralrs.ChatCompletionResponse)
        choice, usage = response.choices[0], response.usage
        status = TRUNCATED if choice.finish_reason == "length" else OK
        if self._window and usage.prompt_tokens >= self._window:
            status = TOO_LONG
        return Reply(status, choice.message.content or "", None, usage.prompt_tokens, usage.completion_tokens)
