LADDERS = claim_suites("generated")
GENERATED_WORDING = str(templates_path("generated"))
LADDER_KEYS = ["ignore_imports", "skills", "sample", "settings", "answers", "label_only"]
LADDER_KEYS += ["max_context_tokens", "reasoner_seconds", "splits"]


rule generate:
    input:
        sources=rules.retrieve.output.sources,
        wording=GENERATED_WORDING,
        proof_wording=PROOF_WORDING,
    output:
        **part_outputs("results/suites/{suite}/level{level}"),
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
        **step("generated.build.generate", [GENERATED_WORDING, PROOF_WORDING], keys=suite_keys(*LADDER_KEYS), seed=SEED),
    shell:
        RUN_JAVA_STEP
