"""The step that parses an ontology."""

from entailbench.core.funnel import Funnel
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.read import read_ontology
from entailbench.results.parts import write_funnel
from entailbench.steps.job import Job
from entailbench.steps.ontology.files import save_ontology


def read(job: Job) -> None:
    ontology = read_ontology(job.sources(), job.suite(Settings), counts := Funnel())
    save_ontology(ontology, job.output("axioms"), job.output("entities"))
    write_funnel(job.output("funnel"), counts)
