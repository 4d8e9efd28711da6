# The default run: small, and free. Every key is explained in config/README.md.
seed: 0

suites:
  ladder:
    kind: generated
    license: mit
    skills: [chain]  # The others are closure, cases, counting and unnamed. Their prompts are longer.
    levels: [1, 2, 3]
    answers: choice
    sample: 40
    settings: [natural]
    label_only: true
  kinship:
    kind: ontology
    source: resources/kinship.ttl
    license: mit
    hops: [1, 2]
    sample: 120
    settings: [natural, formal, abstract]
    shards: 1
  appliances:
    kind: hierarchy
    source: resources/appliances.csv
    license: mit
    top: home appliance
    property: used for
    own_values: add
    relation: kind_of
    label_only: true
  chaos:
    kind: rules
    source: resources/chaos
    license: mit
    sample: 160
    settings: [open_book]  # Dialogues need closed_book, which cannot be mirrored.
    families: [atomic, multi_hop, analogy, counterfactual, bias, compositional]
models:
  smol:
    provider: embedded
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    suites: {ladder: 30, appliances: 72}  # How many items of each. Without this key, a model is asked everything.
    optional: true  # If Hugging Face cannot be reached, the run finishes without it.
    resources: {threads: 1}  # So small a model gains little from more. Leave this out for a larger one.
  always-true: {provider: baseline, strategy: always_true}
  random: {provider: baseline, strategy: random}
  prior: {provider: baseline, strategy: prior}
  lookup: {provider: baseline, strategy: lookup}
  three-steps: {provider: baseline, strategy: bounded, steps: 3, suites: [ladder]}
  six-steps: {provider: baseline, strategy: bounded, steps: 6, suites: [ladder]}
  oracle: {provider: baseline, strategy: oracle}
