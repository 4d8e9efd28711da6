"""Reads JSON and YAML: a nested tree, or a flat list of records, which is then a table like any other."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.reading.entries import DEEPEST, RETIRED, Lineage, Listing, entries_of, heading_key
from entailbench.kinds.hierarchy.reading.parents import PARENT
from entailbench.kinds.hierarchy.reading.tables import is_id_heading, words_of
from entailbench.sources.sheets import Sheet, tidy

_NAME_KEYS = ("name", "label", "title", "text", "preflabel", "displayname", "term", "category")
_CHILD_WORDS = ("child", "sub", "narrower", "item", "node", "categor", "topic", "concept", "term", "class", "type")
_WRAPPERS = {"taxonomy", "categories", "tree", "hierarchy", "data", "items", "nodes", "children", "concepts", "terms"}
_METADATA = {"version", "description", "language", "license", "schema", "metadata", "meta", "source", "date", "updated"}
_CHILD_LISTS = ("children", "subcategories", "narrower")
# Under a concept's name, these keys describe it, and are not its children.
_DETAILS = {
    "description",
    "definition",
    "synonyms",
    "aliases",
    "examples",
    "note",
    "notes",
    "id",
    "code",
    "slug",
    "url",
}
MOST_NODES = 5_000_000  # YAML's aliases can make a few lines stand for more.
Record = Mapping[str, Any]


def _text(value: object, language: str) -> str:
    """Returns a value as a cell. A list is joined with ";", and {"en": ...} or {"id": ...} gives that entry."""
    if isinstance(value, list):
        return "; ".join(_text(one, language) for one in value if not isinstance(one, list))
    if isinstance(value, dict):
        keys = (language, language.split("-")[0], "id", "name")
        return next((tidy(value[key]) for key in keys if isinstance(value.get(key), str | int)), "")
    return tidy(str(value).lower() if isinstance(value, bool) else value)


def _name_key(record: Record, suite: Settings) -> str | None:
    """Returns the key of the record's name, or None if the mapping is not a record."""
    keys = {heading_key(key): key for key, value in record.items() if not isinstance(value, list)}
    keys = {plain: key for plain, key in keys.items() if _text(record[key], suite.language)}
    wanted = [heading_key(suite.columns.label)] if suite.columns.label else _NAME_KEYS
    like = (key for key in keys.values() if words_of(key)[-1:] in (["name"], ["label"], ["title"]))
    return next((keys[key] for key in wanted if key in keys), None) or next(like, None)


def _is_child_key(key: str, suite: Settings) -> bool:
    if suite.columns.children:
        return heading_key(key) == heading_key(suite.columns.children)
    return heading_key(key).startswith(_CHILD_WORDS)


def _children(record: Record, suite: Settings) -> Iterator[tuple[str, Any]]:
    return ((k, v) for k, v in record.items() if v and isinstance(v, list | dict) and _is_child_key(k, suite))


def _unwrapped(tree: Any, suite: Settings) -> Any:
    """Steps into a document such as {"version": 2, "categories": [...], "deprecated": [...]}."""
    while isinstance(tree, dict):
        if not _WRAPPERS.isdisjoint(tree):
            tree = {key: one for key, one in tree.items() if not RETIRED.fullmatch(key)}
        inner = [key for key, one in tree.items() if isinstance(one, list | dict) and heading_key(key) not in _METADATA]
        has_metadata = not _METADATA.isdisjoint(map(heading_key, tree))
        is_root = _name_key(tree, suite) and "version" not in map(heading_key, tree)
        if len(inner) != 1 or is_root or not (has_metadata or (inner[0] in _WRAPPERS and len(tree) == 1)):
            break
        tree = tree[inner[0]]
    return tree


def _records(tree: Any, suite: Settings) -> list[Record]:
    """Returns the records of a list, or of a mapping from ids to records. Returns none if the tree is not flat."""
    if isinstance(tree, dict) and tree and all(isinstance(one, dict) for one in tree.values()):
        key = "id" if all(_name_key(one, suite) for one in tree.values()) else "name"
        doubtful = (name for name, one in tree.items() if not set(_CHILD_LISTS).isdisjoint(map(heading_key, one)))
        if key == "name" and any(not _child_lists(name, tree[name], suite) for name in doubtful):
            return []
        found = [{key: name} | record for name, record in tree.items()]
        return found if any(_links_to_others(record, suite) for record in found) else []
    return tree if isinstance(tree, list) and all(isinstance(one, dict) for one in tree) else []


def _links_to_others(record: Record, suite: Settings) -> bool:
    return any(PARENT.fullmatch(heading_key(key)) or key in (suite.columns.parent or ()) for key in record) or any(
        "child" in heading_key(key) and isinstance(value, list) and not any(isinstance(one, dict) for one in value)
        for key, value in _children(record, suite)
    )


def _flattened(records: Sequence[Record], suite: Settings) -> list[Record]:
    """Returns the records that name their parents, if groups of them lie one level down."""
    if any(PARENT.fullmatch(heading_key(key)) for record in records for key in record):
        nested = (one for record in records for _, own in _children(record, suite) for one in own)
        return [] if any(isinstance(one, dict) and _links_to_others(one, suite) for one in nested) else list(records)
    inner = [one for record in records for _, own in _children(record, suite) for one in own if isinstance(one, dict)]
    return _flattened(inner, suite) if inner else []


def _with_parents(records: Sequence[Record], suite: Settings) -> list[Record]:
    """If the records list their children by id or name, returns them with a `parent` in place of those lists."""
    links = [(record, one) for record in records for _, own in _children(record, suite) for one in own]
    if not links or any(isinstance(one, list | dict) for _, one in links):
        return []
    for key in sorted(records[0], key=lambda key: not is_id_heading(key)):
        known = {_text(record.get(key), suite.language) for record in records}
        if 2 * sum(tidy(one) in known for _, one in links) > len(links):
            if missing := [one for _, one in links if tidy(one) not in known and is_id_heading(key)]:
                raise UserError(f"A record has the child {missing[0]}, and no record has that {key}. Add it.")
            parents = defaultdict(list)
            for record, one in links:
                parents[tidy(one)].append(record[key])
            leaves = [{key: name} for name in parents if name not in known]
            return [
                {k: v for k, v in record.items() if k not in dict(_children(record, suite))}
                | {"parent": parents[_text(record.get(key), suite.language)]}
                for record in [*records, *leaves]
            ]
    return []


def _adjacent_pairs(tree: Any) -> list[list[str]]:
    """Returns each child and parent, if the document lists the children of each name and some child has a list too."""
    lists = {key: own or [] for key, own in tree.items()} if isinstance(tree, dict) else {}
    if not all(
        isinstance(own, list) and not any(isinstance(one, list | dict) for one in own) for own in lists.values()
    ):
        return []
    pairs = [[tidy(child), tidy(parent)] for parent, own in lists.items() for child in own]
    parents = set(map(tidy, lists))
    return pairs if any(child in parents and child != parent for child, parent in pairs) else []


def flat_sheet(name: str, tree: Any, suite: Settings) -> Sheet | None:
    """Returns a flat document as a table, or None if it is nested."""
    tree = _unwrapped(tree, suite)
    if isinstance(tree, list) and all(isinstance(one, str) for one in tree):
        return Sheet(name, [[tidy(one)] for one in tree], unit="entry")
    if pairs := _adjacent_pairs(tree):
        return Sheet(name, [["child", "parent"], *pairs], unit="entry", first=0)
    records = _records(tree, suite)
    is_nested = any(isinstance(one, list | dict) for one in records[0].values()) if records else True
    if not (flat := _flattened(records, suite) or _with_parents(records, suite)):
        is_table = records and not is_nested and not any(any(_children(record, suite)) for record in records)
        flat = records if is_table and len(records[0]) > 1 else []
    header = list(dict.fromkeys(key for record in flat for key in record))
    rows = [[_text(record.get(key), suite.language) for key in header] for record in flat]
    return Sheet(name, [header, *rows], unit="entry", first=0) if flat else None


def _refuse_unnamed_records(place: str, members: Sequence[Any], suite: Settings) -> None:
    """Mappings in one list that share a key are records. Without a name, their keys would be taken for concepts."""
    unnamed = [one for one in members if isinstance(one, dict) and not _name_key(one, suite)]
    for key, uses in Counter(key for one in unnamed for key in one).most_common(1):
        if uses > 1:
            raise UserError(
                f"{place} has records with keys such as `{key}`, but with no name. Set `columns: {{label: ...}}` to "
                "the key that names them. If they are links, give them as a table of `child` and `parent`."
            )


def _child_lists(place: str, node: Record, suite: Settings) -> list[str]:
    """Returns the keys under which a mapping with no name holds its children. "Children" may also be a concept."""
    if suite.columns.children:
        return [key for key in node if heading_key(key) == heading_key(suite.columns.children)]
    lists = [key for key in node if heading_key(key) in _CHILD_LISTS]
    rivals = [key for key, one in node.items() if isinstance(one, list | dict) and key not in (*lists, *_DETAILS)]
    if not (lists and rivals) or any(isinstance(one, dict) and _name_key(one, suite) for one in node[lists[0]] or ()):
        return lists
    if lists[0].islower():
        raise UserError(
            f"{place}: `{lists[0]}` may hold the children, or be a concept beside `{rivals[0]}`. Set "
            f"`columns: {{children: {lists[0]}}}` for the first, or give it a capital letter for the second."
        )
    return []


def read_nested(name: str, tree: Any, suite: Settings) -> Listing:
    """Reads records that hold their children, and mappings from names to children, in any mixture."""
    found: list[tuple[list[str], Record]] = []
    skipped, details = set[str](), set[str]()
    visits, fields = count(), Counter[str]()

    def walk(node: Any, above: list[str]) -> None:
        if len(above) > DEEPEST or next(visits) > MOST_NODES:
            raise UserError(f"{name} is over {DEEPEST} levels deep, or has over {MOST_NODES:,} nodes. Take a part.")
        if isinstance(node, list):
            _refuse_unnamed_records(f"{name}, at {' > '.join(above) or 'the top'}", node, suite)
            for one in node:
                walk(one, above)
        elif not isinstance(node, dict):
            if (text := tidy(node)) not in ("", "~", "null"):
                found.append(([*above, text], {}))
        elif key := _name_key(node, suite):
            found.append((path := [*above, _text(node[key], suite.language)], node))
            children = dict(_children(node, suite))
            skipped.update(
                k for k, v in node.items() if k not in children and isinstance(v, list) and dict in map(type, v)
            )
            walk(list(children.values()), path)
        else:
            lists = _child_lists(f"{name}, at {' > '.join(above) or 'the top'}", node, suite)
            for key, value in node.items():
                if key in lists:
                    walk(value, above)
                elif lists or (above and key in _DETAILS):
                    details.add(key)
                else:
                    if above and value and not isinstance(value, list | dict):
                        fields[key] += 1
                    found.append(([*above, tidy(key)], {}))
                    walk(value, [*above, tidy(key)])

    tree = _unwrapped(tree, suite)
    if isinstance(tree, dict) and len(tree) > 1 and not any(isinstance(one, list | dict) for one in tree.values()):
        raise UserError(
            f"{name} pairs names, but does not say which is the parent. Put each parent's children in a list."
        )
    try:
        walk(tree, [])
    except RecursionError:
        raise UserError(f"{name} has a list that holds itself, or is too many levels deep. Take a part.") from None
    for key, uses in fields.most_common(1):
        if uses > 1:
            raise UserError(
                f"{name} has `{key}` with one value in {uses} places, so it seems to be a field, and not a concept. "
                "Put each concept's children under the key `children`, or in a list."
            )
    fix = (
        f" If the children are under `{min(skipped)}`, set `columns: {{children: {min(skipped)}}}`." if skipped else ""
    )
    if not any(path[1:] for path, _ in found):
        raise UserError(f"{name} has no concept under another.{fix}")
    header = list(dict.fromkeys(key for _, record in found for key in record if not _is_child_key(key, suite)))
    ids = next((at for at, key in enumerate(header) if heading_key(key) in ("id", "code")), None)
    lineages = []
    for path, record in found:
        cells = [_text(record.get(key), suite.language) for key in header]
        lineages.append(Lineage(path, f"{name}, at {' > '.join(path)}", "" if ids is None else cells[ids], cells))
    used = [at for at, key in enumerate(header) if at == ids or heading_key(key) in _NAME_KEYS or key in skipped]
    warnings = {
        "lists that were not read as children (`columns: {children: ...}` names the right one)": sorted(skipped),
        "keys that were taken to describe a concept, and not to be its children": sorted(details),
    }
    return Listing(name, "a nested tree", entries_of(lineages), header, used, ids is not None, warnings)
