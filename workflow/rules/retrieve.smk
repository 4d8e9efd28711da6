from entailbench.kinds.stages.stage import RETRIEVE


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
        **step("parts.list_parts", parts={name: list(suite.parts()) for name, suite in CONFIG.suites.items()}),
    shell:
        RUN_STEP


rule retrieve:
    input:
        files=local_sources,
    output:
        **RETRIEVE.outputs,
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
        **stage(RETRIEVE, local_sources, SOURCE_DIRS),
    shell:
        RUN_STEP
