rule report:
    input:
        [part_files("items"), part_files("prompts"), *map(source_tables, CONFIG.suites)],
        funnels=part_files("funnel"),
        metrics=rules.aggregate.output.metrics,
        scores=rules.aggregate.output.scores,
        comparisons=rules.aggregate.output.comparisons,
        audit=rules.audit.output.table,
        shortcuts=rules.audit.output.shortcuts,
        replies=every_reply_table(),
        unscored=[path for own in OWN_REPLIES.values() for paths in own.values() for path in paths],
        diagnosis=OWN_DIAGNOSIS,
        downloads=[download_of(name) for name in MODELS if is_optional(name)],
    output:
        page="results/report.html",
        summary="results/summary.txt",
        findings="results/findings.txt",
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
        **step(
            "report.report",
            suites={name: described(name) for name in CONFIG.suites},
            models=MODEL_CONFIGS,
            unscored=OWN_REPLIES,
            baselines=BASELINES,
            seed=SEED,
        ),
    shell:
        RUN_STEP
