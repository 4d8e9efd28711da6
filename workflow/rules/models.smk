from entailbench.asking.stored import StoredProvider

USUAL_RESOURCES = {"mem_mb": 2000, "runtime": 720, "threads": 1}
SERVER_LOG = "results/logs/{suite}/{part}/serve-{model}-{shard}.log"
FAILED_DOWNLOADS = {name: modified(f"results/models/{name}.failed") for name in MODELS}


def as_entry(config):
    """Only the keys that differ from their defaults, so that a new key does not run old jobs again."""
    return {"provider": config.provider} | config.model_dump(mode="json", exclude_defaults=True)


MODEL_CONFIGS = {name: as_entry(config) for name, config in CONFIG.models.items()}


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
    return suite_items(wildcards) if {"limit", "shots"} & set(model_config(wildcards)) else []


def model_config(wildcards):
    entry = as_entry(CONFIG.models[wildcards.model].in_suite(wildcards.suite))
    return {key: value for key, value in entry.items() if key != "resources"}


def asked_splits(wildcards):
    return CONFIG.suites[wildcards.suite].asked_splits


def model_files(wildcards):
    """The second is the code of a provider that another package adds, and the third words a model's examples."""
    model = MODELS[wildcards.model]
    wording = [str(templates_path("proofs"))] if "shots" in MODEL_CONFIGS[wildcards.model] else []
    return [*model.input_files(), inspect.getfile(type(model)), *wording]


def asking_step(name, server_log, **values):
    """A job with a `retry_marker` lets the run go on if its model stops. It touches the marker to be run again."""
    untracked = {"server_log": lambda wildcards: server_log.format(**wildcards), "retry_marker": retry_marker}
    untracked |= CONFIG.general.model_dump(include={"budget_usd", "ask_again"})
    values["last_failure"] = lambda wildcards: (marker := retry_marker(wildcards)) and time_at_start(marker)
    return step(name, model_files, untracked, seed=SEED, **values)


@cache
def time_at_start(path):
    return modified(path)


def retry_marker(wildcards):
    """Replies that word a suite's prompts have none, since nothing can go on without them."""
    if wildcards.get("part") == "remind" or wildcards.get("part") in (None, *CONFIG.suites[wildcards.suite].parts()):
        shard = f"{wildcards.part}-{wildcards.shard}" if wildcards.get("part") else "rounds"
        return f"results/models/{wildcards.model}/{wildcards.suite}/{shard}.retry"
    return None


def ask_step(config, shards, splits=None):
    return asking_step("ask.ask", SERVER_LOG, config=config, shards=shards, asked_splits=splits)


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
    return [name for name in (BASELINES if suite in RECORDED else MODELS) if CONFIG.models[name].is_asked(suite)]


def scores_of(suites):
    return [f"results/scores/{model}/{suite}.parquet" for suite in suites for model in asked_of(suite)]


def shard_count(model, suite, part):
    provider = provider_of(model, CONFIG.models[model].in_suite(suite))
    return provider.shard_count(CONFIG.suites[suite].parts()[part], CONFIG.general.shard_size)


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
    """A model that does not set the resource gets the profile's default, which a value of None would erase."""
    defaults = workflow.resource_settings._parsed_default_resources

    def resource(wildcards, input, threads, attempt, rulename, async_run):
        if name in (own := resources_of(wildcards.model)) or name not in defaults:
            return own.get(name)
        job = {"input": input, "threads": threads, "attempt": attempt, "rulename": rulename, "async_run": async_run}
        return defaults[name].evaluate(wildcards, **job).value

    return resource


def ask_priority(wildcards):
    """Jobs that ask a language model are the longest, so they start as soon as they can."""
    return int(not MODELS[wildcards.model].is_baseline)


def ask_threads(wildcards):
    return resources_of(wildcards.model)["threads"]


def ask_resources():
    """Each endpoint serves one shard at a time, so that a job's limits are the endpoint's, on a cluster too."""
    names = {name for model in MODELS for name in resources_of(model)} | set(USUAL_RESOURCES)
    resources = {name: ask_resource(name) for name in sorted(names - {"threads"})}
    queues = {name: model.queue([one for one in MODELS.values() if one is not model]) for name, model in MODELS.items()}
    if not workflow.non_local_exec:
        queues = {name: model.local_queue() or queues[name] for name, model in MODELS.items()}
    for number, queue in enumerate(sorted(set(queues.values()) - {None})):
        workflow.register_resource(f"api_{number}", 1)
        resources[f"api_{number}"] = lambda wildcards, queue=queue: int(queues[wildcards.model] == queue)
    return resources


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
