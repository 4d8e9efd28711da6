"""Lists the axioms of an OWL problem one by one, so that a reply can cite them."""

from collections.abc import Sequence

from entailbench.core.errors import LeftOut
from entailbench.core.item import ENTAILED
from entailbench.english.facts import Phrasebook
from entailbench.english.phrases import listed
from entailbench.logic.certificates.forms import DIFFERENT, SAME, Atom
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, PROPERTY, SUBCLASS, THING, class_of, individual
from entailbench.logic.stepwise.logics import HORN_LOGIC, OWL_LOGIC
from entailbench.logic.theories.measured import HornTheory, SearchTheory
from entailbench.logic.theories.owl import atom_for
from entailbench.logic.theory import Claim
from entailbench.problems.problem import Problem
from entailbench.wording.owl import DIFFERENT_FROM, SAME_AS, OwlWording, in_prompt_order, in_reading_order
from entailbench.wording.setting import Choices, Derivable, Listing


def owl_listing(problem: Problem, wording: OwlWording) -> Listing:
    """The proof of the problem's answer must be a minimal one."""
    theory, answer = problem.theory, problem.answer
    axioms = in_prompt_order(wording, theory.statements)
    cited, choices = set(answer.proof if answer.evidence == ENTAILED else ()), None
    if isinstance(theory, SearchTheory) and not problem.goal.is_open:
        choices = _choices(theory, Claim(problem.fact), wording)
    return Listing(
        theory.only(axioms),
        list(map(wording.statement, axioms)),
        [number for number, axiom in enumerate(axioms, 1) if axiom in cited],
        wording.preamble(),
        choices,
    )


def owl_derivable(problem: Problem, wording: OwlWording, lookalikes: Sequence[Atom] = ()) -> Derivable:
    theory, goal = problem.theory, problem.goal
    if goal.is_open and not goal.is_choice:
        raise LeftOut("they ask for a set")
    if problem.answer.evidence != ENTAILED:
        raise LeftOut("their fact does not follow, so there is nothing to derive")
    (fact,) = problem.answer.proved
    if fact.predicate == SUBCLASS or class_of(fact.object).args:
        raise LeftOut("they are about a class, or about an individual that has no name")
    entities = sorted(mentioned(theory.statements) | mentioned([fact.axiom()]))
    forms = {one.value: wording.fact_forms(one) for one in entities if one.kind in (CLASS, PROPERTY)}
    names = {one.value: wording.spellings(one) for one in entities if one.kind == INDIVIDUAL}
    return Derivable(
        HORN_LOGIC if isinstance(theory, HornTheory) else OWL_LOGIC,
        sorted(set(theory.statements)),
        atom_for(Claim(fact)),
        [atom_for(Claim(one)) for one in goal.facts],
        Phrasebook(forms | {SAME: wording.fact_forms(SAME_AS), DIFFERENT: wording.fact_forms(DIFFERENT_FROM)}, names),
        lambda axioms: {axiom: wording.statement(axiom) for axiom in in_prompt_order(wording, axioms)},
        wording.preamble(),
        kept=[atom_for(Claim(one)) for one in goal.kept],
        lookalikes=lookalikes,
    )


def _choices(theory: SearchTheory, claim: Claim, wording: OwlWording) -> Choices:
    """A counterexample puts each individual in one of the classes of the union that everything is in."""
    classes = next(axiom.args[1].args for axiom in theory.statements if axiom.args[0] == THING)
    entities = (entity for entity in sorted(mentioned(theory.statements)) if entity.kind != PROPERTY)
    spelled = {entity: wording.value_and_spelling(entity)[1] for entity in entities}
    model, example = theory.model(claim), None
    if model:
        chosen = {individual(member): own for own in classes for member in sorted(model.members[own.value])}
        example = ", ".join(f"{spelled[member]}: {spelled[own]}" for member, own in chosen.items())
    meanings = {name.lstrip(":").lower(): (entity.kind, entity.value) for entity, name in spelled.items()}
    return Choices(listed(in_reading_order(spelled[own] for own in classes), "or"), meanings, example)
