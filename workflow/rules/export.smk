rule export_suite:
    input:
        lambda wildcards: [
            path for table in ("prompts", "names", "funnel") for path in part_files(table, [wildcards.suite])
        ],
        lambda wildcards: source_tables(wildcards.suite),
        item_tables=suite_items,
        audit=rules.audit.output.table,
    output:
        folder=directory("results/export/{suite}"),
    log:
        "results/logs/{suite}/export.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step("export.export_suite", about=lambda wildcards: described(wildcards.suite), seed=SEED),
    shell:
        RUN_STEP


rule export:
    input:
        expand(rules.export_suite.output.folder, suite=CONFIG.suites),


# An export that exists is kept up to date, so that it never holds other items than the results beside it.
EXPORTED = [path for path in rules.export.input if Path(path).exists()]
