RULE_SUITES = claim_suites("rules")
RULES_WORDING = str(templates_path("rules"))
READING_KEYS = ["text", "answers", "families"]


rule build_questions:
    input:
        sources=rules.retrieve.output.sources,
        wording=RULES_WORDING,
    output:
        **part_outputs("results/suites/{suite}/all"),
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
        **step(
            "rules.build.build_questions",
            [RULES_WORDING, PROOF_WORDING],
            keys=suite_keys(*READING_KEYS, "sample", "settings", "mirrors", "splits"),
            seed=SEED,
        ),
    shell:
        RUN_STEP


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
        **step("rules.diagnose.find_conflicts", suites=list(RULE_SUITES)),
    shell:
        RUN_STEP


rule run_equations:
    input:
        sources=rules.retrieve.output.sources,
    output:
        table="results/suites/{suite}/regimes.parquet",
    log:
        "results/logs/{suite}/run_equations.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **step("rules.regimes.run_equations", keys=suite_keys(*READING_KEYS)),
    shell:
        RUN_STEP


rule check_regimes:
    input:
        expand(rules.run_equations.output.table, suite=RULE_SUITES),


if RULE_SUITES and MODELS:
    OWN_METRICS.append(rules.find_conflicts.output.metrics)
    OWN_DIAGNOSIS.extend([rules.find_conflicts.output.dialogues, rules.find_conflicts.output.suspects])
