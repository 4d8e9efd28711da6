"""The steps from entailments to certified problems."""

from entailbench.core.funnel import Funnel
from entailbench.kinds.ontology.questions import stages
from entailbench.kinds.ontology.reasoning.entailments import ENTAILMENTS
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.results import tables
from entailbench.results.parts import write_funnel
from entailbench.steps.job import Job
from entailbench.steps.ontology.files import load_plan, load_problems, save_problems


def sample(job: Job) -> None:
    names = ENTAILMENTS.names[:4]  # These IRIs recur in millions of rows, so they are read as dictionaries.
    entailments = tables.read_table(job.input("entailments"), read_dictionary=names)
    save_problems(job.output("table"), stages.sample(load_plan(job), entailments, counts := Funnel()))
    write_funnel(job.output("funnel"), counts)


def certify(job: Job) -> None:
    plan, drawn = load_plan(job), load_problems(job.input("drawn"))
    with HermiT(plan.suite.reasoner_seconds) as hermit:
        save_problems(job.output("table"), stages.certify(plan, drawn, hermit, int(job["shard"])))


def select(job: Job) -> None:
    plan, drawn, judged = load_plan(job), load_problems(job.input("drawn")), load_problems(*job.inputs("judged"))
    with HermiT(plan.suite.reasoner_seconds) as hermit:
        save_problems(job.output("table"), stages.select(plan, drawn, judged, hermit, counts := Funnel()))
    write_funnel(job.output("funnel"), counts)
