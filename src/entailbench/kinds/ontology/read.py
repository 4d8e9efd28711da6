"""The stage that reads an ontology suite's source files."""

import re

from entailbench.core.funnel import Funnel
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.files import save_ontology
from entailbench.kinds.ontology.limits import require_short_chains
from entailbench.kinds.stages.job import Job
from entailbench.logic.owl.reader import read_axioms
from entailbench.logic.owl.terms import functional
from entailbench.results.parts import write_funnel
from entailbench.wording.english import English


def read(job: Job) -> None:
    """Parses the files and those that they import. The funnel lists every axiom that has to be left out."""
    suite, counts = job.suite(Settings), Funnel()
    reading = read_axioms(job.sources(), suite.language, suite.ignore_imports).for_contexts(suite.keep)
    for pattern in suite.ignore_axioms:
        found = [axiom for axiom in reading.axioms if re.search(pattern, functional(axiom))]
        if not found:
            counts.warn("patterns in `ignore_axioms` that match nothing", [pattern])
        reading = reading.without(f"axioms that match {pattern}", found)
    ontology = reading.ontology()
    english = English(dict.fromkeys(ontology.labels, "name"), True)
    plain = ("ObjectPropertyAssertion", "DataPropertyAssertion")
    unworded = [axiom for axiom in ontology.axioms if axiom.kind not in plain and not english.can_word(axiom)]
    if unworded:
        reading = reading.without("axioms that cannot be put into English", unworded)
        ontology = reading.ontology()
    require_short_chains(ontology, suite.max_chain)
    if reading.imports:
        counts.note("imports found in local files", reading.imports)
    counts.count("axioms", len(ontology.axioms))
    counts.count("individuals", len(ontology.individuals))
    for reason, things in reading.left_out.items():
        counts.warn(f"left out of the source: {reason}", things)
    save_ontology(ontology, job.output("axioms"), job.output("entities"))
    write_funnel(job.output("funnel"), counts)
