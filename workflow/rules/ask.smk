rule download:
    output:
        folder="results/models/{model}.txt",
    log:
        "results/logs/download-{model}.log",
    priority: 1
    localrule: True
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        **step(
            "ask.download",
            config=lambda wildcards: CONFIG.models[wildcards.model].identity(),
            optional=lambda wildcards: is_optional(wildcards.model),
            last_failure=lambda wildcards: FAILED_DOWNLOADS[wildcards.model],
        ),
    shell:
        RUN_STEP


rule ask:
    input:
        item_table="results/suites/{suite}/{part}/items.parquet",
        prompts="results/suites/{suite}/{part}/prompts.parquet",
        suite_items=items_under_limit,
        download=model_download,
        own_files=lambda wildcards: MODELS[wildcards.model].input_files(),
    output:
        replies="results/replies/{model}/{suite}/{part}-{shard}.parquet",
    log:
        job="results/logs/{suite}/{part}/ask-{model}-{shard}.log",
        server=SERVER_LOG,
    priority: ask_priority
    conda:
        conda_env
    threads: ask_threads
    resources:
        **ask_resources(),
    params:
        **ask_step(model_config, lambda w: shard_count(w.model, w.suite, w.part), asked_splits),
    shell:
        f"export RAYON_NUM_THREADS={{threads}}; {RUN_STEP}"


use rule ask as ask_aside with:
    input:
        item_table=auxiliary_prompts,
        prompts=auxiliary_prompts,
        download=model_download,
    output:
        replies="results/suites/{suite}/steps/{part}/{model}-{shard}.replies.parquet",
    params:
        **ask_step(auxiliary_config, 1),


rule plan:
    input:
        rules.list_parts.output,
        sum(planned_files("items").values(), []),
        sum(planned_files("prompts").values(), []),
    log:
        "results/logs/plan.log",
    localrule: True
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **step(
            "plan.plan",
            suites=planned_files("items"),
            models=MODEL_CONFIGS,
            asked_splits={name: suite.asked_splits for name, suite in CONFIG.suites.items()},
            widths={name: suite.adaptive_width for name, suite in CONFIG.suites.items()},
            seed=SEED,
            budget_usd=CONFIG.general.budget_usd,
            notes=[f"Suite {name} {suite.unplanned()}." for name, suite in CONFIG.suites.items() if suite.unplanned()],
        ),
    shell:
        RUN_STEP
