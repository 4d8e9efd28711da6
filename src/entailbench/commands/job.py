"""Runs one step of the workflow: a function in a package's `jobs` module, whose parameters are its options."""

import argparse
import atexit
import gc
import importlib
import inspect
import json
import logging
import typing
from collections.abc import Callable, Sequence
from pathlib import Path

from entailbench import runs
from entailbench.errors import UserError
from entailbench.progress import log

GC_THRESHOLDS = (200_000, 50, 1000)  # Jobs make millions of rows and few cycles, so scanning often is wasted.


def _options_of(name: str, function: Callable[..., None]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"entailbench job {name}", description=inspect.getdoc(function))
    parser.add_argument("--log", type=Path)
    parser.add_argument("--code", help="the version of the code; a change makes Snakemake run the job again")
    for parameter, kind in typing.get_type_hints(function).items():
        flag = "--" + parameter.replace("_", "-")
        if kind == list[Path]:
            parser.add_argument(flag, type=Path, nargs="*", required=True)
        elif parameter != "return":
            parser.add_argument(flag, type=kind if kind in (Path, int, float, str) else json.loads, required=True)
    return parser


def job(name: str, options: Sequence[str]) -> None:
    gc.set_threshold(*GC_THRESHOLDS)
    atexit.register(gc.freeze)  # Skips the last scan, as the process ends.
    package, _, step = name.rpartition(".")
    function = getattr(importlib.import_module(f"entailbench.{package}.jobs"), step)
    values = vars(_options_of(name, function).parse_args(options))
    del values["code"]
    log.setLevel(logging.INFO)
    label = ""
    if path := values.pop("log"):
        path.parent.mkdir(parents=True, exist_ok=True)
        log.addHandler(logging.FileHandler(path, "w", encoding="utf-8"))
        label = path.with_suffix("").as_posix().rpartition("logs/")[2]
        logging.getLogger().handlers[0].setFormatter(logging.Formatter(f"[{label.replace('%', '%%')}] %(message)s"))
    runs.end_with_run()
    try:
        function(**values)
    except UserError as error:
        if "/" in label:  # Each suite's logs have a folder.
            error.add_note(f"In suite {label.partition('/')[0]}: ")
        raise
