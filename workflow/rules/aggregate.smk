rule aggregate:
    input:
        parts=scores_of(CONFIG.suites) + OWN_SCORES,
        own_metrics=OWN_METRICS,
        shortcuts=rules.audit.output.shortcuts,
    output:
        scores="results/scores.parquet",
        metrics="results/metrics.parquet",
        comparisons="results/comparisons.parquet",
        checksums="results/checksums.parquet",
        csvs=["results/metrics.csv", "results/comparisons.csv"],
    log:
        "results/logs/aggregate.log",
    conda:
        conda_env
    threads: 2
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **step(
            "aggregate.aggregate",
            baselines=BASELINES,
            adaptive=[
                (suite, model)
                for suite in CONFIG.suites
                for model in asked_of(suite)
                if is_asked_in_rounds(model, suite)
            ],
        ),
    shell:
        RUN_STEP
