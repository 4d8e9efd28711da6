WITH_LEVELS = [name for name, suite in CONFIG.suites.items() if suite.has_levels]
ROUNDS_LOG = "results/logs/{suite}/serve-{model}-rounds.log"


rule ask_in_rounds:
    input:
        lambda wildcards: part_files("prompts", [wildcards.suite]),
        suite_items=suite_items,
        download=model_download,
    output:
        replies="results/replies/{model}/{suite}/rounds.parquet",
        stops="results/suites/{suite}/steps/rounds/{model}.parquet",
    log:
        job="results/logs/{suite}/ask-{model}-rounds.log",
        server=ROUNDS_LOG,
    conda:
        conda_env
    threads: ask_threads
    resources:
        **ask_resources(),
    params:
        **asking_step(
            "rounds.ask_in_rounds",
            ROUNDS_LOG,
            config=model_config,
            asked_splits=asked_splits,
            width=lambda wildcards: CONFIG.suites[wildcards.suite].adaptive_width,
            budget_usd=CONFIG.general.budget_usd,
        ),
    shell:
        f"export RAYON_NUM_THREADS={{threads}}; {RUN_STEP}"


rule find_breaking_levels:
    input:
        item_tables=part_files("items", WITH_LEVELS),
        scores=scores_of(WITH_LEVELS),
        stops=[
            rules.ask_in_rounds.output.stops.format(suite=suite, model=model)
            for suite in WITH_LEVELS
            for model in asked_of(suite)
            if is_asked_in_rounds(model, suite)
        ],
    output:
        metrics="results/kinds/generated/metrics.parquet",
        breaking="results/kinds/generated/breaking.parquet",
    log:
        "results/logs/find_breaking_levels.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **step(
            "rounds.find_breaking_levels",
            token_limits={name: getattr(model, "output_cap", None) for name, model in MODELS.items()},
        ),
    shell:
        RUN_STEP


if WITH_LEVELS and MODELS:
    OWN_METRICS.append(rules.find_breaking_levels.output.metrics)
    OWN_DIAGNOSIS.append(rules.find_breaking_levels.output.breaking)
