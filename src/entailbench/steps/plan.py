"""The step that says what asking would take."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from entailbench.asking.plan import plan_run
from entailbench.asking.provider import Provider
from entailbench.asking.registry import provider_of
from entailbench.core.item import Item
from entailbench.kinds.stages.job import STORE, Job
from entailbench.steps.asked import AskedItems
from entailbench.steps.rounds import most_still_asked


def plan(job: Job) -> None:
    """Prints the requests, tokens and cost that a run would take. It calls no model."""

    def suites_of(model: Provider[Any]) -> Iterator[tuple[str, list[Item]]]:
        for suite, parts in job["suites"].items():
            if not model.config.is_asked(suite):
                continue
            provider = provider_of(model.name, model.config.in_suite(suite))
            source = AskedItems(provider, paths := list(map(Path, parts)), job["seed"], job["asked_splits"][suite])
            if width := job["widths"][suite]:
                yield suite, most_still_asked(provider, source, width, job["seed"])
            else:
                yield from ((suite, source.read(path, source.positions(path))) for path in paths)

    models = [provider_of(name, config) for name, config in job["models"].items()]
    print("", plan_run(models, suites_of, STORE, job["budget_usd"]), *job["notes"], "", sep="\n")
