include: "ontology_inputs.smk"


rule read:
    input:
        sources=rules.retrieve.output.sources,
    output:
        **ONTOLOGY_TABLES,
        funnel="results/suites/{suite}/work/read.funnel.parquet",
    log:
        "results/logs/{suite}/read.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step(
            "ontology.read.read",
            keys=suite_keys("language", "ignore_imports", "ignore_axioms", "keep", "max_chain"),
            imports=possible_imports,
        ),
    shell:
        RUN_JAVA_STEP


rule learn:
    input:
        **ONTOLOGY_TABLES,
        earlier=rules.read.output.funnel,
    output:
        lemmas=PLAN_TABLES["lemmas"],
        funnel="results/suites/{suite}/work/learn.funnel.parquet",
    log:
        "results/logs/{suite}/learn.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **step("ontology.reasoning.learn", keys=suite_keys("about", "reasoner_seconds")),
    shell:
        RUN_JAVA_STEP


rule reason:
    input:
        **PLAN_TABLES,
    output:
        table="results/suites/{suite}/{hops}hop/work/reason-{shard}.parquet",
        disputes="results/suites/{suite}/{hops}hop/work/reason-{shard}.disagreements.parquet",
        funnel="results/suites/{suite}/{hops}hop/work/reason-{shard}.funnel.parquet",
    log:
        "results/logs/{suite}/{hops}hop/reason-{shard}.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **step(
            "ontology.reasoning.reason",
            **part_plan("about", "roots", "shards", "reasoner", "justifications", "reasoner_seconds"),
        ),
    shell:
        RUN_JAVA_STEP


rule gather:
    input:
        parts=every_shard(rules.reason.output.table),
        disputes=every_shard(rules.reason.output.disputes),
        earlier=every_shard(rules.reason.output.funnel),
    output:
        table="results/suites/{suite}/{hops}hop/entailments.parquet",
        disputes="results/suites/{suite}/{hops}hop/disagreements.parquet",
        funnel="results/suites/{suite}/{hops}hop/work/reason.funnel.parquet",
    log:
        "results/logs/{suite}/{hops}hop/gather.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **step("ontology.reasoning.gather"),
    shell:
        RUN_JAVA_STEP


rule audit_rules:
    input:
        **PLAN_TABLES,
    output:
        funnel="results/suites/{suite}/{hops}hop/work/audit.funnel.parquet",
    log:
        "results/logs/{suite}/{hops}hop/audit.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **step("ontology.reasoning.audit_rules", **part_plan("about", "reasoner_seconds")),
    shell:
        RUN_JAVA_STEP


rule sample:
    input:
        **PLAN_TABLES,
        entailments=rules.gather.output.table,
    output:
        table="results/suites/{suite}/{hops}hop/work/candidates.parquet",
        funnel="results/suites/{suite}/{hops}hop/work/sample.funnel.parquet",
    log:
        "results/logs/{suite}/{hops}hop/sample.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **step(
            "ontology.questions.sample",
            **part_plan(*SAMPLE_KEYS, *FILTER_KEYS, *STYLE_KEYS, "asserted_share", "splits", "about", "roots"),
        ),
    shell:
        RUN_JAVA_STEP


rule certify:
    input:
        **PLAN_TABLES,
        drawn=rules.sample.output.table,
    output:
        table="results/suites/{suite}/{hops}hop/work/certify-{shard}.parquet",
    log:
        "results/logs/{suite}/{hops}hop/certify-{shard}.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **step("ontology.questions.certify", **part_plan(*CERTIFY_KEYS, "shards")),
    shell:
        RUN_JAVA_STEP


rule select:
    input:
        **PLAN_TABLES,
        drawn=rules.sample.output.table,
        judged=every_shard(rules.certify.output.table),
    output:
        table="results/suites/{suite}/{hops}hop/work/questions.parquet",
        funnel="results/suites/{suite}/{hops}hop/work/select.funnel.parquet",
    log:
        "results/logs/{suite}/{hops}hop/select.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        **step("ontology.questions.select", **part_plan(*CERTIFY_KEYS, *FILTER_KEYS, "about")),
    shell:
        RUN_JAVA_STEP


rule list_sentences:
    input:
        **PLAN_TABLES,
        questions=rules.select.output.table,
        wording=ONTOLOGY_WORDING,
    output:
        table="results/suites/{suite}/steps/reword{hops}/all.prompts.parquet",
    log:
        "results/logs/{suite}/{hops}hop/list_sentences.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step("ontology.wording.list_sentences", [ONTOLOGY_WORDING], **part_plan(*STYLE_KEYS)),
    shell:
        RUN_JAVA_STEP


rule verbalize:
    input:
        **PLAN_TABLES,
        questions=rules.select.output.table,
        wording=ONTOLOGY_WORDING,
        reworded=reworded_sentences,
        earlier=[
            rule.output.funnel for rule in (rules.learn, rules.gather, rules.audit_rules, rules.sample, rules.select)
        ],
    output:
        **part_outputs("results/suites/{suite}/{hops}hop{draft}"),
    log:
        "results/logs/{suite}/{hops}hop{draft}/verbalize.log",
    wildcard_constraints:
        suite=one_of(ONTOLOGIES),
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **step(
            "ontology.wording.verbalize",
            [ONTOLOGY_WORDING, PROOF_WORDING],
            **part_plan("settings", "answers", "splits", *STYLE_KEYS),
        ),
    shell:
        RUN_JAVA_STEP
