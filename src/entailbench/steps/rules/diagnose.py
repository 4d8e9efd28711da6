"""The step that follows the scoring of rules suites."""

from entailbench.kinds.rules.diagnosis import CONFLICTS, DIALOGUES, FLIPS, ITEM_FIELDS, SCORE_FIELDS, Diagnosis
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.results import schemas, tables
from entailbench.sources.files import SourceFile
from entailbench.steps.job import Job


def find_conflicts(job: Job) -> None:
    found, scores = Diagnosis(), job.rows("scores", SCORE_FIELDS)
    for suite, items, sources in zip(job["suites"], job.inputs("item_tables"), job.inputs("sources"), strict=True):
        base = RuleBase([SourceFile(**row) for row in tables.read(sources, SourceFile._fields)])
        found.add_suite(base, tables.read(items, ITEM_FIELDS), (row for row in scores if row["suite"] == suite))
    tables.write_table(job.output("metrics"), tables.from_frame(schemas.METRICS, found.metrics()))
    conflicts = ({key: row[key] for key in CONFLICTS.names} for row in found.conflicts)
    tables.write(job.output("conflicts"), CONFLICTS, conflicts)
    tables.write(job.output("dialogues"), DIALOGUES, found.conflicts)
    tables.write(job.output("flips"), FLIPS, found.flips)
