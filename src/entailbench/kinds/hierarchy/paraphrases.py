"""Has models propose question templates for a domain, and keeps those that judges answer like the built-in ones."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import Template
from typing import Any

from entailbench.answers.cleaning import without_thinking
from entailbench.answers.parse import parse_reply
from entailbench.core.item import FREE_TEXT
from entailbench.core.reply import OK
from entailbench.kinds.hierarchy.build import load_hierarchy
from entailbench.kinds.hierarchy.clusters import held_out_edges
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.wording import BUILT_IN, Wording
from entailbench.kinds.stages.job import Job
from entailbench.logic.theories.hierarchy import SUBCONCEPT, Link
from entailbench.results import tables
from entailbench.results.parts import AUXILIARY
from entailbench.results.tables import FLAG, TEXT, TEXTS, Row
from entailbench.tasks.registry import BINARY
from entailbench.wording.templates import Templates, templates_named

TEMPLATES = tables.schema(template=TEXT, accepted_by=TEXTS, kept=FLAG)
MOST_PER_PROPOSER, LONGEST = 10, 160
FEWEST_EDGES, EXAMPLES = 2, 5
LEAST_MATCH = 0.9
# Answers by (template, edge, whether the edge was reversed). The built-in templates are named by their number.
Answers = Mapping[tuple[str, int, bool], bool | None]


def templates_in(reply: str) -> list[str]:
    """Makes a template of each line that is a question about {X} and {Y}. "a {X}" will get the right article."""
    found = []
    for line in reply.splitlines():
        text = re.sub(r"^\W*\d+[.)]\s*|^[-*•]\s*", "", line.strip()).strip("`* ")
        if len(text) <= LONGEST and text.endswith("?") and sorted(re.findall(r"\{[^{}]*\}", text)) == ["{X}", "{Y}"]:
            text = re.sub(r"\ban? \{([XY])\}", lambda slot: f"${{an_{slot[1].lower()}}}", text.replace("$", "$$"))
            found.append(re.sub(r"\{([XY])\}", lambda slot: f"${{{slot[1].lower()}}}", text))
    return list(dict.fromkeys(found))[:MOST_PER_PROPOSER]


def accepted_by(answers: Answers, references: Sequence[str], candidates: Iterable[str]) -> set[str]:
    """Returns the `candidates` that one judge answers as it answers most of the built-in `references`.

    An edge counts only if the judge says yes to it one way round and no the other. So a judge that always gives the
    same answer accepts nothing.
    """
    votes: dict[tuple[int, bool], int] = defaultdict(int)
    for (template, edge, reverse), answer in answers.items():
        if template in references and answer is not None:
            votes[edge, reverse] += 1 if answer else -1
    edges = [edge for edge, reverse in list(votes) if not reverse and votes[edge, False] * votes[edge, True] < 0]
    trials = [(edge, reverse) for edge in edges for reverse in (False, True)]
    return {
        template
        for template in candidates
        if len(edges) >= FEWEST_EDGES
        and sum(answers.get((template, *trial)) == (votes[trial] > 0) for trial in trials) >= LEAST_MATCH * len(trials)
    }


def proposal_prompt(hierarchy: Hierarchy, templates: Templates, seed: int) -> Row:
    """Words the request for templates (the paper's step 3)."""
    examples = [f"X = {hierarchy.names[a]}, Y = {hierarchy.names[b]}" for a, b in held_out_edges(hierarchy, seed)]
    key = "propose" if hierarchy.relation == "kind_of" else f"{hierarchy.relation}.propose"
    text = templates.fill(key, domain=hierarchy.domain or "these", examples="\n".join(examples[:EXAMPLES]))
    return {"item_id": "templates", "prompt": text, "answer_type": FREE_TEXT}


def trial_prompts(hierarchy: Hierarchy, templates: Templates, seed: int, proposals: Iterable[str]) -> Iterator[Row]:
    """Puts held-out edges, both ways round, into each proposed template and three built-in ones (step 4)."""
    proposed = dict.fromkeys(text for reply in proposals for text in templates_in(without_thinking(reply)))
    wording = Wording(hierarchy, templates)
    for number, (a, b) in enumerate(held_out_edges(hierarchy, seed) if proposed else ()):
        for reverse, fact in ((False, Link(a, SUBCONCEPT, b)), (True, Link(b, SUBCONCEPT, a))):
            questions = {str(n): question for n, question in enumerate(wording.questions(fact, BUILT_IN)[:3])}
            questions |= {text: Template(text).substitute(wording.slots(fact)) for text in proposed}
            for key, question in questions.items():
                asking = BINARY.asking_fields(wording.frame(), "", question)
                yield {"item_id": json.dumps([key, number, reverse]), **asking}


def judge_templates(judges: Sequence[Sequence[Row]], agreement: float) -> list[Row]:
    """Returns which judges accepted each template, and whether it is kept (step 5). `judges` has their replies."""
    accepted: dict[str, list[str]] = {}
    for replies in judges:
        answers: dict[Any, bool | None] = {}
        for reply in replies:
            answer = parse_reply(reply["text"], BINARY.form).answer if reply["status"] == OK else None
            answers[tuple(json.loads(reply["item_id"]))] = answer == ["true"] if answer else None
        names = list(dict.fromkeys(key[0] for key in answers))
        references = [name for name in names if name.isdecimal()]
        accepted = {name: accepted.get(name, []) for name in names if name not in references}
        for name in accepted_by(answers, references, accepted):
            accepted[name].append(replies[0]["model"])
    return [
        {"template": t, "accepted_by": by, "kept": len(by) >= agreement * len(judges)} for t, by in accepted.items()
    ]


def propose(job: Job) -> None:
    prompt = proposal_prompt(load_hierarchy(job), templates_named("hierarchy"), job["seed"])
    tables.write(job.output("table"), AUXILIARY, [prompt])


def instantiate(job: Job) -> None:
    proposals = [row["text"] for row in job.rows("proposals")]
    prompts = trial_prompts(load_hierarchy(job), templates_named("hierarchy"), job["seed"], proposals)
    tables.write(job.output("table"), AUXILIARY, prompts)


def judge(job: Job) -> None:
    verdicts = judge_templates(list(map(tables.read, job.inputs("replies"))), job["keys"]["agreement"])
    tables.write(job.output("table"), TEMPLATES, verdicts)
