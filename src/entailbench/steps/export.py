"""The step that exports a suite as a data set, and as tasks for other harnesses."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from entailbench.core import runs
from entailbench.core.errors import UserError
from entailbench.core.item import DEV, PROMPT_COLUMNS, TEST, TRAIN
from entailbench.export.files import write_export
from entailbench.kinds.stages.job import Job
from entailbench.results import provenance, tables
from entailbench.results.manifests import CARRIED_KEYS, HASHED, MANIFEST, Manifest, canary_for, content_hash
from entailbench.results.parts import NAMES, prompts_beside, read_funnel
from entailbench.results.tables import INT, TEXT, Row

LEAST_SECRET_SEED = 10**12
_INNER = ("stratum", "form")  # Of no use outside the workflow.


def _rows(paths: Sequence[Path], columns: Collection[str]) -> Iterator[Row]:
    for path in paths:
        items = tables.stream(path, [name for name in tables.layout_of(path).names if name in columns])
        prompts = tables.stream(prompts_beside(path), list(PROMPT_COLUMNS.values()))
        for position, (item, prompt) in enumerate(zip(items, prompts, strict=True)):
            yield item | prompt | {"part": path.parent.name, "position": position}


def _write_data(paths: Sequence[Path], folder: Path, manifest: Manifest) -> None:
    """Writes each split in two formats. A suite with no splits is all `test`."""
    columns = {field.name: field.type for field in tables.layout_of(paths[0]) if field.name not in _INNER}
    layout = tables.schema(
        **columns, part=TEXT, **dict.fromkeys(PROMPT_COLUMNS.values(), TEXT), position=INT, canary=TEXT
    )
    for split in manifest.splits:
        rows = (row | {"canary": manifest.canary} for row in _rows(paths, columns) if (row["split"] or TEST) == split)
        tables.write(table := folder / f"{split}.parquet", layout, rows)
        with table.with_suffix(".jsonl").open("w", encoding="ascii") as lines:
            lines.writelines(json.dumps(row) + "\n" for row in tables.stream(table, layout.names))
    names = (row for path in paths for row in tables.read(path.with_name("names.parquet")))
    tables.write(folder.with_name("names.parquet"), NAMES, {tuple(row.values()): row for row in names}.values())


def _left_out(paths: Sequence[Path]) -> dict[str, list[str]]:
    """Returns what the build left out of the source, by reason."""
    rows = read_funnel(*(path.with_name("funnel.parquet") for path in paths)).rows
    return {row.step.partition(": ")[2]: row.detail for row in rows if row.step.startswith("left out of the ")}


def export_suite(job: Job) -> None:
    name, folder, paths = job["suite"], job.output("folder"), job.inputs("item_tables")
    outlines = _rows(paths, ["setting", "answer_type", "dialogue_id", "split", "level"])
    items: list[Row] = [row | {"prompt": row["prompt"] is not None, "cot_prompt": None} for row in outlines]
    about = provenance.describe_suite(job["about"]["config"], job["about"]["sources"])
    sizes = Counter(item["split"] or TEST for item in items)
    if TEST not in sizes:
        raise UserError(f"Suite {name} has no item in its test split. Raise `sample`, or that split's share.")
    manifest = Manifest(
        name=name,
        version=about["settings"].get("version"),
        content_hash=(digest := content_hash(_rows(paths, HASHED))),
        canary=canary_for(digest),
        parts=Counter(item["part"] for item in items),
        splits={split: sizes[split] for split in (TRAIN, DEV, TEST) if sizes[split]},
        has_levels=items[0]["level"] is not None,
        left_out=_left_out(paths),
        keys={key: value for key, value in job["about"]["config"].items() if key in CARRIED_KEYS},
    )
    _write_data(paths, folder / "data", manifest)
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")
    is_public = job["about"]["config"]["publish_seed"]
    if not is_public and job["about"]["config"]["kind"] == "generated" and abs(job["seed"]) < LEAST_SECRET_SEED:
        runs.warn(
            f"The export of {name} does not state its seed, but {job['seed']} is easy to guess, and with it anyone can "
            "build the items again. For a held-out set, make `seed` a random number of 20 digits."
        )
    about |= {
        "seed": job["seed"] if is_public else "not published",
        "versions": provenance.versions(),
        "manifest": manifest,
    }
    about["audit"] = [row for row in job.rows("audit") if row["suite"] == name]
    write_export(folder, name, items, items[0]["prompt"], about)
