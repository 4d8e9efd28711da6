"""What a provider is given, and what it must do. docs/extending.md has an example."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

from entailbench.asking.config import SECRET_NAME, LanguageModel, Model
from entailbench.core.errors import UserError
from entailbench.core.item import FREE_TEXT, PROMPT_COLUMNS, Item
from entailbench.core.reply import STATUSES, ZERO_SHOT, Reply
from entailbench.tasks.registry import SCORED_BY, task_of
from entailbench.tasks.task import Task

M = TypeVar("M", bound=Model)
# The fields that the items of a shard have, beside their prompts.
ITEM_COLUMNS = [
    "item_id",
    "group_id",
    "match_id",
    "setting",
    "subject",
    "predicate",
    "object",
    "question",
    "stated",
    *SCORED_BY,
]
ITEM_COLUMNS += ["question_id", "family", "turn", "subject_label", "object_label"]


@dataclass(frozen=True)
class Shard:
    """The items that one job asks of one model. `part_items` loads all the items of their part."""

    suite: str
    part: str
    items: Sequence[Item]
    part_items: Callable[[], Sequence[Item]]


@dataclass(frozen=True)
class Session:
    """The run that a shard belongs to. `model_folder` is what the provider's `download` returned."""

    store: Path
    server_log: Path
    seed: int = 0
    budget_usd: float | None = None
    model_folder: Path | None = None


class Prompt(NamedTuple):
    """One item, asked in one mode for the `repeat`-th time."""

    item: Item
    mode: str = ZERO_SHOT
    repeat: int = 0

    @property
    def text(self) -> str:
        text: str | None = getattr(self.item, PROMPT_COLUMNS[self.mode])
        if text is None:
            raise UserError(f"{self.item.item_id} has no prompt for the mode {self.mode}. Remove it from `modes`.")
        return text

    @property
    def task(self) -> Task | None:
        """An auxiliary prompt may have none."""
        return None if self.item.answer_type in (FREE_TEXT, None) else task_of(self.item.answer_type)

    @property
    def tools(self) -> list[dict[str, Any]]:
        return self.task.tools(self.item) if self.task else []

    @property
    def most_turns(self) -> int:
        return self.task.turns_for(self.item) if self.task and self.tools else 1


class Exchange(NamedTuple):
    """A prompt and its reply. Exchanges with the same `request` were paid for once."""

    prompt: Prompt
    reply: Reply
    request: str | None = None
    cost_usd: float | None = None


class NotDownloaded(UserError):
    """A model's files could not be fetched."""

    def __init__(self, name: str, reason: str) -> None:
        self.reason = reason
        command = f"./run --config skip_models={name}   (or snakemake)"
        super().__init__(f"models.{name}: {reason}. Check its name and the network, or run without it:\n  {command}")


class Provider(Protocol[M]):
    """Gives replies for one entry of the config's `models`. Subclass it, and write `answer` at least."""

    config_class: ClassVar[type[Model]]
    item_class: ClassVar[type[Item]] = Item  # It must have all of the `item_columns`.
    is_baseline: ClassVar[bool] = False
    needs_download: ClassVar[bool] = False
    name: str
    config: M

    def __init__(self, name: str, config: M) -> None:
        self.name, self.config = name, config

    @abstractmethod
    def answer(self, shard: Shard, session: Session) -> list[Exchange]:
        """Returns an exchange for each item of the shard, in each mode and repeat."""

    def check(self, budget_usd: float | None) -> str:
        """Looks for faults without calling the model. Returns a line for `entailbench check`, or raises UserError."""
        return "not checked"

    def in_words(self) -> str:
        """Describes the model for the report, in words that complete the sentence "NAME is ..."."""
        return f"the language model {model}" if (model := getattr(self.config, "model", None)) else "a language model"

    def item_columns(self) -> list[str]:
        """Names the fields that the items of a shard must have."""
        return ITEM_COLUMNS

    def download(self) -> Path:
        """Fetches the model's files and returns their folder, if `needs_download`. It may raise NotDownloaded."""
        raise NotImplementedError

    def is_optional(self) -> bool:
        """Says whether a run may go on without this model if its download fails."""
        return False

    def input_files(self) -> list[str]:
        """Returns the local files that the replies depend on."""
        return []

    def shard_count(self, items: int, shard_size: int) -> int:
        """Returns how many jobs should share a part that has at most `items` items."""
        return 1

    def job_resources(self, cores: int, on_cluster: bool) -> dict[str, int | str]:
        """Returns the Snakemake resources, and `threads`, in which this model's jobs differ from the usual."""
        return {}

    def queue(self, others: Iterable["Provider[Any]"]) -> str | None:
        """Names the queue in which this model's jobs run one at a time, if any. `others` are the run's other models."""
        return None

    def local_queue(self) -> str | None:
        """Names the queue that replaces `queue` on one machine, where no scheduler hands out its devices."""
        return None

    def describe(self) -> dict[str, Any]:
        """Returns the config for the report's provenance, without secrets."""
        return _without_secrets(self.config.model_dump(mode="json", exclude_defaults=True))  # type: ignore[no-any-return]


def prompts_of(items: Iterable[Item], model: LanguageModel) -> list[Prompt]:
    return [Prompt(item, mode, repeat) for item in items for mode in model.modes for repeat in range(model.repeats)]


def checked_reply(model: str, reply: object) -> Reply:
    """Refuses what is not a Reply with a known status, which would be stored and then score 0 in every run."""
    if not isinstance(reply, Reply) or reply.status not in STATUSES or not isinstance(reply.text, str):
        wanted = f"a Reply with a text and one of the statuses {', '.join(STATUSES)}"
        raise UserError(f"models.{model}: its provider must give {wanted}, and not {reply!r:.200}. Mend the provider.")
    return reply


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: "(withheld)" if SECRET_NAME.search(str(key)) else _without_secrets(one) for key, one in value.items()
        }
    return list(map(_without_secrets, value)) if isinstance(value, list) else value
