"""Turns a yes/no item into one that asks for a proof, for the kinds that have `answers: proof`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from entailbench.core.item import PROMPT_COLUMNS, PROOF, Item
from entailbench.core.proof_keys import OWL, RULES, SEARCH, ProofKey
from entailbench.english.phrases import listed
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import PROPERTY, Term
from entailbench.wording.settings import Setting, in_prompt_order, in_reading_order
from entailbench.wording.templates import Templates, templates_path

T = TypeVar("T", bound=Item)
_templates = cache(lambda path, _changed: Templates(path))


def proof_templates() -> Templates:
    path = templates_path("proofs")
    return _templates(path.absolute(), path.stat().st_mtime_ns)


def with_proof(
    item: T, statements: Sequence[str], key: ProofKey, before: str = "", after: str = "", classes: str = ""
) -> T:
    """Returns the item with numbered statements in its prompts. `before` and `after` are texts around them.

    `classes` names those among which a search problem's counterexample chooses.
    """
    fill, has_example = proof_templates().fill, key.logic != OWL
    numbered = "\n".join(f"{number}. {text}" for number, text in enumerate(statements, 1))
    reading = RULES if key.logic == RULES else "formal" if item.setting == "formal" else "english"
    values = {
        "reading": fill(f"reading.{reading}"),
        "counterexample": fill(f"counterexample.{key.logic}", classes=classes) if has_example else "",
        "last_line": "\n" + fill(f"last_line.{key.logic}") if has_example else "",
        "context": "\n\n".join(filter(None, [before, numbered, after])),
    }
    prompts: dict[str, Any] = {
        column: fill("prompt", question=item.question, manner=fill(f"manner.{mode}"), **values).replace(" \n", "\n")
        for mode, column in PROMPT_COLUMNS.items()
    }
    form: dict[str, Any] = {"answer_type": PROOF, "reply_form": None, "spellings": ["TRUE", "FALSE"]}
    form["chance"] = 0.0 if has_example else 0.5  # A guess has no proof, and no counterexample.
    return replace(item, statements=list(statements), proof_key=key.to_json(), **form, **prompts)


def with_owl_proof(
    item: T,
    setting: Setting,
    axioms: Sequence[Term],
    proof: Sequence[Term],
    classes: Sequence[Term] = (),
    example: Mapping[Term, Term] | None = None,
) -> T:
    """`proof` is a minimal one if the gold is true.

    A search problem gives the `classes` among which it chooses and, for a no, an `example` of each individual's class.
    """
    ordered, cited = in_prompt_order(setting, axioms), set(proof if item.gold == ["true"] else ())
    named = (entity for entity in sorted(mentioned(axioms)) if entity.kind != PROPERTY) if classes else ()
    spelled = {entity: setting.value_and_spelling(entity)[1] for entity in named}
    key = ProofKey(
        SEARCH if classes else OWL,
        ordered,
        (item.subject, item.predicate, item.object),
        [number for number, axiom in enumerate(ordered, 1) if axiom in cited],
        ", ".join(f"{spelled[one]}: {spelled[own]}" for one, own in example.items()) if example else None,
        {name.lstrip(":").lower(): (entity.kind, entity.value) for entity, name in spelled.items()},
    )
    choices = listed(in_reading_order(spelled[one] for one in classes), "or")
    return with_proof(item, list(map(setting.statement, ordered)), key, setting.preamble(), classes=choices)
