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
        source=suite_key("source"),
        source_dirs=untracked(json.dumps(CONFIG.general.source_dirs)),
        code=versions(local_sources),
    shell:
        "entailbench job suites.retrieve --source {params.source:q} --source-dirs {params.source_dirs:q}"
        " --code {params.code} --downloads store/downloads --out {output.sources} --log {log}"
