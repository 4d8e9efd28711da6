HIERARCHIES = claim_suites("hierarchy")
HIERARCHY_WORDING = str(templates_path("hierarchy"))
SOURCE_KEYS = ["source", "top", "property", "leaves", "links", "language", "columns", "refresh"]
GRAPH_KEYS = ["top", "property", "property_label", "leaves", "links"]


def statements(wildcards):
    origin = "read" if HIERARCHIES[wildcards.suite].source_files() else "pulled"
    return f"results/suites/{wildcards.suite}/work/{origin}.parquet"


def proposals(wildcards):
    return auxiliary_replies(wildcards.suite, "propose", HIERARCHIES[wildcards.suite].proposers)


def judgements(wildcards):
    suite = HIERARCHIES[wildcards.suite]
    return auxiliary_replies(wildcards.suite, "judge", suite.judges or suite.proposers)


def judged_templates(wildcards):
    """A draft has the built-in wording, so that `plan` can count its prompts without a call."""
    needed = HIERARCHIES[wildcards.suite].proposers and wildcards.part == "all"
    return [f"results/suites/{wildcards.suite}/templates.parquet"] if needed else []


def reminded_replies(wildcards):
    models = [name for name, model in MODELS.items() if isinstance(model, StoredProvider)]
    suites = [name for name, suite in HIERARCHIES.items() if suite.with_facts]
    return [path for suite in suites for path in auxiliary_replies(suite, "remind", models)]
