"""The paired tests, as tables and as sentences."""

from collections.abc import Collection, Iterator

import pandas as pd

from entailbench.core.item import ALL
from entailbench.core.reply import model_label
from entailbench.metrics.cells import SPLITS
from entailbench.metrics.flags import LOW_COVERAGE, SMALL, is_small
from entailbench.metrics.intervals import LEVEL
from entailbench.metrics.presentation import POINTS, Cell, Entry, Line, Number, Table
from entailbench.metrics.suite_metrics import SuiteMetrics, with_spaces
from entailbench.results.tables import Row

_NOTE = (
    "Paired tests on the items that both sides have, in points of accuracy. p is corrected by Holm's method; the "
    "intervals are not. comparisons.csv has more, split by part, setting and answer type."
)


def overall_tests(comparisons: pd.DataFrame, suite: str) -> list[Row]:
    """Returns the paired tests on the whole of a suite, each turned so that its better side is `first`."""
    own = comparisons[(comparisons["suite"] == suite) & (comparisons[SPLITS] == ALL).all(axis=1)]
    rows = [{str(key): value for key, value in row.items()} for row in own.to_dict("records")]
    for row in (row for row in rows if row["difference"] < 0):
        row.update(difference=-row["difference"], low=-row["high"], high=-row["low"])
        row.update(first=row["second"], second=row["first"])
        row.update(first_accuracy=row["second_accuracy"], second_accuracy=row["first_accuracy"])
    return rows


def runs_of(test: Row) -> list[str]:
    """Returns the model's label on each side of the test. In a test between settings, the two are the same."""
    sides = (test | {test["between"]: test[side]} for side in ("first", "second"))
    return [side["model"] if side["mode"] == ALL else model_label(side["model"], side["mode"]) for side in sides]


def p_text(p: float) -> str:
    return "p<0.001" if p < 0.001 else f"p={p:.3f}"


def p_and_verdict(p: float) -> list[Entry]:
    """Returns a table's entries under "p" and "the first is"."""
    return [Number(p, p_text(p).lstrip("p=")), "better" if p < LEVEL else "not shown"]


def is_significant(test: Row) -> bool:
    return bool(test["p_adjusted"] < LEVEL)


def difference(test: Row, suite: SuiteMetrics) -> Cell:
    """Returns the test's difference in accuracy as a cell, flagged if n is small or either side has low coverage."""
    settings = [test["first"], test["second"]] if test["between"] == "setting" else [ALL, ALL]
    sides = (suite.cell(run, setting=setting) for run, setting in zip(runs_of(test), settings, strict=True))
    flags = [SMALL] if is_small(test["n"], test["groups"]) else []
    if any(side and LOW_COVERAGE in side.flags for side in sides):
        flags.append(LOW_COVERAGE)
    return Cell(test["difference"], test["low"], test["high"], test["n"], POINTS, flags)


def tests_between(tests: Collection[Row], between: str, runs: Collection[str]) -> list[Row]:
    """Returns the tests that compare `between` (model, setting or mode) and involve only these runs."""
    return [test for test in tests if test["between"] == between and set(runs_of(test)) <= set(runs)]


def difference_tables(tests: Collection[Row], suite: SuiteMetrics) -> Iterator[Table]:
    """Yields the tables of tests between models, settings and modes. Baselines appear only if no model was asked."""
    for between in ("model", "setting", "mode"):
        lines = []
        for test in tests_between(tests, between, suite.contenders or suite.runs):
            model = runs_of(test)[0] if between == "setting" else test["model"]
            names = (
                runs_of(test)
                if between == "model"
                else [model, with_spaces(test["first"]), with_spaces(test["second"])]
            )
            shares = [Number(share, f"{share:.1%}") for share in (test["first_accuracy"], test["second_accuracy"])]
            lines.append(Line([*names, *shares, difference(test, suite), *p_and_verdict(test["p_adjusted"])]))
        columns = ["first", "second"] if between == "model" else ["model", "first", "second"]
        columns += ["first's accuracy", "second's accuracy", "difference", "p", "the first is"]
        yield Table(f"Differences between {between}s", _NOTE, columns, lines)
