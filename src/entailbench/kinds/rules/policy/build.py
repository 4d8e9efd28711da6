"""Draws the problems of a rules suite whose source is a policy."""

from collections import Counter
from collections.abc import Iterator, Sequence

import networkx

from entailbench.core.errors import NoItems, UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import ALL, DECISION, INQUIRY
from entailbench.core.splits import Splits
from entailbench.kinds.rules.config import CLOSED, PAPER_FAMILIES, Settings
from entailbench.kinds.rules.policy.exposure import exposed_by
from entailbench.kinds.rules.policy.groups import CaseGroup, GroupSampler
from entailbench.kinds.rules.policy.inquiries import InquiryMaker
from entailbench.kinds.rules.policy.problems import PolicyItem, PolicyProblems, options_of
from entailbench.kinds.stages.problems import Problems, Worded
from entailbench.logic.policy.faults import inspect
from entailbench.logic.policy.policy import Policy
from entailbench.logic.policy.result_faults import MOST_SHOWN

_LACKS = {"statements": "it needs numbered statements, and a policy has none. Set it to binary or ternary."}


def check_keys(suite: Settings, counts: Funnel) -> None:
    if suite.families != PAPER_FAMILIES and not set(suite.families) <= {DECISION, INQUIRY}:
        raise UserError(f"A policy has only the families {DECISION} and {INQUIRY}. Set `families: [{DECISION}]`.")
    if CLOSED in suite.settings_for(is_policy=True):
        counts.warn("settings that hide the policy, which a model can know only if it is public", [CLOSED])
    if suite.text:
        counts.warn("texts that stand in for the rules, and are not proved to match them", [str(suite.text)])


def draw_problems(policy: Policy, text: str | None, name: str, suite: Settings, seed: int) -> Problems:
    counts = Funnel()
    check_keys(suite, counts)
    counts.count("rules", len(policy.rules))
    counts.count("inputs", len(policy.inputs))
    counts.count("outcomes", len(policy.outcomes))
    if policy.results:
        counts.note("results", policy.tables.notes, len(policy.results))
    lesser_faults = inspect(policy)
    for sort, faults in lesser_faults.items():
        counts.warn(sort, faults)
    sampler, splits = (
        GroupSampler(policy, suite.is_ternary and suite.families != [INQUIRY], seed),
        Splits(suite.splits, seed),
    )
    groups = list(_by_split(sampler.groups(suite.sample), splits))
    if not groups:
        causes = [fault for own in lesser_faults.values() for fault in own][:MOST_SHOWN]
        fix = "Add a rule that one input can decide. If an `exclusive` list lacks the ordinary case, add that to it."
        causes += sorted({f"In {target.name}, {why}." for target, why in sampler.unaskable.items()})[:MOST_SHOWN]
        is_too_few = suite.sample and suite.sample < 3 and not sampler.idle
        raise NoItems(
            " ".join(["The policy yields no question.", *(["Raise `sample`."] if is_too_few else causes or [fix])])
        )
    asked = [(case, group.outcome) for group, _ in groups for case in group.cases]
    exposed = iter(exposed_by(policy, [(case.whole, outcome) for case, outcome in asked]))
    makers = {split: PolicyProblems(policy, text, name, suite, seed, split) for split in splits.names}
    worded, matches = list[Worded](), _matches([group for group, _ in groups])
    inquirer = InquiryMaker(policy, seed) if INQUIRY in suite.families else None
    options = options_of(policy, [group for group, _ in groups])
    for group, split in groups:
        own = [found if case.is_decided else [] for case, found in zip(group.cases, exposed, strict=False)]
        about = group, own, f"{name}/{ALL}/{matches[group.key]}", options.get(group.outcome, [])
        worded += makers[split].worded(*about) if suite.families != [INQUIRY] else ()
        worded += makers[split].inquiring(*about, list(inquirer.inquiries(group))) if inquirer else ()
    settings = suite.settings_for(is_policy=True)
    worded.sort(key=lambda pair: settings.index(pair[1].name))
    _count_targets(sampler, counts)
    uneven = [group.pair.target.name for group, _ in groups if len({len(asked.case) for asked in group.cases}) > 1]
    counts.warn("groups in which one case has more facts than the others, as its answer needs them all", uneven)
    for family, questions in Counter({one.question_id: one.family for one, _ in worded}.values()).items():
        counts.count(f"{family} questions", questions)
    counts.count("items, all certified", len(worded))
    if suite.sample and suite.sample - len(asked) >= len(groups[0][0].cases):
        counts.warn("questions short of `sample`, as the policy has few more", [], suite.sample - len(asked))
    names = dict.fromkeys(one for maker in makers.values() for one in maker.names())
    lacks = _LACKS | (
        {} if policy.results else {"candidates": "the policy has no `results` to choose among; use binary"}
    )
    return Problems(ALL, worded, names, counts, PolicyItem, lacks)


def _count_targets(sampler: GroupSampler, counts: Funnel) -> None:
    covered, idle = ({target.name for target in own} for own in (sampler.covered, sampler.idle))
    required = {target.name for target in sampler.targets if not target.is_optional} - covered
    unaskable = {target.name: why for target, why in sampler.unaskable.items() if target.name in required}
    counts.count("conditions, exceptions and thresholds that decide some question", len(covered))
    counts.warn("conditions that no change of one input lets decide a case", sorted(idle & required))
    counts.warn("conditions that cannot be asked", sorted(f"{name}, as {why}" for name, why in unaskable.items()))
    counts.warn("conditions that `sample` has no room for", sorted(required - idle - unaskable.keys()))


def _matches(groups: Sequence[CaseGroup]) -> dict[str, str]:
    """Maps each group's key to one that is shared by the groups which ask the same question, as a table's rows do.

    Those are not independent in the intervals, and a guesser must not be tested on one if it was trained on another.
    """
    graph = networkx.Graph((group.key, (group.outcome, repr(asked.case))) for group in groups for asked in group.cases)
    components = ([node for node in own if isinstance(node, str)] for own in networkx.connected_components(graph))
    return {key: first for keys in components for first in [min(keys)] for key in keys}


def _by_split(groups: Iterator[CaseGroup], splits: Splits) -> Iterator[tuple[CaseGroup, str | None]]:
    """Gives a group the split of any case that it shares with an earlier one. If those differ, it is passed over."""
    known: dict[str, str | None] = {}
    for group in groups:
        cases = [repr(asked.case) for asked in group.cases] if splits else []
        found = {known[case] for case in cases if case in known} or {splits.of(group.key)}
        if len(found) == 1:
            split = found.pop()
            known |= dict.fromkeys(cases, split)
            yield group, split
