"""The stages of a generated suite. Each level is a job."""

from entailbench.kinds.stages.stage import RETRIEVE, SOURCES, Stage, part_outputs

_SPLITS, _LIMITS = ["splits", "split_by"], ["max_context_tokens", "reasoner_seconds"]
GENERATE = Stage(
    "generated.ladder.generate",
    inputs={"sources": SOURCES},
    outputs=part_outputs("level{level}"),
    keys=["ignore_imports", "skills", "sample", "settings", "answers", "label_only", "seed", *_SPLITS, *_LIMITS],
    wording=["generated", "proofs"],
)
STAGES = [RETRIEVE, GENERATE]
