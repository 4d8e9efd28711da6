"""Loads a run's results as DataFrames. `results` is the results folder, or the project that holds it."""

import warnings
from pathlib import Path

import pandas as pd

from entailbench.core.errors import UserError, suggestion
from entailbench.core.item import PROMPT_COLUMNS
from entailbench.results import schemas, tables
from entailbench.results.checksums import changed_since_scoring
from entailbench.results.folder import Folder, item_tables, reply_tables, table_in, with_prompts
from entailbench.results.parts import prompts_beside

_REPLY_KEY = ["suite", "model", "mode", "item_id", "repeat"]


def _filtered(frame: pd.DataFrame, **wanted: str | None) -> pd.DataFrame:
    """Keeps the rows that have each wanted value that is not None. Raises UserError if no row has one."""
    for column, value in wanted.items():
        if value is not None:
            if value not in (known := sorted(frame[column].unique())):
                raise UserError(f"These results have no {column} {value}{suggestion(value, known)}")
            frame = frame[frame[column] == value]
    return frame.reset_index(drop=True)


def load_items(results: Folder = "results", *, suite: str | None = None, prompts: bool = False) -> pd.DataFrame:
    """Returns one row per item, with its `suite` and `part`. `prompts` adds the columns `prompt` and `cot_prompt`."""

    def frame(path: Path) -> pd.DataFrame:
        items = tables.read_frame(path).assign(suite=path.parents[1].name, part=path.parent.name)
        columns = list(PROMPT_COLUMNS.values())
        return items.join(tables.read_frame(prompts_beside(path), columns)) if prompts else items

    paths = item_tables(results, suite)
    if changed := changed_since_scoring(results, with_prompts(paths)):
        warnings.warn(f"{changed} Until then, do not join these items to scores or replies.", stacklevel=2)
    return pd.concat(map(frame, paths), ignore_index=True)


def load_scores(results: Folder = "results", *, suite: str | None = None, model: str | None = None) -> pd.DataFrame:
    """Returns one row per model, mode, item and repeat."""
    return _filtered(tables.read_frame(table_in(results, "scores")), suite=suite, model=model)


def load_replies(results: Folder = "results", *, suite: str | None = None, model: str | None = None) -> pd.DataFrame:
    """Returns the raw reply behind each row of the scores."""
    scored = _filtered(tables.read_frame(table_in(results, "scores"), _REPLY_KEY), suite=suite, model=model)
    runs = scored[["model", "suite"]].drop_duplicates().to_numpy()
    paths = [path for run in runs for path in reply_tables(results, *run)]
    frames = [tables.read_frame(path).reindex(columns=schemas.REPLIES.names) for path in paths]
    replies = scored.merge(pd.concat(frames or [schemas.REPLIES.empty_table().to_pandas()]), "inner", _REPLY_KEY)
    if len(replies) != len(scored) or replies.duplicated(_REPLY_KEY).any() or changed_since_scoring(results, paths):
        raise UserError("The replies are not those that were scored, as after a run that stopped. Run it to its end.")
    return replies


def load_metrics(results: Folder = "results", *, suite: str | None = None, model: str | None = None) -> pd.DataFrame:
    """Returns one row per metric and split. A column that is not split on holds "all"."""
    return _filtered(tables.read_frame(table_in(results, "metrics")), suite=suite, model=model)


def load_comparisons(results: Folder = "results", *, suite: str | None = None) -> pd.DataFrame:
    """Returns one row per paired test."""
    tests = tables.read_frame(table_in(results, "comparisons"))
    if suite is None or suite in set(tests["suite"]):
        return _filtered(tests, suite=suite)
    load_audit(results, suite=suite)  # It refuses a suite that does not exist.
    return tests[:0]


def load_audit(results: Folder = "results", *, suite: str | None = None) -> pd.DataFrame:
    """Returns one row per check of a suite."""
    return _filtered(tables.read_frame(table_in(results, "audit")), suite=suite)
