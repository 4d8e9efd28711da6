"""Runs one job of the workflow. The rule's files and parameters come on standard input, as JSON."""

import atexit
import errno
import gc
import importlib
import json
import logging
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from importlib.abc import MetaPathFinder
from pathlib import Path
from typing import Any

import pyarrow as pa

from entailbench.core import runs
from entailbench.core.errors import UserError, writing
from entailbench.core.progress import job_label, log
from entailbench.kinds.stages.job import STORE, Job, stage_function
from entailbench.results.parts import write_part
from entailbench.sources.files import SourceReader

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


def _step_or_stage(name: str) -> Callable[[Job], Any]:
    package, _, rest = name.partition(".")
    if package == "kinds":
        return stage_function(rest)
    module, _, function = rest.rpartition(".")
    step: Callable[[Job], Any] = getattr(importlib.import_module(f"entailbench.steps.{module}"), function)
    return step


def run_job(name: str, files: Mapping[str, Any], values: Mapping[str, Any]) -> None:
    """Calls the step or stage of this dotted name. A part that it returns is posed and written."""
    step = _step_or_stage(name)
    _spare_pandas()
    values = {**files["values"], **values}
    reader = SourceReader(values.get("source_dirs", ()), STORE, may_write=True)
    given = Job(files["input"], files["output"], values, files["threads"], reader)
    try:
        with closing(given.reasoners):
            result = step(given)
            if result:
                from entailbench.kinds.stages.posing import posed

                write_part(given.output("item_table"), given["suite"], posed(result, given))
    except UserError as error:
        if "suite" in values:
            error.add_note(f"In suite {given['suite']}: ")
        raise
    except OSError as error:  # An error from writing to an open file does not name the file.
        if error.errno in (errno.ENOSPC, errno.EDQUOT) and not error.filename:
            with writing(", ".join(path for paths in given.output_files.values() for path in paths) or "The log"):
                raise
        raise


def job(name: str, log_file: Path) -> None:
    gc.set_threshold(*GC_THRESHOLDS)
    atexit.register(gc.freeze)  # This skips the last scan, as the process ends.
    files, values = json.loads(sys.stdin.buffer.read())
    log_file.parent.mkdir(parents=True, exist_ok=True)
    log.setLevel(logging.INFO)
    log.addHandler(logging.FileHandler(log_file, "w", encoding="utf-8"))
    label = job_label(log_file.as_posix())
    logging.getLogger().handlers[0].setFormatter(logging.Formatter(f"[{label.replace('%', '%%')}] %(message)s"))
    if runs.is_quiet():
        log.addHandler(runs.ProgressNotes(label))
    runs.end_with_run()
    run_job(name, files, values)
