"""The stages from axioms to entailments, in order."""

from collections.abc import Iterator, Sequence

from entailbench.core.errors import NoItems, UserError
from entailbench.core.funnel import Funnel
from entailbench.core.progress import tracked
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.files import load_ontology, load_plan, save_lemmas
from entailbench.kinds.ontology.reasoning.entailments import (
    DISAGREEMENTS,
    ENTAILMENTS,
    INCONSISTENT,
    Deriver,
    Entailment,
    indented_axioms,
)
from entailbench.kinds.ontology.reasoning.roots import candidate_roots, choose_roots, roots_of_shard
from entailbench.kinds.stages.job import Job
from entailbench.logic.datalog import miss_rate
from entailbench.logic.datalog.lemmas import learn_lemmas
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl.ontology import Ontology
from entailbench.results import tables
from entailbench.results.parts import read_funnel, write_funnel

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


def learn(job: Job) -> None:
    """Checks the TBox, and finds the lemmas: the rules that HermiT proves, and that compiling the TBox misses."""
    suite, counts = job.suite(Settings), read_funnel(job.input("earlier"))
    ontology, hermit = load_ontology(job.input("axioms"), job.input("entities")), job.reasoners[suite.reasoner_seconds]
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
    save_lemmas(job.output("lemmas"), learned.lemmas)
    write_funnel(job.output("funnel"), counts)


def reason(job: Job) -> None:
    """Derives every entailment of the shard's roots, with its justifications."""
    plan, shard, counts = load_plan(job), int(job["shard"]), Funnel(quiet=True)
    ontology, suite, hermit = plan.ontology, plan.suite, job.reasoners[plan.suite.reasoner_seconds]
    (individuals, classes), root_count = plan.possible_roots(), suite.root_count(plan.hops)
    chosen = choose_roots(ontology, individuals, classes, plan.hops, root_count, plan.seed)
    roots, sizes = roots_of_shard(chosen, shard, suite.shards), []
    deriver, pellet = Deriver(ontology, plan.engine(), hermit, plan.hops, suite.justifications), None
    if suite.reasoner == "pellet":
        from entailbench.kinds.ontology.reasoning.pellet import PelletDeriver  # owlready2 is slow to import.

        pellet = PelletDeriver(ontology, deriver, hermit, suite.reasoner_seconds)

    def rows() -> Iterator[Entailment]:
        for root in tracked("Subgraphs", roots):
            justified = (pellet or deriver).justified(root)
            if justified:
                sizes.append(len(justified))
                yield from deriver.rows(root, justified)

    tables.write_tuples(job.output("table"), ENTAILMENTS, rows())
    tables.write(job.output("disputes"), DISAGREEMENTS, pellet.disagreements if pellet else [])
    counts.count("roots", len(roots))
    left = len(individuals) + len(classes) - len(chosen)
    if left and not shard:
        report = counts.warn if root_count == "auto" else counts.note
        report(f"others that `roots: {root_count}` does not take", [], left)
    for why, dropped in deriver.dropped.items():
        counts.warn(why, dropped)
    counts.count(REASONED, len(sizes))
    counts.count("entailments", sum(sizes))
    counts.warn("justifications that are too hard for HermiT to make minimal", [], deriver.unchecked)
    write_funnel(job.output("funnel"), counts)


def gather(job: Job) -> None:
    """Joins the tables of `reason`'s shards. It is an error if every subgraph was inconsistent."""
    counts = Funnel()
    counts.add_shards(map(read_funnel, job.inputs("funnel")))
    rows = {row.step: row for row in counts.rows}
    if not rows[REASONED].number and INCONSISTENT in rows:
        raise UserError(
            f"Every subgraph is inconsistent. Mend the ontology, starting with {rows[INCONSISTENT].detail[0]}"
        )
    disputes = len(job.rows("disputes"))
    counts.warn("disagreements between Pellet and HermiT, in the part's disagreements.parquet", [], disputes)
    tables.concatenate(job.output("table"), ENTAILMENTS, job.inputs("table"))
    tables.concatenate(job.output("disputes"), DISAGREEMENTS, job.inputs("disputes"))
    write_funnel(job.output("funnel"), counts)


def audit_rules(job: Job) -> None:
    """Records in the funnel the share of HermiT's entailments that the rules miss."""
    plan, counts = load_plan(job), Funnel()
    hermit = job.reasoners[plan.suite.reasoner_seconds]
    found = miss_rate.audit_rules(plan.ontology, plan.engine(), hermit, *plan.possible_roots(), plan.hops)
    total, missed = found.found + len(found.missed), [" ".join(fact) for fact in found.missed]
    counts.count("audit: subgraphs sampled afresh", found.roots)
    counts.warn("audit: others that are too hard for HermiT", [], found.timeouts + found.too_hard)
    if total:
        counts.count("audit: entailments by HermiT", total)
        report = counts.warn if len(missed) > TOLERABLE_MISSES * total else counts.note
        report(f"audit: missed by the rules, a miss rate of {len(missed) / total:.2%}", missed)
    write_funnel(job.output("funnel"), counts)
