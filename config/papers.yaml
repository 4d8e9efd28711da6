# LLM-ORBench's experiment on the Family ontology, at the paper's size:
#   ./run --configfile config/papers.yaml
# Offline, add the folder that holds family.owl:  --config source_dirs=FOLDER
seed: 0

suites:
  family:
    kind: ontology
    source:
      url: https://raw.githubusercontent.com/jloe2911/CORE-LLM-Bench/452e8a556c92a82d66b0ccec36d35489d62241dd/data/input/family.owl
      sha256: 59649d46805f8f2966892751b54a671ab0f6d30e59813b614e8b49a3b09b8e52
    hops: [1, 2]
    sample: {1: 1424, 2: 2183}
    settings: [natural, formal, abstract]

models:
  always-true: {provider: baseline, strategy: always_true}
  always-false: {provider: baseline, strategy: always_false}
  random: {provider: baseline, strategy: random}
  prior: {provider: baseline, strategy: prior}
  lookup: {provider: baseline, strategy: lookup}
  oracle: {provider: baseline, strategy: oracle}
