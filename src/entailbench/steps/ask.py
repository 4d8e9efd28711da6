"""The steps that ask models, or say what asking would take."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from entailbench.asking.provider import ITEM_COLUMNS, NotDownloaded, Provider, Session, Shard
from entailbench.asking.registry import provider_of
from entailbench.asking.replies import ask_shard
from entailbench.asking.selection import positions_in_shard
from entailbench.core.item import Item
from entailbench.results import tables
from entailbench.results.parts import read_items
from entailbench.steps.asked import AskedItems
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


def session_of(job: Job) -> Session:
    folder = next((Path(path.read_text(encoding="utf-8")) for path in job.inputs("download")), None)
    return Session(STORE, Path(job["server_log"]), job["seed"], job["budget_usd"], folder)


def ask(job: Job) -> None:
    """Writes one model's replies to one shard. A model whose download failed gets an empty table."""
    provider, items, prompts = provider_of(job["model"], job["config"]), job.input("item_table"), job.input("prompts")
    dialogue_ids = tables.read_table(prompts, ["dialogue_id"])["dialogue_id"].to_pylist()
    source = AskedItems(provider, job.inputs("suite_items"), job["seed"], job.values.get("asked_splits"))
    positions = [] if read_notices(job.inputs("download")) else source.positions(items)
    asked = source.read(items, positions_in_shard(dialogue_ids, positions, int(job["shard"]), job["shards"]), prompts)
    shard = Shard(job["suite"], job["part"], asked, lambda: list(read_items(items, ITEM_COLUMNS)))
    tables.write_table(job.output("replies"), ask_shard(provider, shard, session_of(job)))


def plan(job: Job) -> None:
    """Prints the requests, tokens and cost that a run would take. It calls no model."""
    from entailbench.asking.plan import plan_run
    from entailbench.steps.rounds import most_still_asked

    def suites_of(provider: Provider[Any]) -> Iterator[tuple[str, list[Item]]]:
        for suite, parts in job["suites"].items():
            source = AskedItems(provider, paths := list(map(Path, parts)), job["seed"], job["asked_splits"][suite])
            if width := job["widths"][suite]:
                yield suite, most_still_asked(provider, source, width, job["seed"])
            else:
                yield from ((suite, source.read(path, source.positions(path))) for path in paths)

    models = [provider_of(name, config) for name, config in job["models"].items()]
    print("", plan_run(models, suites_of, STORE, job["budget_usd"]), *job["notes"], "", sep="\n")
