"""An item is one question in one setting, with its proved answer and its prompts."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

ALL = "all"  # Names a suite's only part, and fills a column of the metrics that is not split on.
# The values of `answer_type`.
BOOLEAN, TERNARY, SET, CHOICE, PROOF = "boolean", "ternary", "set", "choice", "proof"
AMOUNT = "number"
DERIVATION, MISSING_FACT, REPAIR = STEPWISE = "derivation", "missing", "repair"
FREE_TEXT = "text"  # The `answer_type` of an auxiliary prompt whose reply is not parsed.
ENTAILED, REFUTED, UNDETERMINED = "entailed", "refuted", "undetermined"  # With the next two, the values of `evidence`.
CLOSED_WORLD, PUBLISHED = "closed_world", "published"
VERDICT = "verdict"  # The `reply_form` of an item that asks for a bare YES or NO, with no confidence.
TRAIN, DEV, TEST = "train", "dev", "test"  # The values of `split`.
DECISION, INQUIRY = "decision", "inquiry"  # A policy's families. The second is also an `answer_type`.
MIRRORED = "mirrored"  # The slice of the items whose `group_id` names a group of mirrors.
PROMPT_COLUMNS = {"zero_shot": "prompt", "cot": "cot_prompt"}  # The field that holds each mode's prompt.


@dataclass(frozen=True, kw_only=True)
class Item:
    """A row of `items.parquet` with its row of `prompts.parquet`. docs/results.md describes each field.

    A kind that has more columns subclasses this. `reference_reply` is not stored: the Python API fills it in.
    """

    item_id: str
    question_id: str
    group_id: str
    turn: int = 0
    family: str
    setting: str
    answer_type: str
    context: str | None = field(default=None, repr=False)
    question: str
    gold: list[str] = field(hash=False)
    options: list[str] = field(hash=False, repr=False)
    spellings: list[str] = field(hash=False, repr=False)
    stated: list[str] = field(hash=False)
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    subject_label: str | None = None
    object_label: str | None = None
    evidence: str
    proof: list[str] = field(default_factory=list, hash=False)
    explanation: list[str] = field(default_factory=list, hash=False)
    depth: int | None = None
    tags: str | None = None
    complexity: int | None = None
    size: int | None = None
    stratum: str | None = None
    dialogue_id: str | None = None
    reply_form: str | None = None
    slices: list[str] | None = field(default=None, hash=False)
    clean_id: str | None = None
    concept_id: str | None = None
    match_id: str | None = None
    branch: str | None = None
    facts_joined: int | None = None
    true_in_source: bool | None = None
    split: str | None = None
    level: int | None = None
    structure: str | None = None
    chance: float | None = None
    statements: list[str] | None = field(default=None, hash=False, repr=False)
    proof_key: str | None = field(default=None, repr=False)
    formal_problem: str | None = field(default=None, repr=False)
    prompt: str | None = field(default=None, repr=False)
    cot_prompt: str | None = field(default=None, repr=False)
    reference_reply: str | None = None

    @property
    def held_out_with(self) -> str:
        """Names the items that a guesser must not be trained on when it is tested on this one."""
        return self.match_id or self.group_id

    @property
    def suite(self) -> str:
        return self.item_id.split("/")[0]

    @property
    def part(self) -> str:
        return self.item_id.split("/")[1]


_UNSET: dict[str, Any] = {one.name: None for one in fields(Item) if one.default is one.default_factory is MISSING}


def partial_item(columns: Mapping[str, Any], item_class: type[Item] = Item) -> Item:
    """Makes an item from some of its columns, for a stage that reads no others. A missing required field is None."""
    return item_class(**{**_UNSET, **columns})


def explain(item: Item) -> str:
    """Says in words why the gold is right. An undetermined fact has no proof, so it gets a fixed sentence."""
    if item.explanation:
        return "\n".join(item.explanation)
    if item.evidence == UNDETERMINED:
        return "The context is consistent with the statement and with its denial."
    return "No reason is recorded."
