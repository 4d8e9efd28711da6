"""The stages from axioms to entailments, in order."""

from collections.abc import Iterator, Sequence

from entailbench.core.errors import NoItems, UserError
from entailbench.core.funnel import Funnel
from entailbench.core.progress import tracked
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.reasoning.entailments import INCONSISTENT, Deriver, Entailment, indented_axioms
from entailbench.kinds.ontology.reasoning.roots import candidate_roots, choose_roots, roots_of_shard
from entailbench.logic.datalog.lemmas import learn_lemmas
from entailbench.logic.datalog.miss_rate import audit_rules
from entailbench.logic.datalog.rules import Rule
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl.ontology import Ontology
from entailbench.results.tables import Row

REASONED = "roots with entailments"
TOLERABLE_MISSES = 0.01


def require_roots(ontology: Ontology, about: Sequence[str] | None) -> tuple[list[str], list[str]]:
    individuals, classes = candidate_roots(ontology, about)
    if not (classes or (individuals and ontology.touching)):
        raise NoItems(
            "The source has nothing to ask about: no facts about individuals, or no axioms about classes. Add the file "
            "that has them to `source`, declare its properties as owl:ObjectProperty, or change `about`."
        )
    return individuals, classes


def require_consistent(ontology: Ontology, hermit: HermiT) -> None:
    if not hermit.consistent(ontology.terms(ontology.tbox)):
        conflict = hermit.conflict(ontology.terms(ontology.tbox))
        raise UserError(f"The ontology is inconsistent. Mend one of these:{indented_axioms(conflict)}")


def learn(ontology: Ontology, suite: Settings, hermit: HermiT, counts: Funnel) -> list[Rule]:
    """Checks the TBox, and returns the lemmas: the rules that HermiT finds, and that compiling the TBox misses."""
    individuals, classes = require_roots(ontology, suite.about)
    try:
        require_consistent(ontology, hermit)
    except Undecided:
        counts.warn("HermiT could not check the whole TBox within `reasoner_seconds`, but checks each context", [], 1)
    learned = learn_lemmas(ontology, hermit, individuals, classes)
    counts.count("fragments probed for missed facts", learned.probes)
    counts.count("lemmas", len(learned.lemmas))
    counts.count("probes that are too hard for HermiT", learned.timeouts)
    counts.warn("lemma learning stopped at its limit, so entailments may be incomplete", [], int(not learned.settled))
    return learned.lemmas


def reason(
    plan: PartPlan, hermit: HermiT, shard: int, counts: Funnel, disagreements: list[Row]
) -> Iterator[Entailment]:
    """Yields every entailment of the shard's roots, with its justifications. Pellet's `disagreements` are appended."""
    ontology, suite, (individuals, classes) = plan.ontology, plan.suite, plan.possible_roots()
    root_count = suite.root_count(plan.hops)
    chosen = choose_roots(ontology, individuals, classes, plan.hops, root_count, plan.seed)
    own, reasoned, total = roots_of_shard(chosen, shard, suite.shards), 0, 0
    deriver, pellet = Deriver(ontology, plan.engine(), hermit, plan.hops, suite.justifications), None
    if suite.reasoner == "pellet":
        from entailbench.kinds.ontology.reasoning.pellet import PelletDeriver  # owlready2 is slow to import.

        pellet = PelletDeriver(ontology, deriver, hermit, suite.reasoner_seconds)
    for root in tracked("Subgraphs", own):
        if justified := (pellet or deriver).justified(root):
            reasoned, total = reasoned + 1, total + len(justified)
            yield from deriver.rows(root, justified)
    disagreements += pellet.disagreements if pellet else []
    counts.count("roots", len(own))
    if not shard and (left := len(individuals) + len(classes) - len(chosen)):
        report = counts.warn if root_count == "auto" else counts.note
        report(f"others that `roots: {root_count}` does not take", [], left)
    for why, dropped in deriver.dropped.items():
        counts.warn(why, dropped)
    counts.count(REASONED, reasoned)
    counts.count("entailments", total)
    counts.warn("justifications that are too hard for HermiT to make minimal", [], deriver.unchecked)


def gather(shards: Sequence[Funnel], disagreements: int, counts: Funnel) -> None:
    """Adds up the funnels of `reason`'s shards. It is an error if every subgraph was inconsistent."""
    counts.add_shards(shards)
    rows = {row.step: row for row in counts.rows}
    if not rows[REASONED].number and INCONSISTENT in rows:
        raise UserError(
            f"Every subgraph is inconsistent. Mend the ontology, starting with {rows[INCONSISTENT].detail[0]}"
        )
    counts.warn("disagreements between Pellet and HermiT, in the part's disagreements.parquet", [], disagreements)


def measure_misses(plan: PartPlan, hermit: HermiT, counts: Funnel) -> None:
    """Records in the funnel the share of HermiT's entailments that the rules miss."""
    found = audit_rules(plan.ontology, plan.engine(), hermit, *plan.possible_roots(), plan.hops)
    total, missed = found.found + len(found.missed), [" ".join(fact) for fact in found.missed]
    counts.count("audit: subgraphs sampled afresh", found.roots)
    counts.warn("audit: others that are too hard for HermiT", [], found.timeouts + found.too_hard)
    if total:
        counts.count("audit: entailments by HermiT", total)
        report = counts.warn if len(missed) > TOLERABLE_MISSES * total else counts.note
        report(f"audit: missed by the rules, a miss rate of {len(missed) / total:.2%}", missed)
