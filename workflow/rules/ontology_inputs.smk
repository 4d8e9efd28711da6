from entailbench.logic.owl.imports import importable_files_digest

ONTOLOGIES = claim_suites("ontology")
ONTOLOGY_WORDING = str(templates_path("ontology"))
ONTOLOGY_TABLES = {name: f"results/suites/{{suite}}/{name}.parquet" for name in ("axioms", "entities")}
PLAN_TABLES = {**ONTOLOGY_TABLES, "lemmas": "results/suites/{suite}/work/lemmas.parquet"}
SAMPLE_KEYS = ["sample", "answers", "mirrors", "min_depth", "max_depth", "per_depth"]
FILTER_KEYS = ["open_share", "families", "tags", "skip_true_in_source"]
STYLE_KEYS = ["language", "names"]
CONTEXT_KEYS = ["noise", "noise_kinds", "max_context_tokens", "class_context_tokens"]
CERTIFY_KEYS = [*SAMPLE_KEYS, *CONTEXT_KEYS, *STYLE_KEYS, "reasoner_seconds"]

for name, suite in ONTOLOGIES.items():
    rewordings = (auxiliary_replies(name, f"reword{hops}", [suite.verbalizer]) for hops in suite.hops)
    OWN_REPLIES[name] = {"wording": sum(rewordings, []) if suite.verbalizer else []}


wildcard_constraints:
    draft="(?:draft)?",


def part_plan(*keys):
    """Returns the values from which a step makes its PartPlan, with these keys of the suite."""
    return {
        "keys": lambda w: ONTOLOGIES[w.suite].for_part(int(w.hops)).model_dump(include=set(keys)),
        "is_first": lambda w: int(w.hops) == min(ONTOLOGIES[w.suite].hops),
        "seed": SEED,
    }


def possible_imports(wildcards):
    """Which files a source imports is known only once it is read, so a change to any that it might import counts."""
    return importable_files_digest(local_sources(wildcards))


def every_shard(path):
    return lambda wildcards: expand(path, **wildcards, shard=range(ONTOLOGIES[wildcards.suite].shards))


def reworded_sentences(wildcards):
    """A draft has the built-in wording, so that `plan` can count its prompts without a call."""
    model = ONTOLOGIES[wildcards.suite].verbalizer
    return auxiliary_replies(
        wildcards.suite, f"reword{wildcards.hops}", [model] if model and not wildcards.draft else []
    )
