rule score:
    input:
        item_tables=suite_items,
        replies=lambda wildcards: replies_of(wildcards.model, wildcards.suite),
    output:
        scores="results/scores/{model}/{suite}.parquet",
    log:
        "results/logs/{suite}/score-{model}.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **step("score.score", task_files),
    shell:
        RUN_STEP
