from entailbench.models.config import Asked

HIERARCHIES = suites_of("hierarchy")
HIERARCHY_WORDING = resource("resources/prompts/hierarchy.yaml")
SOURCE_KEYS = {"kind", "source", "top", "property", "leaves", "links", "language", "columns", "refresh"}
GRAPH_KEYS = SOURCE_KEYS | {"property_label"}
ITEM_KEYS = GRAPH_KEYS | {"sample", "paraphrases", "proposers"}


def statements(wildcards):
    origin = "read" if isinstance(HIERARCHIES[wildcards.suite].source, list) else "pulled"
    return f"results/suites/{wildcards.suite}/work/{origin}.parquet"


def proposals(wildcards):
    return aside_replies(wildcards.suite, "propose", HIERARCHIES[wildcards.suite].proposers)


def judgements(wildcards):
    suite = HIERARCHIES[wildcards.suite]
    return aside_replies(wildcards.suite, "judge", suite.judges or suite.proposers)


def judged_templates(wildcards):
    """A draft has the built-in wording, so that `plan` can count it without a call."""
    needed = HIERARCHIES[wildcards.suite].proposers and wildcards.part == "all"
    return [f"results/suites/{wildcards.suite}/templates.parquet"] if needed else []


def reminded_replies(wildcards):
    models = [name for name, entry in CONFIG.models.items() if isinstance(entry, Asked)]
    return [
        path
        for name, suite in HIERARCHIES.items()
        if suite.with_facts
        for path in aside_replies(name, "remind", models)
    ]
