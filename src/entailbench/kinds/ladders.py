"""The report's section on a suite that has levels: each model's breaking levels, and its curves."""

import math
from collections import defaultdict
from collections.abc import Sequence

from entailbench.core.item import BOOLEAN, CHOICE, MISSING_FACT, REPAIR, TERNARY
from entailbench.core.reply import model_label
from entailbench.english.phrases import listed
from entailbench.metrics.presentation import Curves, Line, Number, Presentation, Remark, Table
from entailbench.metrics.suite_metrics import SuiteMetrics
from entailbench.results.tables import Row
from entailbench.tasks.registry import task_of

_NOTE = (
    "The level at which a model's success, corrected for chance, falls to a half, with its 95% interval. Level L takes "
    "about 2^L rule applications or solver conflicts. A model that never falls, or never rises, gets only a bound. A "
    "reply that is cut off counts as a failure, so where many are, the figure measures the token limit."
)
_CURVES = (
    "Solving means scoring at least halfway from guessing to perfect. Upright lines are 95% intervals, and a hollow "
    "point rests on few questions."
)
LEAST_SHIFT = 0.1  # In levels. A finding says so if replies that were cut off could move it this far.
_CHANCES = {BOOLEAN: 1 / 2, TERNARY: 1 / 3, CHOICE: 1 / 5, MISSING_FACT: 1 / 5, REPAIR: 1 / 5}
_NUMBERS = {"level": "value", "low": "low", "high": "high", "replies": "n", "token limit": "token_limit"}
_NUMBERS |= {"cut off": "cut_off", "tokens per reply": "completion_tokens", "dollars per reply": "cost_usd"}
_SKILLS = {
    "chain": "Chain problems take one long deduction. ",
    "closure": "Closure problems ask for every member of a class. ",
    "cases": "Cases problems take a search through alternatives. ",
    "counting": "Counting problems turn on how many things there can be. ",
    "unnamed": "Unnamed problems turn on things that must exist but have no name. ",
}


def level_text(row: Row) -> str:
    """Words an estimate, such as "4.5 (4.1 to 5.0)", "8.9 (above 8.1)" or "above 9.6"."""
    value, low, high = row["value"], row["low"], row["high"]
    if math.isinf(low) and math.isinf(high):
        return "not known"
    if math.isinf(low) or math.isinf(high):
        bound = f"below {high:.1f}" if math.isinf(low) else f"above {low:.1f}"
        return f"{value:.1f} ({bound})" if math.isfinite(value or math.nan) else bound
    return f"{value:.1f} ({low:.1f} to {high:.1f})"


def _has_both_ends(row: Row) -> bool:
    return math.isfinite(row["low"]) and math.isfinite(row["high"])


def _skill(row: Row) -> str:
    return str(row["slice"]).removeprefix("family=")


def _ranking(suite: SuiteMetrics, by_run: dict[str, list[Row]]) -> Table:
    skills, lines = sorted({_skill(row) for rows in by_run.values() for row in rows}), []
    for run in (run for run in suite.runs if run in by_run):
        rows = by_run[run]
        cells = {
            _skill(row): Remark(level_text(row), [f"It ended as {row['stop']}."] if row["stop"] else []) for row in rows
        }
        replies = sum(row["n"] for row in rows)
        cut = sum(row["cut_off"] * row["n"] for row in rows) / replies
        limit = rows[0]["token_limit"] or ("" if run in suite.baselines else "not set")
        lines.append(
            Line([run, *map(cells.get, skills), replies, limit, Number(cut, f"{cut:.1%}")], run in suite.baselines)
        )
    columns = ["model", *skills, "replies", "token limit", "cut off"]
    return Table("Breaking levels", _NOTE, columns, lines, _as_numbers(by_run))


def _as_numbers(by_run: dict[str, list[Row]]) -> Table:
    """Has a line for each run and skill. A figure that lies outside the suite's levels is empty."""
    lines = []
    for run, row in ((run, row) for run, rows in by_run.items() for row in rows):
        figures = (row[name] for name in _NUMBERS.values())
        numbers = [Number(one, "") if one is not None and math.isfinite(one) else None for one in figures]
        lines.append(Line([run, _skill(row), *numbers]))
    return Table("", "", ["model", "skill", *_NUMBERS], lines)


def _where_it_breaks(row: Row) -> str:
    (word, _, level), problems = level_text(row).partition(" "), f"{_skill(row)} problems"
    bounds = {
        "above": f"still solves {problems} at level {level}",
        "below": f"already fails {problems} at level {level}",
        "not": f"has too few replies to tell on {problems}",
    }
    uncut = row["uncut"] or math.nan
    text = bounds.get(word, f"solves {problems} up to level {level_text(row)}")
    if row["cut_off"] and not abs(uncut - (row["value"] or math.nan)) < LEAST_SHIFT and word != "above":
        rise = f"as high as {uncut:.1f}" if math.isfinite(uncut) else "higher"
        text += f", but {row['cut_off']:.0%} of those replies were cut off, so its level could be {rise}"
    if row["left_out"]:
        ends = [row["at_least"] or math.nan, row["at_most"] or math.nan]
        text += f", leaving out {row['left_out']:,} replies for faults of the server or the grader"
        text += " (with them, {:.1f} to {:.1f})".format(*ends) if all(map(math.isfinite, ends)) else ""
    return text


def _findings(suite: SuiteMetrics, runs: Sequence[str], by_run: dict[str, list[Row]]) -> list[str]:
    found = []
    for run in (run for run in runs if run in by_run):
        who = f"The program {run}" if run in suite.baselines else run
        found.append(f"{who} {'; '.join(map(_where_it_breaks, by_run[run]))}.")
        if short := [_skill(row) for row in by_run[run] if "budget" in (row["stop"] or "")]:
            found.append(f"The budget ran out before {run}'s search ended in {listed(short)}.")
    return found


def _chance(suite: SuiteMetrics, skill: str) -> float | None:
    """Returns the accuracy of guessing, where that is one answer in so many."""
    (name, *others) = set(suite.items["answer_type"][suite.items["family"] == skill])
    return None if others else _CHANCES.get(name)


def ladder_presentation(suite: SuiteMetrics) -> Presentation:
    by_run: dict[str, list[Row]] = defaultdict(list)
    for row in suite.diagnosis.get("breaking", ()):
        by_run[model_label(row["model"], row["mode"])].append(row)
    levels = {int(name): f"level{name}" for name in suite.slices("level=")}
    # A baseline is shown if it solves the lower levels and then breaks, as a bounded reasoner does.
    breaking = {run: row["value"] for run, rows in by_run.items() for row in rows if _has_both_ends(row)}
    drawn = [*suite.contenders, *sorted(breaking.keys() - set(suite.contenders), key=lambda run: (breaking[run], run))]
    curves = []
    for skill, only in suite.slices("family=").items():
        lines = {
            run: {level: cell for level, part in levels.items() if (cell := suite.cell(run, part=part, **only))}
            for run in drawn
        }
        if shown := {run: cells for run, cells in lines.items() if cells}:
            note = _SKILLS.get(skill, "") + _CURVES
            curves.append(Curves(f"Accuracy against level: {skill}", note, "level", shown, _chance(suite, skill)))
    tables = [
        suite.table(
            f"The ladder: {task_of(name).title} questions by level", "", suite.slices("level=", answer_type=name)
        )
        for name in suite.values("answer_type")
    ]
    is_adaptive = any(row["stop"] for rows in by_run.values() for row in rows)
    findings = _findings(suite, drawn, by_run)
    return Presentation(
        tables=tables, curves=curves, ranking=_ranking(suite, by_run), findings=findings, is_adaptive=is_adaptive
    )
