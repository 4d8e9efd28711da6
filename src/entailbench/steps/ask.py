"""The steps that fetch a model and ask it one shard."""

from pathlib import Path

from entailbench.asking.provider import ITEM_COLUMNS, NotDownloaded, Session, Shard
from entailbench.asking.registry import provider_of
from entailbench.asking.replies import ask_shard
from entailbench.asking.selection import positions_in_shard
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
