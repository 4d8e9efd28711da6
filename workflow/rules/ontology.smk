# entailbench/kinds/ontology/stages.py declares each stage's files, and the config keys that it reads.
from entailbench.kinds.ontology import stages as ontology
from entailbench.logic.owl.imports import importable_files_digest

ONTOLOGIES = claim_suites("ontology")

for name, suite in ONTOLOGIES.items():
    rewordings = [path for hops in suite.hops for path in ontology.rewordings(suite, {"hops": hops})]
    OWN_REPLIES[name] = {"wording": paths_of(name, rewordings)}


wildcard_constraints:
    draft="(?:draft)?",


rule read:
    input:
        unpack(inputs_of(ontology.READ)),
    output:
        **ontology.READ.outputs,
    log:
        "results/logs/{suite}/read.log",
    conda:
        conda_env
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        # Which files a source imports is known only once it is read, so a change to any that it might import counts.
        **stage(ontology.READ, imports=lambda wildcards: importable_files_digest(local_sources(wildcards))),
    shell:
        RUN_JAVA_STEP


use rule read as learn with:
    input:
        unpack(inputs_of(ontology.LEARN)),
    output:
        **ontology.LEARN.outputs,
    log:
        "results/logs/{suite}/learn.log",
    params:
        **stage(ontology.LEARN),


use rule read as reason with:
    input:
        unpack(inputs_of(ontology.REASON)),
    output:
        **ontology.REASON.outputs,
    log:
        "results/logs/{suite}/{hops}hop/reason-{shard}.log",
    params:
        **stage(ontology.REASON),


use rule read as gather with:
    input:
        unpack(inputs_of(ontology.GATHER)),
    output:
        **ontology.GATHER.outputs,
    log:
        "results/logs/{suite}/{hops}hop/gather.log",
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **stage(ontology.GATHER),


use rule read as audit_rules with:
    input:
        unpack(inputs_of(ontology.AUDIT_RULES)),
    output:
        **ontology.AUDIT_RULES.outputs,
    log:
        "results/logs/{suite}/{hops}hop/audit.log",
    params:
        **stage(ontology.AUDIT_RULES),


use rule read as sample with:
    input:
        unpack(inputs_of(ontology.SAMPLE)),
    output:
        **ontology.SAMPLE.outputs,
    log:
        "results/logs/{suite}/{hops}hop/sample.log",
    params:
        **stage(ontology.SAMPLE),


use rule read as certify with:
    input:
        unpack(inputs_of(ontology.CERTIFY)),
    output:
        **ontology.CERTIFY.outputs,
    log:
        "results/logs/{suite}/{hops}hop/certify-{shard}.log",
    params:
        **stage(ontology.CERTIFY),


use rule read as select with:
    input:
        unpack(inputs_of(ontology.SELECT)),
    output:
        **ontology.SELECT.outputs,
    log:
        "results/logs/{suite}/{hops}hop/select.log",
    params:
        **stage(ontology.SELECT),


use rule read as list_sentences with:
    input:
        unpack(inputs_of(ontology.LIST_SENTENCES)),
    output:
        **ontology.LIST_SENTENCES.outputs,
    log:
        "results/logs/{suite}/{hops}hop/list_sentences.log",
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **stage(ontology.LIST_SENTENCES),


use rule read as verbalize with:
    input:
        unpack(inputs_of(ontology.VERBALIZE)),
    output:
        **ontology.VERBALIZE.outputs,
    log:
        "results/logs/{suite}/{hops}hop{draft}/verbalize.log",
    wildcard_constraints:
        suite=one_of(ONTOLOGIES),
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **stage(ontology.VERBALIZE),
