"""The steps from certified problems to items."""

from entailbench.kinds.ontology.items import verbalize as stage
from entailbench.results import tables
from entailbench.results.parts import AUXILIARY, read_funnel, write_part
from entailbench.steps.job import Job
from entailbench.steps.ontology.files import load_plan, load_problems
from entailbench.wording.templates import Templates


def list_sentences(job: Job) -> None:
    problems, templates = load_problems(job.input("questions")), Templates(job.input("wording"))
    tables.write(job.output("table"), AUXILIARY, stage.rewording_prompts(load_plan(job), problems, templates))


def verbalize(job: Job) -> None:
    problems, templates = load_problems(job.input("questions")), Templates(job.input("wording"))
    counts, reworded = read_funnel(*job.inputs("earlier")), job.rows("reworded")
    part = stage.verbalize(load_plan(job), job["suite"], problems, templates, counts, reworded)
    write_part(job.output("item_table"), job["suite"], part)
