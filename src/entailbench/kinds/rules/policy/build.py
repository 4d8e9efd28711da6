"""Builds the one part of a rules suite whose source is a policy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import networkx

from entailbench.core.errors import NoItems, UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import ALL, PROOF, TERNARY
from entailbench.core.part import Part
from entailbench.core.splits import Splits
from entailbench.kinds.rules.config import CLOSED, DECISION, PAPER_FAMILIES, Settings
from entailbench.kinds.rules.policy.groups import Group, GroupSampler
from entailbench.kinds.rules.policy.items import PolicyItem, PolicyWriter
from entailbench.kinds.rules.policy.misreadings import exposed_by
from entailbench.logic.policy.faults import MOST_SHOWN, inspect
from entailbench.logic.policy.policy import Policy
from entailbench.wording.templates import Templates


def check_keys(suite: Settings, counts: Funnel) -> None:
    if suite.answers == PROOF:
        raise UserError("A policy's questions ask for a decision, and not a proof. Set `answers` to binary or ternary.")
    if suite.families not in (PAPER_FAMILIES, [DECISION]):
        raise UserError(f"A rule base with `outcomes` has only the family {DECISION}. Set `families: [{DECISION}]`.")
    if CLOSED in suite.settings_for(is_policy=True):
        counts.warn("settings that hide the policy, which a model can know only if it is public", [CLOSED])
    if suite.text:
        counts.warn("texts that stand in for the rules, and are not proved to match them", [str(suite.text)])


def build_part(
    policy: Policy, text: str | None, name: str, suite: Settings, seed: int, templates: Templates, counts: Funnel
) -> Part:
    check_keys(suite, counts)
    counts.count("rules", len(policy.rules))
    counts.count("inputs", len(policy.inputs))
    counts.count("outcomes", len(policy.outcomes))
    lesser_faults = inspect(policy)
    for sort, faults in lesser_faults.items():
        counts.warn(sort, faults)
    sampler, splits = GroupSampler(policy, suite.answers == TERNARY, seed), Splits(suite.splits, seed)
    if not (groups := list(_by_split(sampler.groups(suite.sample), splits))):
        causes = [fault for own in lesser_faults.values() for fault in own][:MOST_SHOWN]
        fix = "Add a rule that one input can decide. If an `exclusive` list lacks the ordinary case, add that to it."
        is_too_few = suite.sample and suite.sample < 3 and not sampler.idle
        raise NoItems(
            " ".join(["The policy yields no question.", *(["Raise `sample`."] if is_too_few else causes or [fix])])
        )
    asked = [(case, group.outcome) for group, _ in groups for case in group.cases]
    exposed = iter(exposed_by(policy, [(case.whole, outcome) for case, outcome in asked]))
    writers = {split: PolicyWriter(policy, text, name, suite, seed, split, templates) for split in splits.names}
    items, matches = list[PolicyItem](), _matches([group for group, _ in groups])
    for group, split in groups:
        own = [next(exposed) for _ in group.cases]
        own = [[] if case.gold is None else found for case, found in zip(group.cases, own, strict=True)]
        match = f"{name}/{ALL}/{matches[group.key]}"
        items += (replace(item, concept_id=match, match_id=match) for item in writers[split].items(group, own))
    settings = suite.settings_for(is_policy=True)
    items = sorted(splits.counted(items, counts), key=lambda item: settings.index(item.setting))
    counts.count("conditions, exceptions and thresholds that decide some question", len(sampler.covered))
    counts.warn("conditions that no change of one input lets decide a case", sorted({one.name for one in sampler.idle}))
    waiting = set(sampler.targets) - sampler.covered - set(sampler.idle)
    counts.warn("conditions that `sample` has no room for", sorted({target.name for target in waiting}))
    uneven = [group.pair.target.name for group, _ in groups if len({len(asked.case) for asked in group.cases}) > 1]
    counts.warn("groups in which one case has more facts than the others, as its answer needs them all", uneven)
    counts.count(f"{DECISION} questions", len(asked))
    counts.count("items, all certified", len(items))
    if suite.sample and suite.sample - len(asked) >= len(groups[0][0].cases):
        counts.warn("questions short of `sample`, as the policy has few more", [], suite.sample - len(asked))
    return Part(
        ALL, items, dict.fromkeys(one for writer in writers.values() for one in writer.names()), counts, PolicyItem
    )


def _matches(groups: Sequence[Group]) -> dict[str, str]:
    """Maps each group's key to one that is shared by the groups which ask the same question, as a table's rows do.

    Those are not independent in the intervals, and a guesser must not be tested on one if it was trained on another.
    """
    graph = networkx.Graph((group.key, (group.outcome, repr(asked.case))) for group in groups for asked in group.cases)
    components = ([node for node in own if isinstance(node, str)] for own in networkx.connected_components(graph))
    return {key: first for keys in components for first in [min(keys)] for key in keys}


def _by_split(groups: Iterator[Group], splits: Splits) -> Iterator[tuple[Group, str | None]]:
    """Gives a group the split of any case that it shares with an earlier one. If those differ, it is passed over."""
    known: dict[str, str | None] = {}
    for group in groups:
        cases = [repr(asked.case) for asked in group.cases] if splits else []
        found = {known[case] for case in cases if case in known} or {splits.of(group.key)}
        if len(found) == 1:
            known |= dict.fromkeys(cases, split := found.pop())
            yield group, split
