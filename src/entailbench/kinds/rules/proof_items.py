"""Makes an open-book item ask for a proof or a counterexample."""

from collections.abc import Sequence
from itertools import chain

from entailbench.core.proof_keys import RULES, ProofKey
from entailbench.kinds.proof_items import T, proof_templates, with_proof
from entailbench.kinds.rules.question import Form
from entailbench.kinds.rules.wording import Line, Wording
from entailbench.logic.sat.formulas import ANY, about, atoms_of, cases_of, negated
from entailbench.logic.sat.solver import Theory
from entailbench.logic.subsets import without_spares


def with_rules_proof(item: T, form: Form, lines: Sequence[Line], wording: Wording) -> T:
    """Only the claim's own cases count, as no rule links two cases. So a counterexample need cover no others."""
    cases = cases_of(form.claim)
    statements = [
        [about(case, one) for one in line.formulas for case in cases if cases_of(one)[0] in (ANY, case)]
        for line in lines
    ]
    theory = Theory(given := [fact for fact in form.given if cases_of(fact)[0] in cases])
    atoms = sorted(atoms_of(form.claim, *given, *chain(*statements)), key=wording.statement)
    labels, reference, example = {atom: f"F{number}" for number, atom in enumerate(atoms, 1)}, list[int](), None
    if model := theory.model([*chain(*statements), negated(form.claim)], atoms):
        example = ", ".join(labels[atom] for atom in atoms if model[atom]) or "none"
    else:
        reference = without_spares(
            range(1, len(lines) + 1),
            lambda numbers: theory.entails([one for number in numbers for one in statements[number - 1]], form.claim),
        )
    if (example is None) != (item.gold == ["true"]):
        raise AssertionError(f"The numbered statements do not bear out the answer to {form}")
    key = ProofKey(RULES, statements, form.claim, reference, example, {labels[a].lower(): a for a in atoms}, given)
    facts = "\n".join(f"{label}. {wording.statement(atom)}" for atom, label in labels.items())
    return with_proof(
        item, [line.text for line in lines], key, after=proof_templates().fill("possible_facts", facts=facts)
    )
