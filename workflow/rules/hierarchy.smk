# entailbench/kinds/hierarchy/stages.py declares each stage's files, and the config keys that it reads.
include: "hierarchy_inputs.smk"


rule pull:
    output:
        **hierarchy.PULL.outputs,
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
        **stage(hierarchy.PULL),
    shell:
        RUN_JAVA_STEP


rule read_hierarchy:
    input:
        unpack(inputs_of(hierarchy.READ_HIERARCHY)),
    output:
        **hierarchy.READ_HIERARCHY.outputs,
    log:
        "results/logs/{suite}/read.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **stage(hierarchy.READ_HIERARCHY, imports=imports_of_hierarchy),
    shell:
        RUN_JAVA_STEP


use rule read_hierarchy as propose with:
    input:
        unpack(inputs_of(hierarchy.PROPOSE)),
    output:
        **hierarchy.PROPOSE.outputs,
    log:
        "results/logs/{suite}/propose.log",
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **stage(hierarchy.PROPOSE),


use rule propose as instantiate with:
    input:
        unpack(inputs_of(hierarchy.INSTANTIATE)),
    output:
        **hierarchy.INSTANTIATE.outputs,
    log:
        "results/logs/{suite}/instantiate.log",
    params:
        **stage(hierarchy.INSTANTIATE),


use rule propose as judge with:
    input:
        unpack(inputs_of(hierarchy.JUDGE)),
    output:
        **hierarchy.JUDGE.outputs,
    log:
        "results/logs/{suite}/judge.log",
    params:
        **stage(hierarchy.JUDGE),


use rule read_hierarchy as build_clusters with:
    input:
        unpack(inputs_of(hierarchy.BUILD_CLUSTERS)),
    output:
        **hierarchy.BUILD_CLUSTERS.outputs,
    log:
        "results/logs/{suite}/{part}/build.log",
    wildcard_constraints:
        suite=one_of(HIERARCHIES),
    params:
        **stage(hierarchy.BUILD_CLUSTERS),


use rule propose as remind with:
    input:
        unpack(inputs_of(hierarchy.REMIND)),
    output:
        **hierarchy.REMIND.outputs,
    log:
        "results/logs/{suite}/remind-{model}.log",
    params:
        **stage(hierarchy.REMIND, mode=first_mode),


rule diagnose:
    input:
        item_tables=part_files("items", HIERARCHIES),
        scores=scores_of(HIERARCHIES),
        reminded=[path for name in HIERARCHIES for path in reminded_replies(name)],
        statements=[
            path for name, suite in HIERARCHIES.items() for path in paths_of(name, hierarchy.statements(suite, {}))
        ],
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
            "diagnose.diagnose",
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
