"""Builds items and scores replies in one process, with no Snakemake and no `results/`."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, SupportsIndex

from entailbench.config.check import check_config
from entailbench.core.errors import UserError
from entailbench.core.funnel import FunnelRow
from entailbench.core.item import Item
from entailbench.core.reply import MISSING, OK, Score
from entailbench.kinds.config import Suite
from entailbench.kinds.kind import Draw, Levelled
from entailbench.kinds.registry import build_suite, kinds
from entailbench.results.folder import Folder
from entailbench.sources.files import SourceReader
from entailbench.tasks.registry import score_reply, task_of


class Benchmark:
    """One suite's items. `prepare` makes it."""

    def __init__(self, name: str, suite: Suite, seed: int, sources: SourceReader) -> None:
        """Builds the items at once, unless the suite can `draw`: it may then never be asked for them."""
        self.name, self._arguments = name, (name, suite, seed, sources)
        if not self._draw:
            _ = self._built

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out what draws, which may hold a reasoner. A copy makes its own when it first draws."""
        return {name: value for name, value in vars(self).items() if name != "_draw"}

    @cached_property
    def _draw(self) -> Draw | None:
        return kinds()[self._arguments[1].kind].endless(*self._arguments)

    @cached_property
    def _built(self) -> tuple[list[Item], dict[str, list[FunnelRow]]]:
        items, funnel = list[Item](), {}
        for part in build_suite(*self._arguments):
            items += part.items
            funnel[part.name] = part.funnel.rows
        if not items:
            causes = [text for rows in funnel.values() for row in rows if row.warning for text in row.detail[:5]]
            raise UserError(
                "\n  ".join([f"Suite {self.name} has no items. Check its source and its keys.", *causes[:5]])
            )
        return items, funnel

    @property
    def funnel(self) -> dict[str, list[FunnelRow]]:
        """For each part, what each step of the build kept and dropped."""
        return self._built[1]

    def items(self) -> list[Item]:
        """Returns the items that the workflow builds for this suite name and seed, in the same order."""
        return [_own_copy(item) for item in self._built[0]]

    def draw(
        self,
        seed: int,
        skill: str | None = None,
        level: int | None = None,
        setting: str | None = None,
        split: str | None = None,
    ) -> Item:
        """Returns a new item of a generated suite. The same arguments give the same item, and none is in `items()`.

        A skill or level that is not given is drawn from the suite's. The setting is by default the suite's first. With
        a `split`, the item belongs to that one of the suite's `splits`.
        """
        if not self._draw:
            raise UserError(f"Suite {self.name} has a fixed set of items. Use `items()`, or `kind: generated`.")
        if not isinstance(seed, SupportsIndex) or not isinstance(level, SupportsIndex | None):
            raise UserError(f"draw takes whole numbers as its seed and level, and not {seed!r} and {level!r}.")
        choices = [skill, None if level is None else int(level), setting, *([] if split is None else [split])]
        return _own_copy(self._draw(int(seed), *choices))

    def levels(self) -> dict[str, list[int]]:
        """Returns the levels that `draw` picks among, for each skill of a generated suite that has any."""
        if not isinstance(self._draw, Levelled):
            raise UserError(f"Suite {self.name} has no levels. Use `kind: generated`.")
        return self._draw.levels()

    def draw_many(
        self,
        seeds: int | Iterable[int],
        skill: str | None = None,
        level: int | None = None,
        setting: str | None = None,
        split: str | None = None,
        cores: int | None = None,
    ) -> list[Item]:
        """Returns what `draw` gives for each seed, in order. A number n stands for the seeds 0 to n - 1.

        The work is shared among `cores` processes, and by default among all that this one may use.
        """
        from joblib import Parallel, cpu_count, delayed

        if cores is not None and cores < 1:
            raise UserError(f"draw_many needs at least one core, and not {cores}.")
        seeds, cores = list(seeds if isinstance(seeds, Iterable) else range(seeds)), cores or cpu_count()
        choices, size = (skill, level, setting, split), max(1, math.ceil(len(seeds) / cores))
        jobs = (delayed(self._draw_each)(seeds[at : at + size], choices) for at in range(0, len(seeds), size))
        return [item for items in Parallel(n_jobs=cores)(jobs) for item in items]

    def _draw_each(self, seeds: Sequence[int], choices: tuple[Any, ...]) -> list[Item]:
        return [self.draw(seed, *choices) for seed in seeds]


def _own_copy(item: Item) -> Item:
    """Adds the reference reply. Items share lists, so those are copied: changing one then changes no other item."""
    lists: dict[str, Any] = {name: copy(value) for name, value in vars(item).items() if isinstance(value, list)}
    return replace(item, reference_reply=task_of(item.answer_type).reference_reply(item), **lists)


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
    sources = SourceReader(config.general.source_dirs, encoding=config.suites[name].encoding, folder=Path.cwd())
    return Benchmark(name, config.suites[name], config.general.seed, sources)


def score(item: Item, reply: str | None) -> Score:
    """Reads and scores the text of a reply, as the workflow does. None, as for a call that gave no text, scores 0."""
    if not isinstance(item, Item) or not isinstance(reply, str | None):
        given = f"{type(item).__name__} and {type(reply).__name__}"
        raise UserError(f"score takes an item of `prepare(...).items()` and the text of a reply, and not {given}.")
    return score_reply(item, reply or "", MISSING if reply is None else OK)
