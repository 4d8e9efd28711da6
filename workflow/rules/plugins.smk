from entailbench.kinds.registry import kinds
from entailbench.kinds.stages.stage import part_outputs


rule build_part:
    input:
        sources=rules.retrieve.output.sources,
    output:
        **part_outputs("{part}"),
    log:
        "results/logs/{suite}/{part}/build.log",
    wildcard_constraints:
        suite=one_of(sorted(set(CONFIG.suites) - HAVE_OWN_RULES)),
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **step(
            "plugins.build_part",
            lambda wildcards: [inspect.getfile(type(kinds()[CONFIG.suites[wildcards.suite].kind]))],
            SOURCE_DIRS,
            config=lambda wildcards: CONFIG.suites[wildcards.suite].model_dump(mode="json", exclude_unset=True),
            seed=SEED,
        ),
    shell:
        RUN_STEP
