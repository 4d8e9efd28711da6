"""Prints one item with its proof and every model's reply."""

import re
import textwrap
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from entailbench.core.errors import UserError
from entailbench.core.item import PROMPT_COLUMNS, explain, partial_item
from entailbench.core.reply import ZERO_SHOT, model_label
from entailbench.results import tables
from entailbench.results.checksums import changed_since_scoring
from entailbench.results.folder import item_tables, reply_tables, table_in, with_prompts
from entailbench.results.parts import PROMPTS, prompts_beside
from entailbench.results.tables import Row


def _block(title: str, text: str) -> str:
    """Returns the title with the text indented under it. Control characters are escaped, to protect the terminal."""
    plain = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], f"{title}\n{text}")
    title, _, text = plain.partition("\n")
    return f"{title}\n{textwrap.indent(text, '    ')}\n"


def _find(item_id: str, results: Path) -> tuple[Path, Row, list[Row]]:
    """Returns the item's table, the item, and the prompts of its dialogue up to and including its own."""
    alike = []
    for path in item_tables(results, item_id.partition("/")[0] if "/" in item_id else None):
        ids = tables.read_table(path, ["item_id"])["item_id"].to_pylist()
        alike += [one for one in ids if item_id.rstrip("/") in one]
        if item_id in ids:
            (item,) = tables.stream(path, tables.layout_of(path).names, [at := ids.index(item_id)])
            turns = range(at - (item["turn"] if item["dialogue_id"] else 0), at + 1)
            return path, item, list(tables.stream(prompts_beside(path), PROMPTS.names, turns))
    hint = (
        f"Did you mean {' or '.join(alike[:3])}?" if alike else "The report's explorer and items.parquet give the ids."
    )
    raise UserError(f"There is no item {item_id}. {hint}")


def _replies(item_id: str, items: Path, results: Path) -> Iterator[str]:
    """Yields a block of text for each scored reply to the item, or says why the scores are out of date."""
    try:
        scores = table_in(results, "scores")
    except UserError:
        return
    scored = tables.read(scores, filters=[("item_id", "=", item_id)])
    shards = {score["model"]: reply_tables(results, score["model"], score["suite"]) for score in scored}
    if scored and (changed := changed_since_scoring(results, chain(with_prompts([items]), *shards.values()))):
        yield f"No replies are shown: {changed}"
        return
    for score in scored:
        only = [(key, "=", score[key]) for key in ("item_id", "mode", "repeat")]
        read_as = (
            score["status"] if score["answer"] is None else f"read as {', '.join(score['answer']) or 'the empty set'}"
        )
        name = model_label(score["model"], score["mode"]) + (f", repeat {score['repeat']}" if score["repeat"] else "")
        for reply in (row for path in shards[score["model"]] for row in tables.read(path, filters=only)):
            thinking = f"(thinking) {reply['thinking']}\n\n" if reply["thinking"] else ""
            note = f"\n\n{score['proof_note']}" if score.get("proof_note") else ""
            verdict = "left out" if score["score"] is None else f"score {score['score']:.3g}"
            yield _block(f"{name}: {verdict}, {read_as}", thinking + reply["text"] + note)


def show(item_id: str, results: Path) -> None:
    table, item, prompts = _find(item_id, results)
    facts = [
        f"{key}: {item[key]}"
        for key in ("family", "setting", "evidence", "depth", "tags")
        if item[key] not in (None, "")
    ]
    blocks = [_block(item_id, "\n".join(facts))]
    for turn, row in enumerate(prompts, 1):
        prompt, which = row[PROMPT_COLUMNS[ZERO_SHOT]], f", turn {turn}" if item["dialogue_id"] else ""
        blocks.append(_block(f"Prompt{which}", prompt) if prompt else _block("Question", item["question"]))
    blocks += [
        _block("Gold", "\n".join(item["gold"])),
        _block("Why", explain(partial_item({key: item[key] for key in ("evidence", "explanation")}))),
    ]
    blocks += [_block(name.capitalize(), "\n".join(item[name])) for name in ("proof", "countermodel") if item.get(name)]
    print(*blocks, *(list(_replies(item_id, table, results)) or ["No reply to it has been scored."]), sep="\n")
