"""What `entailbench check` says of an ontology: its size, its conflicts, and how each property is worded."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.progress import log
from entailbench.english.phrases import counted
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.files import load_ontology, save_lemmas
from entailbench.kinds.ontology.reasoning.entailments import indented_axioms
from entailbench.kinds.ontology.reasoning.jobs import require_consistent, require_roots
from entailbench.kinds.ontology.stages import LEARN, READ, SELECT, STAGES
from entailbench.kinds.stages.build import Build, quietly, spare_workspace
from entailbench.kinds.stages.job import Job
from entailbench.kinds.stages.posing import warn_of_what_is_left_out
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import DATA_PROPERTY, PROPERTY, split_iri
from entailbench.results.parts import write_funnel
from entailbench.sources.files import SourceReader
from entailbench.wording.english import natural_english

CHECK_SECONDS = 5
TRIAL_ROOTS, TRIAL_QUESTIONS = 20, 8
_LINK_KINDS = ("ObjectPropertyAssertion", "DataPropertyAssertion")
MOST_CHECKED_AXIOMS = 2000  # The facts of a larger ontology are checked by the run, one subgraph at a time.


def check_ontology(suite: Settings, sources: SourceReader) -> str:
    """Raises UserError if the ontology cannot give a suite, and otherwise returns its size in words."""
    with spare_workspace() as workspace:
        build = Build(STAGES, "check", suite, 0, sources, workspace)
        ontology = load_ontology(build.file(READ.outputs["axioms"]), build.file(READ.outputs["entities"]))
        require_roots(ontology, suite.about)
        if suite.is_stepwise and (not ontology.individuals or suite.about == ["classes"]):
            raise UserError(
                f"`answers: {suite.answers}` needs questions about individuals. Use `kind: generated` with this "
                "`source`, which makes up facts for its rules."
            )
        warn_of_what_is_left_out(suite.answers)
        with HermiT(CHECK_SECONDS) as hermit, suppress(Undecided):
            require_consistent(ontology, hermit)
            if len(ontology.axioms) <= MOST_CHECKED_AXIOMS and not hermit.consistent(ontology.axioms):
                conflict = indented_axioms(hermit.conflict(ontology.axioms))
                log.warning("These contradict each other, so a subgraph that has them all is dropped:%s", conflict)
        with quietly():
            _try_building(build, suite)
    size = f"{counted(len(ontology.axioms), 'axiom')} and {counted(len(ontology.individuals), 'individual')}"
    return "\n      ".join([size, *_sample_sentences(ontology, suite)])


def learn_nothing(job: Job) -> None:
    save_lemmas(job.output("lemmas"), [])
    write_funnel(job.output("funnel"), Funnel())


def _try_building(build: Build, suite: Settings) -> None:
    """Certifies a few questions, to raise any error that the build would. Few roots and no lemmas are tried first."""
    hops = min(suite.hops)
    small = suite.model_copy(update={"sample": min(suite.question_count(hops), TRIAL_QUESTIONS), "shards": 1})
    smaller = small.model_copy(update={"roots": TRIAL_ROOTS, "reasoner": "rules"})
    quick_stages = [replace(LEARN, function="ontology.check.learn_nothing"), *STAGES]
    try:
        replace(build, suite=smaller, stages=quick_stages).file(SELECT.outputs["table"], hops=hops)
    except UserError:
        replace(build, suite=small).file(SELECT.outputs["table"], hops=hops)


def _sample_sentences(ontology: Ontology, suite: Settings) -> Iterator[str]:
    """Yields one sentence for each property: a fact of the source if it has one, and otherwise a clause."""
    english = natural_english(ontology, suite.style)
    facts = {axiom.args[0]: axiom for axiom in ontology.axioms if axiom.kind in _LINK_KINDS}
    links = [entity for entity in ontology.labels if entity.kind in (PROPERTY, DATA_PROPERTY)]
    if links:
        yield "Each property is worded as below. Use `names` to change one."
    for link in links:
        text = english.sentence(facts[link]) if link in facts else english.link_clause(link, "X", "Y") + "."
        yield f"  {split_iri(link.value)[1]}: {text[:200]}"
