"""Makes the theory that decides a question: the statements that a model is given, or in the closed book all facts."""

from collections.abc import Sequence
from itertools import chain

from entailbench.core.errors import LeftOut
from entailbench.core.item import ENTAILED, REFUTED
from entailbench.kinds.rules.question import Form
from entailbench.kinds.rules.wording import Line, Wording, capitalised
from entailbench.logic.certificates.forms import NOT
from entailbench.logic.sat.formulas import AND, ANY, IF, Formula, about, all_of, atoms_of, cases_of, is_literal, negated
from entailbench.logic.sat.rulebase import Case
from entailbench.logic.stepwise.logics import RULE_LOGIC, THE_CASE, atom_of_literal, denial_of
from entailbench.logic.theories.rules import RuleTheory
from entailbench.logic.theory import Claim, NotConfirmed
from entailbench.problems.problem import Answer
from entailbench.wording.setting import Choices, Derivable, Listing


def theory_for(form: Form, rules: Sequence[Formula], facts: Sequence[Formula]) -> RuleTheory:
    """Returns the theory of `form.given`, the rules and, unless the form is an inference, the `facts`.

    No rule links two cases, so only the claim's own cases count.
    """
    cases, given = cases_of(form.claim), form.given if form.is_inference else [*form.given, *facts]
    stated = [fact for fact in dict.fromkeys(given) if cases_of(fact)[0] in cases]
    return RuleTheory(stated + [about(case, rule) for case in cases for rule in rules])


def countermodel(theory: RuleTheory, claim: Formula, example: Case | None) -> list[Formula]:
    """Returns literals that make the theory true and the claim false. They agree with the `example`, if any."""
    known = [about(cases_of(claim)[0], example.fact(name)) for name in example.known] if example else []
    model = theory.only([*theory.statements, *known]).model(Claim(claim))
    if not model:
        raise NotConfirmed(f"No model that fits {example} is against {claim}")
    return [atom if model[atom] else negated(atom) for atom in atoms_of(*theory.statements, claim)]


def listing_of(form: Form, answer: Answer, lines: Sequence[Line], wording: Wording) -> Listing:
    """Each line is one statement. A counterexample lists the labels of the possible facts that are true."""
    cases, claim = cases_of(form.claim), Claim(form.claim)
    formulas = [
        [about(case, one) for one in line.formulas for case in cases if cases_of(one)[0] in (ANY, case)]
        for line in lines
    ]
    given = [fact for fact in form.given if cases_of(fact)[0] in cases]
    theory = RuleTheory([(AND, *own) for own in formulas], given)
    atoms = sorted(atoms_of(form.claim, *given, *chain(*formulas)), key=wording.statement)
    labels, model = {atom: f"F{number}" for number, atom in enumerate(atoms, 1)}, theory.model(claim)
    if bool(model) == (answer.evidence == ENTAILED):
        raise NotConfirmed(f"The numbered statements do not bear out the answer to {form}")
    proof = [] if model else theory.justify(claim)
    choices = Choices(
        "\n".join(f"{label}. {wording.statement(atom)}" for atom, label in labels.items()),
        {label.lower(): atom for atom, label in labels.items()},
        ", ".join(labels[atom] for atom in atoms if model[atom]) or "none" if model else None,
    )
    numbers = [number for number, statement in enumerate(theory.statements, 1) if statement in proof]
    return Listing(theory, [line.text for line in lines], numbers, choices=choices)


def derivable_of(form: Form, answer: Answer, lines: Sequence[Line], wording: Wording) -> Derivable:
    """Each rule's line is one statement, and so is each fact. What the question supplies is among the facts."""
    if not is_literal(form.claim):
        raise LeftOut("they ask about several facts at once")
    if answer.evidence not in (ENTAILED, REFUTED):
        raise LeftOut("their fact is left open, so there is nothing to derive")
    (case,) = cases_of(form.claim)
    rules = {about(THE_CASE, all_of(line.formulas)): line.text for line in lines if line.formulas[0][0] == IF}
    stated = [*(() if form.is_inference else chain(*(line.formulas for line in lines))), *form.given]
    facts = [one for one in stated if one[0] != IF and cases_of(one) == [case]]
    texts = rules | {about(THE_CASE, clue): wording.statement(clue) for clue in facts if not is_literal(clue)}
    phrases, asked = wording.phrasebook(case), atom_of_literal(form.claim)
    places = {statement: at for at, statement in enumerate(texts)}

    def worded(statements: Sequence[Formula]) -> dict[Formula, str]:
        own = {one: texts.get(one) or capitalised(phrases.write(atom_of_literal(one))) + "." for one in statements}
        return dict(sorted(own.items(), key=lambda pair: (places.get(pair[0], len(places)), pair[1])))

    return Derivable(
        RULE_LOGIC,
        sorted({*rules, *(about(THE_CASE, one) for one in facts)}, key=repr),
        asked if answer.evidence == ENTAILED else denial_of(asked),
        sorted([asked, denial_of(asked)], key=lambda fact: fact[0].startswith(NOT)),
        phrases,
        worded,
        subject=phrases.names[THE_CASE][0],
    )
