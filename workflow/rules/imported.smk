rule read_chaosbench:
    input:
        sources=rules.retrieve.output.sources,
        rule_files=lambda wildcards: CONFIG.suites[wildcards.suite].rules,
        wording=RULES_WORDING,
    output:
        item_table="results/suites/{suite}/all/items.parquet",
        prompts="results/suites/{suite}/all/prompts.parquet",
        funnel="results/suites/{suite}/all/funnel.parquet",
    log:
        "results/logs/{suite}/all/build.log",
    wildcard_constraints:
        suite=names_of("imported"),
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        sample=suite_key("sample"),
        seed=CONFIG.general.seed,
        code=versions(lambda w: [*CONFIG.suites[w.suite].rules, RULES_WORDING], "suites/imported", "suites/rules"),
    shell:
        "entailbench job suites.imported.read_chaosbench --sources {input.sources} --rules {input.rule_files:q}"
        " --wording {input.wording:q} --suite {wildcards.suite} --sample {params.sample} --seed {params.seed}"
        " --code {params.code} --items {output.item_table} --prompts {output.prompts} --funnel {output.funnel}"
        " --log {log}"
