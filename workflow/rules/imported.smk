from entailbench.kinds.imported.stages import READ_CHAOSBENCH, READ_ORBENCH, RETRIEVE_ONTOLOGY

IMPORTED = claim_suites("imported")
for exported in [name for name, suite in IMPORTED.items() if suite.format == "entailbench"]:
    del IMPORTED[exported]
    HAVE_OWN_RULES.remove(exported)  # The rule `build_part` reads it.


def rule_files(wildcards):
    return IMPORTED[wildcards.suite].rules


def ontology_files(wildcards):
    return local_files(IMPORTED[wildcards.suite].ontology)


rule read_chaosbench:
    input:
        unpack(inputs_of(READ_CHAOSBENCH)),
        rule_files=rule_files,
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
        **stage(READ_CHAOSBENCH, rule_files),
    shell:
        RUN_JAVA_STEP


use rule retrieve as retrieve_ontology with:
    input:
        files=ontology_files,
    output:
        **RETRIEVE_ONTOLOGY.outputs,
    log:
        "results/logs/{suite}/retrieve_ontology.log",
    params:
        **stage(RETRIEVE_ONTOLOGY, ontology_files, SOURCE_DIRS),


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
