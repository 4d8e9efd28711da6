"""The layouts of the tables that describe a whole run. docs/results.md explains their columns."""

from entailbench.results.tables import FLAG, FLOAT, FLOATS, INT, TEXT, TEXTS, extended, schema

PARTS = schema(suite=TEXT, part=TEXT)
CHECKSUMS = schema(name=TEXT, sha256=TEXT)
AUDIT = schema(
    suite=TEXT, check=TEXT, answer_type=TEXT, status=TEXT, count=INT, n=INT, finding=TEXT, detail=TEXTS, setting=TEXT
)
SHORTCUTS = ("always_true", "always_false", "lookup", "prior", "words")
TRAINED = {name: f"trained_{name}" for name in ("roles", "paths", "words", "boosted")}  # The audit's guessers.
CONNECTIVITY, EARLY_STOP = "connectivity", "stops_early"
# The audit's reasoners, which only a generated suite has scores for.
REASONERS = [*(f"ignores_{one}" for one in ("direction", "side_condition", "property_name", "class_name"))]
REASONERS += [CONNECTIVITY, EARLY_STOP]
FROM_CASES = "trained_cases"  # The guesser that only a policy has scores for.
OF_SOME_KINDS = [*REASONERS, FROM_CASES]
SHORTCUT_SCORES = schema(
    suite=TEXT, item_id=TEXT, **dict.fromkeys([*SHORTCUTS, *TRAINED.values(), *OF_SOME_KINDS], FLOAT)
)
_RUN_KEY = schema(suite=TEXT, part=TEXT, model=TEXT, mode=TEXT)
_REPLY_KEY = extended(_RUN_KEY, item_id=TEXT, repeat=INT)
REPLIES = extended(
    _REPLY_KEY,
    status=TEXT,
    text=TEXT,
    thinking=TEXT,
    prompt_tokens=INT,
    completion_tokens=INT,
    cached_tokens=INT,
    cost_usd=FLOAT,
    seconds=FLOAT,
    request=TEXT,
    cache_write_tokens=INT,
    error=TEXT,
    reasoning_tokens=INT,
    reported_cost_usd=FLOAT,
    **dict.fromkeys(["served_model", "served_by", "fingerprint", "tool_calls"], TEXT),
)
SCORES = extended(
    _REPLY_KEY,
    question_id=TEXT,
    group_id=TEXT,
    family=TEXT,
    setting=TEXT,
    answer_type=TEXT,
    evidence=TEXT,
    depth=INT,
    dialogue_id=TEXT,
    slices=TEXTS,
    clean_id=TEXT,
    concept_id=TEXT,
    branch=TEXT,
    facts_joined=INT,
    true_in_source=FLAG,
    status=TEXT,
    gold=TEXTS,
    answer=TEXTS,
    confidence=FLOAT,
    steps=INT,
    score=FLOAT,
    calibration=FLOAT,
    hallucination=FLOAT,
    proof_valid=FLOAT,
    proof_note=TEXT,
    error_kind=TEXT,
    wrong_step=TEXT,
    step_scores=FLOATS,
    looked_up=TEXTS,
    lucky_guess=FLOAT,
    spare_look_ups=INT,
    faulty_calls=INT,
    own_score=FLOAT,
    prompt_tokens=INT,
    completion_tokens=INT,
    cost_usd=FLOAT,
    seconds=FLOAT,
)
_RESULT_KEY = extended(_RUN_KEY, setting=TEXT, answer_type=TEXT)
METRICS = extended(
    _RESULT_KEY,
    slice=TEXT,
    scoring=TEXT,
    metric=TEXT,
    value=FLOAT,
    low=FLOAT,
    high=FLOAT,
    n=INT,
    groups=INT,
    flags=TEXT,
)
COMPARISONS = extended(
    _RESULT_KEY,
    **dict.fromkeys(["between", "first", "second"], TEXT),
    **dict.fromkeys(["first_accuracy", "second_accuracy", "difference", "low", "high"], FLOAT),
    n=INT,
    groups=INT,
    p=FLOAT,
    tests=INT,
    p_adjusted=FLOAT,
)
