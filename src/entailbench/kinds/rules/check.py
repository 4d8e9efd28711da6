"""What `entailbench check` says of a rule base or a policy: its size, and its lesser faults."""

from entailbench.core.funnel import Funnel
from entailbench.core.item import ALL
from entailbench.core.progress import log
from entailbench.english.phrases import counted, listed
from entailbench.kinds.rules.config import Settings
from entailbench.kinds.rules.policy.build import check_keys
from entailbench.kinds.rules.read import read_source
from entailbench.kinds.rules.stages import STAGES
from entailbench.kinds.stages.build import Build, spare_workspace
from entailbench.kinds.stages.posing import warn_of_what_is_left_out
from entailbench.logic.policy.faults import MOST_SHOWN, inspect
from entailbench.logic.policy.policy import Policy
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
        size = listed([counted(number, noun) for noun, number in sizes.items()])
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
