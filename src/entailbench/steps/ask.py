"""The steps that fetch a model and ask it one shard."""

from pathlib import Path
from typing import Any

from entailbench.asking.history import History, WouldAskAgain
from entailbench.asking.provider import ITEM_COLUMNS, NotDownloaded, Provider, Session, Shard
from entailbench.asking.registry import provider_of
from entailbench.asking.replies import ask_shard, unfinished_shard
from entailbench.asking.selection import positions_in_shard
from entailbench.asking.stored import StoredProvider
from entailbench.core.errors import UserError
from entailbench.core.item import Item
from entailbench.kinds.stages.job import STORE, Job
from entailbench.results import tables
from entailbench.results.parts import read_items
from entailbench.steps.asked import AskedItems
from entailbench.steps.downloads import read_notices, write_notice
from entailbench.steps.unfinished import go_on_after, write_replies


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


def history_of(job: Job, provider: Provider[Any], part: str) -> History | None:
    if not isinstance(provider, StoredProvider):
        return None
    return History(STORE, provider, job["suite"], part, job.values.get("shards", 1))


def ask(job: Job) -> None:
    """Writes one model's replies to one shard. A model whose download failed gets an empty table."""
    provider, items, prompts = provider_of(job["model"], job["config"]), job.input("item_table"), job.input("prompts")
    dialogue_ids = tables.read_table(prompts, ["dialogue_id"])["dialogue_id"].to_pylist()
    source = AskedItems(provider, job.inputs("suite_items"), job["seed"], job.values.get("asked_splits"))
    positions = [] if read_notices(job.inputs("download")) else source.positions(items)
    session, number, history = session_of(job), int(job["shard"]), history_of(job, provider, job["part"])

    def items_of(shard: int) -> list[Item]:
        return source.read(items, positions_in_shard(dialogue_ids, positions, shard, job["shards"]), prompts)

    shard = Shard(job["suite"], job["part"], items_of(number), lambda: list(read_items(items, ITEM_COLUMNS)))
    try:
        if history:
            may_ask_again = bool(job.values.get("ask_again"))
            history.check(number, lambda one: shard.items if one == number else items_of(one), may_ask_again)
        replies = ask_shard(provider, shard, session)
    except UserError as error:
        go_on_after(job, error)
        replies = unfinished_shard(provider, shard, session, str(error))
        history = None if isinstance(error, WouldAskAgain) else history
    write_replies(job, replies)
    if history:
        history.record(number, replies)
