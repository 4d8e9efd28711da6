"""The workflow steps of an ontology suite, in order. Each reads and writes tables."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from entailbench import tables
from entailbench.errors import UserError
from entailbench.progress import Progress
from entailbench.suites.funnel import Funnel
from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.owl.terms import Term, functional
from entailbench.suites.ontology.questions.catalogue import Catalogue
from entailbench.suites.ontology.questions.certify import Certifier
from entailbench.suites.ontology.questions.question import Question, load_questions, save_questions
from entailbench.suites.ontology.questions.sample import Mix, Sampler
from entailbench.suites.ontology.reasoning import entailments as closures
from entailbench.suites.ontology.reasoning.hermit import HermiT, Undecided
from entailbench.suites.ontology.reasoning.lemmas import learn_lemmas
from entailbench.suites.ontology.wording.items import item_rows, prompt
from entailbench.suites.ontology.wording.names import text_matters
from entailbench.suites.ontology.wording.settings import make_setting
from entailbench.templates import Templates

LEMMA_HOPS = 2  # Fixed, so that adding a hop count changes no other part.
SPARE_SHARE, SPARE_QUESTIONS = 0.5, 60  # Drawn beyond `sample`, to replace what certification drops.


def _lines(axioms: Sequence[Term]) -> str:
    return "".join(f"\n  {functional(axiom)}" for axiom in axioms)


def read(sources: Path, axioms: Path, entities: Path, funnel: Path) -> None:
    """Parse the source files into axioms and labels."""
    from entailbench.suites.ontology.owl.reader import (
        read_ontology,
    )  # Only this step needs Java in its process.

    documents = [(row["name"], row["content"]) for row in tables.read(sources)]
    ontology, left_out = read_ontology(documents)
    counts = Funnel()
    counts.count("axioms", len(ontology.axioms))
    counts.count("individuals", len(ontology.individuals))
    for reason, things in left_out.items():
        counts.warn(f"left out of the source: {reason}", things)
    if len(ontology.tbox) == len(ontology.axioms):
        raise UserError(
            f"{', '.join(name for name, _ in documents)} states no facts about individuals, so there is nothing "
            "to ask. Add the file that has them to `source`, and declare its properties as owl:ObjectProperty."
        )
    ontology.save(axioms, entities)
    counts.save(funnel)


def learn(axioms: Path, entities: Path, earlier: Path, seconds: float, lemmas: Path, funnel: Path) -> None:
    """Check the TBox, and learn from HermiT the rules that compiling it does not give."""
    ontology, counts = Ontology.load(axioms, entities), Funnel([earlier])
    tbox = ontology.terms(ontology.tbox)
    with HermiT(seconds) as hermit:
        try:
            if not hermit.consistent(tbox):
                raise UserError(f"The ontology is inconsistent. Mend one of these:{_lines(hermit.conflict(tbox))}")
        except Undecided:
            raise UserError(
                f"HermiT could not check the TBox within {seconds:g} s a test. Raise the suite's `reasoner_seconds`."
            ) from None
        learned = learn_lemmas(ontology, hermit, LEMMA_HOPS)
    counts.count("fragments probed for missed facts", learned.probes)
    counts.count("lemmas", len(learned.lemmas))
    counts.warn("probes on which HermiT ran out of time", [], learned.timeouts)
    counts.warn("lemma learning stopped at its limit, so entailments may be incomplete", [], int(not learned.settled))
    closures.save_lemmas(lemmas, learned.lemmas)
    counts.save(funnel)


def reason(
    axioms: Path, entities: Path, lemmas: Path, hops: int, justifications: int, seconds: float, out: Path, funnel: Path
) -> None:
    """Derive and justify every entailment of every root's subgraph."""
    ontology, counts = Ontology.load(axioms, entities), Funnel()
    conflicts: dict[str, Sequence[int]] = {}
    engine = closures.load_engine(ontology, lemmas)
    with HermiT(seconds) as hermit:
        rows = closures.entailments(ontology, engine, hermit, hops, justifications, conflicts)
        tables.write(out, closures.ENTAILMENTS, rows)
    reports = [f"{root}, by{_lines(ontology.terms(ids))}" for root, ids in conflicts.items()]
    if len(conflicts) == len(ontology.individuals):
        raise UserError(f"Every subgraph is inconsistent. Mend the ontology, starting with {reports[0]}")
    counts.count("entailments", tables.row_count(out))
    counts.warn("subgraphs dropped as inconsistent", reports)
    counts.save(funnel)


def sample(
    axioms: Path,
    entities: Path,
    lemmas: Path,
    entailments: Path,
    hops: int,
    seed: int,
    size: int,
    answers: str,
    open_share: float,
    asserted_share: float,
    out: Path,
) -> None:
    """Draw candidate questions, with spares."""
    ontology = Ontology.load(axioms, entities)
    catalogue, engine = Catalogue(ontology, entailments, hops), closures.load_engine(ontology, lemmas)
    mix = Mix(answers == "ternary", open_share, asserted_share)
    wanted = size + int(size * SPARE_SHARE) + SPARE_QUESTIONS
    progress = Progress("Drawn", wanted)
    drawn: list[Question] = []
    for unit in Sampler(ontology, engine, catalogue, mix, (seed, hops)).units():
        drawn += unit
        progress.advance(len(unit))
        if len(drawn) >= wanted:
            break
    save_questions(out, drawn)


def certify(
    axioms: Path,
    entities: Path,
    candidates: Path,
    hops: int,
    size: int,
    answers: str,
    open_share: float,
    seconds: float,
    out: Path,
    funnel: Path,
) -> None:
    """Keep the first `size` candidates that HermiT confirms."""
    ontology, counts = Ontology.load(axioms, entities), Funnel()
    units = [list(unit) for _, unit in groupby(load_questions(candidates), lambda question: question.unit)]
    with HermiT(seconds) as hermit:
        certifier = Certifier(ontology, hermit, hops, answers == "ternary")
        questions = certifier.take(units, size)
    for reason, dropped in certifier.dropped.items():
        counts.warn(f"questions dropped because {reason}", dropped)
    if not questions:
        raise UserError(
            f"No {hops}-hop question could be built and certified. The ontology must imply facts that it does not "
            "state, and leave similar facts unproved"
            + (", and contradict others for `answers: ternary`." if answers == "ternary" else ".")
            + " Check it, or try more `hops` or a larger `sample`."
        )
    counts.count("questions certified", len(questions))
    opened = sum(question.object is None for question in questions)
    counts.count("of which open", opened)
    if abs(opened - open_share * len(questions)) > 0.05 * len(questions) + 3:
        lacking = "open" if opened < open_share * len(questions) else answers
        gap = round(abs(opened - open_share * len(questions)))
        counts.warn(f"{lacking} questions short of their share, for want of fit facts", [], gap)
    counts.warn(f"questions short of `sample: {size}`, for want of fit facts", [], size - len(questions))
    save_questions(out, questions)
    counts.save(funnel)


def verbalize(
    axioms: Path,
    entities: Path,
    questions: Path,
    wording: Path,
    earlier: list[Path],
    suite: str,
    hops: int,
    seed: int,
    settings: list[str],
    answers: str,
    items: Path,
    prompts: Path,
    funnel: Path,
) -> None:
    """Word each question in each setting."""
    ontology, templates, counts = Ontology.load(axioms, entities), Templates(wording), Funnel(earlier)
    worded = {name: make_setting(name, ontology, templates, seed) for name in settings}
    ternary = answers == "ternary"
    tables.write(
        items,
        tables.ITEMS,
        item_rows(ontology, load_questions(questions), worded, suite=suite, hops=hops, ternary=ternary),
    )
    rows = tables.stream(items, ["item_id", "setting", "answer_type", "context", "question"])
    tables.write(
        prompts,
        tables.PROMPTS,
        (
            {"item_id": row["item_id"]}
            | {column: prompt(row, templates, mode, ternary) for mode, column in tables.PROMPT_COLUMNS.items()}
            for row in rows
        ),
    )
    counts.count("items", tables.row_count(items))
    if "abstract" in settings and text_matters(ontology):
        counts.warn("text values stay in the abstract setting, because axioms depend on their characters", [], 1)
    counts.save(funnel, suite, f"{hops}hop")
