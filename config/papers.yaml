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

  # IBM's eight domains, from live Wikidata. They are off until you give your own `contact`, which Wikidata asks
  # for, and set `enabled: true`. The paper lists P7397 for software, which is a sports id; "studied in" is P2579.
  # Its leaves are not published, so these are seeded. A count of leaves pulls the whole domain once.
  disciplines:
    kind: hierarchy
    enabled: false
    source: &wikidata {sparql: "https://query.wikidata.org/sparql", contact: you@example.org}
    top: Q11862829
    property: P366
    property_label: used for
    leaves: 20
  dishes:
    kind: hierarchy
    enabled: false
    source: *wikidata
    top: Q746549
    property: P527
    property_label: has ingredient
    leaves: 20
  finance:
    kind: hierarchy
    enabled: false
    source: *wikidata
    top: Q15809678
    property: P1535
    leaves: 20
  appliances:
    kind: hierarchy
    enabled: false
    source: *wikidata
    top: Q212920
    property: P366
    property_label: used for
    leaves: 20
  medical:
    kind: hierarchy
    enabled: false
    source: *wikidata
    top: Q3332438
    property: P425
    leaves: 20
  music:
    kind: hierarchy
    enabled: false
    source: *wikidata
    top: Q188451
    property: P3095
    leaves: 20
  disasters:
    kind: hierarchy
    enabled: false
    source: *wikidata
    top: Q8065
    property: P828
    leaves: 20
  software:
    kind: hierarchy
    enabled: false
    source: *wikidata
    top: Q7397
    property: P2579
    leaves: 20

models:
  always-true: {provider: baseline, strategy: always_true}
  always-false: {provider: baseline, strategy: always_false}
  random: {provider: baseline, strategy: random}
  prior: {provider: baseline, strategy: prior}
  lookup: {provider: baseline, strategy: lookup}
  oracle: {provider: baseline, strategy: oracle}

  # The papers' models. Each is off, because it costs money. To use one, set `enabled: true`, add its `price`, set
  # `budget_usd`, and see what `./run plan --configfile config/papers.yaml` says. Providers retire models.

  # LLM-ORBench
  gpt-5-mini:
    provider: openai
    enabled: false
    model: gpt-5-mini-2025-08-07
    base_url: https://api.openai.com/v1
    api_key_env: OPENAI_API_KEY
    params: {reasoning_effort: low, max_completion_tokens: 8000}
    concurrency: 32
  deepseek-v3-0324: &openrouter
    provider: openai
    enabled: false
    model: deepseek/deepseek-chat-v3-0324
    base_url: https://openrouter.ai/api/v1
    api_key_env: OPENROUTER_API_KEY
    params: {temperature: 0, max_tokens: 2000}
    concurrency: 32
  llama-4-maverick: {<<: *openrouter, enabled: false, model: meta-llama/llama-4-maverick}

  # ChaosBench-Logic
  gpt-4: {<<: *openrouter, enabled: false, model: openai/gpt-4}
  claude-3.5-sonnet: {<<: *openrouter, enabled: false, model: anthropic/claude-3.5-sonnet}
  gemini-2.5-flash: {<<: *openrouter, enabled: false, model: google/gemini-2.5-flash}
  llama-3-70b: {<<: *openrouter, enabled: false, model: meta-llama/llama-3-70b-instruct}

  # IBM's conceptual diagnostics
  deepseek-r1: {<<: *openrouter, enabled: false, model: deepseek/deepseek-r1, params: {max_tokens: 16000}}
  deepseek-v2.5: {<<: *openrouter, enabled: false, model: deepseek/deepseek-chat-v2.5}
  deepseek-v3: {<<: *openrouter, enabled: false, model: deepseek/deepseek-chat}
  llama-3.1-70b: {<<: *openrouter, enabled: false, model: meta-llama/llama-3.1-70b-instruct}
  llama-3.3-70b: {<<: *openrouter, enabled: false, model: meta-llama/llama-3.3-70b-instruct}
  mistral-large-2407: {<<: *openrouter, enabled: false, model: mistralai/mistral-large-2407}
  mixtral-8x22b: {<<: *openrouter, enabled: false, model: mistralai/mixtral-8x22b-instruct}
  mixtral-8x7b: {<<: *openrouter, enabled: false, model: mistralai/mixtral-8x7b-instruct}
  granite-3.0-8b:
    provider: openai
    enabled: false
    model: ibm-granite/granite-3.0-8b-instruct
    serve: vllm serve ibm-granite/granite-3.0-8b-instruct --host 127.0.0.1 --port {port}
    params: {temperature: 0, max_tokens: 500}
    resources: {gpu: 1, mem_mb: 32000}
  granite-3.1-8b:
    provider: openai
    enabled: false
    model: ibm-granite/granite-3.1-8b-instruct
    serve: vllm serve ibm-granite/granite-3.1-8b-instruct --host 127.0.0.1 --port {port}
    params: {temperature: 0, max_tokens: 500}
    resources: {gpu: 1, mem_mb: 32000}
  granite-3.2-8b:
    provider: openai
    enabled: false
    model: ibm-granite/granite-3.2-8b-instruct
    serve: vllm serve ibm-granite/granite-3.2-8b-instruct --host 127.0.0.1 --port {port}
    params: {temperature: 0, max_tokens: 500}
    resources: {gpu: 1, mem_mb: 32000}
