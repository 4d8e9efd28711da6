"""Packs the items and replies that the page's explorer shows.

An index is unpacked when the page opens. The texts are in chunks, each unpacked when it is first needed. Prompts share
most of their lines, so a chunk holds each line once.
"""

import base64
import gzip
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from entailbench.core import seeds
from entailbench.core.item import PROMPT_COLUMNS, Item, explain
from entailbench.core.reply import OK, ZERO_SHOT, model_label
from entailbench.metrics.standard import slices_of
from entailbench.metrics.suite_metrics import in_order, with_spaces
from entailbench.results.tables import Row
from entailbench.tasks.registry import task_of

MOST_REPLIES = 150_000  # More would make the page slow to open.
ITEMS_PER_CHUNK = 400
LONGEST_TITLE = 200
ITEM_TEXTS = ["item_id", "setting", "answer_type", "question"]
ITEM_TEXTS += ["gold", "evidence", "proof", "explanation", "depth", "turn"]
REPLY_KEY = ["item_id", "model", "mode", "repeat"]
SCORED = ["status", "answer", "confidence", "steps", "score", "proof_note", "wrong_step", "error_kind", "lucky_guess"]
_REPLY_FIELDS = ["model", "mode", "repeat", "text", "thinking", *SCORED]  # explorer.js reads them in this order.
FOOLED_BY_NOISE = "right on its clean twin only"
Marked = Sequence[tuple[str, Collection[tuple[str, str, str, int]]]]  # Further outcomes, with their replies' keys.


class Texts(NamedTuple):
    """Loads the texts that the explorer shows, since all of them together may not fit in memory."""

    items: Callable[[str, str, Sequence[int]], Iterable[Item]]  # By suite, part and positions; with their prompts.
    whole_items: Callable[[str, str, Sequence[int]], Iterable[Item]]  # The same, with their contexts and options.
    scored_replies: Callable[[Collection[str]], Iterable[Row]]  # By item ids; each score with its text and thinking.
    reply_bytes: int  # The compressed size of all replies.


@dataclass
class Packed:
    index: str = ""
    chunks: list[str] = field(default_factory=list)
    replies: int = 0
    of_replies: int = 0

    @property
    def size(self) -> int:
        return len(self.index) + sum(map(len, self.chunks))


def _gzip_base64(value: object) -> str:
    return base64.b64encode(gzip.compress(json.dumps(value, separators=(",", ":")).encode(), 6, mtime=0)).decode()


def pack(
    items: Mapping[str, pd.DataFrame],
    asked: pd.DataFrame,
    texts: Texts,
    baselines: Collection[str],
    room: int,
    linked: Collection[str] = (),
    marked: Marked = (),
) -> Packed:
    """Packs as much as fits in `room` bytes, with the same share of each suite. `asked` has a row for each reply.

    `linked` has the ids of the items and groups that the page links to, which are the last to be left out.
    """
    reply_counts = asked["item_id"][~asked["model"].isin(baselines)].value_counts()
    orders = {suite: _sampling_order(own, reply_counts, linked) for suite, own in items.items()}
    share = min(1, MOST_REPLIES / max(len(asked), 1), 2 * room / max(texts.reply_bytes, 1))
    while True:
        chosen = {item_id for order in orders.values() for item_id in order[: round(share * len(order))]}
        packed = _Packer(texts, chosen, baselines, marked).pack(items)
        if packed.size <= room or not chosen:
            packed.of_replies = len(asked)
            return packed
        share *= 0.95 * room / packed.size


def _sampling_order(items: pd.DataFrame, reply_counts: "pd.Series[int]", linked: Collection[str]) -> list[str]:
    """Returns the item ids: the linked groups first, then those with most replies, then by group in a seeded order."""
    is_linked = items["group_id"].isin([*linked, *items["group_id"][items["item_id"].isin(linked)]])
    draws = items["group_id"].map({group: seeds.digest("explorer", group) for group in items["group_id"].unique()})
    keyed = items.assign(reply_counts=-items["item_id"].map(reply_counts).fillna(0), draw=draws)
    return (
        keyed.assign(rest=~is_linked).sort_values(["rest", "reply_counts", "draw"], kind="stable")["item_id"].tolist()
    )


def _outcome(row: Row) -> str:
    if row["status"] != OK:
        return f"no answer: {row['status'].replace('_', ' ')}"
    if row["score"] is None:
        return "left out with its group"
    if row["lucky_guess"] is not None:
        return "lucky guess" if row["lucky_guess"] else "right" if row["score"] else "wrong"
    if row["proof_note"] and not (row["score"] or row["error_kind"]):
        return "right label, no valid proof"
    return "right" if row["score"] == 1 else "partly right" if row["score"] else "wrong"


class _Packer:
    def __init__(self, texts: Texts, chosen: Collection[str], baselines: Collection[str], marked: Marked) -> None:
        self._texts, self._chosen, self._replies = texts, chosen, defaultdict[str, list[Row]](list)
        rows = list(texts.scored_replies(chosen))
        right = {(row["item_id"], row["model"], row["mode"]) for row in rows if row["score"] == 1}
        for row in sorted(rows, key=lambda row: row["model"] in baselines):
            clean_twin = (row["clean_id"], row["model"], row["mode"])
            row["marks"] = [name for name, own in marked if tuple(row[key] for key in REPLY_KEY) in own]
            row["marks"] += [FOOLED_BY_NOISE] if row["score"] not in (1, None) and clean_twin in right else []
            row["marks"] += [with_spaces(row["error_kind"])] if row["error_kind"] else []
            self._replies[row["item_id"]].append(row)
        self._names: dict[str, int] = {}

    def _name_number(self, name: str) -> int:
        return self._names.setdefault(name, len(self._names))

    def _chunks(self, suite: str, items: pd.DataFrame) -> Iterator[list[tuple[Item, list[str]]]]:
        """Yields the suite's chosen items in chunks, each item with its slices. A dialogue stays in one chunk."""
        for part, own in items.groupby("part", sort=False):
            labels = pd.concat(slices_of(own.reset_index(drop=True))).groupby(level=0).agg(list).to_dict()
            positions = [at for at, item_id in enumerate(own["item_id"].tolist()) if item_id in self._chosen]
            chunk: list[tuple[Item, list[str]]] = []
            for at, item in zip(positions, self._texts.items(suite, str(part), positions), strict=True):
                if len(chunk) >= ITEMS_PER_CHUNK and not (item.dialogue_id and item.turn):
                    yield chunk
                    chunk = []
                chunk.append(
                    (item, [f"answers={task_of(item.answer_type).title}", *labels.get(at, []), f"part={part}"])
                )
            if chunk:
                yield chunk

    def _pack_chunk(self, chunk: Iterable[Item]) -> str:
        """Packs the items' texts and replies. An item's texts become positions in a list of distinct lines."""
        lines: dict[str, int] = {}

        def line_numbers(text: str | None) -> list[int] | None:
            return None if text is None else [lines.setdefault(line, len(lines)) for line in text.split("\n")]

        details = []
        for item in chunk:
            replies = self._replies[item.item_id]
            modes = {reply["mode"] for reply in replies} or {ZERO_SHOT}
            proof = [] if item.setting == "abstract" and item.explanation else item.proof  # It has the real names.
            details.append(
                {name: getattr(item, name) for name in ("item_id", "gold", "evidence")}
                | {"depth": item.depth if item.proof else None}  # Else it is that of the item's true partner.
                | {"proof": line_numbers("\n".join(proof)), "explanation": line_numbers(explain(item))}
                | {"question": line_numbers(item.question), "earlier": item.turn if item.dialogue_id else 0}
                | {"prompts": {mode: line_numbers(getattr(item, PROMPT_COLUMNS[mode])) for mode in sorted(modes)}}
                | {"replies": [[one[name] for name in _REPLY_FIELDS] for one in replies]}
            )
        return _gzip_base64({"lines": list(lines), "items": details})

    def pack(self, items: Mapping[str, pd.DataFrame]) -> Packed:
        """Packs the chosen items: their texts in chunks, and an index of their titles, slices and outcomes."""
        packed, listed = Packed(), []
        for suite, chunk in ((name, chunk) for name, own in items.items() for chunk in self._chunks(name, own)):
            for at, (item, slices) in enumerate(chunk):
                replies = []
                for one in self._replies[item.item_id]:
                    run, outcome = model_label(one["model"], one["mode"]), _outcome(one)
                    replies.append([one["repeat"], *map(self._name_number, [run, outcome, *one["marks"]])])
                title = item.question.rpartition("\n")[2]
                title = title if len(title) <= LONGEST_TITLE else "…" + title[-LONGEST_TITLE:]
                where = [self._name_number(suite), self._name_number(item.setting), len(packed.chunks), at]
                numbers = [self._name_number(name) for name in slices if name != "part=all"]
                listed.append([*where, title, numbers, replies, item.item_id])
                packed.replies += len(replies)
            packed.chunks.append(self._pack_chunk(item for item, _ in chunk))
        order = [self._names[name] for name in in_order(self._names)]
        packed.index = _gzip_base64({"names": list(self._names), "order": order, "items": listed})
        return packed
