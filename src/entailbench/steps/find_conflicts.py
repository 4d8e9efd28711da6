"""The step that follows the scoring of rules suites."""

from entailbench.kinds.rules.diagnosis import CONFLICTS, DIALOGUES, FLIPS, ITEM_FIELDS, SCORE_FIELDS, Diagnosis
from entailbench.kinds.rules.policy import blame, unchecked
from entailbench.kinds.stages.job import Job
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.results import schemas, tables
from entailbench.sources.files import SourceFile


def find_conflicts(job: Job) -> None:
    found, scores = Diagnosis(), job.rows("scores", [*SCORE_FIELDS, "looked_up"])
    suspects, skips = list[tables.Row](), list[tables.Row]()
    for suite, items, sources in zip(job["suites"], job.inputs("item_tables"), job.inputs("sources"), strict=True):
        own = [row for row in scores if row["suite"] == suite and row["score"] is not None]
        if "rule_ids" in tables.layout_of(items).names:
            suspects += blame.suspects(tables.read(items, blame.ITEM_FIELDS), own)
            skips += unchecked.unchecked(tables.read(items, unchecked.ITEM_FIELDS), own)
        else:
            base = RuleBase([SourceFile(**row) for row in tables.read(sources, SourceFile._fields)])
            found.add_suite(base, tables.read(items, ITEM_FIELDS), own)
    tables.write(job.output("suspects"), blame.SUSPECTS, suspects)
    tables.write(job.output("unchecked"), unchecked.UNCHECKED, skips)
    tables.write_table(job.output("metrics"), tables.from_frame(schemas.METRICS, found.metrics()))
    conflicts = ({key: row[key] for key in CONFLICTS.names} for row in found.conflicts)
    tables.write(job.output("conflicts"), CONFLICTS, conflicts)
    tables.write(job.output("dialogues"), DIALOGUES, found.conflicts)
    tables.write(job.output("flips"), FLIPS, found.flips)
