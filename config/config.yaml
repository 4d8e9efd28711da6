# The default run: small, and free. Every key is explained in config/README.md.
seed: 0

suites:
  ladder: {kind: generated, levels: [1, 2, 3, 4, 5], sample: 8, settings: [natural], license: mit}
  kinship:
    kind: ontology
    source: resources/kinship.ttl
    license: mit
    hops: [1, 2]
    sample: 120
    settings: [natural, formal, abstract]
    mirrors: true
    english: fluent
    shards: 1
  appliances:
    kind: hierarchy
    source: resources/appliances.csv
    license: mit
    top: home appliance
    property: used for
    own_values: add
    negatives: near
  chaos: {kind: rules, source: resources/chaos, mirrors: true, stable: true, license: mit}

models:
  smol:
    provider: embedded
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    limit: 12
    optional: true  # If Hugging Face cannot be reached, the run finishes without it.
    resources: {threads: 1}  # So small a model gains little from more. Leave this out for a larger one.
  always-true: {provider: baseline, strategy: always_true}
  random: {provider: baseline, strategy: random}
  prior: {provider: baseline, strategy: prior}
  lookup: {provider: baseline, strategy: lookup}
  eight-steps: {provider: baseline, strategy: bounded, steps: 8}
  oracle: {provider: baseline, strategy: oracle}
