"""Computes the tables of metrics and comparisons from the scores of all suites and models."""

from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from entailbench.core.item import ALL
from entailbench.metrics import comparisons
from entailbench.metrics.flags import flagged
from entailbench.metrics.standard import compute_metrics, shared_among
from entailbench.results import schemas

FEWEST_FOR_THREADS = 10_000  # With fewer items, most of the time is spent in Python, where threads do not help.


def aggregate_scores(
    suites: Iterable[pa.Table],
    shortcuts: pd.DataFrame,
    own_metrics: Sequence[pd.DataFrame],
    baselines: Collection[str],
    threads: int = 1,
    adaptive: Collection[tuple[str, str]] = (),
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the metrics and the comparisons. Each of `suites` is one suite's scores. Kinds supply `own_metrics`.

    `adaptive` has each (suite, model) whose items were chosen by its own replies. Its accuracy is compared with none.
    """
    metrics, compared, partial = [], [], set()
    for table in (table for table in suites if len(table)):
        scores, suite = table.select(comparisons.COLUMNS).to_pandas(), table["suite"][0].as_py()
        guesses = (
            shortcuts[shortcuts["suite"] == suite].drop(columns="suite").set_index("item_id").dropna(axis=1, how="all")
        )
        asked = scores.groupby("model")["item_id"].nunique()
        total = max(len(guesses), scores["item_id"].nunique())
        partial |= {(suite, str(model)) for model in asked.index[asked < total]}
        comparable = scores[~scores["model"].isin([model for own, model in adaptive if own == suite])]
        shared = shared_among(comparable, "item_id", total)
        with ThreadPoolExecutor(threads if asked.max() >= FEWEST_FOR_THREADS else 1) as pool:
            tests = pool.submit(comparisons.compare, comparable, baselines)
            runs = [pool.submit(_model_metrics, table, model, guesses, shared) for model in scores["model"].unique()]
        metrics += [run.result() for run in runs]
        compared.append(tests.result())
    for own in (own for own in own_metrics if len(own) and (own["suite"] == ALL).any()):  # A kind pools its suites.
        counts = own[own["model"] != ALL].groupby("model")["suite"].nunique()
        partial |= {(ALL, str(model)) for model in counts.index[counts < own["suite"].nunique()]}
    every_metric = _concatenated([*metrics, *own_metrics], schemas.METRICS.names)
    return flagged(every_metric, baselines, partial, adaptive), _concatenated(compared, schemas.COMPARISONS.names)


def _model_metrics(scores: pa.Table, model: str, shortcuts: pd.DataFrame, shared: Collection[str]) -> pd.DataFrame:
    return compute_metrics(scores.filter(pc.equal(scores["model"], model)).to_pandas(), shortcuts, shared)


def _concatenated(frames: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    found = [frame for frame in frames if len(frame)]
    return pd.concat(found, ignore_index=True) if found else pd.DataFrame(columns=list(columns))
