rule report:
    input:
        metrics=rules.aggregate.output.metrics,
        scores=rules.aggregate.output.scores,
        item_tables=part_files("items"),
        funnels=part_files("funnel"),
        sections=kind_files("sections"),
    output:
        page="results/report.html",
        summary="results/summary.txt",
    log:
        "results/logs/report.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        baselines=as_json(BASELINES),
        code=code_version("report"),
    shell:
        "entailbench job report.report --metrics {input.metrics} --scores {input.scores} --sections {input.sections}"
        " --items {input.item_tables} --funnels {input.funnels} --baselines {params.baselines:q}"
        " --code {params.code} --page {output.page} --summary {output.summary} --log {log}"


SUMMARY_BEFORE = modified(rules.report.output.summary)


onsuccess:
    if modified(rules.report.output.summary) != SUMMARY_BEFORE:
        print(Path(rules.report.output.summary).read_text(encoding="utf-8"), flush=True)
