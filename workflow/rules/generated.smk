from entailbench.kinds.generated.stages import GENERATE

LADDERS = claim_suites("generated")


rule generate:
    input:
        unpack(inputs_of(GENERATE)),
    output:
        **GENERATE.outputs,
    log:
        "results/logs/{suite}/level{level}/generate.log",
    wildcard_constraints:
        suite=one_of(LADDERS),
        level=r"\d+",
    priority: 1
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **stage(GENERATE),
    shell:
        RUN_JAVA_STEP
