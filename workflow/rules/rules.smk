from entailbench.kinds.rules.stages import BUILD_QUESTIONS, RUN_EQUATIONS

RULE_SUITES = claim_suites("rules")


rule build_questions:
    input:
        unpack(inputs_of(BUILD_QUESTIONS)),
    output:
        **BUILD_QUESTIONS.outputs,
    log:
        "results/logs/{suite}/all/build.log",
    wildcard_constraints:
        suite=one_of(RULE_SUITES),
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **stage(BUILD_QUESTIONS),
    shell:
        RUN_JAVA_STEP


use rule build_questions as run_equations with:
    input:
        unpack(inputs_of(RUN_EQUATIONS)),
    output:
        **RUN_EQUATIONS.outputs,
    log:
        "results/logs/{suite}/run_equations.log",
    params:
        **stage(RUN_EQUATIONS),


rule find_conflicts:
    input:
        item_tables=part_files("items", RULE_SUITES),
        sources=expand(rules.retrieve.output.sources, suite=RULE_SUITES),
        scores=scores_of(RULE_SUITES),
    output:
        metrics="results/kinds/rules/metrics.parquet",
        dialogues="results/kinds/rules/dialogues.parquet",
        conflicts="results/kinds/rules/conflicts.parquet",
        suspects="results/kinds/rules/suspects.parquet",
        unchecked="results/kinds/rules/unchecked.parquet",
        flips="results/kinds/rules/flips.parquet",
    log:
        "results/logs/find_conflicts.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step("find_conflicts.find_conflicts", suites=list(RULE_SUITES)),
    shell:
        RUN_STEP


rule check_regimes:
    input:
        expand(rules.run_equations.output.table, suite=RULE_SUITES),


if RULE_SUITES and MODELS:
    OWN_METRICS.append(rules.find_conflicts.output.metrics)
    OWN_DIAGNOSIS.extend(rules.find_conflicts.output[name] for name in ("dialogues", "suspects", "unchecked"))
