rule list_parts:
    output:
        table="results/parts.parquet",
    log:
        "results/logs/parts.log",
    localrule: True
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **step("retrieve.list_parts", parts={name: list(suite.parts()) for name, suite in CONFIG.suites.items()}),
    shell:
        RUN_STEP


rule retrieve:
    input:
        files=local_sources,
    output:
        sources="results/suites/{suite}/sources.parquet",
    log:
        "results/logs/{suite}/retrieve.log",
    localrule: True
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        **step(
            "retrieve.retrieve",
            local_sources,
            SOURCE_DIRS,
            entries=lambda wildcards: as_entries(CONFIG.suites[wildcards.suite].source_files()),
            encoding=lambda wildcards: CONFIG.suites[wildcards.suite].encoding,
        ),
    shell:
        RUN_STEP
