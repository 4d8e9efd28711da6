"""Counts of what each step kept and dropped, so that nothing goes missing in silence."""

from collections.abc import Sequence
from pathlib import Path

from entailbench import tables
from entailbench.progress import log


class Funnel:
    def __init__(self, earlier: Sequence[Path] = (), quiet: bool = False) -> None:
        self._quiet = quiet
        self._rows = [row for path in earlier for row in tables.read(path)]

    def count(self, step: str, number: int) -> None:
        if not self._quiet:
            log.info("%s: %d", step, number)
        self._rows.append({"step": step, "count": number, "warning": False, "detail": []})

    def warn(self, step: str, detail: Sequence[str], number: int | None = None) -> None:
        """Something was dropped or fell short. The terminal summary and the report both repeat it."""
        number = len(detail) if number is None else number
        if number and not self._quiet:
            log.warning("%s: %d%s", step, number, f", such as {detail[0][:600]}" if detail else "")
            self._rows.append({"step": step, "count": number, "warning": True, "detail": list(detail)})

    def save(self, path: Path, suite: str | None = None, part: str | None = None) -> None:
        tables.write(path, tables.FUNNEL, (row | {"suite": suite, "part": part} for row in self._rows))
