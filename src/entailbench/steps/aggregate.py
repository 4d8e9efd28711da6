"""The step that joins all scores, computes the metrics, and tests the differences."""

from collections import defaultdict
from pathlib import Path

import pyarrow as pa

from entailbench.kinds.stages.job import Job
from entailbench.metrics.aggregate import aggregate_scores
from entailbench.results import checksums, schemas, tables


def aggregate(job: Job) -> None:
    checksums.write_checksums(job.output("checksums"))
    tables.concatenate(job.output("scores"), schemas.SCORES, job.inputs("parts"))
    by_suite: dict[str, list[Path]] = defaultdict(list)
    for path in job.inputs("parts"):
        for row in tables.stream(path, ["suite"], [0]):
            by_suite[row["suite"]].append(path)
    suites = (
        pa.concat_tables(tables.read_table(path, schemas.SCORES.names) for path in paths) for paths in by_suite.values()
    )
    shortcuts = tables.read_frame(job.input("shortcuts"))
    own_metrics = list(map(tables.read_frame, job.inputs("own_metrics")))
    adaptive = {(suite, model) for suite, model in job.values.get("adaptive", ())}
    metrics, comparisons = aggregate_scores(suites, shortcuts, own_metrics, job["baselines"], job.threads, adaptive)
    results = {"metrics": (schemas.METRICS, metrics), "comparisons": (schemas.COMPARISONS, comparisons)}
    for name, (layout, frame) in results.items():
        tables.write_table(job.output(name), tables.from_frame(layout, frame))
        frame.to_csv(job.output(name).with_suffix(".csv"), columns=layout.names, index=False, lineterminator="\n")
