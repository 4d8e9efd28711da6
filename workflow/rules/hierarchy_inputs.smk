from entailbench.kinds.hierarchy.config import TABLE_FILE
from entailbench.logic.owl.imports import importable_files_digest
from entailbench.results.edits import keep_if_edited

HIERARCHIES = claim_suites("hierarchy")
HIERARCHY_WORDING = str(templates_path("hierarchy"))
SOURCE_KEYS = ["source", "top", "property", "leaves", "links", "language", "columns", "refresh"]
GRAPH_KEYS = ["top", "property", "property_label", "leaves", "links", "relation", "max_chain"]
READ_KEYS = ["top", "property", "language", "layout", "columns", "separator", "code_lengths", "relation"]
SAMPLING_KEYS = ["sample", "paraphrases", "proposers", "splits", "negatives", "families", "own_values"]
# A file of decisions need not exist until there is one to record.
DECISIONS = {name: [path for path in suite.decisions if Path(path).is_file()] for name, suite in HIERARCHIES.items()}

# Snakemake deletes a job's outputs before the job starts, so this cannot wait for the step.
if workflow.is_main_process and (kept := keep_if_edited(Path("results/review.csv"))):
    print(
        f"results/review.csv may have been edited, so it is kept as {kept}. For verdicts to count, list a copy outside "
        "results/ in the suite's `decisions`.",
        file=sys.stderr,
    )


def statements_of(suite):
    return f"results/suites/{suite}/work/{'read' if HIERARCHIES[suite].source_files() else 'pulled'}.parquet"


def statements(wildcards):
    return statements_of(wildcards.suite)


def imports_of_hierarchy(wildcards):
    return importable_files_digest(path for path in local_sources(wildcards) if not TABLE_FILE.search(path))


def proposals(wildcards):
    return auxiliary_replies(wildcards.suite, "propose", HIERARCHIES[wildcards.suite].proposers)


def judgements(wildcards):
    suite = HIERARCHIES[wildcards.suite]
    return auxiliary_replies(wildcards.suite, "judge", suite.judges or suite.proposers)


def judged_templates(wildcards):
    """A draft has the built-in wording, so that `plan` can count its prompts without a call."""
    needed = HIERARCHIES[wildcards.suite].proposers and wildcards.part == "all"
    return [f"results/suites/{wildcards.suite}/templates.parquet"] if needed else []


def reminded_replies(suite):
    models = [name for name in asked_of(suite) if isinstance(MODELS[name], StoredProvider)]
    return auxiliary_replies(suite, "remind", models if HIERARCHIES[suite].with_facts else [])


for name, suite in HIERARCHIES.items():
    wording = auxiliary_replies(name, "propose", suite.proposers)
    wording += auxiliary_replies(name, "judge", suite.judges or suite.proposers) if suite.proposers else []
    OWN_REPLIES[name] = {"wording": wording, "with_facts": reminded_replies(name)}
