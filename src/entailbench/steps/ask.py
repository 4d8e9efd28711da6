"""The steps that ask models, or say what asking would take."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from entailbench.asking.provider import ITEM_COLUMNS, NotDownloaded, Provider, Session, Shard
from entailbench.asking.registry import provider_of
from entailbench.asking.replies import ask_shard
from entailbench.asking.selection import chosen_groups, positions_in_shard
from entailbench.core.item import Item
from entailbench.results import tables
from entailbench.results.parts import prompts_beside, read_items
from entailbench.steps.downloads import read_notices, write_notice
from entailbench.steps.job import STORE, Job


def download(job: Job) -> None:
    """Fetches a model's files before any job asks it, since a cluster's nodes may have no network."""
    try:
        job.output("folder").write_text(str(provider_of(job["model"], job["config"]).download()), encoding="utf-8")
    except NotDownloaded as error:
        if not job["optional"]:
            raise
        write_notice(job.output("folder"), job["model"], error.reason)


def _asked_positions(provider: Provider[Any], items: Path, suite_items: Sequence[Path], seed: int) -> Sequence[int]:
    """Returns the rows of one part that the model is asked. `limit` counts over all of the suite's parts."""
    if provider.config.limit is None:
        return range(tables.row_count(items))
    groups = {path: tables.read_table(path, ["group_id"])["group_id"].to_pylist() for path in suite_items}
    chosen = chosen_groups(provider, chain.from_iterable(groups.values()), seed)
    return [position for position, group in enumerate(groups[items]) if group in chosen]


def ask(job: Job) -> None:
    """Writes one model's replies to one shard. A model whose download failed gets an empty table."""
    provider, items, prompts = provider_of(job["model"], job["config"]), job.input("item_table"), job.input("prompts")
    dialogue_ids = tables.read_table(prompts, ["dialogue_id"])["dialogue_id"].to_pylist()
    positions = _asked_positions(provider, items, job.inputs("suite_items"), job["seed"])
    is_left_out = bool(read_notices(job.inputs("download")))
    positions = [] if is_left_out else positions_in_shard(dialogue_ids, positions, int(job["shard"]), job["shards"])
    asked = list(read_items(items, provider.item_columns(), positions, None if provider.is_baseline else prompts))
    shard = Shard(job["suite"], job["part"], asked, lambda: list(read_items(items, ITEM_COLUMNS)))
    folder = next((Path(path.read_text(encoding="utf-8")) for path in job.inputs("download")), None)
    session = Session(STORE, Path(job["server_log"]), job["seed"], job["budget_usd"], folder)
    tables.write_table(job.output("replies"), ask_shard(provider, shard, session))


def plan(job: Job) -> None:
    """Prints the requests, tokens and cost that a run would take. It calls no model."""
    from entailbench.asking.plan import plan_run

    def suites_of(provider: Provider[Any]) -> Iterator[tuple[str, list[Item]]]:
        for suite, parts in job["suites"].items():
            paths = list(map(Path, parts))
            for path in paths:
                positions = _asked_positions(provider, path, paths, job["seed"])
                yield suite, list(read_items(path, ITEM_COLUMNS, positions, prompts_beside(path)))

    models = [provider_of(name, config) for name, config in job["models"].items()]
    print("", plan_run(models, suites_of, STORE, job["budget_usd"]), *job["notes"], "", sep="\n")
