"""Reads any RDF syntax with rdflib, and writes the one that OWLAPI 3 reads best."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import rdflib
from rdflib.plugins.stores.memory import Memory
from rdflib.term import Node

from entailbench.core.errors import UserError
from entailbench.sources.syntax import BASE, JSON_LD, RDF_XML, TURTLE, syntax_error, too_deep

SKOS_XL = rdflib.Namespace("http://www.w3.org/2008/05/skos-xl#")
Triple = tuple[Node, Node, Node]
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMATS = {RDF_XML: "xml", TURTLE: "turtle", JSON_LD: "json-ld"}


class _Recorder(Memory):
    """Records triples in the document's order. A graph's order varies between runs, and affects OWLAPI's guesses."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: list[Triple] = []

    def add(self, triple: Triple, context: Any, quoted: bool = False) -> None:
        self.seen.append(triple)


@contextmanager
def _literals_as_written() -> Iterator[None]:
    """Stops rdflib from normalising literals and warning of odd ones. The caller's own use of rdflib is unaffected."""
    logger = logging.getLogger("rdflib")
    level, normalises = logger.level, rdflib.NORMALIZE_LITERALS
    logger.setLevel(logging.CRITICAL)
    rdflib.NORMALIZE_LITERALS = False
    try:
        yield
    finally:
        logger.setLevel(level)
        rdflib.NORMALIZE_LITERALS = normalises


def read_triples(name: str, syntax: str, text: str, base: str = BASE) -> list[Triple]:
    """Parses RDF text into triples, in the document's order. Every blank node gets a fresh id."""
    recorder = _Recorder()
    try:
        if syntax == JSON_LD:
            _refuse_remote_contexts(name, json.loads(text))
        if syntax == RDF_XML:  # An id may not start with a digit, but some editors write one.
            text = re.sub(r"""(?<=\s)rdf:ID=(["'])(?=\d)""", r"rdf:about=\1#", text)
        with _literals_as_written():
            rdflib.Graph(recorder).parse(data=text, format=_FORMATS[syntax], publicID=base)
    except UserError:
        raise
    except RecursionError:
        raise too_deep(name) from None
    except Exception as error:  # rdflib's parsers raise anything from AssertionError to SAXParseException.
        cause = "the file ends too early" if isinstance(error, IndexError) else str(error)
        raise syntax_error(name, syntax, cause) from None
    # JSON-LD keeps its blank nodes' own labels, which another file may use too.
    blanks: dict[Node, Node] = {}

    def relabel(node: Node) -> Node:
        return blanks.setdefault(node, rdflib.BNode()) if isinstance(node, rdflib.BNode) else node

    return [(relabel(subject), link, relabel(value)) for subject, link, value in recorder.seen]


def _refuse_remote_contexts(name: str, node: object, is_context: bool = False) -> None:
    if isinstance(node, str) and is_context:
        raise UserError(f"{name}: its JSON-LD context is at {node}, which is never fetched. Paste the context in.")
    if isinstance(node, dict):
        for key, value in node.items():
            _refuse_remote_contexts(name, value, key in ("@context", "@import"))
    elif isinstance(node, list):
        for value in node:
            _refuse_remote_contexts(name, value, is_context)


def writable(text: str) -> str:
    """Replaces the characters that XML cannot hold with spaces."""
    return _UNWRITABLE.sub(" ", text)


def _escaped(text: str) -> str:
    return re.sub('[&<>"\t\r\n]', lambda found: f"&#{ord(found[0])};", writable(text))


def as_xml(triples: Sequence[Triple]) -> str:
    """Writes the triples as RDF/XML with the declarations first, so that OWLAPI never has to guess what a name is."""
    blanks: dict[Node, int] = {}

    def reference(node: Node, attribute: str) -> str:
        if isinstance(node, rdflib.BNode):
            return f'rdf:nodeID="genid{blanks.setdefault(node, len(blanks))}"'
        return f'rdf:{attribute}="{_escaped(str(node))}"'

    def rank(triple: Triple) -> int:
        if triple[1] != rdflib.RDF.type:
            return 2
        return 0 if str(triple[2]).startswith((str(rdflib.OWL), str(rdflib.RDFS))) else 1

    lines = [f'<rdf:RDF xmlns:rdf="{rdflib.RDF}">']
    for subject, link, value in sorted(dict.fromkeys(triples), key=rank):
        local = re.search(r"[^\W\d][\w.-]*$", str(link))
        if not local:
            raise UserError(f"The property <{link}> must end in a name that starts with a letter. Rename it.")
        tag = f'p:{local[0]} xmlns:p="{_escaped(str(link)[: local.start()])}"'
        if not isinstance(value, rdflib.Literal):
            element = f"<{tag} {reference(value, 'resource')}/>"
        else:
            language = f' xml:lang="{value.language}"' if value.language else ""
            datatype = f" {reference(value.datatype, 'datatype')}" if value.datatype else ""
            element = f"<{tag}{language}{datatype}>{_escaped(str(value))}</p:{local[0]}>"
        lines.append(f"<rdf:Description {reference(subject, 'about')}>{element}</rdf:Description>")
    return "\n".join([*lines, "</rdf:RDF>"])
