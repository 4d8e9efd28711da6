"""The workflow step that exports a suite."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa

from entailbench import provenance, tables
from entailbench.project import PACKAGE
from entailbench.tables import TEXT, Row

_INNER = ("stated", "stratum", "form")  # Of no use outside the workflow.


def _rows(paths: Sequence[Path], layout: pa.Schema) -> Iterator[Row]:
    for path in paths:
        items = tables.stream(path, [name for name in tables.layout_of(path).names if name in layout.names])
        prompts = tables.stream(tables.prompts_beside(path), list(tables.PROMPT_COLUMNS.values()))
        yield from (item | prompt | {"part": path.parent.name} for item, prompt in zip(items, prompts, strict=True))


def _write_data(paths: Sequence[Path], folder: Path) -> None:
    columns = {field.name: field.type for field in tables.layout_of(paths[0]) if field.name not in _INNER}
    layout = tables.schema(**columns, part=TEXT, **dict.fromkeys(tables.PROMPT_COLUMNS.values(), TEXT))
    tables.write(folder / "test.parquet", layout, _rows(paths, layout))
    with (folder / "test.jsonl").open("w", encoding="ascii") as lines:
        lines.writelines(json.dumps(row) + "\n" for row in tables.stream(folder / "test.parquet", layout.names))


def _write_parser(folder: Path) -> None:
    """The very code that scores here, so that a harness needs no entailbench and gives the same accuracy."""
    folder.mkdir()
    for path in (PACKAGE / "parsing").glob("*.py"):
        code = path.read_text(encoding="utf-8").replace("from entailbench.parsing.", "from .")
        (folder / path.name).write_text(code, encoding="utf-8")


def _cell(value: object) -> str:
    """Text for a Markdown table, with no markup of its own."""
    text = " ".join((value if isinstance(value, str) else json.dumps(value)).split())
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", text)


@tables.without_frames
def export(name: str, suite: dict[str, Any], seed: int, audit: Path, out: Path) -> None:
    """`suite` gives its `settings`, and the paths of its `sources` and `items`."""
    _write_data(list(map(Path, suite["items"])), out / "data")
    items = tables.read(out / "data/test.parquet", ["part", "setting", "answer_type", "dialogue_id"])
    has_prompts = next(tables.stream(out / "data/test.parquet", ["prompt"], [0]))["prompt"] is not None
    singles = sum(item["dialogue_id"] is None for item in items)
    values = {
        "name": name,
        "task": "entailbench_" + re.sub(r"\W", "_", name),
        "seed": seed,
        "versions": provenance.versions(),
        "counts": sorted(Counter((item["part"], item["setting"], item["answer_type"]) for item in items).items()),
        "audit": [row for row in tables.read(audit) if row["suite"] == name],
        "has_prompts": has_prompts,
        "singles": singles,
        "turns": len(items) - singles,
    } | provenance.describe_suite(suite["settings"], suite["sources"])
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(
        loader=loader, undefined=jinja2.StrictUndefined, keep_trailing_newline=True, trim_blocks=True
    )
    templates.filters["cell"] = _cell

    def write(path: str, template: str, **more: str) -> None:
        (out / path).parent.mkdir(exist_ok=True)
        (out / path).write_text(templates.get_template(f"{template}.jinja").render(values | more), encoding="utf-8")

    write("README.md", "card.md")
    if has_prompts:
        _write_parser(out / "entailbench_parsing")
        write("inspect_task.py", "inspect_task.py")
    if has_prompts and singles:
        write("lm-eval/functions.py", "lm_eval_functions.py")
        for suffix, column in (("", "prompt"), ("_cot", "cot_prompt")):
            write(f"lm-eval/task{suffix}.yaml", "lm_eval_task.yaml", suffix=suffix, column=column)
