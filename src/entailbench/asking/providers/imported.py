"""`provider: imported`: replies that were made elsewhere, read from a JSON Lines file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from entailbench.asking.config import LanguageModel, Mode
from entailbench.asking.provider import Exchange, Provider, Session, Shard, prompts_of
from entailbench.core.errors import UserError
from entailbench.core.files import file_digest
from entailbench.core.reply import MISSING, Reply
from entailbench.core.text_files import json_records
from entailbench.validation.sections import LocalFile

_NonNegative = Annotated[int, Field(ge=0, lt=2**63)]


class Imported(LanguageModel):
    provider: Literal["imported"]
    source: LocalFile
    """A JSON Lines file, with `item_id` and `text` in each line."""
    missing: Literal["error", "wrong"] = "error"
    """What an item with no line is."""


class _Line(BaseModel):
    item_id: str
    text: str
    mode: Mode = "zero_shot"
    repeat: _NonNegative = 0
    prompt: str | None = None
    status: Literal["ok", "truncated", "refused", "filtered", "too_long"] = "ok"
    prompt_tokens: _NonNegative | None = None
    completion_tokens: _NonNegative | None = None
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None


def _read_lines(path: Path) -> Iterator[tuple[str, _Line]]:
    for place, record in json_records(str(path), path.read_bytes(), is_source=False):
        try:
            yield place, _Line.model_validate(record)
        except ValidationError as failure:
            error = failure.errors()[0]
            field = error["loc"][0] if error["loc"] else "the line"
            raise UserError(f"{place}: {field}: {error['msg']}. Each line needs `item_id` and `text`.") from None


class ImportedProvider(Provider[Imported]):
    config_class = Imported

    def input_files(self) -> list[str]:
        return [self.config.source]

    def check(self, budget_usd: float | None) -> str:
        return f"{sum(1 for _ in _read_lines(Path(self.config.source))):,} replies"

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"sha256": file_digest(Path(self.config.source))}

    def answer(self, shard: Shard, session: Session) -> list[Exchange]:
        model, item_ids = self.config, {item.item_id for item in shard.part_items()}
        prompts = {(one.item.item_id, one.mode, one.repeat): one for one in prompts_of(shard.items, model)}
        found: dict[tuple[str, str, int], Reply] = {}
        for place, line in _read_lines(Path(model.source)):
            key = (line.item_id, line.mode, line.repeat)
            if not line.item_id.startswith(f"{shard.suite}/{shard.part}/"):
                continue
            if line.item_id not in item_ids:
                raise UserError(
                    f"{place}: there is no item {line.item_id}. Use the config and seed that made the prompts."
                )
            if line.mode not in model.modes or line.repeat >= model.repeats:
                raise UserError(
                    f"{place} is repeat {line.repeat} of {line.mode}. Set `modes` and `repeats` to include it."
                )
            if key in found:
                raise UserError(
                    f"{place} is a second reply to {line.item_id}. Remove one, or number them with `repeat`."
                )
            if line.prompt is not None and key in prompts and line.prompt != prompts[key].text:
                raise UserError(f"{place} answers another prompt than its item's. Use the config that made it.")
            text = line.text.encode(errors="replace").decode()
            found[key] = Reply(line.status, text, None, line.prompt_tokens, line.completion_tokens, line.seconds)
        if (absent := [key for key in prompts if key not in found]) and model.missing == "error":
            raise UserError(
                f"{model.source} has no reply to {len(absent)} of {len(prompts)} requests, such as {absent[0][0]}. "
                f"Add them, or give models.{self.name} `missing: wrong` to score them 0."
            )
        return [Exchange(prompt, found.get(key, Reply(MISSING))) for key, prompt in prompts.items()]
