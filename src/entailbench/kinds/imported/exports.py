"""Reads what `snakemake export` wrote back into parts. It needs neither the suite's source nor a reasoner."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import PurePath

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import Item
from entailbench.core.part import Name, Part
from entailbench.core.sampling import groups_within
from entailbench.kinds.imported.config import Settings
from entailbench.results.manifests import HASHED, content_hash
from entailbench.results.tables import Row
from entailbench.sources.files import SourceFile

_IDS = ("item_id", "question_id", "group_id", "dialogue_id", "clean_id")


def _table(files: Sequence[SourceFile], name: str) -> pa.Table:
    try:
        (content,) = (file.content for file in files if PurePath(file.name).name == f"{name}.parquet")
        return pq.read_table(pa.BufferReader(content))
    except (ValueError, OSError):
        raise UserError(f"The export's {name}.parquet is missing or damaged. Get the export again.") from None


def _item(row: Row, old: str, new: str) -> Item:
    """Makes an item of the suite `new` from a row of the suite `old`. A kind's own columns are not kept."""
    ids = {name: new + row[name].removeprefix(old) for name in _IDS if (row[name] or "").startswith(f"{old}/")}
    return Item(**{one.name: row[one.name] for one in fields(Item) if one.name in row} | ids)


def exported_parts(files: Sequence[SourceFile], name: str, suite: Settings, seed: int) -> Iterator[Part]:
    manifest = suite.manifest()
    table = pa.concat_tables(_table(files, split) for split in manifest.splits)
    hashed = (row for batch in table.select(HASHED).to_batches(500) for row in batch.to_pylist())
    if content_hash(hashed) != manifest.content_hash:
        raise UserError(f"The items of {manifest.name} do not have its content hash, so were changed. Get it again.")
    if table["prompt"].null_count:
        raise UserError(f"{manifest.name} has no prompts, so no model can be asked it. Import the original release.")
    names = [Name(**row) for row in _table(files, "names").to_pylist()]
    for part in manifest.parts:
        rows, counts = table.filter(pc.field("part") == part).sort_by("position").to_pylist(), Funnel()
        if suite.sample:
            chosen = groups_within((row["group_id"] for row in rows), suite.sample, seed, "sample")
            rows = [row for row in rows if row["group_id"] in chosen]
        counts.note("the export", [f"version {manifest.version or 'not stated'}, content hash {manifest.content_hash}"])
        for reason, things in manifest.left_out.items():
            counts.note(f"left out of the source: {reason}", things)
        counts.count("items", len(rows))
        yield Part(part, [_item(row, manifest.name, name) for row in rows], names, counts)
