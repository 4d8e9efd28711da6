"""Notices when the replies of one entry of `models` were not all served by the same model."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from entailbench.results import tables

MOST_NAMED = 10


def mixed_models(replies: Iterable[Path]) -> list[str]:
    """Words, for the report, each entry whose replies came from more than one model, or more than one provider."""
    served: dict[str, Counter[str]] = defaultdict(Counter)
    for path in replies:
        for row in tables.read(path, ["model", "served_model", "served_by"]):
            if row["served_model"]:
                served[row["model"]][" at ".join(filter(None, [row["served_model"], row["served_by"]]))] += 1
    return [
        f"{model}'s figures mix replies that different models or providers served: "
        + ", ".join(f"{count:,} by {name}" for name, count in counts.most_common(MOST_NAMED))
        + ". Name one version in `model`, or one provider in `params`. To ask again, change `revision`."
        for model, counts in served.items()
        if len(counts) > 1
    ]
