rule ask:
    input:
        item_table="results/suites/{suite}/{part}/items.parquet",
        prompts="results/suites/{suite}/{part}/prompts.parquet",
        suite_items=items_under_limit,
    output:
        replies="results/replies/{model}/{suite}/{part}-{shard}.parquet",
    log:
        "results/logs/{suite}/{part}/ask-{model}-{shard}.log",
    conda:
        conda_env
    threads: ask_threads
    resources:
        **turns(),
        mem_mb=4000,
        runtime=720,
    params:
        settings=model_settings,
        shards=lambda wildcards: shard_count(wildcards.model, wildcards.suite, wildcards.part),
        seed=CONFIG.general.seed,
        code=code_version("models"),
    shell:
        "export RAYON_NUM_THREADS={threads};"
        " entailbench job models.ask --items {input.item_table} --prompts {input.prompts}"
        " --suite-items {input.suite_items} --suite {wildcards.suite} --part {wildcards.part}"
        " --name {wildcards.model} --settings {params.settings:q} --seed {params.seed}"
        " --shard {wildcards.shard} --shards {params.shards} --code {params.code}"
        " --store store --out {output.replies} --log {log}"
