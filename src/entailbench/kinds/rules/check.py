"""What `entailbench check` says of a rule base or a policy: its size, and its lesser faults."""

from collections.abc import Iterator

from entailbench.core.funnel import Funnel
from entailbench.core.item import ALL
from entailbench.core.progress import log
from entailbench.english.phrases import counted, listed, some_of
from entailbench.kinds.rules.config import Settings
from entailbench.kinds.rules.policy.build import check_keys
from entailbench.kinds.rules.read import read_source
from entailbench.kinds.rules.stages import STAGES
from entailbench.kinds.stages.build import Build, spare_workspace
from entailbench.kinds.stages.posing import warn_of_what_is_left_out
from entailbench.logic.policy.faults import inspect
from entailbench.logic.policy.inputs import value_text
from entailbench.logic.policy.policy import Policy
from entailbench.logic.policy.result_faults import MOST_SHOWN
from entailbench.logic.sat.rule_faults import faults_in
from entailbench.sources.files import SourceReader

TRIAL_QUESTIONS = 60  # So many are built, to raise any error that the build would.


def check(suite: Settings, sources: SourceReader) -> str:
    """Logs the lesser faults of the rules, and returns their size in words."""
    source, _ = read_source(sources.read(suite.source_files()), suite)
    if isinstance(source, Policy):
        check_keys(suite, Funnel())
        faults = [fault for own in inspect(source).values() for fault in own]
        sizes = {"input": len(source.inputs), "rule": len(source.rules), "outcome": len(source.outcomes)}
        sizes["result"] = len(source.results)
        size = "\n      ".join([listed([counted(n, noun) for noun, n in sizes.items() if n]), *_how_it_is_read(source)])
    else:
        faults, entities = list(faults_in(source)), source.document.entities
        size = f"{len(source.predicates):,} predicates, {len(source.rules):,} rules and {len(entities):,} entities"
    for fault in faults[:MOST_SHOWN]:
        log.warning("%s", fault)
    if faults[MOST_SHOWN:]:
        log.warning("%s", f"There are {len(faults) - MOST_SHOWN:,} more.")
    if suite.is_stepwise:
        warn_of_what_is_left_out(suite.answers)
    trial = suite.model_copy(update={"sample": min(suite.sample or TRIAL_QUESTIONS, TRIAL_QUESTIONS)})
    with spare_workspace() as workspace:
        Build(STAGES, "check", trial, 0, sources, workspace).try_part(ALL)
    return size


def _how_it_is_read(policy: Policy) -> Iterator[str]:
    """Yields how each table was read, and the values of each input that only a table declares."""
    yield from policy.tables.notes
    declared = {name for own in policy.document.valued.values() for name in own}
    inferred = {name: own for name, own in policy.inputs.items() if name in policy.types and name not in declared}
    if inferred:
        yield "Cases have these values. To change any, declare its name in a YAML file beside the table."
    for name, own in inferred.items():
        yield f"  {name}: {some_of(own.values, 12) if own.values else ' to '.join(map(value_text, own.ends))}"
