"""Arranges metrics as small tables, with a row for each model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from entailbench.scoring.metrics import ALL, FAILURES

Filter = Mapping[str, str]
_DEFAULTS = {"part": ALL, "setting": ALL, "answer_type": ALL, "slice": ALL, "metric": "accuracy"}
TYPE_NAMES = {"boolean": "true/false", "ternary": "true/false/unknown", "set": "open"}


@dataclass(frozen=True)
class Cell:
    value: float
    low: float | None
    high: float | None
    n: int


@dataclass(frozen=True)
class Grid:
    title: str
    note: str
    columns: list[str]
    rows: dict[str, list[Cell | None]]


class SuiteMetrics:
    def __init__(self, metrics: pd.DataFrame, baselines: Collection[str]) -> None:
        self._metrics = metrics[metrics["scoring"] == "strict"]
        self.models = sorted(set(metrics["model"]), key=lambda model: (model in baselines, model))
        self._cells = {
            tuple(row[name] for name in ("model", *_DEFAULTS)): Cell(row["value"], row["low"], row["high"], row["n"])
            for row in self._metrics.astype(object).where(self._metrics.notna(), None).to_dict("records")
        }

    def _values(self, column: str, prefix: str = "") -> list[str]:
        found = {value for value in self._metrics[column] if value != ALL and value.startswith(prefix)}
        return sorted(found, key=lambda value: (len(value) if prefix == "depth=" or column == "part" else 0, value))

    def _grid(self, title: str, note: str, columns: Mapping[str, Filter]) -> Grid:
        def cell(model: str, wanted: Filter) -> Cell | None:
            return self._cells.get((model, *(_DEFAULTS | dict(wanted)).values()))

        used = {name: wanted for name, wanted in columns.items() if any(cell(m, wanted) for m in self.models)}
        return Grid(title, note, list(used), {m: [cell(m, wanted) for wanted in used.values()] for m in self.models})

    def headline(self) -> Grid:
        by_type = {
            f"inferred {TYPE_NAMES.get(kind, kind)}": {"answer_type": kind, "slice": "inferred"}
            for kind in self._values("answer_type")
        }
        others = {name: {"metric": name} for name in ("calibration", "hallucination", "coverage")}
        return self._grid(
            "Overview",
            "Accuracy is the overlap (Jaccard) of the answer with the proved one. Inferred questions need reasoning. "
            "Hallucination is the share of named members that are wrong, so lower is better. "
            "Coverage is the share of replies that could be read; the rest score 0.",
            {"accuracy": {}, **by_type, **others},
        )

    def breakdowns(self) -> list[Grid]:
        grids = []
        for kind in self._values("answer_type"):
            name, only = TYPE_NAMES.get(kind, kind), {"answer_type": kind}
            splits = {
                f"{part} {setting}".removeprefix(f"{ALL} "): only
                | {"part": part, "setting": setting, "slice": "inferred"}
                for part in self._values("part") or [ALL]
                for setting in self._values("setting")
            }
            grids.append(self._grid(f"Inferred {name} questions, by part and setting", "", splits))
            note = "Depth counts the axioms that a proof joins to its first; 0 is a stated fact."
            grids.append(self._grid(f"{name.capitalize()} questions, by depth", note, self._slices("depth=", only)))
            if kind != "set":
                note = "Entailed facts follow. Refuted ones are contradicted, and undetermined ones are left open."
                grids.append(
                    self._grid(f"{name.capitalize()} questions, by evidence", note, self._slices("evidence=", only))
                )
        faults = {name.replace("_", " "): {"metric": name} for name in (*FAILURES, "no_confidence")}
        note = "Shares of all items. A reply with no confidence keeps its accuracy, and has calibration 0."
        grids.append(self._grid("Replies that fell short", note, faults))
        return [grid for grid in grids if grid.columns]

    def _slices(self, prefix: str, only: Filter) -> dict[str, Filter]:
        return {name.removeprefix(prefix): {**only, "slice": name} for name in self._values("slice", prefix)}


def percent(cell: Cell | None) -> str:
    """Rounding never turns "nearly all" into all, or "a few" into none."""
    if cell is None:
        return "-"
    text = f"{cell.value:.1%}"
    return {"100.0%": ">99.9%", "0.0%": "<0.1%"}.get(text, text) if 0 < cell.value < 1 else text


def first_count(cells: Sequence[Cell | None]) -> int:
    return cells[0].n if cells[0] else 0
