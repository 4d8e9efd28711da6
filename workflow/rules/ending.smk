import atexit
import os

from entailbench.core.progress import tolerate_any_locale
from entailbench.core.runs import end_run, is_quiet, note_jobs_due

SUMMARY = rules.report.output.findings if is_quiet() else rules.report.output.summary
BEFORE = {path: modified(path) for path in (SUMMARY, *rules.export.input)}


def fail_if_unfinished():
    if is_unfinished():
        print(errors_of_run(), file=sys.stderr, flush=True)
        end_run()
        os._exit(1)


# Without its hooks, Snakemake would end with 0 though a model has stopped.
if workflow.is_main_process and "--no-hooks" in sys.argv:
    atexit.register(fail_if_unfinished)


onstart:
    note_jobs_due(job.log[0] for job in workflow.dag.needrun_jobs() if job.log)


onsuccess:
    tolerate_any_locale()
    for path in (path for path in BEFORE if modified(path) != BEFORE[path]):
        print(Path(path).read_text(encoding="utf-8") if path == SUMMARY else f"Exported: {path}", flush=True)
    print(warnings_of_run(), end="", file=sys.stderr, flush=True)
    if is_unfinished():
        print(errors_of_run(), file=sys.stderr, flush=True)
        sys.exit(1)
