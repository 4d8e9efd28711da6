"""The stages of a hierarchy suite. Only the workflow runs those between which a model is asked."""

from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.stages.stage import RETRIEVE, SOURCES, SUITE, Stage, Wildcards, auxiliary_replies, part_outputs

_SOURCE_KEYS = ["source", "top", "property", "leaves", "links", "language", "columns", "refresh"]
_GRAPH_KEYS = ["top", "property", "property_label", "leaves", "links", "relation", "max_chain", "seed"]
_SAMPLING_KEYS = ["sample", "paraphrases", "proposers", "splits", "negatives", "families", "own_values"]


def statements(suite: Settings, wildcards: Wildcards) -> list[str]:
    return [(READ_HIERARCHY if suite.source_files() else PULL).outputs["table"]]


def proposals(suite: Settings, wildcards: Wildcards) -> list[str]:
    return auxiliary_replies("propose", suite.proposers)


def judgements(suite: Settings, wildcards: Wildcards) -> list[str]:
    return auxiliary_replies("judge", suite.judges or suite.proposers)


def _judged_templates(suite: Settings, wildcards: Wildcards) -> list[str]:
    """A draft has the built-in wording, so that `plan` can count its prompts without a call."""
    return [JUDGE.outputs["table"]] if suite.proposers and wildcards["part"] == "all" else []


PULL = Stage(
    "hierarchy.read.pull",
    inputs={},
    outputs={"table": f"{SUITE}/work/pulled.parquet", "origin": f"{SUITE}/work/snapshot.parquet"},
    keys=[*_SOURCE_KEYS, "property_label", "relation", "max_chain"],
)
READ_HIERARCHY = Stage(
    "hierarchy.read.read_hierarchy",
    inputs={"sources": SOURCES},
    outputs={"table": f"{SUITE}/work/read.parquet"},
    keys=["top", "property", "language", "layout", "columns", "separator", "code_lengths", "relation"],
)
PROPOSE = Stage(
    "hierarchy.paraphrases.propose",
    inputs={"statements": statements},
    outputs={"table": f"{SUITE}/steps/propose/all.prompts.parquet"},
    keys=_GRAPH_KEYS,
    wording=["hierarchy"],
)
INSTANTIATE = Stage(
    "hierarchy.paraphrases.instantiate",
    inputs={"statements": statements, "proposals": proposals},
    outputs={"table": f"{SUITE}/steps/judge/all.prompts.parquet"},
    keys=_GRAPH_KEYS,
    wording=["hierarchy"],
)
JUDGE = Stage(
    "hierarchy.paraphrases.judge",
    inputs={"replies": judgements},
    outputs={"table": f"{SUITE}/templates.parquet"},
    keys=["agreement"],
)
BUILD_CLUSTERS = Stage(
    "hierarchy.build.build_clusters",
    inputs={"statements": statements, "judged": _judged_templates},
    outputs=part_outputs("{part}"),
    keys=[*_GRAPH_KEYS, *_SAMPLING_KEYS, "answers", "label_only", "reasoner_seconds"],
    wording=["hierarchy"],
)
REMIND = Stage(
    "hierarchy.reminders.remind",
    inputs={
        "statements": statements,
        "item_table": f"{SUITE}/all/items.parquet",
        "scores": "results/scores/{model}/{suite}.parquet",
    },
    outputs={"table": SUITE + "/steps/remind/{model}.prompts.parquet"},
    keys=[*_GRAPH_KEYS, "label_only"],
    wording=["hierarchy"],
)
STAGES = [RETRIEVE, PULL, READ_HIERARCHY, PROPOSE, INSTANTIATE, JUDGE, BUILD_CLUSTERS, REMIND]
