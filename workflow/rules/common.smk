import inspect
import json
import re
import shlex
import sys
from functools import cache, partial
from pathlib import Path

from entailbench.asking.registry import provider_of
from entailbench.config.load import load_config
from entailbench.core.code_versions import code_version
from entailbench.core.errors import UserError
from entailbench.core.files import file_digest
from entailbench.core.runs import begin_run, errors_of_run, is_unfinished, warnings_of_run
from entailbench.kinds.config import ProblemSuite
from entailbench.tasks.registry import selected_task
from entailbench.wording.templates import templates_path
from entailbench.validation.sections import NAME

# The `configfile` directive is not used, because it would add the default suites and models to the user's. Snakemake's
# own reading of a --configfile is not used either, because it takes names such as No and 007 for other things.
try:
    CONFIG_FILES = list(map(Path, workflow.overwrite_configfiles))
    CONFIG = load_config(CONFIG_FILES, workflow.config_settings.config if CONFIG_FILES else config)
except UserError as error:
    print(error, file=sys.stderr, flush=True)
    sys.exit(1)

SEED = CONFIG.general.seed
SOURCE_DIRS = {"source_dirs": CONFIG.general.source_dirs}
MODELS = {name: provider_of(name, config) for name, config in CONFIG.models.items()}
BASELINES = [name for name, model in MODELS.items() if model.is_baseline]
RECORDED = [name for name, suite in CONFIG.suites.items() if suite.is_recorded]
RUN_STEP = "entailbench job {params.step} {log[0]} <<< '['{params.files:q},{params.given:q}']'"
RUN_JAVA_STEP = "ENTAILBENCH_MEM_MB={resources.mem_mb} " + RUN_STEP  # Java's heap is a share of the rule's memory.

# A kind's own rule file adds to these. It lists the suites that it builds, and the files that it adds to a run.
HAVE_OWN_RULES = set()
OWN_SCORES, OWN_METRICS, OWN_DIAGNOSIS, OWN_TARGETS = [], [], [], []
OWN_REPLIES = {}  # By suite and purpose, the tables of replies that are paid for but not scored.

# With --immediate-submit, jobs are meant to outlive Snakemake.
if workflow.is_main_process and not {"--immediate-submit", "--is"} & set(sys.argv):
    begin_run(Path(".snakemake"), unlocking="--unlock" in sys.argv)

# Jobs use the Python that runs Snakemake, whatever is on the PATH.
if not workflow.deployment_settings.deployment_method:
    shell.prefix(f'set -euo pipefail; entailbench() {{{{ {shlex.quote(sys.executable)} -P -m entailbench "$@"; }}}}; ')


onerror:
    print(warnings_of_run() + errors_of_run(), file=sys.stderr, flush=True)


wildcard_constraints:
    suite=NAME,
    model=NAME,
    part=r"[a-z0-9]+",
    hops=r"\d+",
    shard=r"\d+",


def conda_env(wildcards):
    """The one that environment.yml creates. Naming it without --sdm conda would make Snakemake call conda."""
    return "entailbench" if workflow.deployment_settings.deployment_method else None


def step(name, tracked_files=None, untracked=None, **values):
    """Returns the parameters with which RUN_STEP calls the function `name` of entailbench.steps. See `job`."""
    code = partial(code_version, f"entailbench.steps.{name.rpartition('.')[0]}")
    return job(f"steps.{name}", code, tracked_files, untracked, lambda wildcards: {}, values)


def stage(declared, tracked_files=None, untracked=None, **values):
    """Returns the parameters with which RUN_STEP runs a kind's declared stage. See `job`.

    A stage that yields problems also runs again if the tasks change, but not for a change to the parser of replies.
    """
    poses = "item_table" in declared.outputs and "answers" in declared.keys

    def code():
        own = code_version(f"entailbench.kinds.{declared.function.rpartition('.')[0]}")
        return own + (code_version("entailbench.kinds.stages.posing", without="answers") if poses else "")

    def files(wildcards):
        task = task_files(wildcards) if poses else []
        return [*wording_of(declared), *task, *(tracked_files(wildcards) if tracked_files else ())]

    def parameters(wildcards):
        return declared.parameters(CONFIG.suites[wildcards.suite], SEED, dict(wildcards))

    return job(f"kinds.{declared.function}", code, files, untracked, parameters, values)


def task_files(wildcards):
    """Returns the module of the suite's task, which may be another package's."""
    suite = CONFIG.suites[wildcards.suite]
    return [inspect.getfile(type(selected_task(suite.answers)))] if isinstance(suite, ProblemSuite) else []


def wording_of(declared):
    return [str(templates_path(name)) for name in declared.wording]


def inputs_of(declared):
    """Returns the input function of a stage's rule."""

    def files(wildcards):
        return declared.input_files(CONFIG.suites[wildcards.suite], dict(wildcards)) | {"wording": wording_of(declared)}

    return files


def job(name, code, tracked_files, untracked, parameters, values):
    """The function `name` gets the rule's files and wildcards, its `parameters`, and the `values` and `untracked` ones.

    Each of those may be a function of the wildcards. The job runs again if its `code`, a parameter or one of the `values`
    changes. It also does if the content of one of the `tracked_files` does: Snakemake itself misses a file that is
    replaced by an older one.
    """

    def known(value, wildcards):
        return value(wildcards) if callable(value) else value

    def version(wildcards):
        return code() + "".join(map(checksum, known(tracked_files, wildcards) or ()))

    def given(wildcards):
        return json.dumps(parameters(wildcards) | {key: known(value, wildcards) for key, value in values.items()})

    def files(wildcards, input, output, threads):  # Snakemake does not track a parameter that depends on files.
        others = dict(wildcards) | {key: known(value, wildcards) for key, value in (untracked or {}).items()}
        return json.dumps({"input": by_name(input), "output": by_name(output), "threads": threads, "values": others})

    return {"step": name, "code": version, "given": given, "files": files}


def by_name(files):
    return {name: [paths] if isinstance(paths, str) else list(paths) for name, paths in files.items()}


@cache
def checksum(path):
    return file_digest(Path(path))[:12]


def modified(path):
    return Path(path).stat().st_mtime_ns if Path(path).exists() else None


def one_of(names):
    """Returns a wildcard constraint that keeps apart the rules that write the same paths."""
    return "|".join(map(re.escape, names)) or "(?!)"


def claim_suites(kind):
    """Returns the suites of this kind, and notes that the calling rule file builds them."""
    suites = {name: suite for name, suite in CONFIG.suites.items() if suite.kind == kind}
    HAVE_OWN_RULES.update(suites)
    return suites


def paths_of(suite, patterns):
    return [pattern.format(suite=suite) for pattern in patterns]


def local_files(entries):
    return [entry for entry in entries if isinstance(entry, str)]


def local_sources(wildcards):
    return local_files(CONFIG.suites[wildcards.suite].source_files())


def part_files(table, suites=None):
    return [
        f"results/suites/{suite}/{part}/{table}.parquet"
        for suite in (CONFIG.suites if suites is None else suites)
        for part in CONFIG.suites[suite].parts()
    ]


def suite_items(wildcards):
    return part_files("items", [wildcards.suite])


def source_tables(suite):
    return [f"results/suites/{suite}/{name}.parquet" for name in CONFIG.suites[suite].source_tables()]


def described(name):
    """Returns what the report and the exports say of a suite: its config, and the tables of its sources and items."""
    suite = CONFIG.suites[name]
    config = suite.model_dump(mode="json", exclude=set(suite.source_keys))
    return {"config": config, "sources": source_tables(name), "items": part_files("items", [name])}
