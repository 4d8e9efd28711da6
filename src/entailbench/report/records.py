"""The tables that tell how a suite was made and checked."""

import json
from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

from entailbench.audit.finding import WARNING
from entailbench.metrics.presentation import Line, Remark, Table
from entailbench.metrics.suite_metrics import with_spaces
from entailbench.results.tables import Row


def audit_table(rows: Sequence[Row]) -> Table:
    lines = []
    for row in rows:
        result = Remark(row["status"], is_warning=row["status"] == WARNING)
        lines.append(Line([with_spaces(row["check"]), result, Remark(row["finding"], row["detail"])]))
    note = "Every suite gets the same checks. audit.parquet lists every case."
    return Table("Audit of the benchmark", note, ["check", "result", "finding"], lines)


def funnel_table(rows: Sequence[Row]) -> Table:
    lines = [Line([row["part"], Remark(row["step"], row["detail"], row["warning"]), row["count"]]) for row in rows]
    return Table("Build funnel", "What each step kept and dropped.", ["part", "step", "count"], lines)


def funnel_warnings(rows: Sequence[Row]) -> list[str]:
    """Returns a line for each distinct warning of the build, with the parts that have it and an example."""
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


def _settings_text(settings: Mapping[str, Any]) -> str:
    shown = {key: value for key, value in settings.items() if value not in (None, [], {}) and key != "enabled"}
    return ", ".join(f"{key}: {value if isinstance(value, str) else json.dumps(value)}" for key, value in shown.items())


def provenance_tables(about: Mapping[str, Any]) -> list[Table]:
    suites, run = about["suites"], {"seed": str(about["seed"]), **about["versions"]}
    sources = [Line([name, one["name"], one["sha256"]]) for name, suite in suites.items() for one in suite["sources"]]
    settings = [Line([name, _settings_text(suite["settings"])]) for name, suite in suites.items()]
    models = [Line([name, _settings_text(config)]) for name, config in about["models"].items()]
    return [
        Table("Seed and versions", "", ["what", "value"], [Line(pair) for pair in run.items()]),
        Table("Sources", "", ["suite", "source", "SHA-256"], sources),
        Table("Suites", "", ["suite", "settings"], settings),
        Table("Models", "", ["model", "parameters"], models),
    ]
