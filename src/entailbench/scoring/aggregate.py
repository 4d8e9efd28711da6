"""From the scores of all suites and models to the tables of metrics and comparisons."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from entailbench import tables
from entailbench.scoring import comparisons
from entailbench.scoring.flags import flagged
from entailbench.scoring.metrics import compute_metrics, shared_among

FEWEST_FOR_THREADS = 10_000  # Items. With fewer, most of the work is Python's, and threads only wait for each other.


def aggregated(
    parts: Sequence[Path],
    shortcuts: Sequence[Path],
    own_metrics: Sequence[Path],
    baselines: Collection[str],
    threads: int = 1,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each of the `parts` holds one suite's scores, for some of its models. Each thread holds one model's."""
    suites: dict[str, list[Path]] = defaultdict(list)
    for path in parts:
        for row in tables.stream(path, ["suite"], [0]):
            suites[row["suite"]].append(path)
    guessed = pd.concat([tables.SHORTCUT_SCORES.empty_table().to_pandas(), *map(tables.read_frame, shortcuts)])
    metrics, compared, partial = [], [], set()
    for suite, paths in suites.items():
        scores = pd.concat([tables.read_frame(path, comparisons.COLUMNS) for path in paths], ignore_index=True)
        own = guessed[guessed["suite"] == suite].drop(columns="suite").set_index("item_id")
        asked, total = scores.groupby("model")["item_id"].nunique(), max(len(own), scores["item_id"].nunique())
        partial |= {(suite, str(model)) for model in asked.index[asked < total]}
        shared = shared_among(scores, "item_id", total)
        with ThreadPoolExecutor(threads if asked.max() >= FEWEST_FOR_THREADS else 1) as pool:
            tests = pool.submit(comparisons.compare, scores, baselines)
            runs = [pool.submit(_metrics, path, model, own, shared) for path in paths for model in _models(path)]
        metrics += [run.result() for run in runs]
        compared.append(tests.result())
    metrics += map(tables.read_frame, own_metrics)
    return flagged(_joined(metrics, tables.METRICS.names), baselines, partial), _joined(
        compared, tables.COMPARISONS.names
    )


def _models(path: Path) -> list[str]:
    return list(tables.read_frame(path, ["model"])["model"].unique())


def _metrics(path: Path, model: str, shortcuts: pd.DataFrame, shared: Collection[str]) -> pd.DataFrame:
    return compute_metrics(tables.read_table(path, filters=[("model", "=", model)]).to_pandas(), shortcuts, shared)


def _joined(frames: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    found = [frame for frame in frames if len(frame)]
    return pd.concat(found, ignore_index=True) if found else pd.DataFrame(columns=list(columns))
