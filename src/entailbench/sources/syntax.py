"""Finds a document's encoding and syntax from its content, because `.owl` can mean any of them."""

import gzip
import io
import re
import zlib

from entailbench.core.errors import UserError
from entailbench.core.text_files import decode_text
from entailbench.sources.obo_graphs import as_obo

RDF_XML, OWL_XML, TURTLE, JSON_LD = "RDF/XML", "OWL/XML", "Turtle", "JSON-LD"
FUNCTIONAL, MANCHESTER, OBO = "OWL functional syntax", "Manchester syntax", "OBO"
# Relative IRIs resolve against this, and not against the file's path, so that items are the same everywhere.
BASE = "http://entailbench.invalid/source"
PARSERS = {
    RDF_XML: "org.coode.owlapi.rdfxml.parser.RDFXMLParser",
    OWL_XML: "org.coode.owlapi.owlxmlparser.OWLXMLParser",
    FUNCTIONAL: "org.coode.owlapi.functionalparser.OWLFunctionalSyntaxOWLParser",
    MANCHESTER: "org.coode.owlapi.manchesterowlsyntax.ManchesterOWLSyntaxOntologyParser",
}
OBO_GRAPHS = re.compile(r'(?s)\s*\{.{0,100000}?"graphs"\s*:\s*\[\s*\{')
DEEPEST = 100
LONGEST_ENTITY = 10_000
MOST_BYTES = 300_000_000  # Once unzipped.


def decode(name: str, content: bytes) -> str:
    """Returns an ontology file's text, unzipped if need be, and decoded by its byte-order mark or XML declaration."""
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise UserError(f"{name} is a damaged gzip file ({error}). Copy or download it again.") from None
    if len(content) > MOST_BYTES:
        raise UserError(f"{name} holds more than the limit of {MOST_BYTES // 10**6} MB. Take a part of it.")
    declared = re.match(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"']([\w.-]+)", content)
    text = decode_text(name, content, declared[1].decode() if declared else "utf-8")
    if "\0" in text:
        raise UserError(f"{name} is not a text file, or is UTF-16 with no byte order mark. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


def sniff(name: str, text: str) -> tuple[str, str]:
    """Returns the text's syntax, and the text without its XML declaration, whose encoding is wrong once decoded."""
    text = re.sub(r"\A\s*<\?xml\s[^>]*\?>", lambda found: "\n" * found[0].count("\n"), text)
    body = re.sub(r"\A(?:\s|#[^\n]*|<!--.*?-->|<\?.*?\?>)*+", "", text, flags=re.S)
    if not body:
        raise UserError(f"{name} is empty. Point `source` at an ontology file.")
    if re.match(r"<!doctype\s+html|<html", body, re.I):
        raise UserError(f"{name} is a web page, not an ontology. Download the raw file.")
    if body.startswith("version https://git-lfs"):
        raise UserError(f"{name} is a Git LFS pointer, not an ontology. Run `git lfs pull`.")
    if re.match(r"<!DOCTYPE|<[A-Za-z_][\w.:-]*\s", body):
        if re.search(r"<!ENTITY\s[^>\"']*\b(?:SYSTEM|PUBLIC)\b", body):
            raise UserError(f"{name} uses an external XML entity, which is never read. Paste its text in.")
        _check_entities(name, body)
        root = re.search(r"<([A-Za-z_][\w.:-]*)([^>]*)", re.sub(r"<!--.*?-->", "", body[:200_000], flags=re.S))
        is_owl = root and root[1].split(":")[-1] == "Ontology" and "rdf:about" not in root[2]
        return (OWL_XML if is_owl else RDF_XML), text
    if body.startswith("format-version:") or re.search(r"(?m)^\[(?:Term|Typedef)\]\s*^(?:id|name):", body):
        return OBO, text
    if re.match(r"(?:Prefix|Ontology)\s*\(", body):
        return FUNCTIONAL, text
    if re.match(r"(?:Prefix|Ontology):", body):
        return MANCHESTER, text
    if OBO_GRAPHS.match(body):
        return OBO, as_obo(name, text)
    if re.match(r"\{|\[\s*\{", body):
        return JSON_LD, text
    return TURTLE, text


def _check_entities(name: str, body: str) -> None:
    """Refuses XML entities that expand too far. Nested ones can make a few lines stand for gigabytes."""
    values = {found[1]: found[3] for found in re.finditer(r"<!ENTITY\s+(\S+)\s+([\"'])(.*?)\2", body, re.S)}
    sizes = {entity: len(value) for entity, value in values.items()}
    for _ in range(DEEPEST):
        before = sizes
        sizes = {e: len(v) + sum(before.get(ref, 0) for ref in re.findall(r"&([^&;]+);", v)) for e, v in values.items()}
        if max(sizes.values(), default=0) > LONGEST_ENTITY:
            raise UserError(f"{name} has an XML entity of over {LONGEST_ENTITY:,} characters. Paste its text in.")
        if sizes == before:
            return


def too_deep(name: str) -> UserError:
    fix = "Define its parts as named classes."
    return UserError(f"{name} has an expression that is nested over {DEEPEST} deep, or contains itself. {fix}")


def syntax_error(name: str, syntax: str, detail: str) -> UserError:
    detail = re.sub(r"(?s) of <[^>]*>(?=:)| at \^ in:.*", "", detail)  # Drops rdflib's base IRI and raw bytes.
    detail = re.sub(r"^\S*?:(\d+):\d+:", r"line \1:", detail)  # An XML parser starts with NAME:LINE:COLUMN.
    detail = " ".join(detail.replace(BASE + ":", "line ").split())[:300]
    return UserError(f"{name} looks like {syntax}, but does not parse: {detail}. Mend it, or save it again.")
