"""The `entailbench` command."""

import argparse
import importlib
import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from entailbench.core import runs
from entailbench.core.errors import UserError
from entailbench.core.progress import log, tolerate_any_locale

_TARGETS = ("items", "audit", "plan", "export")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("entailbench", description="Benchmarks whose every answer is proved.")
    parser.add_argument("--version", action="version", version=version("entailbench"))
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    init = command("init", "write a new project, in which `snakemake` runs")
    init.add_argument("folder", type=Path)
    init.add_argument("--source", type=Path, help="your own ontology, taxonomy, rule base or table of rules")
    init.add_argument(
        "--kind", help="the kind of suite, such as ontology, hierarchy or rules, if it is guessed wrongly"
    )
    command("run", "run Snakemake with the arguments that follow, and show only progress and findings")
    check = command("check", "say what is wrong with the config, sources, Java or keys; no network is used")
    check.add_argument("--configfile", type=Path, nargs="+", default=[], help="in place of config/config.yaml")
    show = command("show", "print an item with its proof and every model's reply")
    show.add_argument("item_id")
    show.add_argument("--results", type=Path, default=Path("results"), help="the folder of a run's results")
    compare = command("compare", "say how two runs' items differ, and test their models on those that are the same")
    compare.add_argument("first", type=Path, metavar="A", help="a results folder, or the project that holds it")
    compare.add_argument("second", type=Path, metavar="B", help="another")
    gate = command("gate", "exit 0 if a model's results meet a bar, 1 if they do not, and 2 if that cannot be told")
    gate.add_argument("--model", required=True, metavar="NAME")
    gate.add_argument("--min-accuracy", type=float, metavar="X", help="the least accuracy, from 0 to 1")
    gate.add_argument("--against", type=Path, metavar="RESULTS", help="an earlier run, from which nothing may fall")
    gate.add_argument("--junit", type=Path, metavar="FILE", help="where to write the result for each rule")
    gate.add_argument("--results", type=Path, default=Path("results"), help="the folder of this run's results")
    gate.add_argument("--suite", action="append", default=[], help="a suite to judge; by default, all")
    job = command("job", "run one step of the workflow (only Snakemake calls this)")
    job.add_argument("name", help="the module under entailbench.steps and its function, such as ontology.read.read")
    job.add_argument("log_file", type=Path)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    first, *rest = (sys.argv[1:] if arguments is None else arguments) or [""]
    if first in _TARGETS:
        print(f"Error: that is done by the workflow. Run `snakemake {first}`.", file=sys.stderr)
        return 2
    if first == "run":  # Its arguments are Snakemake's.
        from entailbench.cli.run import run

        return run(rest)
    given = vars(_parser().parse_args(arguments))
    logging.basicConfig(format="%(message)s")
    tolerate_any_locale()
    name = given.pop("command")
    try:
        code: int | None = getattr(importlib.import_module(f"entailbench.cli.{name}"), name)(**given)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (UserError, OSError) as error:
        log.error("Error: %s", error)
        runs.note_error("".join([*getattr(error, "__notes__", []), str(error)]))
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        log.exception("This is a fault in entailbench. Please report it, with this log.")
        runs.note_error(
            f"A fault in entailbench ({type(error).__name__}). Please report it, with {given.get('log_file')}."
        )
        return 2 if name == "gate" else 1
    return code or 0
