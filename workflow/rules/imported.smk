from entailbench.kinds.imported.stages import READ_CHAOSBENCH, READ_ORBENCH, RETRIEVE_ONTOLOGY

IMPORTED = claim_suites("imported")
for exported in [name for name, suite in IMPORTED.items() if suite.format == "entailbench"]:
    del IMPORTED[exported]
    HAVE_OWN_RULES.remove(exported)  # The rule `build_part` reads it.


rule read_chaosbench:
    input:
        unpack(inputs_of(READ_CHAOSBENCH)),
        rule_files=lambda wildcards: IMPORTED[wildcards.suite].rules,
    output:
        **READ_CHAOSBENCH.outputs,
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
        **stage(READ_CHAOSBENCH, lambda wildcards: IMPORTED[wildcards.suite].rules),
    shell:
        RUN_JAVA_STEP


use rule retrieve as retrieve_ontology with:
    input:
        files=lambda wildcards: local_files(IMPORTED[wildcards.suite].ontology),
    output:
        **RETRIEVE_ONTOLOGY.outputs,
    log:
        "results/logs/{suite}/retrieve_ontology.log",
    params:
        **stage(RETRIEVE_ONTOLOGY, lambda wildcards: local_files(IMPORTED[wildcards.suite].ontology), SOURCE_DIRS),


rule read_orbench:
    input:
        unpack(inputs_of(READ_ORBENCH)),
    output:
        **READ_ORBENCH.outputs,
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
        **stage(READ_ORBENCH),
    shell:
        RUN_JAVA_STEP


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
        **step("score_recorded.score_recorded", baselines=BASELINES),
    shell:
        RUN_STEP


OWN_SCORES += expand(rules.score_recorded.output.scores, suite=RECORDED)
OWN_METRICS += expand(rules.score_recorded.output.metrics, suite=RECORDED)
