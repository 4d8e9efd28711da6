"""Says whether a file is a taxonomy, and which keys `entailbench init` sets for it."""

import re
from pathlib import Path

from entailbench.kinds.hierarchy.config import TABLE_FILE, TREE_FILE
from entailbench.kinds.hierarchy.decisions import HEADER
from entailbench.kinds.kind import BY_CONTENT, BY_NAME, UNLIKELY, Recognition
from entailbench.sources.files import language_lines, read_start

_WIKIDATA = re.compile(r"(?:wdt:|/prop/direct/)P279\b")
_SKOS = re.compile(r"skos(?::|/core#)(?:broader|narrower)|\"(?:broader|narrower)\"\s*:")
_RULE_BASE = re.compile(r"(?m)(^|[{,] *)[\"']?(predicates|rules|entities|numbers|outcomes|results)[\"']? *:")


def recognize(path: Path) -> Recognition:
    text = read_start(path)
    is_tree = bool(TREE_FILE.search(path.name)) and not re.search('"@(context|id|graph)"', text)
    if is_tree:
        certainty = UNLIKELY if _RULE_BASE.search(text) or not text else BY_CONTENT
    elif TABLE_FILE.search(path.name):
        certainty = BY_NAME
    else:
        certainty = BY_CONTENT if _WIKIDATA.search(text) or _SKOS.search(text) else UNLIKELY
    lines = [
        *([] if is_tree or TABLE_FILE.search(path.name) else language_lines(text)),
        "sample: 2000 # The most questions. Remove it to ask about every edge.",
        "decisions: decisions.csv # Your verdicts on the rows of results/review.csv.",
        "# relation: kind_of # Or part_of or filed_under, if the links mean another than `entailbench check` shows.",
        "# families: [edge] # Asks only about the source's own edges.",
        "# top: [the branches to ask about]",
        "# property: a column or property whose values are inherited",
        "# layout: parents # Or paths, tiers, codes or outline, if `entailbench check` shows the wrong one.",
    ]
    return Recognition(
        certainty, lines, {"decisions.csv": f"\ufeff{HEADER}"}
    )  # With that mark, Excel saves it as UTF-8 again.
