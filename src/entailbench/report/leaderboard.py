"""Ranks a suite's models by accuracy. Models are ranked together only on items that all of them were asked."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd

from entailbench.core.item import ALL
from entailbench.metrics.cells import GROUPS, estimate_by_cell
from entailbench.metrics.flags import SMALL, is_small
from entailbench.metrics.presentation import Cell, Entry, Line, Table
from entailbench.metrics.standard import MARGIN, SHARED
from entailbench.metrics.suite_metrics import SuiteMetrics, by_metric
from entailbench.results.schemas import REASONERS, SHORTCUTS


def best_shortcut(items: pd.DataFrame, shortcuts: pd.DataFrame) -> tuple[str, Cell]:
    rows = items[["item_id", *GROUPS]].merge(shortcuts.drop(columns="suite", errors="ignore"))
    rows = rows.dropna(axis=1, how="all")
    found = estimate_by_cell(rows.assign(suite=ALL, model=ALL, mode=ALL))
    best = found.iloc[int(found["value"].argmax())]
    flags = [SMALL] if is_small(best["n"], best["groups"]) else []
    return best["metric"], Cell(best["value"], best["low"], best["high"], int(best["n"]), flags=flags)


def _in_words(strategy: str) -> str:
    return strategy.replace("_", " ") if strategy in REASONERS else strategy.replace("trained_", "trained: ")


def leaderboards(suite: SuiteMetrics, shortcuts: pd.DataFrame, strategies: Mapping[str, str]) -> list[Table]:
    """Ranks the runs that were asked every item. If some were not, all runs are also ranked on the items they share.

    A ranking gets a line for the best shortcut, unless one of its baselines is a shortcut that scores as well.
    `strategies` gives each baseline's strategy.
    """

    def ranked(title: str, note: str, runs: Collection[str], name: str) -> Table:
        table = suite.table(title, note, by_metric(["accuracy", MARGIN, "coverage"], slice=name))
        lines, ids = [line for line in table.lines if line.entries[0] in runs], _shared_items(suite, runs)
        strategy, shortcut = best_shortcut(suite.items[suite.items["item_id"].isin(ids)], shortcuts)
        guessers = (suite.cell(run, slice=name) for run in runs if strategies.get(run) in SHORTCUTS)
        if not any(cell and cell.value > shortcut.value - 1e-9 for cell in guessers):
            blanks: list[Entry] = [None] * (len(table.columns) - 2)
            lines.append(
                Line(
                    [f"best shortcut ({_in_words(strategy)})", shortcut, *blanks],
                    is_baseline=True,
                )
            )
        lines.sort(key=lambda line: -cell.value if isinstance(cell := line.entries[1], Cell) else 0)
        return replace(table, lines=lines)

    whole, found = [run for run in suite.runs if len(suite.asked[run]) == len(suite.items)], []
    if whole and (set(whole) & set(suite.contenders) or not suite.contenders):
        found.append(ranked("Leaderboard", "", whole, ALL))
    if whole != suite.runs and (common := _shared_items(suite, suite.runs)):
        note = f"Not every model was asked every item. These are the {len(common):,} that all were asked."
        found.append(ranked("Leaderboard, on shared items" if found else "Leaderboard", note, suite.runs, SHARED))
    elif whole != suite.runs:
        note = "The models have no item that all were asked, so they are not ranked."
        found.append(suite.table("Leaderboard, unranked", note, by_metric(["accuracy", MARGIN, "coverage"])))
    return found


def _shared_items(suite: SuiteMetrics, runs: Collection[str]) -> frozenset[str]:
    return frozenset.intersection(*(suite.asked[run] for run in runs))
