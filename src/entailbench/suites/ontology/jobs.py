"""The first workflow step of an ontology suite. The others are in reasoning/, questions/ and items/."""

import re
from collections.abc import Sequence
from pathlib import Path

from entailbench import tables
from entailbench.suites.funnel import Funnel
from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.owl.reader import read_axioms
from entailbench.suites.ontology.owl.terms import functional
from entailbench.suites.ontology.wording.english import English
from entailbench.suites.ontology.wording.names import natural_names
from entailbench.tables import Row


@tables.without_frames
def read(
    sources: Path,
    language: str,
    ignore_imports: bool | list[str],
    ignore_axioms: list[str],
    axioms: Path,
    entities: Path,
    funnel: Path,
) -> None:
    """Parse the source files, and those that they import, into axioms and labels."""
    counts = Funnel()
    usable_ontology(tables.read(sources), language, ignore_imports, ignore_axioms, counts).save(axioms, entities)
    counts.save(funnel)


def usable_ontology(
    files: Sequence[Row], language: str, ignore_imports: bool | list[str], ignore_axioms: Sequence[str], counts: Funnel
) -> Ontology:
    documents = [(row["name"], row["content"]) for row in files]
    reading = read_axioms(documents, language, ignore_imports).for_contexts()
    for pattern in ignore_axioms:
        if not (found := [axiom for axiom in reading.axioms if re.search(pattern, functional(axiom))]):
            counts.warn("patterns in `ignore_axioms` that match nothing", [pattern])
        reading = reading.without(f"axioms that match {pattern}", found)
    ontology = reading.ontology()
    english = English(natural_names(ontology), False)
    plain = ("ObjectPropertyAssertion", "DataPropertyAssertion")
    if unworded := [axiom for axiom in ontology.axioms if axiom.kind not in plain and not english.can_word(axiom)]:
        reading = reading.without("axioms that cannot be put into English", unworded)
        ontology = reading.ontology()
    if reading.imports:
        counts.note("imports found in local files", reading.imports)
    counts.count("axioms", len(ontology.axioms))
    counts.count("individuals", len(ontology.individuals))
    for reason, things in reading.left_out.items():
        counts.warn(f"left out of the source: {reason}", things)
    return ontology
