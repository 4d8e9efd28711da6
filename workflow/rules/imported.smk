IMPORTED = claim_suites("imported")
for exported in [name for name, suite in IMPORTED.items() if suite.format == "entailbench"]:
    del IMPORTED[exported]
    HAVE_OWN_RULES.remove(exported)  # The rule `build_part` reads it.


rule read_chaosbench:
    input:
        sources=rules.retrieve.output.sources,
        rule_files=lambda wildcards: IMPORTED[wildcards.suite].rules,
        wording=RULES_WORDING,
    output:
        **part_outputs("results/suites/{suite}/all"),
    log:
        "results/logs/{suite}/all/build.log",
    wildcard_constraints:
        suite=one_of(sorted(set(IMPORTED) - set(RECORDED))),
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **step(
            "imported.build.read_chaosbench",
            lambda wildcards: [*IMPORTED[wildcards.suite].rules, RULES_WORDING],
            keys=suite_keys("sample", "rules"),
            seed=SEED,
        ),
    shell:
        RUN_STEP


use rule retrieve as retrieve_ontology with:
    input:
        files=lambda wildcards: local_files(IMPORTED[wildcards.suite].ontology),
    output:
        sources="results/suites/{suite}/ontology.parquet",
    log:
        "results/logs/{suite}/retrieve_ontology.log",
    params:
        **step(
            "retrieve.retrieve",
            lambda wildcards: local_files(IMPORTED[wildcards.suite].ontology),
            SOURCE_DIRS,
            entries=lambda wildcards: as_entries(IMPORTED[wildcards.suite].ontology),
        ),


rule read_orbench:
    input:
        sources=rules.retrieve.output.sources,
        ontology=lambda wildcards: source_tables(wildcards.suite)[1:],
    output:
        **part_outputs("results/suites/{suite}/{part}"),
        recorded="results/suites/{suite}/{part}/recorded.parquet",
    log:
        "results/logs/{suite}/{part}/build.log",
    wildcard_constraints:
        suite=one_of(RECORDED),
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **step("imported.build.read_orbench", keys=suite_keys("sample"), seed=SEED),
    shell:
        RUN_STEP


rule score_recorded:
    input:
        item_tables=suite_items,
        recorded=lambda wildcards: part_files("recorded", [wildcards.suite]),
    output:
        scores="results/kinds/imported/{suite}.scores.parquet",
        metrics="results/kinds/imported/{suite}.metrics.parquet",
    log:
        "results/logs/{suite}/score_recorded.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **step("imported.score.score_recorded", baselines=BASELINES),
    shell:
        RUN_STEP


OWN_SCORES += expand(rules.score_recorded.output.scores, suite=RECORDED)
OWN_METRICS += expand(rules.score_recorded.output.metrics, suite=RECORDED)
