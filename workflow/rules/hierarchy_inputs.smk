from entailbench.kinds.hierarchy import stages as hierarchy
from entailbench.kinds.hierarchy.config import TABLE_FILE
from entailbench.kinds.stages.stage import auxiliary_replies
from entailbench.results.edits import keep_if_edited

HIERARCHIES = claim_suites("hierarchy")
# A file of decisions need not exist until there is one to record.
DECISIONS = {name: [path for path in suite.decisions if Path(path).is_file()] for name, suite in HIERARCHIES.items()}

workflow.register_resource("sparql", 1)  # Wikidata allows one query at a time.

# Snakemake deletes a job's outputs before the job starts, so this cannot wait for the step.
if workflow.is_main_process and (kept := keep_if_edited(Path("results/review.csv"))):
    print(
        f"results/review.csv may have been edited, so it is kept as {kept}. For verdicts to count, list a copy outside "
        "results/ in the suite's `decisions`.",
        file=sys.stderr,
    )


def imports_of_hierarchy(wildcards):
    return importable_files_digest(path for path in local_sources(wildcards) if not TABLE_FILE.search(path))


def reminded_replies(suite):
    models = [name for name in asked_of(suite) if isinstance(MODELS[name], StoredProvider)]
    return paths_of(suite, auxiliary_replies("remind", models if HIERARCHIES[suite].with_facts else []))


for name, suite in HIERARCHIES.items():
    wording = paths_of(name, hierarchy.proposals(suite, {}) + hierarchy.judgements(suite, {}))
    OWN_REPLIES[name] = {"wording": wording, "with_facts": reminded_replies(name)}
