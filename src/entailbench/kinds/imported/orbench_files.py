"""Reads LLM-ORBench's result files: one table per setting, with a row per question and columns for each model."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.core.item import ALL
from entailbench.kinds.imported.orbench_quirks import root_name
from entailbench.sources.sheets import sheets_of, tidy
from entailbench.validation.sections import NAME

_NEEDED = {"root_entity": "Root Entity", "sparql_query": "SPARQL Query", "answer": "Answer"}
_ANSWER = "_final_answer"
_QUERY = re.compile(r"(?:ASK|SELECT\s+\?\w+)(?:\s+WHERE)?\s*\{\s*<(\S+)>\s+<(\S+)>\s+(?:<(\S+)>|\?\w+)[\s.]*\}", re.I)
_RECORDED = ("response", "final_answer", "confidence_score", "reasoning_steps_complexity", "response_time")


@dataclass(frozen=True)
class Entry:
    """One row of a result file. A question has the same `key` in every setting. `replies` has each model's cells."""

    key: str
    setting: str
    task_id: str
    root: str
    subject: str
    predicate: str
    object: str | None
    question: str
    answer: str
    size: int | None
    tag_length: int | None
    replies: dict[str, tuple[str, ...]]

    @property
    def gold(self) -> list[str]:
        if self.object is not None:
            return [self.answer.strip().lower()]
        return sorted({name.strip() for name in self.answer.split(";")} - {""})


def _column_key(heading: str) -> str:
    return re.sub(r"\s", "_", tidy(heading).lower())


def _rows(name: str, content: bytes) -> tuple[dict[str, str], list[tuple[str, dict[str, str]]]]:
    """Returns a result file's model names, by the prefix of their columns, and each row with its place for errors."""
    for sheet in sheets_of(name, content, lambda cell: "" if cell is None else str(cell)):
        for at, header in enumerate(sheet.rows[:50]):
            if not _NEEDED.keys() <= set(keys := list(map(_column_key, header))):
                continue
            if sheet.fault:
                raise UserError(f"{sheet.place}, {sheet.fault}. Mend it, or get the file again.")
            rows = []
            for number, row in enumerate(sheet.rows[at + 1 :], at + 2):
                if not any(map(tidy, row)):
                    continue
                place = f"{sheet.place}, row {number}"
                if len(row) < max(i for i, key in enumerate(keys, 1) if key) or any(row[len(keys) :]):
                    raise UserError(f"{place} has {len(row)} cells, not {len(keys)}. Is it cut short?")
                rows.append((place, dict(zip(keys, row, strict=False))))
            headings = zip(keys, header, strict=True)
            models = {key.removesuffix(_ANSWER): tidy(text) for key, text in headings if key.endswith(_ANSWER)}
            return {key: _model_name(sheet.place, text[: len(key)]) for key, text in models.items()}, rows
    raise UserError(
        f"{name} is not one of LLM-ORBench's result files. Those have the columns {', '.join(_NEEDED.values())}."
    )


def _model_name(place: str, heading: str) -> str:
    if not re.fullmatch(NAME, name := re.sub(r"[/: ]", "-", heading)) or name == ALL:
        raise UserError(f"{place} has columns for a model called {heading}. Rename it with letters, digits and '-'.")
    return name


def _whole_number(text: str) -> int | None:
    return int(found[1]) if (found := re.fullmatch(r"\s*(\d{1,9})(?:[.,]0+)?\s*", text)) else None


def read_entries(name: str, content: bytes) -> Iterator[Entry]:
    """Yields a result file's rows. The setting is inferred from the questions, of which a formal file has none."""
    models, rows = _rows(name, content)
    if absent := [key for key in models if rows and f"{key}_response" not in rows[0][1]]:
        raise UserError(f"{name} has {absent[0]}{_ANSWER} and no {absent[0]}_response. Get the whole file again.")
    questions = [row.get("question", "").strip() for _, row in rows]
    numbered = sum(bool(re.search(r"Individual\d", question)) for question in questions)
    setting = "formal" if not any(questions) else "abstract" if numbered > len(rows) / 2 else "natural"
    seen = Counter[tuple[str | None, ...]]()
    for (place, row), question in zip(rows, questions, strict=True):
        if not (query := _QUERY.fullmatch(row["sparql_query"].strip())):
            raise UserError(
                f"{place} has a query that is not an ASK or SELECT of one triple. Mend the row, or remove it."
            )
        if query[3] and row["answer"].strip().lower() not in ("true", "false"):
            raise UserError(f"{place} is an ASK, so its Answer must be TRUE or FALSE. Mend the row, or remove it.")
        root = root_name(row["root_entity"].strip())
        seen[identity := (root, *query.groups())] += 1
        yield Entry(
            seeds.digest(*identity, seen[identity])[:16],
            setting,
            row.get("task_id", ""),
            root,
            query[1],
            query[2],
            query[3],
            question or query[0],
            row["answer"],
            _whole_number(row.get("size_of_ontology_abox", "")),
            _whole_number(row.get("max_tag_length", "")),
            {model: tuple(row.get(f"{key}_{cell}", "") for cell in _RECORDED) for key, model in models.items()},
        )
