"""A part is a section of a suite that is built by itself, such as an ontology's 2-hop questions."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from entailbench.core.funnel import Funnel
from entailbench.core.item import Item


class Name(NamedTuple):
    """What one setting calls an entity. Two entities of different sorts may share a name."""

    setting: str
    entity: str
    sort: str
    name: str


@dataclass(frozen=True)
class Part:
    """One built part. If `items` is a generator, `names` and `funnel` are complete once it is exhausted."""

    name: str
    items: Iterable[Item]
    names: Iterable[Name] = ()
    funnel: Funnel = field(default_factory=Funnel)
    item_class: type[Item] = Item
