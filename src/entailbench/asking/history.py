"""Notices when a run is about to pay again for much of what a model has answered.

The store notes which requests answered each shard last time. A request is asked again if one of those has dropped out
and a new one has taken its place. Requests that are only added, as by a larger `sample`, do not count.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from entailbench.asking.config import read_system_prompt
from entailbench.asking.plan import Plan, money
from entailbench.asking.store import Store
from entailbench.asking.stored import StoredProvider
from entailbench.core import seeds
from entailbench.core.errors import UserError, require_format, writing
from entailbench.core.files import replacing
from entailbench.core.item import Item
from entailbench.core.reply import ANSWERED

FORMAT_VERSION = 1
LARGE_SHARE, FEWEST = 0.25, 5
KEY_LENGTH = 16


class WouldAskAgain(UserError):
    """The run has not been told that it may pay again."""


class _Note(NamedTuple):
    settings: dict[str, Any]
    shards: int
    keys: dict[str, list[str]]  # By mode and repeat.


def _read_note(path: Path) -> _Note | None:
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        require_format(path, (note := json.loads(path.read_bytes()))["format"], FORMAT_VERSION)
        return _Note(dict(note["settings"]), note["shards"], dict(note["keys"]))
    return None


def _flattened(settings: Mapping[str, Any]) -> dict[str, Any]:
    params = {f"params.{name}": value for name, value in settings.get("params", {}).items()}
    return {name: value for name, value in settings.items() if name != "params"} | params


class History:
    def __init__(self, store: Path, model: StoredProvider[Any], suite: str, part: str, shards: int) -> None:
        self._store, self._model, self._suite, self._shards = store, model, suite, shards
        self._folder = store / "asked" / model.name / suite / part
        self._settings = model.config.identity() | model.config.model_dump(include={"shots", "structured_output"})
        if model.config.system:
            self._settings["system"] = seeds.digest(read_system_prompt(model.config.system))[:KEY_LENGTH]

    def record(self, shard: int, replies: pa.Table) -> None:
        keys = defaultdict(set)
        for row in replies.select(["mode", "repeat", "status", "request"]).to_pylist():
            if row["status"] in ANSWERED and row["request"]:
                keys[f"{row['mode']} {row['repeat']}"].add(row["request"][:KEY_LENGTH])
        note = _Note(self._settings, self._shards, {run: sorted(own) for run, own in keys.items()})
        path = self._folder / f"{shard}.json"
        if keys and note != _read_note(path):  # A store that has all the replies may be read-only.
            with writing(path), replacing(path) as draft:
                draft.write_text(json.dumps({"format": FORMAT_VERSION, **note._asdict()}), encoding="utf-8")
            for stale in self._folder.glob("*.json"):
                if stale.stem not in map(str, range(self._shards)):
                    stale.unlink(missing_ok=True)

    def check(self, shard: int, items_of: Callable[[int], Sequence[Item]], may_ask_again: bool) -> None:
        """Raises WouldAskAgain if the run would. `items_of` gives any shard's items.

        A shard that has changed much is not enough, as items may just have moved between the part's shards.
        """
        if may_ask_again:
            return
        notes = {path.stem: note for path in sorted(self._folder.glob("*.json")) if (note := _read_note(path))}
        is_alike = all((note.settings, note.shards) == (self._settings, self._shards) for note in notes.values())
        own = [notes[str(shard)]] if str(shard) in notes else []
        if is_alike and not self._objection(own, lambda: [items_of(shard)]):
            return
        if objection := self._objection(notes.values(), lambda: map(items_of, range(self._shards))):
            raise WouldAskAgain(f"{objection} To go on, add `--config ask_again=true`.")

    def _objection(self, notes: Collection[_Note], shards: Callable[[], Iterable[Sequence[Item]]]) -> str | None:
        asked = [
            f"{mode} {repeat}" for mode in self._model.config.modes for repeat in range(self._model.config.repeats)
        ]
        before = {key for note in notes for run in asked for key in note.keys.get(run, ())}
        settings = next((note.settings for note in notes if note.settings != self._settings), self._settings)
        store = Store(self._store, self._model.config.identity())
        if not (before or store.folder.is_dir()):
            return None
        plan = Plan(self._model, store, shards(), counts_tokens=False)
        before -= {key[:KEY_LENGTH] for key in store.doubted}
        to_ask = {key[:KEY_LENGTH] for key in plan.to_ask}
        before |= to_ask & {key[:KEY_LENGTH] for key in store.lost}
        dropped = before - {key[:KEY_LENGTH] for key in plan.keys - plan.to_ask}
        again = min(len(dropped) - plan.after_doubted, len(to_ask))
        if again < FEWEST or again <= LARGE_SHARE * len(before):
            return None
        likely = Plan(self._model, store, shards()).estimate.dollars().likely
        cause = "store/ has lost their replies" if len(before & to_ask) > again / 2 else self._changes(settings)
        cost = f"The likely cost of the {len(to_ask):,} requests is {money(likely)}. `snakemake plan` shows more."
        return (
            f"models.{self._model.name} has answered {len(before):,} prompts of {self._suite}, and {again:,} of them "
            f"would be asked again, because {cause}. {cost if self._model.price else ''}"
        ).strip()

    def _changes(self, before: Mapping[str, Any]) -> str:
        old, new = _flattened(before), _flattened(self._settings)
        unshown = ("serve", "system", "files")  # A command may hold a key, and the others are hashes.
        changes = [
            f"`{name}` changed"
            + ("" if name in unshown else f" from {old.get(name, 'unset')} to {new.get(name, 'unset')}")
            for name in sorted(old.keys() | new.keys())
            if old.get(name) != new.get(name)
        ]
        return " and ".join(changes) or "the prompts changed, with the suite's source or keys, the seed or the wording"
