"""Says whether a file is a rule base, a policy or a decision table, and which keys `entailbench init` sets for it."""

import re
from contextlib import suppress
from pathlib import Path

from entailbench.core.errors import UserError
from entailbench.core.text_files import Undecodable
from entailbench.kinds.kind import BY_CONTENT, BY_FORMAT, BY_NAME, UNLIKELY, Recognition
from entailbench.kinds.rules.config import SHEET_SUFFIXES, SUFFIXES
from entailbench.logic.policy.tables.cells import TRUTHS, is_anything
from entailbench.logic.policy.tables.grids import Grid, grids_in
from entailbench.sources.files import read_start, suffix_of

LARGEST_SHEET = 5_000_000  # In bytes. A larger file is no table of rules.
_POLICY = re.compile(r"""(?m)(^|[{,] *)["']?(outcomes|results)["']? *:""")
_TAXONOMY_WORDS = re.compile(r"(?i)parent|broader|child|subclass|level|path|tier ?\d|code|\bid\b|_id\b|label")
_COMPARISON = re.compile(r"(?i)(?:[<>\u2264\u2265]=?|under|over|up to|at least|at most) ?\W?\d")
_FIGURE = re.compile(r"\W{0,2}\d[\d.,]* ?\W?\S{0,3}")
_LINES = ["# sample: 200 # The most questions. Each is asked in three settings."]
_POLICY_LINES = [
    "# sample: 400 # The most questions. By default there are up to 600.",
    "# answers: ternary # Some yes/no cases lack a fact, and the answer is UNKNOWN if that fact matters.",
    "# text: handbook.md # Shows the policy in your own words.",
]
_SHEET_LINES = [
    "# result_columns: [the columns that are results] # By default, the last.",
    "# hit_policy: first # If rows overlap, and the first that applies counts.",
]


def _is_decision_table(grid: Grid) -> bool:
    """It compares figures. Or no column speaks of a hierarchy, and recurring values lead to figures or truths."""
    rows = list(grid.rows.values())
    conditions = [cell for row in rows for cell in row[:-1]]
    if any(map(_COMPARISON.match, conditions)):
        return True
    has_tests = any(cell and is_anything(cell) for cell in conditions) or any(
        re.fullmatch(r"\d+ ?(-|\u2013|to) ?\d+", cell) for cell in conditions
    )
    has_answers = all(_FIGURE.fullmatch(row[-1]) or row[-1].casefold() in TRUTHS for row in rows)
    recur = all(len(set(column)) < len(rows) for column in list(zip(*rows, strict=True))[:-1])
    return not any(map(_TAXONOMY_WORDS.search, grid.header)) and (has_tests or (has_answers and recur))


def _has_decision_table(path: Path) -> bool:
    content = path.read_bytes() if path.stat().st_size <= LARGEST_SHEET else b""
    with suppress(UserError):
        try:
            return any(map(_is_decision_table, grids_in(path.name, content, [])))
        except Undecodable as error:
            recoded = content.decode(error.likely or "latin-1", errors="replace").encode()
            return any(map(_is_decision_table, grids_in(path.name, recoded, [])))
    return False


def recognize(path: Path) -> Recognition:
    if path.is_file() and suffix_of(path) in SHEET_SUFFIXES:
        return Recognition(BY_CONTENT if _has_decision_table(path) else UNLIKELY, [*_SHEET_LINES, *_POLICY_LINES])
    files = list(path.rglob("*")) if path.is_dir() else [path]
    if any(suffix_of(file) == ".dmn" for file in files):
        return Recognition(BY_FORMAT, _POLICY_LINES)
    files = [file for file in files if suffix_of(file) in SUFFIXES]
    is_policy = any(_POLICY.search(read_start(file)) for file in files)
    return Recognition(BY_NAME if files else UNLIKELY, _POLICY_LINES if is_policy else _LINES)
