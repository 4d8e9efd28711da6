"""The steps in which models propose question templates, and judge them."""

from entailbench.kinds.hierarchy.paraphrases import judge_templates, proposal_prompt, trial_prompts
from entailbench.results import tables
from entailbench.results.parts import AUXILIARY
from entailbench.results.tables import FLAG, TEXT, TEXTS
from entailbench.steps.hierarchy.build import load_hierarchy
from entailbench.steps.job import Job
from entailbench.wording.templates import Templates

TEMPLATES = tables.schema(template=TEXT, accepted_by=TEXTS, kept=FLAG)


def propose(job: Job) -> None:
    prompt = proposal_prompt(load_hierarchy(job), Templates(job.input("wording")), job["seed"])
    tables.write(job.output("table"), AUXILIARY, [prompt])


def instantiate(job: Job) -> None:
    """Fills the proposed templates with held-out edges, and writes them as prompts for the judges."""
    proposals = [row["text"] for row in job.rows("proposals")]
    prompts = trial_prompts(load_hierarchy(job), Templates(job.input("wording")), job["seed"], proposals)
    tables.write(job.output("table"), AUXILIARY, prompts)


def judge(job: Job) -> None:
    verdicts = judge_templates(list(map(tables.read, job.inputs("replies"))), job["keys"]["agreement"])
    tables.write(job.output("table"), TEMPLATES, verdicts)
