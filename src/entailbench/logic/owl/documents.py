"""Parses source files, and those that they import, into OWLAPI's axioms or into triples."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

import jpype
from rdflib import OWL, RDF, Literal, URIRef

from entailbench.core.errors import UserError
from entailbench.logic.owl import owlapi
from entailbench.logic.owl.imports import (
    CATALOG,
    catalog_folders,
    file_name,
    is_named_after,
    normalised_iri,
    ontology_files_in,
    read_catalog,
)
from entailbench.logic.owl.owlapi import java
from entailbench.logic.owl.triples import check_nesting
from entailbench.sources import syntax
from entailbench.sources.obo import obo_triples
from entailbench.sources.rdf import Triple, read_triples
from entailbench.sources.syntax import FUNCTIONAL, JSON_LD, MANCHESTER, OBO, OWL_XML, RDF_XML, TURTLE

_FRAME_HINT = ". This syntax needs a frame, such as `Class: A`, for each name"
_IMPORTS = {
    FUNCTIONAL: r"Import\s*\(\s*<([^>]*)>",
    MANCHESTER: r"(?m)^[^#\n]*?\bImport:\s*<([^>]*)>",
    OWL_XML: r"<(?:\w+:)?Import>\s*([^<\s]*)",
}


@dataclass
class Document:
    """A parsed file. An RDF file has `triples` and no `axioms`, since their meaning may depend on another file."""

    name: str
    iris: set[str]
    imports: set[str]
    axioms: list[Any] = field(default_factory=list)
    triples: list[Triple] = field(default_factory=list)
    unparsed: list[str] = field(default_factory=list)

    def annotations(self) -> Iterator[Triple]:
        """Yields the annotations among the `axioms` as triples."""
        for axiom in (one for one in self.axioms if one.getAxiomType().getName() == "AnnotationAssertion"):
            value, link = axiom.getValue(), URIRef(axiom.getProperty().getIRI().toString())
            is_text = isinstance(value, java("org.semanticweb.owlapi.model.OWLLiteral"))
            target = Literal(value.getLiteral(), value.getLang() or None) if is_text else URIRef(value.toString())
            yield URIRef(axiom.getSubject().toString()), link, target


def parse_document(name: str, content: bytes, base: str | None = None) -> Document:
    notation, text = syntax.sniff(name, syntax.decode(name, content))
    if notation not in (RDF_XML, TURTLE, JSON_LD, OBO):
        return parse_owl(name, notation, text)
    base = base or urljoin(syntax.BASE, quote(file_name(name).removesuffix(".gz")))
    triples = obo_triples(name, text) if notation == OBO else read_triples(name, notation, text, base)
    check_nesting(name, triples)
    is_a, ontology, version, imports = RDF.type, OWL.Ontology, OWL.versionIRI, OWL.imports
    headers = {s for s, p, o in triples if o == ontology and p == is_a}
    targets = {o for _, p, o in triples if p == imports}
    # A file may give an import the type owl:Ontology. That alone does not make it one of the file's own IRIs.
    headers -= (headers & targets) - {s for s, p, _ in triples if s in targets and p != is_a}
    headers |= {o for _, p, o in triples if p == version}
    rest = [triple for triple in triples if triple[1] != imports]
    return Document(name, set(map(str, headers)), set(map(str, targets)), triples=rest)


def parse_owl(name: str, notation: str, text: str) -> Document:
    """Parses the text into axioms with OWLAPI, and lists its imports without following them."""
    owlapi.start()
    manager = owlapi.new_manager()  # It has no loading factory, so it cannot follow an import.
    ontology = manager.createOntology()
    options = java("org.semanticweb.owlapi.model.OWLOntologyLoaderConfiguration")()
    imports = set(re.findall(_IMPORTS.get(notation, "(?!)"), text))
    for target in imports:
        options = options.addIgnoredImport(owlapi.iri(target))
    if notation == MANCHESTER:  # Its parser cannot ignore an import.
        text = re.sub(r"\bImport:\s*<[^>]*>", "", text)
    parser = java(syntax.PARSERS[notation])()
    parser.setOWLOntologyManager(manager)
    try:
        source = java("org.semanticweb.owlapi.io.StringDocumentSource")(text, owlapi.iri(syntax.BASE))
        form = parser.parse(source, ontology, options)
    except java("java.lang.StackOverflowError"):
        raise syntax.too_deep(name) from None
    except java("java.lang.OutOfMemoryError"):
        raise UserError(f"{name} is too large for Java's {owlapi.HEAP} of memory. Raise the rule's `mem_mb`.") from None
    except jpype.JException as error:
        hint = _FRAME_HINT if "Expected one of" in str(error) else ""
        raise syntax.syntax_error(name, notation, str(error.getMessage())[:200] + hint) from None
    identity = ontology.getOntologyID()
    unparsed = form.getOntologyLoaderMetaData().getUnparsedTriples() if notation == RDF_XML else []
    return Document(
        name,
        {str(iri.toString()) for iri in (identity.getOntologyIRI(), identity.getVersionIRI()) if iri},
        {str(declaration.getIRI().toString()) for declaration in ontology.getImportsDeclarations()}
        | (imports if notation == MANCHESTER else set()),
        list(ontology.getAxioms()),
        unparsed=[line for triple in unparsed if not _is_misreported(line := str(triple.toString()))],
    )


def _is_misreported(triple: str) -> bool:
    """Returns whether this is a type triple that OWLAPI reads but still lists as unparsed."""
    return bool(re.search(rf"<{RDF.type}> (_:|<{OWL}AllDifferent>)", triple))


class Library:
    """Loads the sources and all that they import. `found` and `waived` list the imports resolved and skipped."""

    def __init__(
        self, sources: Sequence[tuple[str, bytes]], ignored: bool | Collection[str] = False, base: str | None = None
    ) -> None:
        self.documents = [parse_document(name, content, base) for name, content in sources]
        self.found: list[str] = []
        self.waived: list[str] = []
        handled, missing = set[str](), dict[str, str]()
        for document in self.documents:  # The list grows.
            for target in sorted(document.imports):
                if normalised_iri(target) in handled or any(
                    normalised_iri(target) in map(normalised_iri, one.iris) for one in self.documents
                ):
                    continue
                handled.add(normalised_iri(target))
                if imported := next(self._candidates(target, document), None):
                    if all(imported is not one for one in self.documents):
                        self.documents.append(imported)
                    self.found.append(f"<{target}> is {imported.name}")
                elif ignored is True or normalised_iri(target) in map(normalised_iri, ignored or ()):
                    self.waived.append(target)
                else:
                    missing[target] = document.name
        if missing:
            lines = "".join(f"{name} imports <{target}>, which is not here.\n" for target, name in missing.items())
            raise UserError(
                f"{lines}Imports are never fetched. Put each file in `source`, in the same folder or in {CATALOG}. "
                f"Or go without:\n  ignore_imports: {json.dumps([*self.waived, *missing], ensure_ascii=False)}"
            )

    def _candidates(self, target: str, importer: Document) -> Iterator[Document]:
        """Yields the documents that an import may mean: by the catalog, a loaded file's name, then files nearby."""
        local = {path.resolve(): one for one in self.documents if (path := Path(one.name)).is_file()}
        folders = list(dict.fromkeys(path.parent for path in sorted(local, key=lambda p: local[p] is not importer)))

        def opened(path: Path) -> Document:
            return local.get(path.resolve()) or parse_document(str(path), path.read_bytes())

        for place in (above for folder in folders for above in catalog_folders(folder)):
            if (listed := read_catalog(place).get(normalised_iri(target))) and listed.is_file():
                yield opened(listed)
        yield from (one for one in self.documents if one is not importer and file_name(one.name) == file_name(target))
        others = [path for folder in folders for path in ontology_files_in(folder) if local.get(path) is not importer]
        for path in sorted(others, key=lambda path: not is_named_after(path, target)):
            with suppress(UserError):  # A broken file is reported, below, only if it has the import's name.
                is_likely = file_name(target) in syntax.decode(path.name, path.read_bytes())
                if is_likely and normalised_iri(target) in map(normalised_iri, (document := opened(path)).iris):
                    yield document
        for path in (path for path in others if is_named_after(path, target)):
            own = (document := opened(path)).iris
            if not own or file_name(target) in (path.name, *map(file_name, own)):
                yield document
