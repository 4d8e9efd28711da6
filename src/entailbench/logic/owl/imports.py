"""The files on disk that an import can mean. Nothing is fetched, and no path that an import spells out is followed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree import ElementTree

from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.sources.syntax import decode

CATALOG = "catalog-v001.xml"
SUFFIXES = {".owl", ".rdf", ".rdfs", ".xml", ".ttl", ".nt", ".n3", ".jsonld", ".owx", ".ofn", ".omn"}
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def bare(iri: str) -> str:
    return iri.rstrip("/#")


def file_name(iri: str) -> str:
    return unquote(bare(iri).replace("\\", "/").rsplit("/", 1)[-1])


def catalogued(folder: Path) -> dict[str, Path]:
    """The local files that Protégé's catalog gives for IRIs."""
    if not (catalog := folder / CATALOG).is_file():
        return {}

    def entries(node: ElementTree.Element, base: str) -> Iterator[tuple[str, Path]]:
        base = urljoin(base, node.get(_XML_BASE, ""))
        place = urlsplit(urljoin(base, node.get("uri", "").replace("\\", "/")))
        if node.tag.rpartition("}")[2] == "uri" and place.scheme == "file":
            yield bare(node.get("name", "")), Path(unquote(place.path))
        for child in node:
            yield from entries(child, base)

    try:
        return dict(entries(ElementTree.parse(catalog).getroot(), catalog.resolve().as_uri()))
    except (ElementTree.ParseError, ValueError, RecursionError) as error:
        raise UserError(f"{catalog} is not a catalog ({error}). Mend or delete it.") from None


def alongside(folder: Path) -> list[Path]:
    paths = (path for path in sorted(folder.iterdir()) if path.name != CATALOG and path.is_file())
    return [path for path in paths if Path(path.name.lower().removesuffix(".gz")).suffix in SUFFIXES]


def is_named_after(path: Path, iri: str) -> bool:
    name = path.name.removesuffix(".gz")
    return file_name(iri) in (name, Path(name).stem)


def surroundings(sources: Iterable[str]) -> str:
    """Changes when a file does that the sources might import. It is empty if they plainly import nothing."""
    folders: list[Path] = []
    files: list[Path] = []
    for path in map(Path, sources):
        with suppress(UserError):  # Reading it will say what is wrong.
            text = decode(path.name, path.read_bytes())
            folders += [path.resolve().parent] * ("imports" in text or "Import" in text)
    for folder in folders:  # The list grows.
        files += [*alongside(folder), folder / CATALOG]
        with suppress(UserError):
            files += (listed := [path for path in catalogued(folder).values() if path.is_file()])
            folders += sorted({path.parent for path in listed} - set(folders))
    marks = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files if path.is_file()]
    return seeds.digest(marks)[:12] if marks else ""
