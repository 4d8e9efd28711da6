"""The steps that ask a model in adaptive rounds, and that find the breaking levels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa

from entailbench.asking.history import WouldAskAgain
from entailbench.asking.provider import Provider, Shard
from entailbench.asking.registry import provider_of
from entailbench.asking.replies import ask_shard, unfinished_shard
from entailbench.asking.rounds import NO_BUDGET, Scores, search_in_rounds
from entailbench.asking.store import Store
from entailbench.asking.stored import StoredProvider
from entailbench.core import runs
from entailbench.core.errors import BudgetSpent, UserError
from entailbench.core.item import ALL, Item
from entailbench.core.progress import log
from entailbench.core.reply import FAILED, UNANSWERED, Reply, is_left_out
from entailbench.kinds.stages.job import STORE, Job
from entailbench.metrics import ladders
from entailbench.results import schemas, tables
from entailbench.results.tables import FLOAT, INT, TEXT
from entailbench.steps.ask import history_of, session_of
from entailbench.steps.asked import AskedItems
from entailbench.steps.downloads import read_notices
from entailbench.steps.unfinished import go_on_after, write_replies
from entailbench.tasks.registry import score_reply

P = TypeVar("P", bound=Provider[Any])
ROUNDS = "rounds"
STOPS = tables.schema(suite=TEXT, model=TEXT, mode=TEXT, slice=TEXT, stop=TEXT)
BREAKING = tables.extended(
    STOPS,
    value=FLOAT,
    low=FLOAT,
    high=FLOAT,
    n=INT,
    cut_off=FLOAT,
    uncut=FLOAT,
    token_limit=INT,
    left_out=INT,
    at_least=FLOAT,
    at_most=FLOAT,
    **dict.fromkeys(ladders.EFFORTS, FLOAT),
    weights=tables.FLOATS,
)


def _in_mode(provider: P, mode: str) -> P:
    """Each mode has a breaking level of its own, so each is searched by itself."""
    (one := copy(provider)).config = provider.config.model_copy(update={"modes": [mode]})
    return one


def _scores(replies: Iterable[tuple[Item, Reply]]) -> dict[str, list[float | None]]:
    found = defaultdict(list)
    for item, reply in replies:
        score = score_reply(item, reply.text, reply.status)
        found[item.item_id].append(None if is_left_out(score.status, reply.error) else score.score)
    return found


def ask_in_rounds(job: Job) -> None:
    """Writes one model's replies to an adaptive suite, and why each search ended."""
    provider, session, suite = provider_of(job["model"], job["config"]), session_of(job), job["suite"]
    source = AskedItems(provider, job.inputs("suite_items"), job["seed"], job["asked_splits"])
    outlines, replies, stops = source.outlines(), list[pa.Table](), []

    def ask(mode: str, chosen: Sequence[Item]) -> Scores | None:
        items = {item.item_id: item for item in source.whole(chosen)}
        log.info("Asking a round of %d items", len(items))
        try:
            table = ask_shard(
                _in_mode(provider, mode), Shard(suite, ALL, list(items.values()), lambda: outlines), session
            )
        except BudgetSpent as error:
            if not replies:
                raise
            runs.warn(f"The rounds of {suite} end here: {error}")
            return None
        rows = table.to_pylist()
        replies.append(pa.Table.from_pylist([row | {"part": items[row["item_id"]].part} for row in rows], table.schema))
        return _scores((items[row["item_id"]], Reply(row["status"], row["text"], error=row["error"])) for row in rows)

    is_absent, history = bool(read_notices(job.inputs("download"))), history_of(job, provider, ROUNDS)
    try:
        if history and not is_absent:
            due = most_still_asked(provider, source, job["width"], job["seed"])
            history.check(0, lambda _: due, bool(job.values.get("ask_again")))
        for mode in [] if is_absent else provider.config.modes:
            for skill, search in search_in_rounds(
                outlines, partial(ask, mode), job["width"], job["seed"], provider.config.limit
            ).items():
                stops.append((suite, provider.name, mode, f"family={skill}", search.stop or NO_BUDGET))
    except UserError as error:
        go_on_after(job, error)
        due = most_still_asked(provider, source, job["width"], job["seed"])
        replies, stops = [unfinished_shard(provider, Shard(suite, ALL, due, lambda: outlines), session, str(error))], []
        history = None if isinstance(error, WouldAskAgain) else history
    if not replies and not is_absent:
        raise UserError(f"models.{provider.name} can be asked no whole group of {suite}. Raise its `limit`.")
    write_replies(job, table := pa.concat_tables([schemas.REPLIES.empty_table(), *replies]))
    tables.write_tuples(job.output("stops"), STOPS, stops)
    if history:
        history.record(0, table)


def most_still_asked(provider: Provider[Any], source: AskedItems, width: float, seed: int) -> list[Item]:
    """Replays the rounds from the store. Returns their items, and all of each skill whose search is unfinished."""
    assert isinstance(provider, StoredProvider)
    store, asked = Store(STORE, provider.config.identity()), set[str]()

    def replay(mode: str, chosen: Sequence[Item]) -> Scores | None:
        asked.update(item.item_id for item in chosen)
        driver = _in_mode(provider, mode).driver(source.whole(chosen), store)
        if not all(request.failed_before for request in driver.missing.values()):
            return None
        replies = ((one.prompt.item, one.reply) for one in driver.exchanges())
        return _scores((item, Reply(FAILED) if reply.status == UNANSWERED else reply) for item, reply in replies)

    outlines = source.outlines()
    for mode in provider.config.modes:
        searches = search_in_rounds(outlines, partial(replay, mode), width, seed, provider.config.limit)
        rest = [item.item_id for item in outlines if not searches[item.family].stop and item.item_id not in asked]
        asked.update(rest[: provider.config.limit and max(0, provider.config.limit - len(asked))])
    return source.whole([item for item in outlines if item.item_id in asked])


def find_breaking_levels(job: Job) -> None:
    items = pd.concat([tables.read_frame(path, ladders.ITEM_FIELDS) for path in job.inputs("item_tables")])
    scores = pd.concat([tables.read_frame(path, ladders.SCORE_FIELDS) for path in job.inputs("scores")])
    found = pd.DataFrame(ladders.breaking_levels(items, scores), columns=[*schemas.METRICS.names, *ladders.DETAILS])
    tables.write_table(job.output("metrics"), tables.from_frame(schemas.METRICS, found))
    stops = pd.DataFrame(job.rows("stops"), columns=STOPS.names)
    whole = found[found["setting"] == ALL].merge(stops, "left", STOPS.names[:-1])
    whole["token_limit"] = whole["model"].map(job["token_limits"]).astype("Int64")
    tables.write_table(job.output("breaking"), tables.from_frame(BREAKING, whole))
