"""Tracks which runs of the workflow are alive, so that a killed one leaves neither a lock nor working jobs.

Each run has a folder, with a file that it holds a kernel lock on. The kernel drops that lock however the process
ends. A run on another host cannot be tested, and counts as alive.
"""

import atexit
import fcntl
import json
import logging
import os
import shutil
import socket
import sys
import threading
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from entailbench.core import seeds
from entailbench.core.progress import log

RUN_VARIABLE, QUIET_VARIABLE = "ENTAILBENCH_RUN", "ENTAILBENCH_QUIET"
SECONDS_BETWEEN_CHECKS = 0.2
_BEGAN = ".began"
BUSY = "Another run is at work in this folder, and no two can write the same files. Wait for it to end, or stop it."


def _is_on_this_host(run: Path) -> bool:
    return run.name.partition("@")[2] == socket.gethostname()


def _is_alive(run: Path) -> bool:
    """Returns whether the run still holds its lock. A run that cannot be tested counts as alive."""
    try:
        with (run / "owner").open("rb") as owner:
            if not _is_on_this_host(run):
                return True
            fcntl.flock(owner, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except OSError:  # It is locked, or this file system cannot tell.
        return True
    return False


def begin_run(state: Path, unlocking: bool = False) -> None:
    """Registers this run in Snakemake's `state` folder, and clears the locks there if all other runs are dead."""
    runs = state.resolve() / "entailbench"
    run = runs / f"{uuid.uuid4().hex[:12]}@{socket.gethostname()}"
    draft = runs / f".{run.name}"
    draft.mkdir(parents=True)
    owner = os.open(draft / "owner", os.O_CREAT | os.O_RDWR)
    with suppress(OSError):
        fcntl.flock(owner, fcntl.LOCK_EX)
    draft.rename(run)
    atexit.register(shutil.rmtree, run, ignore_errors=True)
    (runs / _BEGAN).write_text(str(time.time_ns()), encoding="ascii")
    os.environ[RUN_VARIABLE] = str(run)
    locks = list((state / "locks").glob("*"))  # Listed first: a run registers before it takes a lock.
    others = [other for other in runs.glob("[!.]*") if other != run]
    dead = [other for other in others if not _is_alive(other) or (unlocking and not _is_on_this_host(other))]
    if locks and dead != others:
        _note("busy", "")
        print(BUSY, file=sys.stderr)
    if dead and dead == others:
        for lock in locks:
            lock.unlink(missing_ok=True)
        if locks:
            print("Cleared the lock of a run that was killed.", file=sys.stderr)
        for other in dead:
            shutil.rmtree(other, ignore_errors=True)


def last_start(state: Path) -> int | None:
    """Returns when the last run in Snakemake's `state` folder began, in nanoseconds, or None if that is not known."""
    with suppress(OSError, ValueError):
        return int((state / "entailbench" / _BEGAN).read_text(encoding="ascii"))
    return None


def end_run() -> None:
    """Makes this run count as dead, which ends its jobs at once."""
    if run := os.environ.get(RUN_VARIABLE):
        Path(run, "owner").unlink(missing_ok=True)


def is_folder_busy() -> bool:
    """Says whether another run was alive, and held Snakemake's locks, when this one began."""
    return bool(_notes("busy"))


def end_with_run() -> None:
    """Starts a thread that ends this job when its run dies, so that no request is paid for by two runs."""

    def watch(run: Path) -> None:
        while _is_alive(run):
            time.sleep(SECONDS_BETWEEN_CHECKS)
        os._exit(1)

    if run := os.environ.get(RUN_VARIABLE):
        threading.Thread(target=watch, args=(Path(run),), daemon=True).start()


def _notes(kind: str) -> list[str]:
    paths = sorted(Path(os.environ[RUN_VARIABLE]).glob(f"{kind}@*")) if RUN_VARIABLE in os.environ else []
    return list(dict.fromkeys(path.read_text(encoding="utf-8") for path in paths))


def _note(kind: str, message: str, name: str = "") -> None:
    """A note that has a `name` replaces any earlier one of that name."""
    if run := os.environ.get(RUN_VARIABLE):
        with suppress(OSError):
            draft = Path(run, f".{kind}@{time.time_ns()}-{os.getpid()}")  # Another process may be reading the notes.
            draft.write_text(message, "utf-8", "backslashreplace")
            draft.rename(draft.with_name(f"{kind}@{name}" if name else draft.name[1:]))


def is_quiet() -> bool:
    """Says whether `entailbench run` started this run, and so shows the user little of its output."""
    return QUIET_VARIABLE in os.environ


def note_jobs_due(logs: Iterable[str]) -> None:
    _note("jobs", "\n".join(logs))


def jobs_due() -> list[str]:
    """Returns the log file of each job that the run set out to do, or [] if it has not come so far."""
    return [log for note in _notes("jobs") for log in note.splitlines()]


class ProgressNotes(logging.Handler):
    """Keeps a job's latest message where `entailbench run` finds it, also if the job runs on another host."""

    def __init__(self, label: str) -> None:
        super().__init__()
        self._label = label

    def emit(self, record: logging.LogRecord) -> None:
        note = json.dumps([self._label, record.getMessage(), vars(record).get("steps")])
        _note("progress", note, seeds.digest(self._label)[:16])


def progress_of_jobs() -> list[tuple[str, str, list[int] | None]]:
    """Returns each job's label and latest message, and the steps done and due if the message counts them."""
    return [tuple(json.loads(note)) for note in _notes("progress")]


def stop_model(name: str, cause: str) -> None:
    """Marks the model as stopped for this run, which tells its other shards to send no requests."""
    _note(f"stopped-{name}", cause)


def why_stopped(name: str) -> str | None:
    return next((cause or f"models.{name} was stopped." for cause in _notes(f"stopped-{name}")), None)


def note_error(message: str) -> None:
    """Saves a job's error to be shown at the end of the run, where Snakemake's own messages do not bury it."""
    _note("error", message)


def note_unfinished(message: str) -> None:
    """Saves an error after which the job writes its files all the same. The run goes on, and fails at its end."""
    log.error("Error: %s", message)
    _note("error", message)
    _note("unfinished", "")


def is_unfinished() -> bool:
    return bool(_notes("unfinished"))


def warn(message: str) -> None:
    """Logs a warning now, and saves it to be shown again at the end of the run."""
    log.warning("%s", message)
    _note("warning", message)


def warnings() -> list[str]:
    return _notes("warning")


def _listed(heading: str, kind: str) -> str:
    return f"\n{heading}:\n\n" + "\n\n".join(messages) + "\n" if (messages := _notes(kind)) else ""


def warnings_of_run() -> str:
    return _listed("Warnings", "warning")


def errors_of_run() -> str:
    """Returns the distinct errors that this run's jobs saved, under a heading, or "" if there are none."""
    return _listed("What went wrong", "error")
