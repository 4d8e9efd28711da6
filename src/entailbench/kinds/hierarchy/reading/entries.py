"""The form that every layout but RDF is read into, and its conversion to statements."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from entailbench.core.errors import UserError
from entailbench.core.progress import log
from entailbench.kinds.hierarchy.statements import FILED_UNDER, SUBCLASS, TWO_PARENTS, Statements

_NOTHING = ("null", "none", "n/a", "n.a.", "no parent")
_IN_BRACKETS = (*_NOTHING, "blank", "empty", "root", "top", "top level", "top-level")
BLANK = frozenset(
    {"", "-", "--", "---", "\u2013", "\u2014", "#n/a", "nan", "\\n", *_NOTHING}
    | {form.format(word) for word in _IN_BRACKETS for form in ("({})", "[{}]", "<{}>", "-{}-", "--{}--", "-- {} --")}
)
NO_PARENT = frozenset({"0", "-1", "#"})  # In a column of parents' ids.
LETTER = re.compile(r"[^\W\d]")
RETIRED = re.compile("retired|deprecated|obsolete", re.I)
DEEPEST = 200  # For layouts that spell out each concept's whole path.


class Entry(NamedTuple):
    """One mention of a concept. `key` is its id, or else its name, and `cells` are its row.

    `parents` and `children` are keys. So are the `other_parents`, whose links are never asked, but forbid a no.
    """

    key: str
    name: str
    parents: Sequence[str]
    place: str
    cells: Sequence[str] = ()
    children: Sequence[str] = ()
    other_parents: Sequence[str] = ()


@dataclass(frozen=True)
class Listing:
    """The entries of one file or sheet. `header` names their cells, and `used` are the columns that gave the tree."""

    place: str
    layout: str
    entries: Sequence[Entry]
    header: Sequence[str] = ()
    used: Sequence[int] = ()
    has_ids: bool = False
    warnings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    relation: str = FILED_UNDER


class Lineage(NamedTuple):
    """A concept, given by the names from the top down to its own."""

    names: Sequence[str]
    place: str
    id: str = ""
    cells: Sequence[str] = ()


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def slug(name: str) -> str:
    """Returns what "Art & Craft" and "art-and-craft" have in common."""
    return re.sub(r"[\W_]", "", re.sub(r"(?<![a-z])and(?![a-z])", "", unicodedata.normalize("NFKD", name.lower())))


def is_code(cell: str) -> bool:
    """Says whether the text looks like 17, 01.2 or cat_9f, and not like a name."""
    return " " not in cell and (any(map(str.isdigit, cell)) or not LETTER.search(cell))


def split_cell(cell: str) -> list[str]:
    return [part.strip() for part in re.split("[;|]", cell) if part.strip().casefold() not in BLANK]


def entries_of(lineages: Iterable[Lineage]) -> list[Entry]:
    """Makes a concept of each distinct path, and of each path above it that is not listed.

    A concept's key is its id. Without one it is its name or, if another concept has that name too, its whole path.
    """
    nodes: dict[tuple[int, str], int] = {}  # By the parent's number and the name.
    firsts: list[tuple[int, str, str]] = []  # Each node's parent, name and place.
    mentions: list[tuple[int, Lineage]] = []
    for lineage in lineages:
        if len(lineage.names) > DEEPEST:
            raise UserError(f"{lineage.place} is over {DEEPEST} levels deep. Give such a tree as a child/parent table.")
        node = -1
        for name in lineage.names:
            parent, node = node, nodes.setdefault((node, name.casefold()), len(nodes))
            if node == len(firsts):
                firsts.append((parent, name, lineage.place))
        mentions.append((node, lineage))
    ids = {node: lineage.id for node, lineage in reversed(mentions) if lineage.id}
    if len({(key, firsts[node][1].casefold()) for node, key in ids.items()}) > len(set(ids.values())):
        ids = {}  # They only number the siblings, or the rows of something else.
    uses = Counter(name.casefold() for _, name, _ in firsts)

    def path_to(node: int) -> str:
        parent, name, _ = firsts[node]
        return name if parent < 0 else f"{path_to(parent)} > {name}"

    keys = [ids.get(n) or (name if uses[name.casefold()] == 1 else path_to(n)) for n, (_, name, _) in enumerate(firsts)]

    def entry(node: int, place: str, cells: Sequence[str]) -> Entry:
        parent, name, _ = firsts[node]
        return Entry(keys[node], name, [keys[parent]] if parent >= 0 else [], place, cells)

    listed = {node for node, _ in mentions}
    implied = [entry(node, place, ()) for node, (_, _, place) in enumerate(firsts) if node not in listed]
    return [*(entry(node, lineage.place, lineage.cells) for node, lineage in mentions), *implied]


def retired_entries(listing: Listing, asked: int | None) -> Iterator[Entry]:
    """Yields the entries that are marked in a column such as "Retired on" or "Status"."""
    for column, heading in enumerate(listing.header):
        is_flag, is_status = RETIRED.search(heading), heading_key(heading) in ("status", "state")
        for entry in listing.entries if column != asked and (is_flag or is_status) else ():
            cell = entry.cells[column].casefold() if entry.cells else ""
            if (cell not in {*BLANK, "0", "no", "n", "false"}) if is_flag else RETIRED.fullmatch(cell):
                yield entry


def _property_column(listing: Listing, wanted: str | None) -> int | None:
    keys = list(map(heading_key, listing.header))
    if wanted and heading_key(wanted) in keys:
        return keys.index(heading_key(wanted))
    if wanted:
        columns = f"It has: {', '.join(filter(None, listing.header))}." if keys else "Its layout has no columns."
        raise UserError(f"{listing.place} has no column {wanted} for `property`. {columns}")
    if others := [cell for i, cell in enumerate(listing.header) if cell and i not in listing.used]:
        log.warning("%s: not asked about: %s. `property` may name one such column.", listing.place, ", ".join(others))
    return None


def _namespace(key: str) -> str:
    """Returns the start of an IRI, or of an id such as GO:0008150. Returns "" for any other id."""
    return re.sub(r"[^#/:]*$", "", key) if ":" in key else ""


def _require_outside(listing: Listing, unknown: Mapping[str, str]) -> None:
    """Raises unless the `unknown` parents, each with its place, lie outside the file and are not mistyped ids.

    They do if they are in another namespace, or if the file is a branch of a larger tree, and so has no top of its own.
    """
    spaces = {_namespace(entry.key) for entry in listing.entries}
    has_top = any(set(entry.parents) <= {*NO_PARENT, entry.key} for entry in listing.entries)
    is_branch = not has_top and 2 * len(unknown) < len({p for entry in listing.entries for p in entry.parents})
    for parent, place in unknown.items():
        if not is_branch and _namespace(parent) in ("", *spaces):
            raise UserError(f"{place} has the parent {parent}, and no row has that id. Mend it, or add the row.")


def add_listing(listing: Listing, wanted: str | None, into: Statements) -> None:
    """Adds the listing's labels and edges to `into`, and the values in its `wanted` column."""
    column, entries = _property_column(listing, wanted), listing.entries
    into.layouts.append(f"{listing.place}: {listing.layout}")
    # If most names have no letter, those are codes that no model could know. A few such are taken as names.
    has_codes = sum(not LETTER.search(entry.name) for entry in entries) > len(entries) / 2
    spellings = {known.casefold(): known for known in into.labels}

    def concept(key: str) -> str:
        return spellings.setdefault(key.casefold(), key)

    def set_label(key: str, name: str, place: str) -> None:
        name = "" if has_codes and not LETTER.search(name) else name
        if into.labels.setdefault(key, name).casefold() != name.casefold():
            earlier = f"an earlier row named it {into.labels[key]}"
            raise UserError(f"{place} gives {key} the name {name}, but {earlier}. Give each concept its own id.")

    for entry in entries:
        set_label(concept(entry.key), entry.name, entry.place)
    unknown: dict[str, str] = {}

    def known(keys: Iterable[str], place: str) -> Iterator[str]:
        for key in map(concept, keys):
            if key not in into.labels and not listing.has_ids:
                set_label(key, key, place)
            if key in into.labels:
                yield key
            elif key not in NO_PARENT:
                unknown.setdefault(key, place)

    # For each name that is its concept's only id, the parents that each row gives it. Earlier sheets count as a row.
    earlier, rows_of = defaultdict[str, set[str]](set), defaultdict[str, set[frozenset[str]]](set)
    for child, parent, _ in into.edges:
        earlier[child].add(parent)
    for entry in entries:
        child = concept(entry.key)
        rows = [(child, frozenset(known(entry.parents, entry.place)) - {child})]
        rows += [(one, frozenset([child])) for one in known(entry.children, entry.place)]
        for lower, parents in (row for row in rows if row[1]):
            if lower.casefold() == into.labels[lower].casefold():
                rows_of[lower] |= {parents, frozenset(earlier.get(lower, parents))}
            for parent in parents:
                into.edges.add((lower, parent, SUBCLASS))
                into.places.setdefault((lower, parent), entry.place)
        into.implied.update((child, concept(parent)) for parent in entry.other_parents)
        for text in split_cell(entry.cells[column]) if column is not None and entry.cells else ():
            # The prefix keeps a value apart from a concept that has the same id or number.
            value = concept(f"{wanted}={text}" if listing.has_ids or text.isdecimal() else text)
            into.values.add((child, value))
            into.labels.setdefault(value, text)
    _require_outside(listing, unknown)
    into.warn("parents that are outside the file, left out", (f"{key} ({place})" for key, place in unknown.items()))
    into.warn(TWO_PARENTS, (name for name, own in rows_of.items() if len(own) > 1))
    into.note_relation(listing.relation)
    if not has_codes and sum(map(is_code, (entry.name for entry in entries))) > len(entries) / 2:
        into.warn("files whose names look like codes, which a model cannot know", [listing.place])
    into.retired.update(concept(entry.key) for entry in retired_entries(listing, column))
    linked = {end for edge in into.edges if edge[0] != edge[1] for end in edge[:2]}
    into.warn(
        "concepts with no parent and no child, not asked about",
        {e.name for e in entries if concept(e.key) not in linked},
    )
    for step, cases in listing.warnings.items():
        into.warn(step, cases)
    if wanted and column is not None:
        into.notes["property"] = wanted
        into.labels.setdefault(wanted, listing.header[column])
