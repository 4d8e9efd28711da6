import json

from entailbench.suites.ontology.owl.imports import surroundings

ONTOLOGY_WORDING = resource("resources/prompts/ontology.yaml")
SAMPLE_KEYS = {"answers", "open_share", "asserted_share", "min_depth"}
CERTIFY_KEYS = {"answers", "min_depth", "noise", "noise_kinds", "max_context_tokens", "language", "reasoner_seconds"}


wildcard_constraints:
    draft="(?:draft)?",


def reader_version(wildcards):
    """Which files a source imports is known only once it is read, so any that it might import counts."""
    return code_version("suites/ontology") + surroundings(local_sources(wildcards))


def question_count(wildcards):
    return CONFIG.suites[wildcards.suite].questions(int(wildcards.hops))


def root_count(wildcards):
    return json.dumps(CONFIG.suites[wildcards.suite].root_count(int(wildcards.hops)))


def is_first_part(wildcards):
    return json.dumps(int(wildcards.hops) == min(CONFIG.suites[wildcards.suite].hops))


def every_shard(path):
    return lambda wildcards: expand(path, **wildcards, shard=range(CONFIG.suites[wildcards.suite].shards))


def reworded_sentences(wildcards):
    """A draft has the built-in wording, so that `plan` can count it without a call."""
    model = CONFIG.suites[wildcards.suite].verbalizer
    return aside_replies(wildcards.suite, f"reword{wildcards.hops}", [model] if model and not wildcards.draft else [])
