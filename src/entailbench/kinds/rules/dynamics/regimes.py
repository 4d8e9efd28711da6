"""Compares each regime's labels with what its equations do."""

from collections.abc import Iterator, Mapping

import pyarrow as pa
from pydantic import Field

from entailbench.core.errors import UserError
from entailbench.core.progress import log
from entailbench.kinds.rules.config import Settings
from entailbench.kinds.rules.dynamics.equations import evaluate, evaluate_parameters, system_of
from entailbench.kinds.rules.dynamics.lyapunov import CYCLE, OTHER, REST, Motion, motion_of
from entailbench.kinds.rules.read import read_source
from entailbench.kinds.stages.job import Job
from entailbench.logic.sat.rulebase import Case, RuleBase
from entailbench.results import tables
from entailbench.results.tables import FLOAT, TEXT, TEXTS, Row
from entailbench.validation.faults import checked
from entailbench.validation.sections import Amount, Count, Section

REGIMES = tables.schema(
    case=TEXT, start=pa.list_(FLOAT), exponent=FLOAT, error=FLOAT, motion=TEXT, confirmed=TEXTS, disputed=TEXTS
)
# Growth by a factor of e^10 over the run is exponential. Shear alone, as in a regular orbit, gives less than e^3.
CLEAR_GROWTH = 10


class Check(Section):
    starts: list[list[str]] = Field(min_length=1)
    time: Amount = 1000
    sites: Count = 1


def disagreements(known: Mapping[str, bool], motion: Motion, time: float) -> dict[str, bool]:
    """Maps each `known` label that the motion can test to whether the motion contradicts it."""
    grows, is_neutral = motion.exponent * time > CLEAR_GROWTH, abs(motion.exponent * time) <= CLEAR_GROWTH
    seen = {"PosLyap": grows}
    if grows:  # Rounding can trap a chaotic map on a cycle, and growth does not show that an orbit is bounded.
        seen |= {"FixedPointAttr": False, "Periodic": False, "QuasiPeriodic": False}
    else:
        seen |= {"Chaotic": False, "FixedPointAttr": motion.kind == REST, "Periodic": motion.kind == CYCLE}
        seen["QuasiPeriodic"] = is_neutral and motion.kind == OTHER
    return {label: known[label] != holds for label, holds in seen.items() if label in known}


def case_rows(base: RuleBase, case: Case) -> Iterator[Row]:
    """Runs the case's equations from each start in its `check`, and yields a row of `REGIMES` for each run."""
    entity = base.document.entities[case.entity]
    if not (entity.check or case.regime.check):
        yield {"case": case.id, "motion": "not checked", "confirmed": [], "disputed": []}
        return
    check = checked(Check, entity.check | case.regime.check, f"{case.id}: check")
    parameters = evaluate_parameters(entity.parameters | case.regime.parameters, case.id)
    system = system_of(entity.equations, parameters, check.sites, case.id)
    for texts in check.starts:
        start = [evaluate(text, parameters, case.id) for text in texts]
        if len(start) != system.size and (check.sites == 1 or not 0 < len(start) < system.size):
            raise UserError(f"{case.id}: a start needs {system.size} numbers, in the order of the equations.")
        start += start[-1:] * (system.size - len(start))
        try:
            motion = motion_of(system, start, check.time)
        except (ArithmeticError, ValueError, TypeError) as error:
            problem = f"the equations cannot be followed ({error})"
            raise UserError(f"{case.id}: {problem}. Change `starts` or `time`.") from None
        verdicts = disagreements(case.known, motion, check.time)
        log.info("%s: exponent %.4f ± %.4f, %s", case.id, motion.exponent, motion.error, motion.kind)
        yield {
            "case": case.id,
            "start": start,
            "exponent": motion.exponent,
            "error": motion.error,
            "motion": motion.kind,
            "confirmed": [label for label, is_disputed in verdicts.items() if not is_disputed],
            "disputed": [label for label, is_disputed in verdicts.items() if is_disputed],
        }


def check_regimes(base: RuleBase) -> list[Row]:
    """Runs every regime that has `check`, and raises UserError if one does not behave as it is labelled."""
    rows = [row for case in base.cases.values() for row in case_rows(base, case)]
    if wrong := [row for row in rows if row["disputed"]]:
        lines = [
            f"{row['case']}: exponent {row['exponent']:.4f} and motion '{row['motion']}' dispute "
            + ", ".join(row["disputed"])
            for row in wrong
        ]
        lines.append("Mend these labels, mark them `disputed`, or give `check` a longer `time`.")
        raise UserError("\n".join(lines))
    run = {row["case"] for row in rows if row.get("start")}
    log.info("%d regimes behave as labelled; %d have no `check`", len(run), len(base.cases) - len(run))
    return rows


def run_equations(job: Job) -> None:
    source, _ = read_source(job.sources(), job.suite(Settings))
    tables.write(job.output("table"), REGIMES, check_regimes(source) if isinstance(source, RuleBase) else [])
