"""Writes the files that go with an exported suite's data: its card, and tasks for Inspect and lm-eval."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from entailbench.core.code_versions import files_needed_by
from entailbench.core.files import PACKAGE
from entailbench.core.item import INQUIRY, PROOF, STEPWISE, TEST
from entailbench.export.licenses import hub_license
from entailbench.results.tables import Row

_TEX_ESCAPES = str.maketrans({sign: f"\\{sign}" for sign in "#$%&_"})


def _write_parser(folder: Path) -> None:
    """Copies the code that scores replies here, so that a harness needs no entailbench and gives the same accuracy."""
    for path in files_needed_by("entailbench.tasks.registry"):
        (copy := folder / path.relative_to(PACKAGE)).parent.mkdir(parents=True, exist_ok=True)
        code = path.read_text(encoding="utf-8").replace("from entailbench.", f"from {folder.name}.")
        copy.write_text(code, encoding="utf-8")


def _markdown_cell(value: object) -> str:
    """Returns the value as one line of text for a Markdown table, with its markup escaped."""
    text = " ".join((value if isinstance(value, str) else json.dumps(value)).split())
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", text)


def write_export(out: Path, name: str, items: Sequence[Row], has_prompts: bool, about: Mapping[str, Any]) -> None:
    """Writes the card and the tasks into `out`. `about` has the card's seed, versions, audit, settings and sources."""
    tested = [item for item in items if item["split"] in (None, TEST) and item["answer_type"] != INQUIRY]
    singles = sum(item["dialogue_id"] is None for item in tested)
    values = {
        "name": name,
        "task": "entailbench_" + re.sub(r"\W", "_", name),
        "counts": sorted(Counter((item["part"], item["setting"], item["answer_type"]) for item in items).items()),
        "has_prompts": has_prompts,
        "singles": singles,
        "turns": len(tested) - singles,
        "has_inquiries": any(item["answer_type"] == INQUIRY for item in items),
        "has_proofs": any(item["answer_type"] in (PROOF, *STEPWISE) for item in items),
        "hub_license": hub_license(about["settings"].get("license")),
    } | dict(about)
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(
        loader=loader, undefined=jinja2.StrictUndefined, keep_trailing_newline=True, trim_blocks=True
    )
    templates.filters["cell"] = _markdown_cell
    templates.filters["bibtex"] = lambda text: " ".join(re.sub(r"[{}<>\\`]", " ", text).split()).translate(_TEX_ESCAPES)

    def write(path: str, template: str, **more: str) -> None:
        (out / path).parent.mkdir(exist_ok=True)
        (out / path).write_text(templates.get_template(f"{template}.jinja").render(values | more), encoding="utf-8")

    write("README.md", "card.md")
    if has_prompts and tested:
        _write_parser(out / "entailbench_parsing")
        write("inspect_task.py", "inspect_task.py")
    if has_prompts and singles:
        write("lm-eval/functions.py", "lm_eval_functions.py")
        for suffix, column in (("", "prompt"), ("_cot", "cot_prompt")):
            write(f"lm-eval/task{suffix}.yaml", "lm_eval_task.yaml", suffix=suffix, column=column)
