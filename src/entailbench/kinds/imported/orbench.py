"""LLM-ORBench's questions as items, and its models' replies as recorded ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import BOOLEAN, ENTAILED, PUBLISHED, REFUTED, SET, UNDETERMINED, Item
from entailbench.core.part import Name
from entailbench.core.reply import ZERO_SHOT
from entailbench.english.spelling import local_name, normal_form
from entailbench.kinds.bands import band
from entailbench.kinds.imported import orbench_quirks as quirks
from entailbench.kinds.imported.config import part_of
from entailbench.kinds.imported.orbench_files import Entry, read_entries
from entailbench.kinds.imported.orbench_gold import Verdict
from entailbench.logic.owl import tags
from entailbench.logic.owl.terms import TYPE, functional, split_iri
from entailbench.results import schemas, tables
from entailbench.results.tables import TEXT, Row
from entailbench.sources.files import SourceFile

RECORDED = tables.extended(schemas.REPLIES, stored_answer=TEXT, stored_confidence=TEXT, stored_steps=TEXT)
_UNPROVED = "This is the published answer. It has not been proved."
_FIELDS_FROM_ENTRY = ("setting", "question", "subject", "predicate", "object", "size", "task_id")


@dataclass(frozen=True, kw_only=True)
class OrbenchItem(Item):
    """An item that also has the release's own id of the question, and its answer as it was published."""

    task_id: str
    published_answer: str


def entries_of(files: Sequence[SourceFile], part: str, counts: Funnel) -> list[Entry]:
    """Reads and sorts the rows of the part's files. A question that two files have in one setting is an error."""
    files = [file for file in files if part_of(file.name) == part]
    entries, places = [], dict[tuple[str, str], int]()
    for number, file in enumerate(files):
        own = list(read_entries(*file))
        if not own:
            raise UserError(f"{file.name} has no rows under its header. Get the file again.")
        counts.count(f"{own[0].setting} rows in {file.name.rpartition('/')[2]}", len(own))
        for entry in own:
            if (other := places.setdefault((entry.setting, entry.key), number)) != number:
                raise UserError(
                    f"{file.name} and {files[other].name} have the same question in the same setting. "
                    "List only one, or put each hop count's files in a folder named 1hop or 2hop."
                )
        entries += own
    ids = Counter(entry.task_id for entry in {entry.key: entry for entry in entries}.values() if entry.task_id)
    counts.note("task ids that several questions share", sorted(name for name, count in ids.items() if count > 1))
    return sorted(entries, key=lambda entry: (entry.root, entry.key, entry.setting))


def _gold(entry: Entry) -> list[str]:
    """Returns the published answer. In the formal setting, the members of a set get the subject's namespace."""
    is_local = entry.setting == "formal" and entry.object is None
    return [split_iri(entry.subject)[0] + name for name in entry.gold] if is_local else entry.gold


def _comparable_name(setting: str, iri: str) -> str:
    return normal_form(quirks.natural_name(local_name(iri)) if setting == "natural" else local_name(iri))


def _evidence_fields(entries: Sequence[Entry], verdict: Verdict | None) -> Row:
    """Returns one question's evidence, proof and explanation, from its entries in all settings and its verdict."""
    entry = min(entries, key=lambda entry: ["formal", "natural", "abstract"].index(entry.setting))
    if verdict is None or (entry.object is None and entry.setting == "abstract"):  # Abstract names match no IRI.
        return {"evidence": PUBLISHED, "proof": [], "explanation": [_UNPROVED]}
    if entry.object is None:
        entailed = {_comparable_name(entry.setting, iri): local_name(iri) for iri in verdict.proofs}
        published = {normal_form(name): name for name in entry.gold}
        faults = {
            "Listed, and not entailed": [name for form, name in published.items() if form not in entailed],
            "Entailed, and not listed": [name for form, name in entailed.items() if form not in published],
        }
        if explanation := [f"{fault}: {', '.join(names)}." for fault, names in faults.items() if names]:
            return {"evidence": UNDETERMINED, "proof": [], "explanation": explanation}
    if not verdict.proofs:
        why = "contradicts the fact" if verdict.is_refuted else "is consistent with the fact's denial"
        evidence = REFUTED if verdict.is_refuted else UNDETERMINED
        return {"evidence": evidence, "proof": [], "explanation": [f"HermiT finds that the subgraph {why}."]}
    depth, deepest = max((tags.depth(len(p), iri in verdict.stated), p) for iri, p in verdict.proofs.items())
    proof = sorted({functional(axiom) for own in verdict.proofs.values() for axiom in own})
    explanation = [re.sub(r"<[^\s>]*>", lambda found: local_name(found[0]), line) for line in proof]
    letters = tags.tag_string(list(map(tags.tag, deepest)))
    return {"evidence": ENTAILED, "proof": proof, "explanation": explanation, "depth": depth, "tags": letters}


def items_of(entries: Sequence[Entry], verdicts: Mapping[str, Verdict], part: str) -> Iterator[OrbenchItem]:
    """Yields an item for each entry. No contexts were released, so a set's options are the names in all answers."""
    questions, names = defaultdict[str, list[Entry]](list), defaultdict[tuple[str, bool], set[str]](set)
    for entry in entries:
        questions[entry.key].append(entry)
        if entry.object is None:
            names[entry.setting, entry.predicate == TYPE].update(_gold(entry))
    options = {key: sorted(own) for key, own in names.items()}
    for key, own in questions.items():
        verdict = verdicts.get(key)
        evidence, stated = _evidence_fields(own, verdict), verdict.stated if verdict else set()
        for entry in own:
            answers: Row = {"answer_type": BOOLEAN, "options": ["true", "false"], "spellings": ["TRUE", "FALSE"]}
            answers["stated"] = ["true" if stated else "false"]
            if entry.object is None:
                known = options[entry.setting, entry.predicate == TYPE]
                forms = {_comparable_name(entry.setting, iri) for iri in stated}
                answers = {"answer_type": SET, "options": known, "spellings": list(map(local_name, known))}
                answers["stated"] = [name for name in _gold(entry) if normal_form(local_name(name)) in forms]
            slices = [f"tag={letter}" for letter in dict.fromkeys(evidence.get("tags", ""))]
            yield OrbenchItem(
                item_id=f"{part}/{key}/{entry.setting}",
                question_id=f"{part}/{key}",
                group_id=entry.root,
                family="class_membership" if entry.predicate == TYPE else "object_property",
                gold=_gold(entry),
                complexity=entry.tag_length,
                slices=slices + ([] if entry.size is None else [band("size", entry.size)]),
                published_answer=entry.answer,
                **{name: getattr(entry, name) for name in _FIELDS_FROM_ENTRY},
                **answers,
                **evidence,
            )


def individual_names(entries: Sequence[Entry]) -> list[Name]:
    """Returns the name that each setting's questions use for the individuals in their queries."""
    found = set()
    for entry in entries:
        ends = [entry.subject, *([entry.object] if entry.object and entry.predicate != TYPE else [])]
        if entry.setting == "abstract":
            numbered = re.findall(r"Individual\d+", entry.question)
            named = list(zip(ends, numbered, strict=True)) if len(numbered) == len(ends) else []
        else:
            spell = quirks.natural_name if entry.setting == "natural" else str
            named = [(end, name) for end in ends if (name := spell(local_name(end))).lower() in entry.question.lower()]
        found |= {(entry.setting, end, "individual", name) for end, name in named}
    return [Name(*row) for row in sorted(found)]


def recorded_rows(entries: Sequence[Entry], suite: str, part: str) -> Iterator[Row]:
    for entry in entries:
        for model, (text, answer, confidence, steps, seconds) in entry.replies.items():
            yield {
                **{"suite": suite, "part": part, "model": model, "mode": ZERO_SHOT, "repeat": 0},
                "item_id": f"{suite}/{part}/{entry.key}/{entry.setting}",
                "status": quirks.status_of(text),
                "text": text,
                "seconds": float(seconds.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", seconds) else None,
                **{"stored_answer": answer, "stored_confidence": confidence.replace(",", "."), "stored_steps": steps},
            }
