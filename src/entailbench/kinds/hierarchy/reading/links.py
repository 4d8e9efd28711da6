"""Reads a column that says which sort of link each row is, such as "broader" or "part of"."""

import re
from collections.abc import Collection

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.reading.entries import BLANK, heading_key
from entailbench.kinds.hierarchy.reading.tables import Table, share
from entailbench.kinds.hierarchy.statements import FILED_UNDER, KIND_OF, PART_OF, local_name

_HEADINGS = ("relation", "relationship", "relationtype", "relationshiptype", "linktype", "edgetype", "predicate")
_KIND, _TYPE = "(?:kind|type|subclass|subtype|sort|instance)", "(?:is)?(?:an?)?"
# By relation, the words that put a sentence's subject under its object, and those that put it above.
_WORDS = {
    KIND_OF: (
        rf"isan?|{_TYPE}{_KIND}of|subclass|instance|hypernym|p279|p31",
        r"superclassof|has(?:subclass|subtype)|hyponym",
    ),
    PART_OF: (rf"{_TYPE}partof|bfo0000050", r"haspart"),
    FILED_UNDER: (
        r"(?:has)?(?:broader(?:term|transitive|generic)?|parent)|bt|(?:is)?(?:childof|subcategoryof|narrowerthan)|under"
        r"|belongsto|parentchild|childparent|hierarchical",
        r"(?:has)?(?:narrower(?:term|transitive|generic)?|child)|nt|(?:is)?(?:parentof|broaderthan)|includes",
    ),
}
SIDEWAYS = re.compile(
    r"(?i)relat(?!ion)|see.?also|synonym|associat|similar|same|equiv|^rt$|^uf$|^uses?$|used?.?for|opposit|disjoint|match"
    r"|(?<![a-z])not(?![a-z])|isn.t"
)
Link = tuple[str, bool]  # A relation, and whether the row's parent column holds the upper concept.


def _meaning(word: str) -> Link | None:
    """Returns the word's relation, and whether it puts the subject under the object. Returns None for another word."""
    key = heading_key(local_name(word) or word)
    found = ((relation, not at) for relation, own in _WORDS.items() for at in (0, 1) if re.fullmatch(own[at], key))
    return next(found, None)


def relation_of_heading(heading: str) -> str:
    """Returns what a parent column's heading, such as "subclass of", says that its links mean."""
    if re.match("super(class|type)", heading_key(heading)):
        return KIND_OF
    return (_meaning(heading) or (FILED_UNDER,))[0]


def link_column(table: Table, used: Collection[int]) -> int | None:
    """Finds the column by its heading, or by values that are nearly all words for links."""
    named = table.find(*_HEADINGS)
    if named is not None and named not in used:
        return named
    for column in (i for i in table.columns if i not in used and len(table.filled(i)) > len(table.rows) / 2):
        words = set(table.filled(column))
        is_mixed = len(words) > 1 or table.header[column].casefold() in ("type", "link")
        if is_mixed and any(map(_meaning, words)) and share(lambda w: _meaning(w) or SIDEWAYS.search(w), words) > 0.5:
            return column
    return None


def read_links(table: Table, column: int, child: int, parent: int) -> dict[str, Link | None]:
    """Returns what each value of the column means, or None if it gives no link. An unknown value is an error.

    A row is read as a sentence: from left to right if the column stands between the other two, and else from the child.
    """
    starts_at_child = not parent < column < child
    links: dict[str, Link | None] = {}
    for place, row in (one for one in table.rows if one[1][column] not in links):
        word = row[column]
        if word.casefold() in BLANK:
            links[word] = FILED_UNDER, True
        elif meaning := _meaning(word):
            links[word] = meaning[0], meaning[1] == starts_at_child
        elif SIDEWAYS.search(word):
            links[word] = None
        else:
            raise UserError(
                f"{place} has `{word}` in {table.title(column)}, which may or may not put a child under its parent. "
                "Write `broader`, `narrower`, `is a`, `part of` or `related` there. If every row does, whatever it "
                f"says, set `columns: {{ignore: {table.header[column]}}}`."
            )
    said = {word: link for word, link in links.items() if link and word.casefold() not in BLANK}
    if said and not any(is_upward for _, is_upward in said.values()):
        raise UserError(
            f"{table.sheet.place}: `{min(said)}` in {table.title(column)} seems to put {table.title(parent)} under "
            f"{table.title(child)}. If so, exchange those two headings. If not, set "
            f"`columns: {{ignore: {table.header[column]}}}`."
        )
    return links
