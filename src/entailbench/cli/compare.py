"""`entailbench compare`: sets two results folders side by side."""

from itertools import product
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from entailbench.core.errors import UserError
from entailbench.kinds.registry import kinds
from entailbench.metrics.changes import GOLD, OUTCOMES, PROMPT, item_changes, tests_between_runs
from entailbench.metrics.flags import ADAPTIVE, is_small
from entailbench.metrics.intervals import LEVEL
from entailbench.results.checksums import changed_since_scoring
from entailbench.results.folder import item_tables, results_path, table_in, with_prompts
from entailbench.results.load import load_items, load_metrics, load_scores

EXAMPLES = 3


def _scores(results: Path) -> pd.DataFrame | None:
    """Returns None if nothing was scored. Scores that belong to other items would give a wrong test, so are refused."""
    try:
        table_in(results, "scores")
    except UserError:
        return None
    if changed := changed_since_scoring(results, with_prompts(item_tables(results))):
        raise UserError(changed)
    scores, metrics = load_scores(results).dropna(subset="score"), load_metrics(results)
    adaptive = metrics[metrics["flags"].str.contains(ADAPTIVE)][["suite", "model"]].drop_duplicates()
    for suite, model in adaptive.itertuples(index=False):
        print(f"In {results}, {model} was asked {suite} in adaptive rounds, so is not tested. See its breaking levels.")
        scores = scores[(scores["suite"] != suite) | (scores["model"] != model)]
    return scores


def _tests_text(tests: pd.DataFrame) -> str:
    rows = [
        [
            *(row[name] for name in ("suite", "a", "b", "n")),
            *(f"{row[name]:.1%}" for name in ("second_accuracy", "first_accuracy")),
            f"{100 * row['difference']:+z.1f} ({100 * row['low']:+z.1f} to {100 * row['high']:+z.1f})",
            f"{row['p_adjusted']:.3f}",
            ("not shown" if row["p_adjusted"] >= LEVEL else "better" if row["difference"] > 0 else "worse")
            + (", small n" if is_small(row["n"], row["groups"]) else ""),
        ]
        for row in tests.to_dict("records")
    ]
    headers = ["suite", "in A", "in B", "items", "accuracy in A", "in B", "B - A, in points", "p", "B is"]
    return tabulate(rows, headers, disable_numparse=True)


def compare(first: Path, second: Path) -> None:
    scores = _scores(first), _scores(second)
    items = item_changes(load_items(first, prompts=True), load_items(second, prompts=True))
    counts = pd.crosstab(items["suite"], items["change"]).reindex(columns=list(OUTCOMES), fill_value=0)
    print(f"A is {first}, and B is {second}.\n\nItems, matched by id:\n")
    print(tabulate(list(counts.itertuples()), ["suite", *OUTCOMES], intfmt=","), end="\n\n")
    for change in (GOLD, PROMPT):
        if ids := items.index[items["change"] == change][:EXAMPLES].tolist():
            print(f"With an{change}, such as: {', '.join(ids)}")
    shared = {path.parts[-3] for path in item_tables(first)} & {path.parts[-3] for path in item_tables(second)}
    for suite, kind in product(sorted(shared), kinds().values()):
        if lines := list(kind.compare(results_path(first), results_path(second), suite)):
            print(*lines, sep="\n", end="\n\n")
    if scores[0] is None or scores[1] is None:
        print(f"{first if scores[0] is None else second} has no scores, so no model is tested.")
    elif (tests := tests_between_runs(items, scores[0], scores[1])).empty:
        print("No model was asked an item that is the same in both, so none is tested.")
    else:
        print("Paired tests on the items that are the same, with 95% intervals. p is corrected by Holm's method.\n")
        print(_tests_text(tests))
