"""Chooses, round by round, the groups that tell most about a model's breaking level.

The choices depend on nothing but the items and the replies so far. So a run that starts again makes the same ones, and
finds their replies in the store.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from entailbench.core import seeds
from entailbench.core.item import SET, Item
from entailbench.metrics.breaking import Fit, Tally, success

NARROW, BOUNDED = "the interval is narrow enough", "it lies outside the levels"
NO_ITEMS = "the useful items ran out, so raise `sample`"
NO_BUDGET, LIMIT = "the budget ran out", "it reached its `limit`"
FEWEST_PER_ROUND, GROWTH = 2, 0.2  # A round has at least this many groups, or up to this share of those asked so far.
FEWEST_GROUPS = 8  # Fewer cannot show how much a group's replies go together.
LEAST_GAIN = 0.1  # A level that would tell less than this share of what the best one would is not asked.
Scores = Mapping[str, Sequence[float | None]]  # By item id. A reply that is left out has None.


class Search:
    """The search in one skill. `stop` says why it has ended."""

    def __init__(self, items: Iterable[Item], width: float, seed: int) -> None:
        self.groups: dict[str, list[Item]] = defaultdict(list)
        for item in items:
            self.groups[item.group_id].append(item)
        self.unasked: dict[int, list[str]] = defaultdict(list)
        for group in sorted(self.groups, key=lambda group: seeds.digest("rounds", seed, group)):
            self.unasked[self.groups[group][0].level or 0].append(group)
        self._chance, self._width = next(iter(self.groups.values()))[0].chance or 0.0, width
        self.tallies: list[Tally] = []
        self.stop: str | None = None

    def fit(self) -> Fit:
        return Fit(self.unasked, self._chance, self.tallies)

    def next_round(self) -> list[str]:
        """Returns the groups to ask now, or sets `stop` and returns none."""
        (_, low, high), gains = (fit := self.fit()).estimate(), fit.gains()
        first, last, least = min(gains), max(gains), LEAST_GAIN * max(gains.values())
        if len(self.tallies) >= FEWEST_GROUPS and min(high, last) - max(low, first) <= self._width:
            if low >= last or high <= first:
                self.stop = BOUNDED
            elif high - low <= self._width:
                self.stop = NARROW
        # An interval narrows as the root of the replies. Near the end, a round is half of what still seems needed.
        growth = min(GROWTH, (((high - low) / self._width) ** 2 - 1) / 2)
        chosen, size = list[str](), max(FEWEST_PER_ROUND, growth * len(self.tallies))
        while not self.stop and len(chosen) < size:
            if not (open_levels := [level for level, gain in gains.items() if self.unasked[level] and gain >= least]):
                self.stop = None if chosen else NO_ITEMS
                break
            chosen.append(self.unasked[level := max(open_levels, key=gains.__getitem__)].pop())
            gains[level] *= 0.6 ** (1 / size)  # This spreads a round over the levels that are nearly as good.
        return chosen

    def record(self, group: str, scores: Scores) -> None:
        """Takes the scores of a group's replies. A group that lacks one tells nothing."""
        items = self.groups[group]
        own = [(score, item.answer_type == SET) for item in items for score in scores[item.item_id]]
        wins = [success(score, is_set) for score, is_set in own if score is not None]
        if len(wins) == len(own):
            self.tallies.append(Tally(items[0].level or 0, len(wins), sum(wins)))


Ask = Callable[[Sequence[Item]], Scores | None]


def search_in_rounds(items: Sequence[Item], ask: Ask, width: float, seed: int, limit: int | None) -> dict[str, Search]:
    """Searches all the skills together, and returns each one's search.

    `ask` gives the scores of some items' replies, by item id. If it gives None, the searches are left unfinished.
    """
    skills = dict.fromkeys(item.family for item in items)
    searches = {skill: Search((item for item in items if item.family == skill), width, seed) for skill in skills}
    room = limit or len(items)
    while True:
        chosen = []
        for search in (search for search in searches.values() if not search.stop):
            for group in search.next_round():
                if len(search.groups[group]) > room:
                    search.stop = LIMIT
                    break
                room -= len(search.groups[group])
                chosen.append((search, group))
        if not chosen or (scores := ask([item for search, group in chosen for item in search.groups[group]])) is None:
            return searches
        for search, group in chosen:
            search.record(group, scores)
