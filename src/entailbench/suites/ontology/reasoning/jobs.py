"""The workflow steps from axioms to entailments, in order."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from entailbench import tables
from entailbench.errors import UserError
from entailbench.progress import tracked
from entailbench.suites.funnel import Funnel
from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.reasoning import entailments
from entailbench.suites.ontology.reasoning.audit import audit_rules
from entailbench.suites.ontology.reasoning.entailments import Deriver, load_engine
from entailbench.suites.ontology.reasoning.hermit import HermiT, Undecided
from entailbench.suites.ontology.reasoning.lemmas import learn_lemmas
from entailbench.suites.ontology.reasoning.roots import candidates, choose_roots, share_of

REASONED = "roots with entailments"
TOLERABLE_MISSES = 0.01


def require_roots(ontology: Ontology, about: Sequence[str] | None) -> tuple[list[str], list[str]]:
    individuals, classes = candidates(ontology, about)
    if not (classes or (individuals and ontology.touching)):
        raise UserError(
            "The source has nothing to ask about: no facts about individuals, or no axioms about classes. Add the file "
            "that has them to `source`, declare its properties as owl:ObjectProperty, or change `about`."
        )
    return individuals, classes


def require_consistent(ontology: Ontology, hermit: HermiT) -> None:
    if not hermit.consistent(ontology.terms(ontology.tbox)):
        conflict = hermit.conflict(ontology.terms(ontology.tbox))
        raise UserError(f"The ontology is inconsistent. Mend one of these:{entailments.listing(conflict)}")


@tables.without_frames
def learn(
    axioms: Path, entities: Path, earlier: Path, about: list[str] | None, seconds: float, lemmas: Path, funnel: Path
) -> None:
    """Check the TBox, and learn from HermiT the rules that compiling it does not give."""
    ontology, counts = Ontology.load(axioms, entities), Funnel([earlier])
    individuals, classes = require_roots(ontology, about)
    with HermiT(seconds) as hermit:
        try:
            require_consistent(ontology, hermit)
        except Undecided:
            counts.warn(
                "HermiT could not check the whole TBox within `reasoner_seconds`, but checks each context", [], 1
            )
        learned = learn_lemmas(ontology, hermit, individuals, classes)
    counts.count("fragments probed for missed facts", learned.probes)
    counts.count("lemmas", len(learned.lemmas))
    counts.count("probes on which HermiT ran out of time or memory", learned.timeouts)
    counts.warn("lemma learning stopped at its limit, so entailments may be incomplete", [], int(not learned.settled))
    entailments.save_lemmas(lemmas, learned.lemmas)
    counts.save(funnel)


@tables.without_frames
def reason(
    axioms: Path,
    entities: Path,
    lemmas: Path,
    about: list[str] | None,
    hops: int,
    is_first: bool,
    roots: int | str,
    seed: int,
    shard: int,
    shards: int,
    reasoner: str,
    justifications: int,
    seconds: float,
    out: Path,
    disagreements: Path,
    funnel: Path,
) -> None:
    """Derive and justify every entailment of a share of the roots. Only the suite's first part has classes."""
    ontology, counts = Ontology.load(axioms, entities), Funnel(quiet=True)
    individuals, classes = candidates(ontology, about)
    chosen = choose_roots(ontology, individuals, classes * is_first, hops, roots, seed)
    own, done = share_of(chosen, shard, shards), []
    with HermiT(seconds) as hermit:
        deriver, pellet = Deriver(ontology, load_engine(ontology, lemmas), hermit, hops, justifications), None
        if reasoner == "pellet":
            from entailbench.suites.ontology.reasoning.pellet import PelletDeriver

            pellet = PelletDeriver(ontology, deriver, hermit, seconds)

        def rows() -> Iterator[entailments.Entailment]:
            for root in tracked("Subgraphs", own):
                if justified := (pellet or deriver).justified(root):
                    done.append(root)
                    yield from deriver.rows(root, justified)

        tables.write_tuples(out, entailments.ENTAILMENTS, rows())
    tables.write(disagreements, entailments.DISAGREEMENTS, pellet.disagreements if pellet else [])
    counts.count("roots", len(own))
    if not shard and (left := len(individuals) + len(classes) * is_first - len(chosen)):
        (counts.warn if roots == "auto" else counts.note)(f"others that `roots: {roots}` does not take", [], left)
    for why, dropped in deriver.dropped.items():
        counts.warn(why, dropped)
    counts.count(REASONED, len(done))
    counts.count("entailments", tables.row_count(out))
    counts.warn("justifications that HermiT had no time to make minimal", [], deriver.unchecked)
    counts.save(funnel)


@tables.without_frames
def gather(
    parts: list[Path], disputes: list[Path], earlier: list[Path], out: Path, disagreements: Path, funnel: Path
) -> None:
    """Join the shards' entailments."""
    counts = Funnel.summed(earlier)
    if not counts.total(REASONED) and (conflicts := counts.detail(entailments.INCONSISTENT)):
        raise UserError(f"Every subgraph is inconsistent. Mend the ontology, starting with {conflicts[0]}")
    tables.join(out, entailments.ENTAILMENTS, parts)
    tables.join(disagreements, entailments.DISAGREEMENTS, disputes)
    counts.warn(f"disagreements between Pellet and HermiT, in {disagreements}", [], tables.row_count(disagreements))
    counts.save(funnel)


@tables.without_frames
def audit(
    axioms: Path,
    entities: Path,
    lemmas: Path,
    about: list[str] | None,
    hops: int,
    is_first: bool,
    seconds: float,
    funnel: Path,
) -> None:
    """Measure the share of entailments that the rules miss."""
    ontology, counts = Ontology.load(axioms, entities), Funnel()
    individuals, classes = candidates(ontology, about)
    with HermiT(seconds) as hermit:
        found = audit_rules(ontology, load_engine(ontology, lemmas), hermit, individuals, classes * is_first, hops)
    total, missed = found.found + len(found.missed), [" ".join(fact) for fact in found.missed]
    counts.count("audit: subgraphs sampled afresh", found.roots)
    counts.warn("audit: others that are too hard for HermiT", [], found.timeouts + found.too_hard)
    if total:
        counts.count("audit: entailments by HermiT", total)
        report = counts.warn if len(missed) > TOLERABLE_MISSES * total else counts.note
        report(f"audit: missed by the rules, a miss rate of {len(missed) / total:.2%}", missed)
    counts.save(funnel)
