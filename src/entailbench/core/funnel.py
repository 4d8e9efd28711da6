"""Counts what each step of a build kept and dropped, so that nothing goes missing unreported."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from entailbench.core.progress import log


class FunnelRow(NamedTuple):
    step: str
    number: int
    warning: bool
    detail: list[str]


class Funnel:
    def __init__(self, rows: Iterable[FunnelRow] = (), quiet: bool = False) -> None:
        """Starts from the `rows` of earlier steps. New rows are also logged, unless the funnel is `quiet`."""
        self.rows, self._quiet = list(rows), quiet

    def add_shards(self, shards: Iterable["Funnel"]) -> None:
        """Adds one row for each step of the shards' funnels, with their sum. The steps keep their order."""
        steps: dict[str, list[FunnelRow]] = defaultdict(list)
        order: list[str] = []
        for shard in shards:
            at = 0
            for row in shard.rows:
                if row.step not in steps:
                    order.insert(at, row.step)
                at = order.index(row.step) + 1
                steps[row.step].append(row)
        for step in order:
            add = self.warn if steps[step][0].warning else self.note
            add(step, [text for row in steps[step] for text in row.detail], sum(row.number for row in steps[step]))

    def count(self, step: str, number: int) -> None:
        self.note(step, [], number)

    def note(self, step: str, detail: Sequence[str], number: int | None = None) -> None:
        """Records a count with its cases. The count is the number of cases, unless `number` is given."""
        number = len(detail) if number is None else number
        if not self._quiet:
            log.info("%s: %d", step, number)
        self.rows.append(FunnelRow(step, number, False, list(detail)))

    def warn(self, step: str, detail: Sequence[str], number: int | None = None) -> None:
        """Records that something was dropped or fell short, unless the count is 0. The report repeats the warning."""
        if number := len(detail) if number is None else number:
            if not self._quiet:
                log.warning("%s: %d%s", step, number, f", such as {detail[0][:1500]}" if detail else "")
            self.rows.append(FunnelRow(step, number, True, list(detail)))
