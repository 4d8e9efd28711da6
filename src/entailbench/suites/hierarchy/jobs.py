"""The workflow steps of a hierarchy suite, in order."""

import json
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

from entailbench import seeds, tables
from entailbench.errors import UserError
from entailbench.parsing.fields import without_thinking
from entailbench.parsing.parse import parse_reply
from entailbench.progress import log
from entailbench.suites.funnel import Funnel
from entailbench.suites.hierarchy import paraphrases
from entailbench.suites.hierarchy.clusters import SUBCONCEPT, Fact, draw_clusters, held_out_edges
from entailbench.suites.hierarchy.config import Settings
from entailbench.suites.hierarchy.hierarchy import Hierarchy
from entailbench.suites.hierarchy.items import ITEMS, item_rows
from entailbench.suites.hierarchy.rdf_files import read_rdf
from entailbench.suites.hierarchy.source import Source
from entailbench.suites.hierarchy.table_files import read_table
from entailbench.suites.hierarchy.wording import BUILT_IN, Wording
from entailbench.suites.yes_no import ANSWERS
from entailbench.tables import FLAG, TEXT, TEXTS, Row
from entailbench.templates import Templates

TEMPLATES = tables.schema(template=TEXT, accepted_by=TEXTS, kept=FLAG)
TABLES = re.compile(r"\.(csv|tsv|tab|txt|xlsx?)$", re.I)
MOST_MISSED_FACTS = 30
EXAMPLES = 5


def pull(settings: dict[str, Any], snapshots: Path, out: Path) -> None:
    """Query the endpoint, unless the store has a snapshot of this request."""
    from entailbench.suites.hierarchy import sparql

    suite = Settings.model_validate(settings)
    kept = snapshots / f"{suite.top}-{seeds.digest(sparql.request_of(suite))[:16]}.parquet"
    if not kept.exists():
        source, partial = sparql.pull(suite), kept.with_suffix(f".{os.getpid()}.part")
        Hierarchy(source, suite, 0, Funnel(quiet=True))  # An answer that is of no use is not kept.
        source.save(partial)
        partial.replace(kept)
    log.info("Using the snapshot %s. To pull again, give `refresh` a new value.", kept)
    shutil.copyfile(kept, out)


@tables.without_frames
def read(sources: Path, settings: dict[str, Any], out: Path) -> None:
    """Parse RDF files and tables into one set of statements."""
    source_of(tables.read(sources), Settings.model_validate(settings)).save(out)


def source_of(files: Sequence[Row], suite: Settings) -> Source:
    source = Source()
    for name, content in ((row["name"], row["content"]) for row in files):
        if content.startswith(b"PK") or TABLES.search(name):
            read_table(name, content, suite, source)
        else:
            read_rdf(name, content, suite.language, suite.property, source)
    if suite.property and "property" not in source.notes:
        raise UserError(
            f"`property` names {suite.property}, which the source does not use. Give its IRI or local name."
        )
    return source


def hierarchy_of(source: Source, suite: Settings, seed: int, counts: Funnel) -> Hierarchy:
    hierarchy = Hierarchy(source, suite, seed, counts)
    if hierarchy.values and not hierarchy.property_label:
        raise UserError(f"The source has no label for {hierarchy.property}. Give one as `property_label`.")
    if not hierarchy.names:
        raise UserError("No concept has a name. Check `language`, or give a table a column of names.")
    if "date" in source.notes:
        counts.count(f"edges in the snapshot of {source.notes['date']}", len(source.edges))
    return hierarchy


def _load(statements: Path, settings: dict[str, Any], seed: int, counts: Funnel | None = None) -> Hierarchy:
    return hierarchy_of(Source.load(statements), Settings.model_validate(settings), seed, counts or Funnel(quiet=True))


@tables.without_frames
def propose(statements: Path, wording: Path, settings: dict[str, Any], seed: int, out: Path) -> None:
    """Word the request for templates (the paper's step 3)."""
    hierarchy = _load(statements, settings, seed)
    examples = [f"X = {hierarchy.names[a]}, Y = {hierarchy.names[b]}" for a, b in held_out_edges(hierarchy, seed)]
    text = Templates(wording).fill(
        "propose", domain=hierarchy.domain or "these", examples="\n".join(examples[:EXAMPLES])
    )
    tables.write(out, tables.ASIDES, [{"item_id": "templates", "prompt": text, "answer_type": "text", "spellings": []}])


@tables.without_frames
def instantiate(
    statements: Path, wording: Path, proposals: list[Path], settings: dict[str, Any], seed: int, out: Path
) -> None:
    """Put held-out edges, both ways round, into each proposed template and three built-in ones (step 4)."""
    hierarchy, templates = _load(statements, settings, seed), Templates(wording)
    replies = (row["text"] for path in proposals for row in tables.read(path, ["text"]))
    proposed = dict.fromkeys(text for reply in replies for text in paraphrases.templates_in(without_thinking(reply)))
    words, rows = Wording(hierarchy, templates), []
    for number, (a, b) in enumerate(held_out_edges(hierarchy, seed) if proposed else ()):
        for reverse, fact in ((False, Fact(a, SUBCONCEPT, b)), (True, Fact(b, SUBCONCEPT, a))):
            questions = {str(n): question for n, question in enumerate(words.questions(fact, BUILT_IN)[:3])}
            questions |= {text: Template(text).substitute(words.slots(fact)) for text in proposed}
            rows += [words.prompts(json.dumps([key, number, reverse]), q) | ANSWERS for key, q in questions.items()]
    tables.write(out, tables.ASIDES, rows)


@tables.without_frames
def judge(replies: list[Path], agreement: float, out: Path) -> None:
    """Keep the templates that enough judges treat like the built-in ones (step 5)."""
    accepted: dict[str, list[str]] = {}
    for path in replies:
        rows = tables.read(path)
        read_as = (parse_reply(row["text"], "boolean").answer if row["status"] == "ok" else None for row in rows)
        answers = {
            tuple(json.loads(row["item_id"])): answer == ["true"] if answer else None
            for row, answer in zip(rows, read_as, strict=True)
        }
        names = list(dict.fromkeys(key[0] for key in answers))
        references = [name for name in names if name.isdecimal()]
        accepted = {name: accepted.get(name, []) for name in names if name not in references}
        for name in paraphrases.accepted_by(answers, references, accepted):
            accepted[name].append(rows[0]["model"])
    verdicts = (
        {"template": t, "accepted_by": by, "kept": len(by) >= agreement * len(replies)} for t, by in accepted.items()
    )
    tables.write(out, TEMPLATES, verdicts)


@tables.without_frames
def build(
    statements: Path,
    wording: Path,
    judged: list[Path],
    settings: dict[str, Any],
    suite: str,
    seed: int,
    items: Path,
    prompts: Path,
    names: Path,
    funnel: Path,
) -> None:
    """Draw the clusters, prove their answers, and word them."""
    chosen, counts = Settings.model_validate(settings), Funnel()
    hierarchy = _load(statements, settings, seed, counts)
    verdicts = [row for path in judged for row in tables.read(path)]
    words = Wording(hierarchy, Templates(wording), kept := [row["template"] for row in verdicts if row["kept"]])
    if judged:
        counts.count("templates proposed", len(verdicts))
        counts.count("templates kept", len(kept))
        counts.warn("built-in templates that fill in for proposed ones", [], max(chosen.paraphrases - len(kept), 0))
    clusters, size = [], 0
    for cluster in draw_clusters(hierarchy, seed, held_out_edges(hierarchy, seed) if chosen.proposers else ()):
        size += len(cluster.facts) * chosen.paraphrases
        if chosen.sample and size > chosen.sample:
            break
        clusters.append(cluster)
    if not clusters:
        raise UserError("No cluster could be built. Check that concepts have labels in `language`, and raise `sample`.")
    families = Counter(cluster.family for cluster in clusters)
    for family, count in families.items():
        counts.count(f"{family} clusters", count)
    if chosen.property and "inheritance" not in families:
        counts.warn(f"no chosen concept inherits a value of {chosen.property}; try more `leaves`", [], 1)
    rows = (row for cluster in clusters for row in item_rows(hierarchy, words, cluster, suite, chosen.paraphrases))
    tables.write(items, ITEMS, rows)
    asked = tables.stream(items, ["item_id", "question"])
    tables.write(prompts, tables.PROMPTS, (words.prompts(row["item_id"], row["question"]) for row in asked))
    concepts = {end for cluster in clusters for fact in cluster.facts for end in (fact.subject, fact.object)}
    named = (
        {
            "setting": "natural",
            "entity": one,
            "sort": "concept" if one in hierarchy.names else "value",
            "name": words.name(one),
        }
        for one in sorted(concepts)
    )
    tables.write(names, tables.NAMES, named)
    counts.count("items", tables.row_count(items))
    counts.save(funnel, suite, "all")


def remind(
    statements: Path,
    wording: Path,
    items: Path,
    scores: Path,
    settings: dict[str, Any],
    seed: int,
    mode: str,
    out: Path,
) -> None:
    """Word half of the clusters again, with the facts on their concepts that the model missed in the other half."""
    from entailbench.suites.hierarchy.votes import votes_of

    words = Wording(_load(statements, settings, seed), Templates(wording))
    votes = votes_of(items, tables.read_frame(scores))
    votes = votes[(votes["mode"] == mode) & (votes["repeat"] == 0)]
    is_held_out = votes["group_id"].map(lambda group: seeds.digest("held out", seed, group) < "8")
    missed: dict[str, set[str]] = defaultdict(set)
    for row in votes[~is_held_out & (votes["score"] < 1)].to_dict("records"):
        sentence = words.statement(Fact(row["subject"], row["predicate"], row["object"]), row["holds"])
        for concept in (row["subject"], row["object"]):
            missed[concept].add(sentence)
    rows = []
    for _, cluster in votes[is_held_out].groupby("group_id"):
        concepts = {*cluster["subject"], *cluster["object"]}
        # A concept near the top is in most facts, so the others' facts come first.
        near = [fact for c in sorted(concepts, key=lambda c: (len(missed[c]), c)) for fact in sorted(missed[c])]
        facts = sorted(list(dict.fromkeys(near))[:MOST_MISSED_FACTS])
        rows += [
            words.prompts(i, q, facts) | ANSWERS for i, q in zip(cluster["item_id"], cluster["question"], strict=True)
        ]
    tables.write(out, tables.ASIDES, rows)


def diagnose(
    items: list[Path],
    scores: list[Path],
    reminded: list[Path],
    tops: dict[str, int],
    baselines: list[str],
    metrics: Path,
    sections: Path,
    review: Path,
) -> None:
    """Classify the clusters of all hierarchy suites, and write the review queue. `tops` is in the order of `items`."""
    from entailbench.suites.hierarchy.diagnosis import write_diagnosis

    write_diagnosis(dict(zip(tops, items, strict=True)), scores, reminded, tops, baselines, metrics, sections, review)
