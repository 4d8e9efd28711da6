include: "hierarchy_inputs.smk"


workflow.register_resource("sparql", 1)  # Wikidata allows one query at a time.


rule pull:
    output:
        table="results/suites/{suite}/work/pulled.parquet",
        origin="results/suites/{suite}/work/snapshot.parquet",
    log:
        "results/logs/{suite}/pull.log",
    localrule: True
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=240,
        sparql=1,
    params:
        **step("hierarchy.build.pull", keys=suite_keys(*SOURCE_KEYS, "property_label", "relation", "max_chain")),
    shell:
        RUN_STEP


rule read_hierarchy:
    input:
        sources=rules.retrieve.output.sources,
    output:
        table="results/suites/{suite}/work/read.parquet",
    log:
        "results/logs/{suite}/read.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step("hierarchy.build.read_hierarchy", keys=suite_keys(*READ_KEYS), imports=imports_of_hierarchy),
    shell:
        RUN_JAVA_STEP


rule propose:
    input:
        statements=statements,
        wording=HIERARCHY_WORDING,
    output:
        table="results/suites/{suite}/steps/propose/all.prompts.parquet",
    log:
        "results/logs/{suite}/propose.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **step("hierarchy.templates.propose", [HIERARCHY_WORDING], keys=suite_keys(*GRAPH_KEYS), seed=SEED),
    shell:
        RUN_STEP


rule instantiate:
    input:
        statements=statements,
        wording=HIERARCHY_WORDING,
        proposals=proposals,
    output:
        table="results/suites/{suite}/steps/judge/all.prompts.parquet",
    log:
        "results/logs/{suite}/instantiate.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **step("hierarchy.templates.instantiate", [HIERARCHY_WORDING], keys=suite_keys(*GRAPH_KEYS), seed=SEED),
    shell:
        RUN_STEP


rule judge:
    input:
        replies=judgements,
    output:
        table="results/suites/{suite}/templates.parquet",
    log:
        "results/logs/{suite}/judge.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **step("hierarchy.templates.judge", keys=suite_keys("agreement")),
    shell:
        RUN_STEP


rule build_clusters:
    input:
        statements=statements,
        wording=HIERARCHY_WORDING,
        judged=judged_templates,
    output:
        **part_outputs("results/suites/{suite}/{part}"),
    log:
        "results/logs/{suite}/{part}/build.log",
    wildcard_constraints:
        suite=one_of(HIERARCHIES),
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step(
            "hierarchy.build.build_clusters",
            [HIERARCHY_WORDING],
            keys=suite_keys(*GRAPH_KEYS, *SAMPLING_KEYS, "label_only", "reasoner_seconds"),
            seed=SEED,
        ),
    shell:
        RUN_JAVA_STEP


rule remind:
    input:
        statements=statements,
        wording=HIERARCHY_WORDING,
        item_table="results/suites/{suite}/all/items.parquet",
        scores=rules.score.output.scores,
    output:
        table="results/suites/{suite}/steps/remind/{model}.prompts.parquet",
    log:
        "results/logs/{suite}/remind-{model}.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **step(
            "hierarchy.diagnose.remind",
            [HIERARCHY_WORDING],
            keys=suite_keys(*GRAPH_KEYS, "label_only"),
            seed=SEED,
            mode=first_mode,
        ),
    shell:
        RUN_STEP


rule diagnose:
    input:
        item_tables=part_files("items", HIERARCHIES),
        scores=scores_of(HIERARCHIES),
        reminded=[path for name in HIERARCHIES for path in reminded_replies(name)],
        statements=list(map(statements_of, HIERARCHIES)),
    output:
        metrics="results/kinds/hierarchy/metrics.parquet",
        queue="results/kinds/hierarchy/queue.parquet",
        decisions="results/kinds/hierarchy/decisions.parquet",
        review="results/review.csv",
    log:
        "results/logs/diagnose.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step(
            "hierarchy.diagnose.diagnose",
            [path for paths in DECISIONS.values() for path in paths],
            decisions=DECISIONS,
            tops={name: suite.review_top for name, suite in HIERARCHIES.items()},
            baselines=BASELINES,
        ),
    shell:
        RUN_STEP


if HIERARCHIES and MODELS:
    OWN_METRICS.append(rules.diagnose.output.metrics)
    OWN_DIAGNOSIS.extend([rules.diagnose.output.queue, rules.diagnose.output.decisions])
    OWN_TARGETS.append(rules.diagnose.output.review)
