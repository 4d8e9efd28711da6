"""Builds items and scores replies in one process, with no Snakemake and no `results/`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from entailbench.answers.reply_forms import reference_reply
from entailbench.answers.scoring import score_reply
from entailbench.config.check import check_config
from entailbench.core.errors import UserError
from entailbench.core.funnel import FunnelRow
from entailbench.core.item import Item
from entailbench.core.part import Part
from entailbench.core.reply import MISSING, OK, Score
from entailbench.kinds.registry import build_suite
from entailbench.results.folder import Folder
from entailbench.sources.files import SourceReader


class Benchmark:
    """One suite's items. `prepare` makes it."""

    def __init__(self, name: str, parts: Iterable[Part]) -> None:
        self.name, self._items = name, list[Item]()
        self.funnel: dict[str, list[FunnelRow]] = {}  # By part: what each step of the build kept and dropped.
        for part in parts:
            self._items += part.items
            self.funnel[part.name] = part.funnel.rows
        if not self._items:
            raise UserError(f"Suite {name} has no items. Check its source and its keys.")

    def items(self) -> list[Item]:
        """Returns the items that the workflow builds for this suite name and seed, in the same order."""
        return [_own_copy(item) for item in self._items]


def _own_copy(item: Item) -> Item:
    """Adds the reference reply. Items share lists, so those are copied: changing one then changes no other item."""
    lists: dict[str, Any] = {name: copy(value) for name, value in vars(item).items() if isinstance(value, list)}
    return replace(item, reference_reply=reference_reply(item), **lists)


def _as_yaml_would_give(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _as_yaml_would_give(one) for key, one in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(_as_yaml_would_give, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def prepare(
    suite: Mapping[str, Any], name: str | None = None, seed: int = 0, *, source_dirs: Sequence[Folder] | Folder = ()
) -> Benchmark:
    """Builds a suite, given as its entry under `suites` in a config. Its `name` defaults to its kind.

    Paths start from the working folder, into which nothing is written. A fault in the config or the source raises
    UserError.
    """
    if not isinstance(suite, Mapping):
        raise UserError('prepare takes a suite\'s config, such as {"kind": "ontology", "source": "family.owl"}.')
    name = str(suite.get("kind", "suite")) if name is None else name
    given = {"seed": seed, "source_dirs": source_dirs, "suites": {name: {**suite, "enabled": True}}}
    config = check_config(_as_yaml_would_give(given), "prepare", has_models=False)
    sources = SourceReader(config.general.source_dirs)
    return Benchmark(name, build_suite(name, config.suites[name], config.general.seed, sources))


def score(item: Item, reply: str | None) -> Score:
    """Reads and scores the text of a reply, as the workflow does. None, as for a call that gave no text, scores 0."""
    if not isinstance(item, Item) or not isinstance(reply, str | None):
        given = f"{type(item).__name__} and {type(reply).__name__}"
        raise UserError(f"score takes an item of `prepare(...).items()` and the text of a reply, and not {given}.")
    return score_reply(item, reply or "", MISSING if reply is None else OK)
