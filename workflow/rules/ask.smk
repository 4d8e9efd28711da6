rule download:
    output:
        folder="results/models/{model}.txt",
    log:
        "results/logs/download-{model}.log",
    localrule: True
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        settings=download_settings,
        optional=lambda wildcards: json.dumps(is_optional(wildcards.model)),
        last_failure=lambda wildcards: FAILED_DOWNLOADS[wildcards.model],
    shell:
        "entailbench job models.download --name {wildcards.model} --settings {params.settings:q}"
        " --optional {params.optional} --out {output.folder} --log {log}"


rule ask:
    input:
        item_table="results/suites/{suite}/{part}/items.parquet",
        prompts="results/suites/{suite}/{part}/prompts.parquet",
        suite_items=items_under_limit,
        model_files=model_files,
        imported=reply_source,
    output:
        replies="results/replies/{model}/{suite}/{part}-{shard}.parquet",
    log:
        job="results/logs/{suite}/{part}/ask-{model}-{shard}.log",
        server="results/logs/{suite}/{part}/serve-{model}-{shard}.log",
    conda:
        conda_env
    threads: ask_resource("threads")
    resources:
        **ask_resources(),
    params:
        settings=model_settings,
        shards=lambda wildcards: shard_count(wildcards.model, wildcards.suite, wildcards.part),
        seed=CONFIG.general.seed,
        budget=untracked(json.dumps(CONFIG.general.budget_usd)),
        code=versions(reply_source, "models"),
    shell:
        "export RAYON_NUM_THREADS={threads};"
        " entailbench job models.ask --items {input.item_table} --prompts {input.prompts}"
        " --suite-items {input.suite_items} --model-files {input.model_files} --suite {wildcards.suite}"
        " --part {wildcards.part} --name {wildcards.model} --settings {params.settings:q} --seed {params.seed}"
        " --shard {wildcards.shard} --shards {params.shards} --budget-usd {params.budget} --code {params.code}"
        " --store store --out {output.replies} --server-log {log.server} --log {log.job}"


use rule ask as ask_aside with:
    input:
        item_table=aside_prompts,
        prompts=aside_prompts,
        suite_items=[],
        model_files=model_files,
    output:
        replies="results/suites/{suite}/steps/{part}/{model}-{shard}.replies.parquet",
    params:
        settings=aside_settings,
        shards=1,
        seed=CONFIG.general.seed,
        budget=untracked(json.dumps(CONFIG.general.budget_usd)),
        code=code_version("models"),


rule plan:
    input:
        rules.list_parts.output,
        item_tables=sum(planned_files("items").values(), []),
        prompts=sum(planned_files("prompts").values(), []),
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
        suites=as_json(planned_files("items")),
        notes=as_json(unplanned()),
        models=plan_models,
        seed=CONFIG.general.seed,
        budget=json.dumps(CONFIG.general.budget_usd),
    shell:
        "entailbench job models.plan --suites {params.suites:q} --models {params.models:q} --seed {params.seed}"
        " --notes {params.notes:q} --budget-usd {params.budget} --store store --log {log}"
