"""The steps from axioms to entailments."""

from entailbench.core.funnel import Funnel
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.reasoning import stages
from entailbench.kinds.ontology.reasoning.entailments import DISAGREEMENTS, ENTAILMENTS
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.results import tables
from entailbench.results.parts import read_funnel, write_funnel
from entailbench.results.tables import Row
from entailbench.steps.job import Job
from entailbench.steps.ontology.files import load_ontology, load_plan, save_lemmas


def learn(job: Job) -> None:
    suite, counts = job.suite(Settings), read_funnel(job.input("earlier"))
    with HermiT(suite.reasoner_seconds) as hermit:
        lemmas = stages.learn(load_ontology(job.input("axioms"), job.input("entities")), suite, hermit, counts)
    save_lemmas(job.output("lemmas"), lemmas)
    write_funnel(job.output("funnel"), counts)


def reason(job: Job) -> None:
    plan, counts, disagreements = load_plan(job), Funnel(quiet=True), list[Row]()
    with HermiT(plan.suite.reasoner_seconds) as hermit:
        rows = stages.reason(plan, hermit, int(job["shard"]), counts, disagreements)
        tables.write_tuples(job.output("table"), ENTAILMENTS, rows)
    tables.write(job.output("disputes"), DISAGREEMENTS, disagreements)
    write_funnel(job.output("funnel"), counts)


def gather(job: Job) -> None:
    """Joins the entailments, disagreements and funnels of the `reason` step's shards."""
    stages.gather(list(map(read_funnel, job.inputs("earlier"))), len(job.rows("disputes")), counts := Funnel())
    tables.concatenate(job.output("table"), ENTAILMENTS, job.inputs("parts"))
    tables.concatenate(job.output("disputes"), DISAGREEMENTS, job.inputs("disputes"))
    write_funnel(job.output("funnel"), counts)


def audit_rules(job: Job) -> None:
    plan, counts = load_plan(job), Funnel()
    with HermiT(plan.suite.reasoner_seconds) as hermit:
        stages.measure_misses(plan, hermit, counts)
    write_funnel(job.output("funnel"), counts)
