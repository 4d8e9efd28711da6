"""Finds the local files that an import can mean. It fetches nothing, and follows no path that an import gives."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree import ElementTree

from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.sources.syntax import decode

CATALOG = "catalog-v001.xml"
SUFFIXES = {".owl", ".rdf", ".rdfs", ".xml", ".ttl", ".nt", ".n3", ".jsonld", ".owx", ".ofn", ".omn", ".obo"}
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def normalised_iri(iri: str) -> str:
    return iri.rstrip("/#")


def file_name(iri: str) -> str:
    return unquote(normalised_iri(iri).replace("\\", "/").rsplit("/", 1)[-1])


def catalog_folders(folder: Path) -> list[Path]:
    """Returns the folder and those above it that have a catalog, nearest first."""
    return [one for one in (folder, *folder.parents) if os.access(one / CATALOG, os.R_OK)]


def read_catalog(folder: Path) -> dict[str, Path]:
    """Maps IRIs to local files, by the folder's Protégé catalog if it has one."""
    if not (catalog := folder / CATALOG).is_file():
        return {}

    def entries(node: ElementTree.Element, base: str) -> Iterator[tuple[str, Path]]:
        base = urljoin(base, node.get(_XML_BASE, ""))
        place = urlsplit(urljoin(base, node.get("uri", "").replace("\\", "/")))
        if node.tag.rpartition("}")[2] == "uri" and place.scheme == "file":
            yield normalised_iri(node.get("name", "")), Path(unquote(place.path))
        for child in node:
            yield from entries(child, base)

    try:
        return dict(entries(ElementTree.parse(catalog).getroot(), catalog.resolve().as_uri()))
    except (ElementTree.ParseError, ValueError, RecursionError) as error:
        raise UserError(f"{catalog} is not a catalog ({error}). Mend or delete it.") from None


def ontology_files_in(folder: Path) -> list[Path]:
    paths = (path for path in sorted(folder.iterdir()) if path.name != CATALOG and path.is_file())
    return [path for path in paths if Path(path.name.lower().removesuffix(".gz")).suffix in SUFFIXES]


def is_named_after(path: Path, iri: str) -> bool:
    name = path.name.removesuffix(".gz")
    return file_name(iri) in (name, Path(name).stem)


def importable_files_digest(sources: Iterable[str]) -> str:
    """Hashes the names, sizes and times of the files that the sources might import. Returns "" if there are none."""
    folders: list[Path] = []
    files, catalogs = list[Path](), set[Path]()
    for path in map(Path, sources):
        with suppress(UserError):  # The step that reads the source reports the fault.
            text = decode(path.name, path.read_bytes())
            if "import" in text or "Import" in text:
                folders.append(path.resolve().parent)
    for folder in folders:  # The list grows.
        files += ontology_files_in(folder)
        for above in (one for one in catalog_folders(folder) if one / CATALOG not in catalogs):
            catalogs.add(above / CATALOG)
            files.append(above / CATALOG)
            with suppress(UserError):
                files += (listed := [path for path in read_catalog(above).values() if path.is_file()])
                folders += sorted({path.parent for path in listed} - set(folders))
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files if path.is_file()]
    return seeds.digest(stamps)[:12] if stamps else ""
