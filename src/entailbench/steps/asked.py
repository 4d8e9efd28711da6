"""Reads the items of a suite that one model is asked, with their prompts and any worked examples."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from entailbench.asking import examples
from entailbench.asking.provider import Provider
from entailbench.asking.selection import chosen_groups
from entailbench.core.item import TRAIN, Item
from entailbench.results import tables
from entailbench.results.parts import prompts_beside, read_items
from entailbench.wording.templates import Templates, templates_path


class AskedItems:
    def __init__(self, provider: Provider[Any], paths: Sequence[Path], seed: int, splits: Sequence[str] | None) -> None:
        """`paths` are the suite's item tables, and `splits` its `asked_splits`."""
        self._provider, self._paths, self._seed, self._splits = provider, paths, seed, splits
        self._shots: int = getattr(provider.config, "shots", 0)
        self._places: dict[str, tuple[Path, int]] = {}

    def _eligible(self, path: Path) -> Sequence[int]:
        if not self._splits and not self._shots:
            return range(tables.row_count(path))
        splits = tables.read_table(path, ["split"])["split"].to_pylist()
        allowed = set(self._splits or splits) - ({TRAIN} if self._shots else set())
        return [position for position, split in enumerate(splits) if split in allowed]

    def positions(self, path: Path) -> Sequence[int]:
        """Returns the rows of one part that the model is asked. `limit` counts over all of the suite's parts."""
        if self._provider.config.limit is None:
            return self._eligible(path)
        columns = {one: tables.read_table(one, ["group_id"])["group_id"].to_pylist() for one in self._paths}
        groups = {one: {at: columns[one][at] for at in self._eligible(one)} for one in self._paths}
        chosen = chosen_groups(self._provider, chain.from_iterable(own.values() for own in groups.values()), self._seed)
        return [position for position, group in groups[path].items() if group in chosen]

    def read(self, path: Path, positions: Sequence[int], prompts: Path | None = None) -> list[Item]:
        prompts = None if self._provider.is_baseline else prompts or prompts_beside(path)
        items = list(read_items(path, self._provider.item_columns(), positions, prompts, self._provider.item_class))
        return self._examples.added_to(items) if self._shots else items

    def outlines(self, only_eligible: bool = True) -> list[Item]:
        """Returns the suite's items without their texts. `whole` gives those."""
        found = []
        for path in self._paths:
            positions = self._eligible(path) if only_eligible else range(tables.row_count(path))
            found += (own := list(read_items(path, [*examples.CHOSEN_BY, "chance"], positions)))
            self._places |= {item.item_id: (path, at) for item, at in zip(own, positions, strict=True)}
        return found

    def _rows_by_table(self, outlines: Sequence[Item]) -> list[tuple[Path, list[int]]]:
        places = [self._places[item.item_id] for item in outlines]
        return [(path, sorted(at for own, at in places if own == path)) for path in dict.fromkeys(p for p, _ in places)]

    def whole(self, outlines: Sequence[Item]) -> list[Item]:
        return [item for path, rows in self._rows_by_table(outlines) for item in self.read(path, rows)]

    @cached_property
    def _examples(self) -> examples.Examples:
        def load(outlines: Sequence[Item]) -> list[Item]:
            columns, tables_and_rows = [*self._provider.item_columns(), *examples.SHOWN], self._rows_by_table(outlines)
            found = (read_items(path, columns, rows, prompts_beside(path)) for path, rows in tables_and_rows)
            by_id = {item.item_id: item for item in chain.from_iterable(found)}
            return [by_id[item.item_id] for item in outlines]

        train = [item for item in self.outlines(only_eligible=False) if item.split == TRAIN]
        return examples.Examples(train, load, self._shots, self._seed, Templates(templates_path("proofs")))
