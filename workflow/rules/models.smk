from entailbench.asking.stored import StoredProvider

USUAL_RESOURCES = {"mem_mb": 2000, "runtime": 720, "threads": 1}
SERVER_LOG = "results/logs/{suite}/{part}/serve-{model}-{shard}.log"
FAILED_DOWNLOADS = {name: modified(f"results/models/{name}.failed") for name in MODELS}
# Only the keys that differ from their defaults, so that a new key does not run old jobs again.
MODEL_CONFIGS = {
    name: {"provider": config.provider} | config.model_dump(mode="json", exclude_defaults=True)
    for name, config in CONFIG.models.items()
}


def is_optional(name):
    """A model is never left out if a suite needs it for its wording, or if no other model is sure to answer."""
    is_needed = any(name in suite.helper_models() for suite in CONFIG.suites.values())
    return MODELS[name].is_optional() and not is_needed and not all(model.is_optional() for model in MODELS.values())


def download_of(name):
    return f"results/models/{name}.txt"


def model_download(wildcards):
    return [download_of(wildcards.model)] if MODELS[wildcards.model].needs_download else []


def items_under_limit(wildcards):
    """`limit` and `shots` draw on the whole suite. Without them, a part does not depend on the others."""
    return suite_items(wildcards) if {"limit", "shots"} & set(MODEL_CONFIGS[wildcards.model]) else []


def model_config(wildcards):
    return {key: value for key, value in MODEL_CONFIGS[wildcards.model].items() if key != "resources"}


def asked_splits(wildcards):
    return CONFIG.suites[wildcards.suite].asked_splits


def model_files(wildcards):
    """The second is the code of a provider that another package adds, and the third words a model's examples."""
    model = MODELS[wildcards.model]
    wording = [PROOF_WORDING] if "shots" in MODEL_CONFIGS[wildcards.model] else []
    return [*model.input_files(), inspect.getfile(type(model)), *wording]


def ask_step(config, shards, splits=None):
    untracked = {"budget_usd": CONFIG.general.budget_usd, "server_log": lambda w: SERVER_LOG.format(**w)}
    return step("ask.ask", model_files, untracked, config=config, shards=shards, seed=SEED, asked_splits=splits)


def is_asked_in_rounds(model, suite):
    """Only a model whose replies cost something is. Any other is asked every item."""
    return bool(CONFIG.suites[suite].adaptive_width) and isinstance(MODELS[model], StoredProvider)


def planned_files(table):
    return {
        name: [f"results/suites/{name}/{part}/{table}.parquet" for part in suite.planned_parts()]
        for name, suite in CONFIG.suites.items()
        if not suite.is_recorded
    }


def asked_of(suite):
    return BASELINES if suite in RECORDED else list(MODELS)


def shard_count(model, suite, part):
    return MODELS[model].shard_count(CONFIG.suites[suite].parts()[part], CONFIG.general.shard_size)


def replies_of(model, suite):
    if is_asked_in_rounds(model, suite):
        return [f"results/replies/{model}/{suite}/rounds.parquet"]
    return [
        f"results/replies/{model}/{suite}/{part}-{shard}.parquet"
        for part in CONFIG.suites[suite].parts()
        for shard in range(shard_count(model, suite, part))
    ]


def every_reply_table():
    asked = [path for suite in CONFIG.suites for model in asked_of(suite) for path in replies_of(model, suite)]
    return asked + part_files("recorded", RECORDED)


def resources_of(model):
    return USUAL_RESOURCES | MODELS[model].job_resources(workflow.cores, workflow.non_local_exec)


def ask_resource(name):
    return lambda wildcards: resources_of(wildcards.model).get(name)


def ask_resources():
    """Each endpoint serves one shard at a time, so that a job's limits are the endpoint's, on a cluster too."""
    names = {name for model in MODELS for name in resources_of(model)} | set(USUAL_RESOURCES)
    resources = {name: ask_resource(name) for name in sorted(names - {"threads"})}
    queues = {name: model.queue([one for one in MODELS.values() if one is not model]) for name, model in MODELS.items()}
    for number, queue in enumerate(sorted(set(queues.values()) - {None})):
        workflow.register_resource(f"api_{number}", 1)
        resources[f"api_{number}"] = lambda wildcards, queue=queue: int(queues[wildcards.model] == queue)
    return resources


def auxiliary_replies(suite, purpose, models):
    """Returns the tables of replies to prompts that help to build or diagnose a suite."""
    return [f"results/suites/{suite}/steps/{purpose}/{model}-0.replies.parquet" for model in models]


def auxiliary_prompts(wildcards):
    name = wildcards.model if wildcards.part == "remind" else "all"
    return f"results/suites/{wildcards.suite}/steps/{wildcards.part}/{name}.prompts.parquet"


def first_mode(wildcards):
    return CONFIG.models[wildcards.model].modes[0]


def auxiliary_config(wildcards):
    """Every auxiliary prompt is asked once. A verbalizer is asked at temperature 0, so that its wording is stable."""
    config = model_config(wildcards)
    if wildcards.part.startswith("reword"):
        config |= MODELS[wildcards.model].deterministic_keys()
    config.pop("shots", None)
    return config | {
        "limit": None,
        "repeats": 1,
        "modes": [first_mode(wildcards) if wildcards.part == "remind" else "zero_shot"],
    }
