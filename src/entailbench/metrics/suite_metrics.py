"""Looks up one suite's metrics by model, and lays them out as tables."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import pandas as pd

from entailbench.core.item import ALL
from entailbench.core.reply import model_label
from entailbench.metrics.flags import SHORTCUT
from entailbench.metrics.presentation import AMOUNT, POINTS, RATIO, SHARE, Cell, Line, Table
from entailbench.metrics.standard import MARGIN
from entailbench.results.tables import Row

Filter = Mapping[str, str]  # The keys that select one figure of a run.
Columns = Mapping[str, Filter]  # By heading.
_DEFAULTS = {"part": ALL, "setting": ALL, "answer_type": ALL, "slice": ALL, "scoring": "strict", "metric": "accuracy"}
_FORMS = (
    dict.fromkeys(["mcc", "brier", "ece", "steps_depth_correlation"], RATIO)
    | dict.fromkeys(["reported_steps", "steps_less_depth", "latency_seconds", "spare_look_ups", "faulty_calls"], AMOUNT)
    | dict.fromkeys([MARGIN, "gain", "accuracy_change", "dialogue_accuracy_change", "noise_change"], POINTS)
)
_TITLES = {
    "spare_look_ups": "spare look-ups",
    "mcc": "MCC",
    "ece": "ECE",
    "brier": "Brier score",
    MARGIN: "lead over the best shortcut",
}
_SETTINGS = ["natural", "closed_book", "open_book", "formal", "abstract"]  # From the most familiar to the least.


def in_order(values: Iterable[str]) -> list[str]:
    """Sorts the distinct values: settings first, in their usual order, and then the rest, with numbers by value."""

    def key(value: str) -> tuple[int, str]:
        return [*_SETTINGS, value].index(value), re.sub(r"\d+", lambda found: found[0].zfill(12), value)

    return sorted(set(values), key=key)


def with_spaces(name: str) -> str:
    return name.replace("_", " ")


def by_metric(names: Iterable[str], **only: str) -> dict[str, Filter]:
    """Returns a column for `SuiteMetrics.table` for each metric: its title, and its filter with `only` added."""
    return {_TITLES.get(name, with_spaces(name)): {"metric": name, **only} for name in names}


class SuiteMetrics:
    """One suite's results. A run is the label of a model in a mode, and `contenders` omits the baselines' runs.

    `items` has a row for each item, without its texts, and `asked` has each run's item ids. The `peers` are the
    contenders that were asked the same, largest set of items. `diagnosis` has this suite's rows of each table that
    its kind's diagnosis wrote, by the table's name.
    """

    def __init__(
        self,
        name: str,
        metrics: pd.DataFrame,
        baselines: Collection[str],
        items: pd.DataFrame,
        scores: pd.DataFrame,
        diagnosis: Mapping[str, Sequence[Row]] | None = None,
    ) -> None:
        self.name, self.baselines, self.items, self.diagnosis = name, baselines, items, diagnosis or {}
        self._metrics = own = metrics[(metrics["suite"] == name) & (metrics["model"] != ALL)]
        labels = list(map(model_label, own["model"].tolist(), own["mode"].tolist()))
        self.runs = sorted(set(labels), key=lambda run: (run in baselines, run))
        self.contenders = [run for run in self.runs if run not in baselines]
        self.asked = {
            model_label(str(model), str(mode)): frozenset(ids.tolist())
            for (model, mode), ids in scores.groupby(["model", "mode"])["item_id"]
        }
        most = max((self.asked.get(run, ()) for run in self.contenders), key=len, default=None)
        self.peers = [run for run in self.contenders if self.asked.get(run) == most]
        keys = zip(labels, *(own[column].tolist() for column in _DEFAULTS), strict=True)
        figures = zip(
            *(own[column].tolist() for column in ("value", "low", "high", "n", "flags", "groups")), strict=True
        )
        self._cells = dict(zip(keys, figures, strict=True))

    def values(self, column: str, prefix: str = "") -> list[str]:
        return in_order(value for value in self._metrics[column].unique() if value != ALL and value.startswith(prefix))

    def cell(self, run: str, **wanted: str) -> Cell | None:
        """Returns the run's figure for the `wanted` keys, or None. The default is its overall strict accuracy."""
        if not (found := self._cells.get((run, *(keys := _DEFAULTS | wanted).values()))):
            return None
        value, low, high, n, flags, groups = found
        if keys["metric"] == "calibration" and not value and not self.cell(run, metric="brier"):
            return None  # The run stated no confidence, which is not the same as a wrong one.
        marks = flags.split()
        lead = self.cell(run, **keys | {"metric": MARGIN}) if SHORTCUT in marks and keys["slice"] != ALL else None
        if lead and value - lead.value > 1 - 1e-9:
            marks.remove(SHORTCUT)  # A shortcut gets all of this slice right, so nobody could beat it.
        return Cell(value, low, high, n, _FORMS.get(keys["metric"], SHARE), marks, groups)

    def ranking(self, **wanted: str) -> list[tuple[str, Cell]]:
        """Returns the peers with their cells, from the highest figure down."""
        cells = [(run, cell) for run in self.peers if (cell := self.cell(run, **wanted))]
        return sorted(cells, key=lambda pair: -pair[1].value)

    def slices(self, prefix: str, **only: str) -> dict[str, Filter]:
        """Returns a column for `table` for each slice whose name starts with `prefix`."""
        return {
            with_spaces(name.removeprefix(prefix)): {**only, "slice": name} for name in self.values("slice", prefix)
        }

    def table(
        self, title: str, note: str, columns: Columns, settings: Sequence[str] = (), with_baselines: bool = True
    ) -> Table:
        """Makes a table with a line per run, or per run and setting. Empty lines and columns are left out."""
        rows = {
            (run, *([with_spaces(setting)] if settings else [])): [
                self.cell(run, **{"setting": setting, **wanted}) for wanted in columns.values()
            ]
            for run in (self.runs if with_baselines else self.contenders)
            for setting in settings or [ALL]
        }
        used = [i for i in range(len(columns)) if any(cells[i] for cells in rows.values())]
        lines = [
            Line([*labels, *(cells[i] for i in used)], labels[0] in self.baselines)
            for labels, cells in rows.items()
            if any(cells)
        ]
        headings = ["model", "setting"] if settings else ["model"]
        return Table(title, note, headings + [list(columns)[i] for i in used], lines)
