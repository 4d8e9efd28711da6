"""The workflow steps from certified questions to items and prompts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from entailbench import seeds, tables
from entailbench.replies import OK
from entailbench.suites.funnel import Funnel
from entailbench.suites.ontology.config import Settings
from entailbench.suites.ontology.items.rewording import accepted
from entailbench.suites.ontology.items.rows import ITEMS, item_rows, prompt
from entailbench.suites.ontology.items.settings import Prose, Setting, make_setting
from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.questions.contexts import Contexts
from entailbench.suites.ontology.questions.question import Unit, load_units
from entailbench.suites.ontology.wording.names import text_matters
from entailbench.templates import Templates


def _sentences(contexts: Contexts, units: Sequence[Unit], natural: Setting) -> dict[str, str]:
    axioms = {axiom for unit in units for axiom in contexts.terms(unit)}
    texts = {*map(natural.statement, axioms), *(natural.question(q) for unit in units for q in unit.questions)}
    return {seeds.digest(text)[:24]: text for text in sorted(texts)}


@tables.without_frames
def list_sentences(
    axioms: Path, entities: Path, questions: Path, wording: Path, language: str, hops: int, out: Path
) -> None:
    """One prompt for each different sentence, so that its wording is paid for once and is the same in every item."""
    ontology, templates = Ontology.load(axioms, entities), Templates(wording)
    natural = make_setting("natural", ontology, templates, 0, language)
    rows = (
        {"item_id": key, "prompt": templates.fill("reword", sentence=text), "answer_type": "text", "spellings": []}
        for key, text in _sentences(Contexts(ontology, hops), load_units(questions), natural).items()
    )
    tables.write(out, tables.ASIDES, rows)


@tables.without_frames
def verbalize(
    axioms: Path,
    entities: Path,
    questions: Path,
    wording: Path,
    reworded: list[Path],
    earlier: list[Path],
    settings: dict[str, Any],
    suite: str,
    hops: int,
    seed: int,
    items: Path,
    prompts: Path,
    names: Path,
    funnel: Path,
) -> None:
    """Word each question in each setting."""
    keys, ontology, counts = Settings.model_construct(**settings), Ontology.load(axioms, entities), Funnel(earlier)
    templates, contexts, units = Templates(wording), Contexts(ontology, hops), load_units(questions)
    worded: dict[str, Setting] = {
        name: make_setting(name, ontology, templates, seed, keys.language) for name in keys.settings
    }
    if reworded and isinstance(natural := worded["natural"], Prose):
        sentences = _sentences(contexts, units, natural)
        replies = {sentences[r["item_id"]]: r["text"] * (r["status"] == OK) for p in reworded for r in tables.read(p)}
        natural.reworded, faults = accepted(natural.names, replies)
        counts.warn("sentences in the verbalizer's words, whose meaning is not proved", [], len(natural.reworded))
        for fault, cases in sorted(faults.items()):
            counts.warn(f"sentences left in the built-in words, as the verbalizer's wording {fault}", cases)
    ternary = keys.answers == "ternary"
    tables.write(items, ITEMS, item_rows(contexts, units, worded, f"{suite}/{hops}hop", ternary))
    rows = (
        {"item_id": row["item_id"]}
        | {column: prompt(row, templates, mode, ternary) for mode, column in tables.PROMPT_COLUMNS.items()}
        for row in tables.stream(items, ["item_id", "setting", "answer_type", "context", "question"])
    )
    tables.write(prompts, tables.PROMPTS, rows)
    named = (
        {"setting": name, "entity": entity.value, "sort": entity.kind, "name": setting.member(entity)[1]}
        for name, setting in worded.items()
        for entity in ontology.labels
    )
    tables.write(names, tables.NAMES, named)
    counts.count("items", tables.row_count(items))
    if "abstract" in keys.settings and text_matters(ontology):
        counts.warn("text values stay in the abstract setting, because axioms depend on their characters", [], 1)
    counts.save(funnel, suite, f"{hops}hop")
