"""The tables that tell how a suite was made and checked."""

import json
from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

from entailbench.audit.finding import WARNING
from entailbench.metrics.presentation import Line, Remark, Table
from entailbench.metrics.suite_metrics import spaced
from entailbench.results.tables import Row


def audit_table(rows: Sequence[Row]) -> Table:
    lines = [
        Line(
            [
                spaced(row["check"]),
                Remark(row["status"], (), row["status"] == WARNING),
                Remark(row["finding"], row["detail"]),
            ]
        )
        for row in rows
    ]
    note = "Every suite gets the same checks. audit.parquet lists every case."
    return Table("Audit of the benchmark", note, ["check", "result", "finding"], lines)


def funnel_table(rows: Sequence[Row]) -> Table:
    lines = [Line([row["part"], Remark(row["step"], row["detail"], row["warning"]), row["count"]]) for row in rows]
    return Table("Build funnel", "What each step kept and dropped.", ["part", "step", "count"], lines)


def funnel_warnings(rows: Sequence[Row]) -> list[str]:
    parts: dict[str, list[str]] = {}
    examples: dict[str, str] = {}
    for row in (row for row in rows if row["warning"]):
        parts.setdefault(warning := f"{row['step']}: {row['count']:,}", []).append(row["part"])
        if row["detail"]:
            examples.setdefault(warning, f", such as {shorten(row['detail'][0], 300)}")
    return [
        f"{', '.join(names)}: {warning}{examples.get(warning, '')}".removeprefix("all: ")
        for warning, names in parts.items()
    ]


def _keys(settings: Mapping[str, Any]) -> str:
    shown = {key: value for key, value in settings.items() if value not in (None, [], {}) and key != "enabled"}
    return ", ".join(f"{key}: {value if isinstance(value, str) else json.dumps(value)}" for key, value in shown.items())


def provenance_tables(about: Mapping[str, Any]) -> list[Table]:
    suites, run = about["suites"], {"seed": str(about["seed"]), **about["versions"]}
    sources = [Line([name, one["name"], one["sha256"]]) for name, suite in suites.items() for one in suite["sources"]]
    return [
        Table("Seed and versions", "", ["what", "value"], [Line(pair) for pair in run.items()]),
        Table("Sources", "", ["suite", "source", "SHA-256"], sources),
        Table(
            "Suites", "", ["suite", "settings"], [Line([name, _keys(one["settings"])]) for name, one in suites.items()]
        ),
        Table(
            "Models", "", ["model", "parameters"], [Line([name, _keys(one)]) for name, one in about["models"].items()]
        ),
    ]
