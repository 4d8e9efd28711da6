"""The stages of an ontology suite, in order. Those from `reason` on run once for each hop count."""

from collections.abc import Mapping, Sequence
from typing import Any

from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.stages.stage import (
    RETRIEVE,
    SOURCES,
    SUITE,
    Paths,
    Stage,
    Wildcards,
    auxiliary_replies,
    part_outputs,
)

_PART, _WORK = SUITE + "/{hops}hop", SUITE + "/{hops}hop/work"
_ONTOLOGY = {"axioms": f"{SUITE}/axioms.parquet", "entities": f"{SUITE}/entities.parquet"}
_LEMMAS = f"{SUITE}/work/lemmas.parquet"
_SAMPLE_KEYS = ["sample", "answers", "mirrors", "min_depth", "max_depth", "per_depth"]
_FILTER_KEYS = ["open_share", "families", "tags", "skip_true_in_source"]
_STYLE_KEYS = ["language", "names"]
_CONTEXT_KEYS = ["noise", "noise_kinds", "max_context_tokens", "class_context_tokens"]
_CERTIFY_KEYS = [*_SAMPLE_KEYS, *_CONTEXT_KEYS, *_STYLE_KEYS, "reasoner_seconds"]


def _of_part(function: str, inputs: Mapping[str, Paths], keys: Sequence[str], **rest: Any) -> Stage:
    """Declares a stage that also gets all that a PartPlan is made from."""
    inputs = {**_ONTOLOGY, "lemmas": _LEMMAS, **inputs}
    return Stage(f"ontology.{function}", inputs, keys=[*keys, "seed"], values=_is_first, **rest)


def _is_first(suite: Settings, wildcards: Wildcards) -> dict[str, Any]:
    return {"is_first": int(wildcards["hops"]) == min(suite.hops)}


def _every_shard(path: str) -> Paths:
    return lambda suite, wildcards: [path.replace("{shard}", str(shard)) for shard in range(suite.shards)]


def rewordings(suite: Settings, wildcards: Wildcards) -> list[str]:
    """A draft has the built-in wording, so that `plan` can count its prompts without a call."""
    models = [suite.verbalizer] if suite.verbalizer and not wildcards.get("draft") else []
    return auxiliary_replies(f"reword{wildcards['hops']}", models)


READ = Stage(
    "ontology.read.read",
    inputs={"sources": SOURCES},
    outputs={**_ONTOLOGY, "funnel": f"{SUITE}/work/read.funnel.parquet"},
    keys=["language", "ignore_imports", "ignore_axioms", "keep", "max_chain"],
)
LEARN = Stage(
    "ontology.reasoning.jobs.learn",
    inputs={**_ONTOLOGY, "earlier": READ.outputs["funnel"]},
    outputs={"lemmas": _LEMMAS, "funnel": f"{SUITE}/work/learn.funnel.parquet"},
    keys=["about", "reasoner_seconds"],
)
REASON = _of_part(
    "reasoning.jobs.reason",
    inputs={},
    outputs={
        "table": _WORK + "/reason-{shard}.parquet",
        "disputes": _WORK + "/reason-{shard}.disagreements.parquet",
        "funnel": _WORK + "/reason-{shard}.funnel.parquet",
    },
    keys=["about", "roots", "shards", "reasoner", "justifications", "reasoner_seconds"],
)
GATHER = Stage(
    "ontology.reasoning.jobs.gather",
    inputs={name: _every_shard(path) for name, path in REASON.outputs.items()},
    outputs={
        "table": f"{_PART}/entailments.parquet",
        "disputes": f"{_PART}/disagreements.parquet",
        "funnel": f"{_WORK}/reason.funnel.parquet",
    },
)
AUDIT_RULES = _of_part(
    "reasoning.jobs.audit_rules",
    inputs={},
    outputs={"funnel": f"{_WORK}/audit.funnel.parquet"},
    keys=["about", "reasoner_seconds"],
)
SAMPLE = _of_part(
    "questions.jobs.sample",
    inputs={"entailments": GATHER.outputs["table"]},
    outputs={"table": f"{_WORK}/candidates.parquet", "funnel": f"{_WORK}/sample.funnel.parquet"},
    keys=[*_SAMPLE_KEYS, *_FILTER_KEYS, *_STYLE_KEYS, "asserted_share", "splits", "about", "roots"],
)
CERTIFY = _of_part(
    "questions.jobs.certify",
    inputs={"drawn": SAMPLE.outputs["table"]},
    outputs={"table": _WORK + "/certify-{shard}.parquet"},
    keys=[*_CERTIFY_KEYS, "shards"],
)
SELECT = _of_part(
    "questions.jobs.select",
    inputs={"drawn": SAMPLE.outputs["table"], "judged": _every_shard(CERTIFY.outputs["table"])},
    outputs={"table": f"{_WORK}/questions.parquet", "funnel": f"{_WORK}/select.funnel.parquet"},
    keys=[*_CERTIFY_KEYS, *_FILTER_KEYS, "about"],
)
LIST_SENTENCES = _of_part(
    "wording.verbalize.list_sentences",
    inputs={"questions": SELECT.outputs["table"]},
    outputs={"table": SUITE + "/steps/reword{hops}/all.prompts.parquet"},
    keys=_STYLE_KEYS,
    wording=["ontology"],
)
VERBALIZE = _of_part(
    "wording.verbalize.verbalize",
    inputs={
        "questions": SELECT.outputs["table"],
        "reworded": rewordings,
        "earlier": [stage.outputs["funnel"] for stage in (LEARN, GATHER, AUDIT_RULES, SAMPLE, SELECT)],
    },
    outputs=part_outputs("{hops}hop{draft}"),
    keys=["settings", "answers", "splits", *_STYLE_KEYS],
    wording=["ontology", "proofs"],
)
STAGES = [RETRIEVE, READ, LEARN, REASON, GATHER, AUDIT_RULES, SAMPLE, CERTIFY, SELECT, LIST_SENTENCES, VERBALIZE]
