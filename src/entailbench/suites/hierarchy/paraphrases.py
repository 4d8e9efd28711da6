"""Question templates that models propose for a domain, and the test that they must pass."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

MOST_PER_PROPOSER, LONGEST = 10, 160
FEWEST_EDGES = 2
LEAST_MATCH = 0.9
# Answers by (template, edge, whether the edge was reversed). The built-in templates are named by their number.
Answers = Mapping[tuple[str, int, bool], bool | None]


def templates_in(reply: str) -> list[str]:
    """The lines that are one question about {X} and {Y}, as templates. "a {X}" will take the right article."""
    found = []
    for line in reply.splitlines():
        text = re.sub(r"^\W*\d+[.)]\s*|^[-*•]\s*", "", line.strip()).strip("`* ")
        if len(text) <= LONGEST and text.endswith("?") and sorted(re.findall(r"\{[^{}]*\}", text)) == ["{X}", "{Y}"]:
            text = re.sub(r"\ban? \{([XY])\}", lambda slot: f"${{an_{slot[1].lower()}}}", text.replace("$", "$$"))
            found.append(re.sub(r"\{([XY])\}", lambda slot: f"${{{slot[1].lower()}}}", text))
    return list(dict.fromkeys(found))[:MOST_PER_PROPOSER]


def accepted_by(answers: Answers, references: Sequence[str], candidates: Iterable[str]) -> set[str]:
    """The templates that one judge answers as it answers most of the built-in ones.

    Only edges count on which it says yes one way and no the other, so a judge with one answer accepts nothing.
    """
    votes: dict[tuple[int, bool], int] = defaultdict(int)
    for (template, edge, reverse), answer in answers.items():
        if template in references and answer is not None:
            votes[edge, reverse] += 1 if answer else -1
    edges = [edge for edge, reverse in list(votes) if not reverse and votes[edge, False] * votes[edge, True] < 0]
    trials = [(edge, reverse) for edge in edges for reverse in (False, True)]
    return {
        template
        for template in candidates
        if len(edges) >= FEWEST_EDGES
        and sum(answers.get((template, *trial)) == (votes[trial] > 0) for trial in trials) >= LEAST_MATCH * len(trials)
    }
