"""The stages of a rules suite, whose source is a rule base or a policy."""

from entailbench.kinds.stages.stage import RETRIEVE, SOURCES, SUITE, Stage, part_outputs

_READING = ["result_columns", "hit_policy", "decimal_mark"]
BUILD_QUESTIONS = Stage(
    "rules.jobs.build_questions",
    inputs={"sources": SOURCES},
    outputs=part_outputs("all"),
    keys=["text", "answers", "families", "sample", "settings", "mirrors", "splits", "seed", "tables_as", *_READING],
    wording=["rules", "proofs"],
)
RUN_EQUATIONS = Stage(
    "rules.dynamics.regimes.run_equations",
    inputs={"sources": SOURCES},
    outputs={"table": f"{SUITE}/regimes.parquet"},
    keys=["text", "families", *_READING],
)
STAGES = [RETRIEVE, BUILD_QUESTIONS, RUN_EQUATIONS]
