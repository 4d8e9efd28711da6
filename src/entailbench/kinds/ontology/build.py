"""Builds or checks an ontology suite in one process. The workflow runs the same stages as jobs of their own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.part import Part
from entailbench.core.progress import log
from entailbench.english.phrases import counted
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.items.verbalize import verbalize
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions.stages import certify, sample, select
from entailbench.kinds.ontology.read import read_ontology
from entailbench.kinds.ontology.reasoning import stages as reasoning
from entailbench.kinds.ontology.reasoning.entailments import ENTAILMENTS, indented_axioms
from entailbench.logic.datalog.rules import Rule
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import DATA_PROPERTY, PROPERTY, split_iri
from entailbench.results import tables
from entailbench.results.tables import Row
from entailbench.sources.files import SourceFile
from entailbench.wording.english import natural_english
from entailbench.wording.templates import Templates, templates_path

CHECK_SECONDS = 5
TRIAL_ROOTS, TRIAL_QUESTIONS = 20, 8
_LINK_KINDS = ("ObjectPropertyAssertion", "DataPropertyAssertion")
MOST_CHECKED_AXIOMS = 2000  # The facts of a larger ontology are checked by the run, one subgraph at a time.


class Derived(NamedTuple):
    entailments: pa.Table
    disagreements: list[Row]


def plan_parts(
    files: Sequence[SourceFile], suite: Settings, seed: int, hermit: HermiT, counts: Funnel
) -> list[PartPlan]:
    """Reads the ontology, learns its lemmas, and returns a plan for each hop count."""
    ontology = read_ontology(files, suite, counts)
    lemmas = reasoning.learn(ontology, suite, hermit, counts)
    return [PartPlan(ontology, lemmas, suite, hops, hops == min(suite.hops), seed) for hops in suite.hops]


def _entailments(plan: PartPlan, hermit: HermiT, counts: Funnel) -> Derived:
    funnels, disagreements = [Funnel(quiet=True) for _ in range(plan.suite.shards)], list[Row]()
    shards = (reasoning.reason(plan, hermit, shard, funnel, disagreements) for shard, funnel in enumerate(funnels))
    rows = (row for shard in shards for row in shard)
    entailments = pa.concat_tables([ENTAILMENTS.empty_table(), *tables.from_tuples(ENTAILMENTS, rows)])
    reasoning.gather(funnels, len(disagreements), counts)
    return Derived(entailments, disagreements)


def derive(plan: PartPlan, hermit: HermiT, counts: Funnel) -> Derived:
    """Returns all of the part's entailments, and measures how many the rules miss."""
    derived = _entailments(plan, hermit, counts)
    reasoning.measure_misses(plan, hermit, counts)
    return derived


def build_part(plan: PartPlan, name: str, entailments: pa.Table, hermit: HermiT, counts: Funnel) -> Part:
    """Draws questions from the entailments, has HermiT certify them, and words them for the suite of this name."""
    drawn = sample(plan, entailments, counts)
    judged = [problem for shard in range(plan.suite.shards) for problem in certify(plan, drawn, hermit, shard)]
    problems = select(plan, drawn, judged, hermit, counts)
    return verbalize(plan, name, problems, Templates(templates_path("ontology")), counts)


def build_parts(files: Sequence[SourceFile], name: str, suite: Settings, seed: int) -> Iterator[Part]:
    with HermiT(suite.reasoner_seconds) as hermit:
        for plan in plan_parts(files, suite, seed, hermit, shared := Funnel()):
            counts = Funnel(shared.rows)
            yield build_part(plan, name, derive(plan, hermit, counts).entailments, hermit, counts)


def check_ontology(files: Sequence[SourceFile], suite: Settings) -> str:
    """Raises UserError if the ontology cannot give a suite, and otherwise returns its size in words."""
    ontology = read_ontology(files, suite, Funnel())
    reasoning.require_roots(ontology, suite.about)
    with HermiT(CHECK_SECONDS) as hermit, suppress(Undecided):
        reasoning.require_consistent(ontology, hermit)
        if len(ontology.axioms) <= MOST_CHECKED_AXIOMS and not hermit.consistent(ontology.axioms):
            conflict = indented_axioms(hermit.conflict(ontology.axioms))
            log.warning("These contradict each other, so a subgraph that has them all is dropped:%s", conflict)
    _try_building(ontology, suite)
    size = f"{counted(len(ontology.axioms), 'axiom')} and {counted(len(ontology.individuals), 'individual')}"
    return "\n      ".join([size, *_sample_sentences(ontology, suite)])


def _try_building(ontology: Ontology, suite: Settings) -> None:
    """Builds a few questions, to raise any error that the build would. Few roots and no lemmas are tried first."""
    hops = min(suite.hops)
    small = suite.model_copy(update={"sample": min(suite.question_count(hops), TRIAL_QUESTIONS), "shards": 1})

    def build(settings: Settings, lemmas: Sequence[Rule]) -> None:
        plan, counts = PartPlan(ontology, lemmas, settings, hops, True, 0), Funnel(quiet=True)
        select(plan, sample(plan, _entailments(plan, hermit, counts).entailments, counts), [], hermit, counts)

    with HermiT(suite.reasoner_seconds) as hermit:
        try:
            build(small.model_copy(update={"roots": TRIAL_ROOTS, "reasoner": "rules"}), ())
        except UserError:
            build(small, reasoning.learn(ontology, suite, hermit, Funnel(quiet=True)))


def _sample_sentences(ontology: Ontology, suite: Settings) -> Iterator[str]:
    """Yields one sentence for each property: a fact of the source if it has one, and otherwise a clause."""
    english = natural_english(ontology, suite.style)
    facts = {axiom.args[0]: axiom for axiom in ontology.axioms if axiom.kind in _LINK_KINDS}
    if links := [entity for entity in ontology.labels if entity.kind in (PROPERTY, DATA_PROPERTY)]:
        yield "Each property is worded as below. Use `names` to change one."
    for link in links:
        text = english.sentence(facts[link]) if link in facts else english.link_clause(link, "X", "Y") + "."
        yield f"  {split_iri(link.value)[1]}: {text[:200]}"
