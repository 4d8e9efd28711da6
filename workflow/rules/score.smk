rule score:
    input:
        item_tables=suite_items,
        replies=reply_files,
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
        code=code_version("scoring"),
    shell:
        "entailbench job scoring.score --items {input.item_tables} --replies {input.replies}"
        " --code {params.code} --out {output.scores} --log {log}"


rule aggregate:
    input:
        parts=expand(rules.score.output.scores, model=CONFIG.models, suite=CONFIG.suites),
        own_metrics=kind_files("metrics"),
    output:
        scores="results/scores.parquet",
        metrics="results/metrics.parquet",
        csv="results/metrics.csv",
    log:
        "results/logs/aggregate.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        code=code_version("scoring"),
    shell:
        "entailbench job scoring.aggregate --parts {input.parts} --own-metrics {input.own_metrics}"
        " --code {params.code}"
        " --scores {output.scores} --metrics {output.metrics} --csv {output.csv} --log {log}"
