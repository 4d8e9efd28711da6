rule read:
    input:
        sources=rules.retrieve.output.sources,
    output:
        axioms="results/suites/{suite}/axioms.parquet",
        entities="results/suites/{suite}/entities.parquet",
        funnel="results/suites/{suite}/work/read.funnel.parquet",
    log:
        "results/logs/{suite}/read.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        code=code_version("suites/ontology/owl"),
    shell:
        "entailbench job suites.ontology.read --sources {input.sources} --code {params.code}"
        " --axioms {output.axioms} --entities {output.entities} --funnel {output.funnel} --log {log}"


rule learn:
    input:
        axioms=rules.read.output.axioms,
        entities=rules.read.output.entities,
        earlier=rules.read.output.funnel,
    output:
        lemmas="results/suites/{suite}/work/lemmas.parquet",
        funnel="results/suites/{suite}/work/learn.funnel.parquet",
    log:
        "results/logs/{suite}/learn.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        seconds=suite_key("reasoner_seconds"),
        code=code_version("suites/ontology/reasoning"),
    shell:
        "entailbench job suites.ontology.learn --axioms {input.axioms} --entities {input.entities}"
        " --earlier {input.earlier} --seconds {params.seconds} --code {params.code}"
        " --lemmas {output.lemmas} --funnel {output.funnel} --log {log}"


rule reason:
    input:
        axioms=rules.read.output.axioms,
        entities=rules.read.output.entities,
        lemmas=rules.learn.output.lemmas,
    output:
        table="results/suites/{suite}/{hops}hop/entailments.parquet",
        funnel="results/suites/{suite}/{hops}hop/work/reason.funnel.parquet",
    log:
        "results/logs/{suite}/{hops}hop/reason.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        justifications=suite_key("justifications"),
        seconds=suite_key("reasoner_seconds"),
        code=code_version("suites/ontology/reasoning"),
    shell:
        "entailbench job suites.ontology.reason --axioms {input.axioms} --entities {input.entities}"
        " --lemmas {input.lemmas} --hops {wildcards.hops} --justifications {params.justifications}"
        " --seconds {params.seconds}"
        " --code {params.code} --out {output.table} --funnel {output.funnel} --log {log}"


rule sample:
    input:
        axioms=rules.read.output.axioms,
        entities=rules.read.output.entities,
        lemmas=rules.learn.output.lemmas,
        entailments=rules.reason.output.table,
    output:
        table="results/suites/{suite}/{hops}hop/work/candidates.parquet",
    log:
        "results/logs/{suite}/{hops}hop/sample.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        seed=CONFIG.general.seed,
        sample=question_count,
        answers=suite_key("answers"),
        open_share=suite_key("open_share"),
        asserted_share=suite_key("asserted_share"),
        code=code_version("suites/ontology/questions"),
    shell:
        "entailbench job suites.ontology.sample --axioms {input.axioms} --entities {input.entities}"
        " --lemmas {input.lemmas} --entailments {input.entailments} --hops {wildcards.hops}"
        " --seed {params.seed} --size {params.sample} --answers {params.answers}"
        " --open-share {params.open_share} --asserted-share {params.asserted_share} --code {params.code}"
        " --out {output.table} --log {log}"


rule certify:
    input:
        axioms=rules.read.output.axioms,
        entities=rules.read.output.entities,
        candidates=rules.sample.output.table,
    output:
        table="results/suites/{suite}/{hops}hop/work/questions.parquet",
        funnel="results/suites/{suite}/{hops}hop/work/certify.funnel.parquet",
    log:
        "results/logs/{suite}/{hops}hop/certify.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        sample=question_count,
        answers=suite_key("answers"),
        open_share=suite_key("open_share"),
        seconds=suite_key("reasoner_seconds"),
        code=code_version("suites/ontology/questions"),
    shell:
        "entailbench job suites.ontology.certify --axioms {input.axioms} --entities {input.entities}"
        " --candidates {input.candidates} --hops {wildcards.hops} --size {params.sample}"
        " --answers {params.answers} --seconds {params.seconds}"
        " --open-share {params.open_share} --code {params.code} --out {output.table}"
        " --funnel {output.funnel} --log {log}"


rule verbalize:
    input:
        axioms=rules.read.output.axioms,
        entities=rules.read.output.entities,
        questions=rules.certify.output.table,
        wording=resource("resources/prompts/ontology.yaml"),
        earlier=[rules.learn.output.funnel, rules.reason.output.funnel, rules.certify.output.funnel],
    output:
        item_table="results/suites/{suite}/{hops}hop/items.parquet",
        prompts="results/suites/{suite}/{hops}hop/prompts.parquet",
        funnel="results/suites/{suite}/{hops}hop/funnel.parquet",
    log:
        "results/logs/{suite}/{hops}hop/verbalize.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        seed=CONFIG.general.seed,
        settings=suite_key("settings"),
        answers=suite_key("answers"),
        code=code_version("suites/ontology/wording") + checksum(resource("resources/prompts/ontology.yaml")),
    shell:
        "entailbench job suites.ontology.verbalize --axioms {input.axioms} --entities {input.entities}"
        " --questions {input.questions} --wording {input.wording:q} --earlier {input.earlier}"
        " --suite {wildcards.suite} --hops {wildcards.hops} --seed {params.seed}"
        " --settings {params.settings:q} --answers {params.answers} --code {params.code}"
        " --items {output.item_table} --prompts {output.prompts} --funnel {output.funnel} --log {log}"
