rule audit:
    input:
        rules.list_parts.output,
        part_files("items"),
        part_files("names"),
    output:
        table="results/audit.parquet",
        csv="results/audit.csv",
        shortcuts="results/shortcuts.parquet",
    log:
        "results/logs/audit.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step(
            "audit.audit",
            suites={name: part_files("items", [name]) for name in CONFIG.suites},
            with_foreign_gold=[name for name, suite in CONFIG.suites.items() if suite.has_foreign_gold],
        ),
    shell:
        RUN_STEP
