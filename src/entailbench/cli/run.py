"""Runs Snakemake in this process with its messages in a file, and shows only progress, findings and the next step."""

import os
import runpy
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from snakemake_interface_logger_plugins.common import LogEvent

from entailbench.cli.timeline import Timeline
from entailbench.core import runs
from entailbench.core.progress import job_label
from entailbench.english.phrases import some_of
from snakemake_logger_plugin_entailbench import EVENTS

SECONDS_BETWEEN_LINES = 15.0  # The pause also grows with the run, so a run of hours takes a few dozen lines.
SECONDS_BETWEEN_READS = 0.1
LAST_LINES, INTERRUPTED = 25, 130
_NEXT = """Next: open the report. To ask another model, add it under `models` in the config, and run again.
For a project on another file, run `{program} init FOLDER --source FILE`."""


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


def _follow_jobs(timeline: Timeline, now: float) -> None:
    while not EVENTS.empty():
        event, log = EVENTS.get()
        if event == LogEvent.JOB_ERROR:
            timeline.fail(job_label(log))
        else:
            (timeline.start if event == LogEvent.JOB_INFO else timeline.finish)(job_label(log), now)


def _show_progress(log_name: str, terminal: TextIO, ended: threading.Event) -> list[str]:
    """Prints a line now and then, and each warning at once, as it may be a reason to stop paying.

    When the run has ended, it returns the jobs that failed.
    """
    while not runs.jobs_due():
        if ended.wait(SECONDS_BETWEEN_READS):
            return []
    print(f"Running {len(runs.jobs_due())} jobs. The full log is {log_name}", file=terminal)
    timeline, started, due, warned = Timeline(runs.jobs_due()), time.monotonic(), SECONDS_BETWEEN_LINES, 0
    while True:
        is_over, now = ended.wait(SECONDS_BETWEEN_READS), time.monotonic() - started
        _follow_jobs(timeline, now)
        for warning in runs.warnings()[warned:]:
            print(f"Warning: {warning}", file=terminal)
            warned += 1
        if is_over:
            return timeline.failed
        if now >= due:
            for label, message, steps in runs.progress_of_jobs():
                timeline.report(label, message, steps, now)
            print(f"{int(now) // 60:>3}:{int(now) % 60:02}  {timeline.line(now)}"[:200], file=terminal)
            due = now + max(SECONDS_BETWEEN_LINES, now / 6)


def _with_logger(arguments: Sequence[str]) -> list[str]:
    """Adds our logger to any that the arguments name. Snakemake would heed only the last --logger."""
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--logger=") else [word])]
    if "--logger" not in words:
        return ["--logger=entailbench", *words]
    return [part for word in words for part in ([word, "entailbench"] if word == "--logger" else [word])]


def _snakemake(arguments: Sequence[str]) -> int:
    """Runs Snakemake here, so that whatever ends this process ends the run, and its spending."""
    sys.argv, code, interrupted = ["snakemake", *_with_logger(arguments)], 0, threading.Event()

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


def _failure(text: str, failed: Sequence[str]) -> str:
    """Returns the errors that the jobs gave, or else the end of the log's text, and names the jobs that failed."""
    cause = runs.errors_of_run() or "\n".join(["", *text.splitlines()[-LAST_LINES:], ""])
    return cause + (f"\nJobs that failed: {some_of(list(failed))}" if failed else "")


def run(arguments: Sequence[str]) -> int:
    """Returns Snakemake's exit code. If no job starts, as with --dry-run or a faulty config, all output is shown."""
    name = f"results/logs/run-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
    log, ended = Path.cwd() / name, threading.Event()
    os.environ[runs.QUIET_VARIABLE] = "1"
    os.environ.pop(runs.RUN_VARIABLE, None)
    terminal = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    with terminal, _errors_into(log), ThreadPoolExecutor(1) as thread:
        failed = thread.submit(_show_progress, name, terminal, ended)
        try:
            code = _snakemake(arguments)
        finally:
            ended.set()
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
        print(
            f"{_failure(log.read_text('utf-8', 'replace'), failed.result())}\nThe full log is {name}", file=sys.stderr
        )
    elif any(job.endswith("logs/report.log") for job in runs.jobs_due()):
        print(_NEXT.format(program="./run" if Path("run").is_file() else "entailbench"))
    return code
