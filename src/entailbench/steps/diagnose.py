"""The steps that follow the scoring of hierarchy suites."""

import pandas as pd

from entailbench.kinds.hierarchy.curation import DECISIONS, Curation
from entailbench.kinds.hierarchy.decisions import read_decisions
from entailbench.kinds.hierarchy.diagnosis import diagnose_clusters
from entailbench.kinds.hierarchy.review_tables import QUEUE, queue_rows, review_sheet
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.kinds.hierarchy.votes import SCORED, VOTED_ON
from entailbench.kinds.stages.job import Job
from entailbench.metrics.scores import ITEM_COLUMNS, read_counted, score_replies
from entailbench.results import schemas, tables
from entailbench.results.edits import mark_as_written
from entailbench.results.spreadsheets import write_csv
from entailbench.sources.files import SourceReader
from entailbench.steps.unfinished import is_complete


def diagnose(job: Job) -> None:
    tops, paths = job["tops"], dict(zip(job["tops"], job.inputs("item_tables"), strict=True))
    items = {suite: tables.read_frame(path, VOTED_ON) for suite, path in paths.items()}
    scores = pd.concat([read_counted(path, SCORED) for path in job.inputs("scores")])
    reminded = (
        score_replies(tables.read_table(paths[replies["suite"][0].as_py()], ITEM_COLUMNS), [replies])
        .to_pandas()
        .dropna(subset="score")
        for replies in (tables.read_table(path) for path in job.inputs("reminded") if is_complete([path]))
        if len(replies)
    )
    curations = {
        suite: Curation(
            Statements.from_table(tables.read_table(path)),
            read_decisions(SourceReader().read(job["decisions"][suite]), suite),
            dict(zip(items[suite]["subject"], items[suite]["subject_label"], strict=True))
            | dict(zip(items[suite]["object"], items[suite]["object_label"], strict=True)),
        )
        for suite, path in zip(tops, job.inputs("statements"), strict=True)
    }
    metrics, queues = diagnose_clusters(items, scores, reminded, tops, job["baselines"], curations)
    tables.write(job.output("decisions"), DECISIONS, (row for suite in tops for row in curations[suite].rows(suite)))
    tables.write_table(job.output("metrics"), tables.from_frame(schemas.METRICS, metrics))
    rows = (row for suite, queue in queues.items() for row in queue_rows(suite, queue, tops[suite]))
    tables.write(job.output("queue"), QUEUE, rows)
    write_csv(job.output("review"), review_sheet(queues))
    mark_as_written(job.output("review"))
