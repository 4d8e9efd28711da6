"""Arranges metrics as small tables, with a row for each model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from entailbench.models.reply import model_label
from entailbench.scoring.metrics import ALL, FAILURES

Filter = Mapping[str, str]
_DEFAULTS = {"part": ALL, "setting": ALL, "answer_type": ALL, "slice": ALL, "metric": "accuracy"}
LOPSIDED = "A column here may be mostly one answer, so read it beside the baselines."
TYPE_NAMES = {"boolean": "true/false", "ternary": "true/false/unknown", "set": "open"}


@dataclass(frozen=True)
class Cell:
    value: float
    low: float | None
    high: float | None
    n: int
    is_share: bool = True

    @property
    def interval(self) -> str:
        if self.low is None or self.high is None:
            return ""
        low, high = (f"{100 * end:.0f}" if self.is_share else f"{end:.2f}" for end in (self.low, self.high))
        return f"{low} to {high}" if self.low < 0 else f"{low}\u2013{high}"


@dataclass(frozen=True)
class Grid:
    title: str
    note: str
    columns: list[str]
    rows: dict[str, list[Cell | None]]


class SuiteMetrics:
    def __init__(self, metrics: pd.DataFrame, baselines: Collection[str]) -> None:
        strict = metrics[(metrics["scoring"] == "strict") & (metrics["model"] != ALL)]
        label = list(map(model_label, strict["model"], strict["mode"]))
        self._metrics = strict.assign(model=label)
        self.models = sorted(set(label), key=lambda model: (model in baselines, model))
        self._cells = {
            tuple(row[name] for name in ("model", *_DEFAULTS)): Cell(
                row["value"], row["low"], row["high"], row["n"], row["metric"] != "mcc"
            )
            for row in self._metrics.astype(object).where(self._metrics.notna(), None).to_dict("records")
        }

    def _values(self, column: str, prefix: str = "") -> list[str]:
        found = {value for value in self._metrics[column] if value != ALL and value.startswith(prefix)}
        return sorted(found, key=lambda value: (len(value) if prefix == "depth=" or column == "part" else 0, value))

    def grid(self, title: str, note: str, columns: Mapping[str, Filter]) -> Grid:
        def cell(model: str, wanted: Filter) -> Cell | None:
            return self._cells.get((model, *(_DEFAULTS | dict(wanted)).values()))

        used = {name: wanted for name, wanted in columns.items() if any(cell(m, wanted) for m in self.models)}
        return Grid(title, note, list(used), {m: [cell(m, wanted) for wanted in used.values()] for m in self.models})

    def headline(self, own: Sequence[str] = (), note: str = "") -> Grid:
        """`own` are metrics of the suite's kind, which take the place of the inferred questions' accuracy."""
        by_type = {
            f"inferred {TYPE_NAMES.get(kind, kind)}": {"answer_type": kind, "slice": "inferred"}
            for kind in self._values("answer_type")
        }
        if own or "inferred" not in self._values("slice"):
            by_type = {name.replace("_", " "): {"metric": name} for name in own or ("mcc", "dialogue_accuracy")}
        others = {name: {"metric": name} for name in ("calibration", "hallucination", "coverage")}
        occurring = set(self._metrics["metric"][self._metrics["value"] > 0])
        others |= {name.replace("_", " "): {"metric": name} for name in FAILURES if name in occurring}
        return self.grid(
            "Overview",
            note
            or "Accuracy is the overlap (Jaccard) of the answer with the proved one. "
            "Inferred questions need reasoning. "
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
            grids.append(self.grid(f"Inferred {name} questions, by part and setting", "", splits))
            note = "Depth counts the axioms that a proof joins to its first; 0 is a stated fact."
            grids.append(self.grid(f"{name.capitalize()} questions, by depth", note, self._slices("depth=", only)))
            if kind != "set":
                note = "Entailed facts follow. Refuted ones are contradicted, and undetermined ones are left open."
                grids.append(
                    self.grid(f"{name.capitalize()} questions, by evidence", note, self._slices("evidence=", only))
                )
        note = "The share of all items. Such a reply keeps its accuracy, and has calibration 0."
        if (self._metrics["value"][self._metrics["metric"] == "no_confidence"] > 0).any():
            grids.append(self.grid("Answers with no confidence", note, {"share": {"metric": "no_confidence"}}))
        return [grid for grid in grids if grid.columns]

    def slices(self) -> list[Grid]:
        """Accuracy by setting, family and any label that a kind gives its items, and what chain of thought changes."""
        found = {name.partition("=")[0] for name in self._values("slice") if "=" in name} - {"depth", "evidence"}
        settings = {name.replace("_", " "): {"setting": name} for name in self._values("setting")}
        grids = [self.grid("Accuracy by setting", "", settings)]
        for prefix in sorted(found, key=lambda prefix: (prefix != "family", prefix)):
            grids.append(
                self.grid(f"Accuracy by {prefix}", LOPSIDED * (prefix != "family"), self._slices(f"{prefix}=", {}))
            )
        grids = [grid for grid in grids if len(grid.columns) > 1]
        noise = {name: {"setting": name, "metric": "noise_change"} for name in (ALL, *self._values("setting"))}
        paired = self.grid("The change under noise", "Each noisy item against its clean twin.", noise)
        grids += [paired] if paired.columns else []
        changes = {name.replace("_", " "): {"metric": f"{name}_change"} for name in ("accuracy", "dialogue_accuracy")}
        change = self.grid("The change under chain of thought", "Against zero-shot, on the same items.", changes)
        rows = {model: cells for model, cells in change.rows.items() if any(cells)}
        return [*grids, replace(change, rows=rows)] if rows else grids

    def usage(self) -> list[list[str]]:
        """A header, and a row for each model that reports any usage. Totals that lack some replies say so."""
        forms = {"prompt_tokens": "{:,.0f}", "completion_tokens": "{:,.0f}", "cost_usd": "${:,.4f}"}
        forms["latency_seconds"] = "{:.2f} s"
        grid = self.grid("", "", {name: {"metric": name} for name in ("accuracy", *forms)})
        rows = []
        for model, (every, *cells) in grid.rows.items() if grid.columns else ():
            if every and any(cells):
                texts = [
                    forms[name].format(cell.value) + f" (of {cell.n:,} replies)" * (cell.n < every.n) if cell else "-"
                    for name, cell in zip(grid.columns[1:], cells, strict=True)
                ]
                rows.append([model, *texts])
        names = {"cost_usd": "cost", "latency_seconds": "mean latency", "completion_tokens": "reply tokens"}
        return [["model", *(names.get(name, "prompt tokens") for name in grid.columns[1:])], *rows] if rows else []

    def _slices(self, prefix: str, only: Filter) -> dict[str, Filter]:
        return {
            name.removeprefix(prefix).replace("_", " "): {**only, "slice": name}
            for name in self._values("slice", prefix)
        }


def percent(cell: Cell | None) -> str:
    """Rounding never turns "nearly all" into all, or "a few" into none."""
    if cell is None:
        return "-"
    if not cell.is_share:
        return f"{cell.value:.3f}"
    text = f"{cell.value:.1%}"
    return {"100.0%": ">99.9%", "0.0%": "<0.1%"}.get(text, text) if 0 < cell.value < 1 else text


def first_count(cells: Sequence[Cell | None]) -> int:
    return cells[0].n if cells[0] else 0
