rule report:
    input:
        [part_files(table) for table in ("items", "prompts", "funnel")],
        [source_tables(suite) for suite in CONFIG.suites],
        metrics=rules.aggregate.output.metrics,
        scores=rules.aggregate.output.scores,
        comparisons=rules.aggregate.output.comparisons,
        audit=rules.audit.output.table,
        shortcuts=rules.audit.output.shortcuts,
        replies=[
            *(replies_of(model, suite) for suite in CONFIG.suites for model in asked_of(suite)),
            *(part_files("recorded", [suite]) for suite in RECORDED),
        ],
        sections=kind_files("sections"),
        downloads=[f"results/models/{name}.txt" for name in CONFIG.models if is_optional(name)],
    output:
        page="results/report.html",
        summary="results/summary.txt",
        record="results/provenance.json",
        tables=directory("results/tables"),
        figures=directory("results/figures"),
    log:
        "results/logs/report.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        suites=as_json({name: described(name) for name in CONFIG.suites}),
        models=plan_models,
        seed=CONFIG.general.seed,
        code=code_version("."),
    shell:
        "entailbench job report.report --suites {params.suites:q} --models {params.models:q} --seed {params.seed}"
        " --metrics {input.metrics} --scores {input.scores} --comparisons {input.comparisons} --audit {input.audit}"
        " --shortcuts {input.shortcuts} --replies {input.replies} --sections {input.sections} --code {params.code}"
        " --page {output.page} --summary {output.summary} --record {output.record} --table-folder {output.tables}"
        " --downloads {input.downloads} --figure-folder {output.figures} --log {log}"
