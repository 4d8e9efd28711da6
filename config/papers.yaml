# The three papers' experiments, at their full size:
#   snakemake --configfile config/papers.yaml
# Offline, add a folder that holds the files named here:  --config source_dirs=FOLDER
seed: 0

suites:
  family:
    kind: ontology
    credit: The Family History Knowledge Base, by Robert and Margaret Stevens, as LLM-ORBench has it.
    source:
      url: https://raw.githubusercontent.com/jloe2911/CORE-LLM-Bench/452e8a556c92a82d66b0ccec36d35489d62241dd/data/input/family.owl
      sha256: 59649d46805f8f2966892751b54a671ab0f6d30e59813b614e8b49a3b09b8e52
    hops: [1, 2]
    sample: {1: 1424, 2: 2183}
    settings: [natural, formal, abstract]
    # The paper's method: true facts beside near misses, in three families. A guesser gets up to 90% of these.
    <<: &orbench {mirrors: false, families: [class_membership, object_property, subsumption], keep: []}
  owl2bench:
    kind: ontology
    license: apache-2.0
    credit: OWL2Bench, as LLM-ORBench's authors changed it.
    source:
      url: https://raw.githubusercontent.com/jloe2911/NoisyBench/2bf0722d30fc51633a7d315f19b6a35399505834/ontologies/OWL2DL-1_modified.owl
      sha256: daec8a96bff205b6a90b17c5d58c6516b27dd555834abdf889c69099b6195bc3
    # The paper's file adds 6,107 disjoint pairs to OWL2Bench's own two, and they make it inconsistent.
    ignore_axioms: '^DisjointClasses\((?!\S+#Man> \S+#Woman>|\S+#ElectiveCourse> \S+#UGCourse>)\S+ \S+\)$'
    hops: [1, 2]
    sample: {1: 2461, 2: 4573}
    shards: 4
    <<: *orbench
  chaos: {kind: rules, source: resources/chaos, license: mit, mirrors: false}  # The paper asks plain pairs.

  # ChaosBench-Logic as it was released: a sample of version 2, and all of version 1.
  chaosbench-v2:
    kind: imported
    license: cc-by-4.0
    credit: &chaosbench ChaosBench-Logic, by Noel Thomas.
    format: chaosbench
    source:
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/2e2351be0d204d2b68f0e5d65a4f95edfc6f8046/data/subsets/api_balanced_1k.jsonl
        sha256: 190fad1c8df0079e90f1fd23aefa09a3d2f776b5ffd72c1e17a3c062cea7aabc
  chaosbench:
    kind: imported
    license: cc-by-4.0
    credit: *chaosbench
    format: chaosbench
    source:
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/data/batch1_atomic_implication.jsonl
        sha256: 2ef3b7cb83b42de4499093be88723b78fd034094dcbf2561077ce1df55ba65f8
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/data/batch2_multiHop_crossSystem.jsonl
        sha256: 4d849ea17265f0d0bc05dcdc959f835f1a5fab064e7d18d8c7a91570509bcb83
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/data/batch3_pde_chem_bio.jsonl
        sha256: 2e4b50d93acdd3b39f9501a6b0f9d719ca9c69f728b3a8c5d60af74ed7f886c7
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/data/batch4_maps_advanced.jsonl
        sha256: dae3b50dd83916a0b0111d1e4b9c3baf17525fe47ea60d9d887832da7b6e2725
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/data/batch5_counterfactual_high_difficulty.jsonl
        sha256: 800c73e50f5138991628dd89f43679315be831313ab794d746590f7a05aac578
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/data/batch6_deep_bias_probes.jsonl
        sha256: e626adfe6966f375e465be8db833e97cc47ed3f5ff95fca50a9718f32ea29b88
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/data/batch7_multiturn_advanced.jsonl
        sha256: 13420cdc04170e22f9399a38249619a0ed3dd0c84590c7c31ea23910a009f203
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/arnold_cat_map.json
        sha256: 305496cdb449b6b3f5ebf49c992510470b1b3c4496265945055d1f23514d1f41
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/bakers_map.json
        sha256: 84aa8a23e5e100b9cf1ef82549afe586769a7a8d6119acadbc61c26221e41d57
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/brusselator.json
        sha256: 0fb743a182896131bddd9a7de0ddb6b69117249b1b1de183f3fc7ddaf8dbecc8
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/chen_system.json
        sha256: d0481c7c7f7c863e7192aeaf28e40eef5353e329d05c10f424bf5a42b68e1e68
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/chua_circuit.json
        sha256: bf122caf8e9b2ef778a50e238332981744bdbe0f2be97456b3a4c316d4a29d1a
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/circle_map_quasiperiodic.json
        sha256: 56c6e10e9a900806f0470a9ca6eaae5d9745ccabca6665f9a2bb2b3580bc5b27
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/damped_driven_pendulum_nonchaotic.json
        sha256: 67e969f77c5155236ad33d99863d8248d27203d5d53265dd6cad8a0d7fa3c0e2
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/damped_oscillator.json
        sha256: 5ce7026900b34268baa36855d5963f1ad0356983b36f21f35a993b72b7d3c2a3
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/double_pendulum.json
        sha256: 1fd61a1cd551abd2a4c9514c5c250028daeb57d2443e4d54204c5e055712375f
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/duffing_chaotic.json
        sha256: 7307dc797a114495f0ffbd5df6f2b9fc31368e259ece6dae824deb9aedcf6a5e
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/fitzhugh_nagumo.json
        sha256: d0b23b5dd196b71f4804a4ceb3c89695e55d8610eee5c7ff6f9e0dbc425dc856
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/henon.json
        sha256: 309c9896698005e15a9e454cb89ea77002b4f2c193422f28e630ece12ba12db9
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/hindmarsh_rose.json
        sha256: 6a5a811e80a2df870e759406d71c0bb6009b8d21715f7087dacb57e77852d834
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/ikeda_map.json
        sha256: e1fa6e6d216671e17bc7e32e0c3af805305898f31f3b02cbb6d8ae6ecb03229c
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/kuramoto_sivashinsky.json
        sha256: 2ee79550c0fd8d913b0757282b0ff64c6275f06a7ce1d248739012f5f44309a7
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/logistic_r2_8.json
        sha256: b190bc1e4a61de1dd16f2dfdd8b066b01d9895b962f2f6982f155945fc9f5688
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/logistic_r4.json
        sha256: 2055b9c76b60be8a27f347e2db1161c2efac619b6aa94422163ae2139c34ec07
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/lorenz63.json
        sha256: 1af67d04a7556462950ea8f87850f2dcd0cedb3a7e64a53fa6fab3985f05abeb
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/lorenz84.json
        sha256: 594d162ef84fee356489460cb943f6c2ba340f226eb9159bc3b88bcab1414c72
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/lorenz96.json
        sha256: 532eae0dea74cac3bc430d98a172f4d98224cc51f66efed4ac4e4801a627f0ba
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/lotka_volterra.json
        sha256: 0b63231237fd51f57dff58002b7736df15348cbcaee709cb62df44567c02ac40
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/mackey_glass.json
        sha256: 14c67fad8d3a949ceb19406da4bad1a22c29a2579cf50394bd60653af44b2489
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/oregonator.json
        sha256: cc826030a808882555cd9610e78da7e31cd750b8edceb9703ae4df0ebdf86ad7
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/rikitake_dynamo.json
        sha256: cbffd4ee9f15bebd7de1112bf1de4d9ff0b738650414359cd2e0a4fe7341f1ec
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/rossler.json
        sha256: 9cf077adf2c8695120e04fc4c51ab39a4d208042b2df0e402cd11482c7a2b1a5
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/shm.json
        sha256: 5d141ab5ecef97c51d04f6536556b3c8e74306385ceecd153f6163a043166222
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/sine_gordon.json
        sha256: dd45421e2e427861f9637373d2dd23b102c4a229746f615408a0662f2c7868c9
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/standard_map.json
        sha256: 867a85ef85e67fbf0258bdc44a2c13602a9b2c26990dceaf4da52cfe465feafc
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/stochastic_ou.json
        sha256: 4f474142c28b04f3a1e8ea74bedce01a8c574f0afe1d4086c04bfbd0f5f899fb
      - url: https://raw.githubusercontent.com/11NOel11/ChaosBench-Logic/f167f631b04f9e0354d4cb4f1ab474fbdb9dc8eb/systems/vdp.json
        sha256: c6c82f0dd561d305b5c249106b562caadec43efa67b01252dfda45372a52c647

  # IBM's eight domains, from live Wikidata. They are off until you give your own `contact`, which Wikidata asks
  # for, and set `enabled: true`. The paper lists P7397 for software, which is a sports id; "studied in" is P2579.
  # Its leaves are not published, so these are seeded. A count of leaves pulls the whole domain once.
  disciplines:
    kind: hierarchy
    enabled: false
    source: &wikidata {sparql: "https://query.wikidata.org/sparql", contact: you@example.org}
    # The paper's method: a no pairs any two concepts, and a concept has every value of its ancestors.
    <<: &ibm {negatives: random, own_values: add}
    top: Q11862829
    property: P366
    property_label: used for
    leaves: 20
  dishes:
    kind: hierarchy
    enabled: false
    source: *wikidata
    <<: *ibm
    top: Q746549
    property: P527
    property_label: has ingredient
    leaves: 20
  finance:
    kind: hierarchy
    enabled: false
    source: *wikidata
    <<: *ibm
    top: Q15809678
    property: P1535
    leaves: 20
  appliances:
    kind: hierarchy
    enabled: false
    source: *wikidata
    <<: *ibm
    top: Q212920
    property: P366
    property_label: used for
    leaves: 20
  medical:
    kind: hierarchy
    enabled: false
    source: *wikidata
    <<: *ibm
    top: Q3332438
    property: P425
    leaves: 20
  music:
    kind: hierarchy
    enabled: false
    source: *wikidata
    <<: *ibm
    top: Q188451
    property: P3095
    leaves: 20
  disasters:
    kind: hierarchy
    enabled: false
    source: *wikidata
    <<: *ibm
    top: Q8065
    property: P828
    leaves: 20
  software:
    kind: hierarchy
    enabled: false
    source: *wikidata
    <<: *ibm
    top: Q7397
    property: P2579
    leaves: 20

# These are the names that the papers used. Providers have shut down several of them, such as gpt-5-mini,
# gemini-2.5-flash and deepseek-chat.
models:
  always-true: {provider: baseline, strategy: always_true}
  always-false: {provider: baseline, strategy: always_false}
  random: {provider: baseline, strategy: random}
  prior: {provider: baseline, strategy: prior}
  lookup: {provider: baseline, strategy: lookup}
  oracle: {provider: baseline, strategy: oracle}

  # The papers' models. Each is off, because it costs money. To use one, set `enabled: true`, add its `price`, set
  # `budget_usd`, and see what `snakemake plan --configfile config/papers.yaml` says. Providers retire models.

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
