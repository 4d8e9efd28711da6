"""Counts of what each step kept and dropped, so that nothing goes missing in silence."""

from collections.abc import Sequence
from pathlib import Path

from entailbench import tables
from entailbench.progress import log
from entailbench.tables import Row


class Funnel:
    def __init__(self, earlier: Sequence[Path] = (), quiet: bool = False) -> None:
        """A `quiet` one writes nothing to the log."""
        self._quiet = quiet
        self._rows = [row for path in earlier for row in tables.read(path)]

    @classmethod
    def summed(cls, shards: Sequence[Path]) -> "Funnel":
        """One row for each step of several shards' funnels, each after the step that it followed there."""
        steps: dict[str, list[Row]] = {}
        order: list[str] = []
        for path in shards:
            at = 0
            for row in tables.read(path):
                order[at:at] = [row["step"]] * (row["step"] not in steps)
                at = order.index(row["step"]) + 1
                steps.setdefault(row["step"], []).append(row)
        funnel = cls()
        for step in order:
            detail, number = (
                [text for row in steps[step] for text in row["detail"]],
                sum(r["count"] for r in steps[step]),
            )
            (funnel.warn if steps[step][0]["warning"] else funnel.note)(step, detail, number)
        return funnel

    def count(self, step: str, number: int) -> None:
        self.note(step, [], number)

    def note(self, step: str, detail: Sequence[str], number: int | None = None) -> None:
        number = len(detail) if number is None else number
        if not self._quiet:
            log.info("%s: %d", step, number)
        self._rows.append({"step": step, "count": number, "warning": False, "detail": list(detail)})

    def warn(self, step: str, detail: Sequence[str], number: int | None = None) -> None:
        """Something was dropped or fell short. The terminal summary and the report both repeat it."""
        if number := len(detail) if number is None else number:
            if not self._quiet:
                log.warning("%s: %d%s", step, number, f", such as {detail[0][:1500]}" if detail else "")
            self._rows.append({"step": step, "count": number, "warning": True, "detail": list(detail)})

    def total(self, step: str) -> int:
        return sum(row["count"] for row in self._rows if row["step"] == step)

    def detail(self, step: str) -> list[str]:
        return [text for row in self._rows if row["step"] == step for text in row["detail"]]

    def save(self, path: Path, suite: str | None = None, part: str | None = None) -> None:
        tables.write(path, tables.FUNNEL, (row | {"suite": suite, "part": part} for row in self._rows))
