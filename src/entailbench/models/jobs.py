"""The workflow steps that ask models, or say what asking would take."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from entailbench import tables
from entailbench.models import baselines, costs, embedded
from entailbench.models.asks import Ask, asks_of
from entailbench.models.config import PROVIDERS, Baseline, Embedded, Imported, OpenAI
from entailbench.models.ledger import Ledger
from entailbench.models.selection import chosen_positions, shard_of
from entailbench.models.shard import Shard
from entailbench.models.store import Store
from entailbench.phrases import counted
from entailbench.progress import Progress, log
from entailbench.replies import LEFT_OUT, ZERO_SHOT, Reply


def download(name: str, settings: dict[str, Any], optional: bool, out: Path) -> None:
    """Fetch an embedded model's files, and write down where they are. Compute nodes may have no network."""
    try:
        out.write_text(str(embedded.model_folder(name, Embedded.model_validate(settings))), encoding="utf-8")
    except embedded.NotDownloaded as error:
        if not optional:
            raise
        notice = (
            f"{LEFT_OUT}{name}, because {error.reason}. To add it, run the same command again once Hugging Face can "
            "be reached, or set its `model` to a folder that holds its files."
        )
        log.warning(notice)
        out.write_text(notice, encoding="utf-8")
        out.with_suffix(".failed").touch()  # The workflow downloads again whenever this file's time changes.


@tables.without_frames
def ask(
    items: Path,
    prompts: Path,
    suite_items: list[Path],
    model_files: list[Path],
    suite: str,
    part: str,
    name: str,
    settings: dict[str, Any],
    seed: int,
    shard: int,
    shards: int,
    budget_usd: float | None,
    store: Path,
    server_log: Path,
    out: Path,
) -> None:
    """Write the shard's replies, asking only for those that the store lacks."""
    model = PROVIDERS[settings["provider"]].model_validate(settings)
    positions = shard_of(prompts, chosen_positions(items, suite_items, name, model.limit, seed), shard, shards)
    if any(path.read_text(encoding="utf-8").startswith(LEFT_OUT) for path in model_files):
        positions = []
    keys: dict[int, str] = {}
    if isinstance(model, Baseline):
        everything = tables.read(items, baselines.COLUMNS)
        asked = [everything[i] for i in positions]
        asks = [Ask(item["item_id"], ZERO_SHOT, 0, "") for item in asked]
        replies = baselines.baseline_replies(model.strategy, everything, asked, seed)
    elif isinstance(model, Imported):
        from entailbench.models.reply_files import imported_replies

        asks, known = asks_of(model, prompts, positions), {row["item_id"] for row in tables.read(items, ["item_id"])}
        replies = imported_replies(name, model, asks, f"{suite}/{part}/", known)
    else:
        assert isinstance(model, OpenAI | Embedded)
        with Store(store, model.identity()) as own, Ledger(store, budget_usd) as ledger:
            work = Shard(model, own, items, prompts, positions)
            _complete(name, model, work, own, ledger, model_files, server_log)
        if work.held_back:
            log.warning("%d prompts are over the context window; they are not sent, and score 0", len(work.held_back))
        keys = {number: work.requests[number].key for number in range(len(work.asks))}
        asks, replies = work.asks, [work.replies[key] for key in keys.values()]
    price = model.price if isinstance(model, OpenAI) else None
    rows = (
        {"suite": suite, "part": part, "model": name, "item_id": one.item_id, "mode": one.mode, "repeat": one.repeat}
        | vars(reply)
        | {"cost_usd": costs.cost_of(price, reply), "request": keys.get(number)}
        for number, (one, reply) in enumerate(zip(asks, replies, strict=True))
    )
    tables.write(out, tables.REPLIES, rows)


def _complete(
    name: str,
    model: OpenAI | Embedded,
    work: Shard,
    store: Store,
    ledger: Ledger,
    files: Sequence[Path],
    server_log: Path,
) -> None:
    needed = len(work.missing()) + len(work.waiting)
    log.info("%d replies, of which %d need a request", len(work.asks), needed)
    if not needed:
        return
    progress = Progress("Replies", needed)

    def keep(key: str, reply: Reply) -> None:
        work.keep(key, reply)
        progress.advance()

    store.open()
    if isinstance(model, Embedded):
        embedded.ask_embedded(name, model, Path(files[0].read_text(encoding="utf-8")), work.rounds(), keep)
    else:
        from entailbench.models.remote import ask_remote  # The SDK takes a second to import.

        ask_remote(name, model, work.rounds(), keep, ledger, store.folder, server_log)


@tables.without_frames
def plan(
    suites: dict[str, list[str]],
    models: dict[str, Any],
    notes: list[str],
    seed: int,
    budget_usd: float | None,
    store: Path,
) -> None:
    """Print each model's requests, tokens and cost. `suites` gives each suite's item tables."""
    from entailbench.models.batch import open_records
    from entailbench.models.plan import Plan, describe
    from entailbench.scoring.flags import FEWEST_GROUPS

    plans: dict[str, Plan] = {}
    for name, settings in models.items():
        model = PROVIDERS[settings["provider"]].model_validate(settings)
        if not isinstance(model, OpenAI | Embedded):
            continue
        plans[name], own = Plan(model), Store(store, model.identity())
        for suite, paths in ((suite, list(map(Path, parts))) for suite, parts in suites.items()):
            groups = set()
            for items in paths:
                positions = chosen_positions(items, paths, name, model.limit, seed)
                groups |= {row["group_id"] for row in tables.stream(items, ["group_id"], positions)}
                work = Shard(model, own, items, tables.prompts_beside(items), positions)
                records = open_records(own.folder, {request.key for request in work.missing()})
                coming = {key for record in records for key in record.known["claims"]}
                plans[name].add(work, coming.union(*(other.to_ask for other in plans.values())))
            if model.limit and len(groups) < FEWEST_GROUPS:
                notes.append(
                    f"{name} is asked {counted(len(groups), 'group')} of {suite}, too few for a useful interval."
                )
    print("", describe(plans, budget_usd, Ledger(store, budget_usd).totals()), *notes, "", sep="\n")
