"""Lays the review queue out as `review.csv`, for the owner, and as `queue.parquet`, for the report."""

from collections.abc import Iterator, Mapping, Sequence

from entailbench.kinds.hierarchy.decisions import ACCEPTED
from entailbench.kinds.hierarchy.review import Entry
from entailbench.kinds.hierarchy.statements import ENTITY
from entailbench.logic.theories.hierarchy import SUBCONCEPT, Link
from entailbench.metrics.presentation import explorer_link
from entailbench.results import tables
from entailbench.results.tables import FLAG, FLOAT, INT, TEXT, TEXTS, Row

OPEN, FOLDED = "open", "folded"  # With ACCEPTED, the values of `state`.
MOST_LISTED = 50  # A spreadsheet's cell holds about 32,000 characters.
QUEUE = tables.schema(
    **dict.fromkeys(["suite", *Link._fields, "subject_label", "object_label", "verdict"], TEXT),
    **{"top": INT, "holds": FLAG, "deduced": FLAG, "disagreements": INT, "rate": FLOAT, "dissenters": TEXTS},
    **dict.fromkeys(["state", "fact", "place", "votes", "better_parent", "decision", "note", "replies"], TEXT),
    follows=TEXTS,
)


def _sentence(entry: Entry) -> str:
    item = entry.item
    if entry.fact.predicate == SUBCONCEPT:
        return f"{item['subject_label']} is under {item['object_label']}"
    return f"{item['subject_label']}, {item['predicate_label'] or 'property'}: {item['object_label']}"


def _follows(entry: Entry) -> list[str]:
    return [
        f"{_sentence(one)} (the source says {'yes' if one.item['holds'] else 'no'}; {one.rate:.0%} against)"
        for one in entry.follows
    ]


def _replies_link(entry: Entry) -> str:
    return explorer_link(entry.item["group_id"])


def _url(end: str) -> str:
    return end.replace(ENTITY, "https://www.wikidata.org/wiki/") if end.startswith("http") else ""


def review_sheet(queues: Mapping[str, Sequence[Entry]]) -> list[Sequence[object]]:
    """Returns the header and rows of `review.csv`. It has a row for each cause that the owner has not accepted."""
    voters = sorted({voter for queue in queues.values() for entry in queue for voter in entry.votes})
    header = ["suite", "rank", *Link._fields, "subject_label", "object_label", "graph_says", "links", "verdict"]
    header += ["dissenters", "disagreement_rate", "disagreement_share", "blame", "subject_url", "object_url"]
    header += [f"{voter}: {vote}" for voter in voters for vote in ("yes", "no")]
    rows: list[Sequence[object]] = [
        [*header, "place", "better_parent", "follows", "replies", "item_id", "decision", "note"]
    ]
    for suite, queue in queues.items():
        total = sum(entry.disagreements for entry in queue)
        for rank, entry in enumerate((entry for entry in queue if not entry.cause and entry.decision != ACCEPTED), 1):
            item, share = entry.item, sum(one.disagreements for one in (entry, *entry.follows)) / total
            row = [suite, rank, *entry.fact, item["subject_label"], item["object_label"]]
            row += ["yes" if item["holds"] else "no", " ".join(item["links"]), entry.verdict]
            row += [", ".join(entry.dissenters), round(entry.rate, 4), round(share, 6)]
            row += ["; ".join(f"{a} > {b}" for a, b in entry.blame), _url(entry.fact.subject), _url(entry.fact.object)]
            row += [count for voter in voters for count in entry.votes.get(voter, ("", ""))]
            follows = _follows(entry)
            more = [f"and {len(follows) - MOST_LISTED} more"] if follows[MOST_LISTED:] else []
            row += [entry.place, entry.better_parent, "; ".join(follows[:MOST_LISTED] + more)]
            rows.append([*row, f"report.html{_replies_link(entry)}", item["item_id"], entry.decision, entry.note])
    return rows


def queue_rows(suite: str, queue: Sequence[Entry], top: int) -> Iterator[Row]:
    """Yields the suite's rows of `queue.parquet`, one for each fact with any vote against the source."""
    for entry in queue:
        state = ACCEPTED if (entry.cause or entry).decision == ACCEPTED else FOLDED if entry.cause else OPEN
        row = {"suite": suite, "top": top, **entry.fact._asdict(), "deduced": len(entry.item["links"]) > 1}
        row |= {"state": state, "fact": _sentence(entry), "follows": _follows(entry), "replies": _replies_link(entry)}
        row["votes"] = "; ".join(f"{voter}: {yes} yes, {no} no" for voter, (yes, no) in entry.votes.items())
        row |= {name: entry.item[name] for name in ("subject_label", "object_label", "holds")}
        own = ("disagreements", "rate", "verdict", "dissenters", "place", "better_parent", "decision", "note")
        yield row | {name: getattr(entry, name) for name in own}
