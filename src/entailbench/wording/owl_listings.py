"""Lists the axioms of an OWL problem one by one, so that a reply can cite them."""

from entailbench.core.item import ENTAILED
from entailbench.english.phrases import listed
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import PROPERTY, THING, individual
from entailbench.logic.theories.measured import SearchTheory
from entailbench.logic.theory import Claim
from entailbench.problems.problem import Problem
from entailbench.wording.owl import OwlWording, in_prompt_order, in_reading_order
from entailbench.wording.setting import Choices, Listing


def owl_listing(problem: Problem, wording: OwlWording) -> Listing:
    """The proof of the problem's answer must be a minimal one."""
    theory, answer = problem.theory, problem.answer
    axioms = in_prompt_order(wording, theory.statements)
    cited = set(answer.proof if answer.evidence == ENTAILED else ())
    return Listing(
        theory.only(axioms),
        list(map(wording.statement, axioms)),
        [number for number, axiom in enumerate(axioms, 1) if axiom in cited],
        wording.preamble(),
        _choices(theory, Claim(problem.fact), wording) if isinstance(theory, SearchTheory) else None,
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
