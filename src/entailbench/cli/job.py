"""Runs one step of the workflow. The rule's files and parameters come on standard input, as JSON."""

import atexit
import errno
import gc
import importlib
import json
import logging
import sys
from importlib.abc import MetaPathFinder
from pathlib import Path

import pyarrow as pa

from entailbench.core import runs
from entailbench.core.errors import UserError, writing
from entailbench.core.progress import job_label, log
from entailbench.steps.job import Job

GC_THRESHOLDS = (200_000, 50, 1000)  # Jobs make millions of rows and few cycles, so scanning often is wasted.


class _NoPandas(MetaPathFinder):
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _spare_pandas() -> None:
    """Keeps Arrow from importing pandas, which is half of a small job's time, until a DataFrame is asked for.

    Arrow imports pandas at its first conversion, to look for pandas types. If that import fails, it stops looking.
    """
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(finder)


def job(name: str, log_file: Path) -> None:
    gc.set_threshold(*GC_THRESHOLDS)
    atexit.register(gc.freeze)  # This skips the last scan, as the process ends.
    module, _, function = name.rpartition(".")
    step = getattr(importlib.import_module(f"entailbench.steps.{module}"), function)
    _spare_pandas()
    files, values = json.loads(sys.stdin.buffer.read())
    given = Job(files["input"], files["output"], files["values"] | values, files["threads"])
    log_file.parent.mkdir(parents=True, exist_ok=True)
    log.setLevel(logging.INFO)
    log.addHandler(logging.FileHandler(log_file, "w", encoding="utf-8"))
    label = job_label(log_file.as_posix())
    logging.getLogger().handlers[0].setFormatter(logging.Formatter(f"[{label.replace('%', '%%')}] %(message)s"))
    runs.end_with_run()
    try:
        step(given)
    except UserError as error:
        if "suite" in given.values:
            error.add_note(f"In suite {given['suite']}: ")
        raise
    except OSError as error:  # An error from writing to an open file does not name the file.
        if error.errno in (errno.ENOSPC, errno.EDQUOT) and not error.filename:
            with writing(", ".join(path for paths in given.output_files.values() for path in paths) or log_file):
                raise
        raise
