"""Finds things in a results folder."""

import os
from pathlib import Path

from entailbench.core.errors import UserError, suggestion
from entailbench.results import tables
from entailbench.results.parts import prompts_beside

Folder = str | os.PathLike[str]


def results_path(results: Folder) -> Path:
    """Returns the results folder, given either that folder or the project that holds it."""
    return folder / "results" if ((folder := Path(results).expanduser()) / "results").is_dir() else folder


def table_in(results: Folder, name: str) -> Path:
    if not (path := results_path(results) / f"{name}.parquet").is_file():
        raise UserError(f"There is no {path.absolute()}. Run the workflow first, or name its results folder.")
    return path


def item_tables(results: Folder, suite: str | None = None) -> list[Path]:
    """Returns the item tables of the config that was last run here, and not those that other configs left behind."""
    top = results_path(results)
    if not (listed := top / "parts.parquet").is_file():
        raise UserError(f"{top.absolute()} has no items. Run the workflow first, or name its results folder.")
    parts = sorted((row["suite"], row["part"]) for row in tables.read(listed))
    if suite is not None and suite not in (names := sorted({name for name, _ in parts})):
        raise UserError(f"These results have no suite {suite}{suggestion(suite, names)}")
    paths = [top / "suites" / name / part / "items.parquet" for name, part in parts if suite in (None, name)]
    if missing := [path for path in paths if not path.is_file()]:
        raise UserError(f"{missing[0].absolute()} has not been built. Run `snakemake items`, or name another suite.")
    return paths


def with_prompts(items: list[Path]) -> list[Path]:
    return [*items, *map(prompts_beside, items)]


def reply_tables(results: Folder, model: str, suite: str) -> list[Path]:
    return sorted((results_path(results) / "replies" / model / suite).glob("*.parquet"))
