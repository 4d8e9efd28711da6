"""Finds, for each model and rule, the misreading that best explains the model's wrong answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import sqrt

from entailbench.kinds.rules.config import CLOSED
from entailbench.kinds.rules.policy.problems import AS_IF
from entailbench.metrics.limits import GOOD_FIT
from entailbench.results import tables
from entailbench.results.tables import FLAG, FLOAT, INT, TEXT, Row

ITEM_FIELDS = ["item_id", "gold", "case", "varied", "predicate", "rule_ids", "misreadings", "misread_answers", "slices"]
# A row is about a `slice`, such as "rule=in-time". `exposing` counts the replies that its misreading would get wrong.
SUSPECTS = tables.schema(
    suite=TEXT,
    model=TEXT,
    mode=TEXT,
    slice=TEXT,
    misreading=TEXT,
    fit=FLOAT,
    exposing=INT,
    failed=INT,
    errors=INT,
    is_disputed=FLAG,
    item_id=TEXT,
    case=TEXT,
    outcome=TEXT,
    gold=TEXT,
)
WITHOUT_ANSWER = 0.95
_SORTS = ("rule=", "exception=", "threshold=")


def suspects(items: Iterable[Row], scores: Iterable[Row]) -> Iterator[Row]:
    """Yields a row of SUSPECTS for each slice in which a model has an error. Only answers to a shown policy count."""
    known, runs = {item["item_id"]: item for item in items}, defaultdict(list)
    for score in (score for score in scores if score["answer"] and score["setting"] != CLOSED):
        runs[score["suite"], score["model"], score["mode"]].append(
            known[score["item_id"]]
            | {
                "is_wrong": set(score["answer"]) != set(known[score["item_id"]]["gold"]),
                "said": ", ".join(sorted(score["answer"])),
            }
        )
    for (suite, model, mode), replies in runs.items():
        yield from ({"suite": suite, "model": model, "mode": mode} | row for row in _of_one_run(replies))


def _explained_by(reply: Row) -> dict[str, float]:
    """Returns the misreadings that would give this wrong answer. One that would give no answer fits a little less."""
    answers = zip(reply["misreadings"], reply["misread_answers"], strict=True)
    is_label = reply["gold"][0] in ("true", "false")
    return {one: 1 if said else WITHOUT_ANSWER for one, said in answers if is_label or said in ("", reply["said"])}


def _of_one_run(replies: Sequence[Row]) -> Iterator[Row]:
    errors: list[Row] = [reply | {"misreadings": _explained_by(reply)} for reply in replies if reply["is_wrong"]]
    exposing, failed = (Counter[str](one for reply in own for one in reply["misreadings"]) for own in (replies, errors))
    weights: dict[str, float] = defaultdict(float)
    for one, weight in (pair for reply in errors for pair in reply["misreadings"].items()):
        weights[one] += weight
    asked_by_gold, failed_by_gold = (Counter(reply["gold"][0] for reply in own) for own in (replies, errors))
    # Ochiai's coefficient is 1 if the model errs on all of the misreading's questions, and on no others.
    fits = {one: count / sqrt(exposing[one] * len(errors)) for one, count in weights.items()}
    by_slice = defaultdict(list)
    for reply in errors:
        likely = (one for one in reply["misreadings"] if fits[one] >= GOOD_FIT)
        names = [*reply["slices"], *(f"rule={one.rpartition(AS_IF)[0]}" for one in likely)]
        for name in dict.fromkeys(name for name in names if name.startswith(_SORTS)):
            by_slice[name].append(reply)
    for name, own in by_slice.items():
        start = name.removeprefix("rule=") + AS_IF
        options = [(one, reply) for reply in own for one in reply["misreadings"] if one.startswith(start)]
        best, example = max(options, key=lambda pair: fits[pair[0]], default=("", own[0]))
        gold = example["gold"][0]
        elsewhere = max(0, failed_by_gold[gold] - failed[best]) / max(1, asked_by_gold[gold] - exposing[best])
        rate = failed[best] / max(1, exposing[best])
        yield {
            "slice": name,
            "misreading": best.removeprefix(start) or None,
            "fit": fits.get(best, 0.0),
            "exposing": exposing[best],
            "failed": failed[best],
            "errors": len(errors),
            # A model that gives one answer to everything disputes nothing.
            "is_disputed": failed[best] > 1 and rate > 0.5 and rate > 2 * elsewhere,
            "item_id": example["item_id"],
            "case": example["case"],
            "outcome": example["predicate"],
            "gold": ", ".join(example["gold"]),
        }
