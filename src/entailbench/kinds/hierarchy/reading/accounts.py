"""Checks that a layout accounts for a table: that no column which it passed over holds concepts or links."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import networkx as nx

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.reading.entries import (
    BLANK,
    LETTER,
    Entry,
    Listing,
    heading_key,
    is_code,
    retired_entries,
    slug,
    split_cell,
)
from entailbench.kinds.hierarchy.reading.links import SIDEWAYS
from entailbench.kinds.hierarchy.reading.tables import NAMES, clean_id, is_id_heading, share, words_of

_REMARKS = re.compile(
    r"(?i)\balt|alias|keyword|example|note|comment|attribute|value|lang|locale|replace|consider|instead|exclu|inclu"
)
_UPWARD = {"parent", "parents", "broader", "bt", "superclass", "superclasses", "supercategory"}
_DOWNWARD = {"child", "children", "narrower", "nt", "subcategory", "subcategories", "subclass", "subclasses"}
_FLAG = re.compile(r"(?i)yes|no|true|false|[yn]")
FEW = 0.1
Cells = Sequence[tuple[Entry, str]]


class _Tree:
    def __init__(self, listing: Listing) -> None:
        self._entries = listing.entries
        self.keys_of: dict[str, set[str]] = defaultdict(set)  # By id, and by name.
        for entry in listing.entries:
            for text in (entry.key, entry.name):
                self.keys_of[text.casefold()].add(entry.key.casefold())
            for key in (*entry.parents, *entry.children):
                self.keys_of[key.casefold()].add(key.casefold())

    @cached_property
    def _graph(self) -> "nx.DiGraph[str]":
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.keys_of)
        for entry in self._entries:
            graph.add_edges_from((entry.key.casefold(), parent.casefold()) for parent in entry.parents)
            graph.add_edges_from((child.casefold(), entry.key.casefold()) for child in entry.children)
        return graph

    def named_in(self, cell: str) -> list[set[str]]:
        """Returns the concepts that the cell, or else each part of it, may name."""
        whole = clean_id(cell).casefold()
        parts = [whole] if whole in self.keys_of else split_cell(whole.replace(",", ";"))
        return [self.keys_of[part] for part in parts] if all(part in self.keys_of for part in parts) else []

    def new_links(self, entry: Entry, cell: str) -> list[str]:
        """Returns the concepts that the cell names, and that are not the entry's own, above it, or just below it."""
        named, key = self.named_in(cell), entry.key.casefold()
        known = {key, *nx.descendants(self._graph, key)} if named else set()
        new = (own for own in named if known.isdisjoint(own) and not any(self._graph.has_edge(k, key) for k in own))
        return sorted(set().union(*new))


def _lost_rows(cells: Cells) -> list[str]:
    """Returns the cells in which rows differ that were read as the same concept in the same place."""
    values = defaultdict(set)
    for entry, cell in cells:
        values[entry.key.casefold(), tuple(entry.parents), tuple(entry.children)].add(cell)
    return [cell for own in values.values() for cell in sorted(own)[1:]]


def _further_links(tree: _Tree, heading: str, cells: Cells) -> dict[str, list[str]]:
    """If the column holds links, returns those that the tree lacks, by their row's place."""
    words, texts = set(words_of(heading)), [cell for _, cell in cells]
    # Levels, counts and ranks are often among the ids too, so numbers are links only under a heading that says so.
    is_headed = words & (_UPWARD | _DOWNWARD) and words.isdisjoint({"count", "number", "of", "has", "level"})
    if not is_headed and share(LETTER.search, texts) <= 0.5:
        return {}
    links = {entry.place: keys for entry, cell in cells if (keys := tree.new_links(entry, cell))}
    return links if is_headed or 2 * len(links) > max(len(cells), 2) else {}


def _further_names(listing: Listing, tree: _Tree, heading: str, cells: Cells) -> list[str]:
    """Returns the cells that seem to be concepts which the tree lacks."""
    if share(is_code, [cell for _, cell in cells]) > 0.5 or is_id_heading(heading):
        return []
    lost = _lost_rows(cells)
    if len(lost) > FEW * len(cells):
        return lost
    unknown = [cell for entry, cell in cells if slug(cell) != slug(entry.name) and not tree.named_in(cell)]
    has_names = listing.has_ids or any(heading_key(listing.header[used]) in NAMES[:3] for used in listing.used)
    is_name = heading_key(heading) in NAMES[:-1] and not has_names and 2 * len(unknown) > len(cells)
    return unknown if is_name or not _DOWNWARD.isdisjoint(words_of(heading)) else []


def _refusal(listing: Listing, column: int, lost: str) -> UserError:
    heading = listing.header[column]
    fault = f"seems to hold {lost}, which the layout ({listing.layout}) would lose"
    if not heading:
        return UserError(f"{listing.place}: column {column + 1} {fault}. Add a header row, or remove that column.")
    return UserError(
        f"{listing.place}: `{heading}` {fault}. If so, name the columns, as in `columns: {{tiers: [...]}}` or "
        f"`columns: {{child: ..., parent: [...]}}`. If not, set `columns: {{ignore: {heading}}}`."
    )


def with_every_column(listing: Listing, suite: Settings) -> Listing:
    """Raises if a column that the listing did not use may hold concepts or links, unless `columns` chose the others.

    A column that gives the same links in all but a few rows is accounted for. Those rows are listed, and forbid a no.
    """
    chosen = suite.columns
    if chosen.parent or chosen.path or chosen.tiers or chosen.code:
        return listing
    tree, retired = _Tree(listing), {entry.place for entry in retired_entries(listing, None)}
    rows = [entry for entry in listing.entries if entry.cells and entry.place not in retired]
    others: dict[str, list[str]] = defaultdict(list)
    for column, heading in enumerate(listing.header):
        cells = [(entry, entry.cells[column]) for entry in rows if entry.cells[column].casefold() not in BLANK]
        is_property = suite.property and heading_key(heading) == heading_key(suite.property)
        is_remark = SIDEWAYS.search(heading) or _REMARKS.search(heading) or all(_FLAG.fullmatch(c) for _, c in cells)
        if column in listing.used or is_property or (is_remark and _UPWARD.isdisjoint(words_of(heading))):
            continue
        links = _further_links(tree, heading, cells)
        if len(links) > FEW * len(cells):
            entry, cell = next(one for one in cells if one[0].place in links)
            raise _refusal(listing, column, f"further links, such as from {entry.name} to {cell}")
        if names := _further_names(listing, tree, heading, cells):
            raise _refusal(listing, column, f"further concepts, such as {names[0]}")
        for place, keys in links.items():
            others[place] += keys
    entries = [
        entry._replace(other_parents=[*entry.other_parents, *others.get(entry.place, ())]) if entry.cells else entry
        for entry in listing.entries
    ]
    doubts = {"rows that have another parent in a second column, which is not asked": list(others)}
    return replace(listing, entries=entries, warnings={**listing.warnings, **doubts})
