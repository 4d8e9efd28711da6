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
  derivations:
    kind: generated
    license: mit
    skills: [chain]
    levels: [2, 3]
    answers: derivation
    sample: 20
    settings: [natural]
  travel:
    kind: rules
    source: resources/travel
    license: mit
    settings: [open_book]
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
    enabled: false  # A sample rule base. Remove this line to run it too.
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
    suites: {ladder: 10, appliances: 92}  # How many items of each. Without this key, a model is asked everything.
    optional: true  # If Hugging Face cannot be reached, the run finishes without it.
    resources: {threads: 1}  # So small a model gains little from more. Leave this out for a larger one.
  # Programs with planted faults, which show what the report finds.
  simulated-weak: {provider: simulated, steps: 3, suites: [ladder]}
  simulated: {provider: simulated, steps: 6}
  oracle: {provider: baseline, strategy: oracle}
