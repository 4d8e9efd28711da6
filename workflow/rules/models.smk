import json
import math

from entailbench.models.config import Asked, OpenAI

ASK_RESOURCES = {"mem_mb": 2000, "runtime": 720}
BATCH_MINUTES = 1560  # A batch may take 24 hours.
LOCAL_MODEL_MB = 4000
FAILED_DOWNLOADS = {name: modified(f"results/models/{name}.failed") for name in CONFIG.models}


def is_optional(name):
    """A model is never left out if a suite needs it for its wording, or if no other model is sure to answer."""
    optional = {name for name, entry in CONFIG.models.items() if getattr(entry, "optional", False)}
    others = {other: entry.provider for other, entry in CONFIG.models.items() if other != name}
    is_needed = any(fault for suite in CONFIG.suites.values() for fault in suite.faults_with(others))
    return name in optional and len(optional) < len(CONFIG.models) and not is_needed


def items_under_limit(wildcards):
    """`limit` counts over the whole suite. Without it, a part does not depend on the others."""
    return suite_items(wildcards) if CONFIG.models[wildcards.model].limit else []


def model_files(wildcards):
    entry = CONFIG.models[wildcards.model]
    return [f"results/models/{wildcards.model}.txt"] if entry.provider == "embedded" else []


def reply_source(wildcards):
    entry = CONFIG.models[wildcards.model]
    return [entry.source] if entry.provider == "imported" else []


def model_settings(wildcards):
    """Only the keys that differ from their defaults, so that a new key does not run old jobs again."""
    return json.dumps(CONFIG.models[wildcards.model].model_dump(exclude_defaults=True, exclude={"resources"}))


def download_settings(wildcards):
    return json.dumps(CONFIG.models[wildcards.model].identity())


def planned_files(table):
    return {
        name: [f"results/suites/{name}/{part}/{table}.parquet" for part in suite.planned_parts()]
        for name, suite in CONFIG.suites.items()
        if not suite.is_recorded
    }


def unplanned():
    return [f"Suite {name} {suite.unplanned()}." for name, suite in CONFIG.suites.items() if suite.unplanned()]


def plan_models(wildcards):
    return json.dumps({name: entry.model_dump(exclude_defaults=True) for name, entry in CONFIG.models.items()})


def is_batch(entry):
    return isinstance(entry, OpenAI) and entry.batch


def runs_weights(entry):
    return entry.provider == "embedded" or (isinstance(entry, OpenAI) and bool(entry.serve))


def shard_count(model, suite, part):
    entry, most = CONFIG.models[model], CONFIG.suites[suite].parts()[part]
    if not isinstance(entry, Asked) or is_batch(entry):
        return 1
    items = min(most, entry.limit or most)
    return min(items, math.ceil(items * len(entry.modes) * entry.repeats / CONFIG.general.shard_size))


def replies_of(model, suite):
    return [
        f"results/replies/{model}/{suite}/{part}-{shard}.parquet"
        for part in CONFIG.suites[suite].parts()
        for shard in range(shard_count(model, suite, part))
    ]


def reply_files(wildcards):
    return replies_of(wildcards.model, wildcards.suite)


def own_resources(entry):
    """A job that runs a model takes the machine, up to what a node can be expected to have. A batch only waits."""
    defaults = {**ASK_RESOURCES, "threads": 1}
    if runs_weights(entry):
        defaults |= {"mem_mb": LOCAL_MODEL_MB, "threads": 4 if workflow.non_local_exec else workflow.cores}
    if is_batch(entry):
        defaults |= {"runtime": BATCH_MINUTES, "threads": int(workflow.non_local_exec)}
    return defaults | getattr(entry, "resources", {})


def ask_resource(name):
    return lambda wildcards: own_resources(CONFIG.models[wildcards.model]).get(name)


def queue_of(entry):
    """Batches run side by side, unless another entry could make the same requests at the same time."""
    if not isinstance(entry, OpenAI):
        return None
    twins = [
        other for other in CONFIG.models.values() if isinstance(other, OpenAI) and other.identity() == entry.identity()
    ]
    return None if entry.batch and len(twins) == 1 else entry.base_url


def ask_resources():
    """One shard at a time per endpoint, so that a job's limits are the endpoint's, on a cluster too."""
    names = {name for entry in CONFIG.models.values() for name in own_resources(entry)} | set(ASK_RESOURCES)
    found = {name: ask_resource(name) for name in sorted(names - {"threads"})}
    turns = {name: queue_of(entry) for name, entry in CONFIG.models.items() if queue_of(entry)}
    for number, queue in enumerate(sorted(set(turns.values()))):
        workflow.register_resource(f"api_{number}", 1)
        found[f"api_{number}"] = lambda wildcards, queue=queue: int(turns.get(wildcards.model) == queue)
    return found


def aside_replies(suite, step, models):
    """To prompts that help to build a suite, and are not scored."""
    return [f"results/suites/{suite}/steps/{step}/{model}-0.replies.parquet" for model in models]


def aside_prompts(wildcards):
    name = wildcards.model if wildcards.part == "remind" else "all"
    return f"results/suites/{wildcards.suite}/steps/{wildcards.part}/{name}.prompts.parquet"


def first_mode(wildcards):
    return CONFIG.models[wildcards.model].modes[0]


def aside_settings(wildcards):
    settings = json.loads(model_settings(wildcards))
    mode = first_mode(wildcards) if wildcards.part == "remind" else "zero_shot"
    if wildcards.part.startswith("reword") and settings["provider"] == "openai":
        settings["params"] = settings.get("params", {}) | {"temperature": 0}
    return json.dumps(settings | {"limit": None, "repeats": 1, "modes": [mode]})
