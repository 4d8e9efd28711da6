"""Runs Snakemake in this process with its messages in a file, and shows only progress, findings and the next step."""

import os
import re
import runpy
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from entailbench.cli.timeline import Timeline
from entailbench.core import runs
from entailbench.core.progress import job_label
from entailbench.english.phrases import some_of

SECONDS_BETWEEN_LINES = 15.0  # The pause also grows with the run, so a run of hours takes a few dozen lines.
SECONDS_BETWEEN_READS = 0.1
LAST_LINES, INTERRUPTED = 25, 130
_NEXT = """Next: open the report, or test a model on your own ontology, taxonomy or rules:
  {program} init my-project --source FILE
To ask another model here, add it under `models` in the config, and run again."""


@contextmanager
def _errors_into(log: Path) -> Iterator[None]:
    """Sends standard error, and that of the jobs, to the file."""
    log.parent.mkdir(parents=True, exist_ok=True)
    terminal = os.dup(2)
    with log.open("ab") as file:
        os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        sys.stderr.flush()
        os.dup2(terminal, 2)
        os.close(terminal)


def _show_progress(log: Path, name: str, terminal: TextIO, ended: threading.Event) -> None:
    """Prints a line now and then, and each warning at once, as it may be a reason to stop paying."""
    while not (jobs := runs.jobs_due()):
        if ended.wait(SECONDS_BETWEEN_READS):
            return
    print(f"Running {len(jobs)} jobs. The full log is {name}", file=terminal)
    timeline, started, due, warned, rest = Timeline(jobs), time.monotonic(), SECONDS_BETWEEN_LINES, 0, ""
    with log.open(encoding="utf-8", errors="replace") as file:
        while True:
            is_over, now = ended.wait(SECONDS_BETWEEN_READS), time.monotonic() - started
            for warning in runs.warnings()[warned:]:
                print(f"Warning: {warning}", file=terminal)
                warned += 1
            if is_over:
                return
            *lines, rest = (rest + file.read()).split("\n")
            for line in lines:
                timeline.read(line, now)
            if now >= due:
                print(f"{int(now) // 60:>3}:{int(now) % 60:02}  {timeline.line(now)}"[:200], file=terminal)
                due = now + max(SECONDS_BETWEEN_LINES, now / 6)


def _snakemake(arguments: Sequence[str]) -> int:
    """Runs Snakemake here, so that whatever ends this process ends the run, and its spending."""
    sys.argv, code, interrupted = ["snakemake", *arguments], 0, threading.Event()

    def stop_at_signal(pipe: int) -> None:
        """Snakemake has handlers of its own, which let the running jobs finish. Python also writes each signal here."""
        while os.read(pipe, 1)[0] not in (signal.SIGINT, signal.SIGTERM):
            pass
        interrupted.set()
        runs.end_run()

    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=stop_at_signal, args=(reading,), daemon=True).start()
    try:
        runpy.run_module("snakemake", run_name="__main__")
    except KeyboardInterrupt:
        interrupted.set()
    except SystemExit as ending:
        code = ending.code if isinstance(ending.code, int) else int(bool(ending.code))
    return INTERRUPTED if interrupted.is_set() else code or int(runs.is_unfinished())


def _failure(text: str) -> str:
    """Returns the errors that the jobs gave, or else the end of the log's text, and names the jobs that failed."""
    failed = dict.fromkeys(map(job_label, re.findall(r"^ {4}log: ([^,\n]+?)(?:, .*)? \(check log", text, re.M)))
    cause = runs.errors_of_run() or "\n".join(["", *text.splitlines()[-LAST_LINES:], ""])
    return cause + (f"\nJobs that failed: {some_of(list(failed))}" if failed else "")


def run(arguments: Sequence[str]) -> int:
    """Returns Snakemake's exit code. If no job starts, as with --dry-run or a faulty config, all output is shown."""
    name = f"results/logs/run-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
    log, ended = Path.cwd() / name, threading.Event()
    os.environ[runs.QUIET_VARIABLE] = "1"
    os.environ.pop(runs.RUN_VARIABLE, None)
    with os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace") as terminal, _errors_into(log):
        (progress := threading.Thread(target=_show_progress, args=(log, name, terminal, ended))).start()
        try:
            code = _snakemake(arguments)
        finally:
            ended.set()
            progress.join()
    if code == INTERRUPTED:
        print("\nStopped. Every reply so far is kept, and the same command goes on from here.", file=sys.stderr)
    elif not runs.jobs_due():
        text = log.read_text(encoding="utf-8", errors="replace")
        print(
            f"Error: {runs.BUSY}\n" if runs.is_folder_busy() and "LockException" in text else text,
            end="",
            file=sys.stderr,
        )
        log.unlink()
        with suppress(OSError):  # Only empty folders are removed.
            log.parent.rmdir()
            log.parent.parent.rmdir()
    elif code:
        print(f"{_failure(log.read_text('utf-8', 'replace'))}\nThe full log is {name}", file=sys.stderr)
    elif any(job.endswith("logs/report.log") for job in runs.jobs_due()):
        print(_NEXT.format(program="./run" if Path("run").is_file() else "entailbench"))
    return code
