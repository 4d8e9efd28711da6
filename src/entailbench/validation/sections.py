"""What every section of the config is built from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag

from entailbench.core.files import resource

T = TypeVar("T")
NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}"  # Of a suite or a model. It becomes part of paths.


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def without_repeats(values: list[T]) -> list[T]:
    if any(value in values[:i] for i, value in enumerate(values)):
        raise ValueError("lists a value twice; remove one")
    return values


Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_a_flag)]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_not_a_flag)]
Money = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_not_a_flag)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_a_flag)]
# One value may stand for a list of one.
Several = Annotated[list[T], Field(min_length=1), BeforeValidator(as_list), AfterValidator(without_repeats)]


def _web_address(url: str) -> str:
    if not url.startswith(("http://", "https://")) or len(url.split()) != 1:
        raise ValueError("must be a URL that starts with http:// or https://")
    return url


Url = Annotated[str, AfterValidator(_web_address)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Download(Section):
    url: Url
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)]
    """The file's checksum, as `sha256sum` prints it."""


def _local_path(name: str) -> str:
    path = str(Path(name).expanduser())
    return resource(path) if path.startswith("resources/") else path


def local_file(name: str) -> str:
    if name.startswith(("http://", "https://")):
        raise ValueError("is a URL, which needs a checksum; write {url: ..., sha256: ...}")
    path = _local_path(name)
    if "{" in path or "}" in path:
        raise ValueError(f"names {name}, and Snakemake cannot take braces in a path; rename the file")
    if not Path(path).is_file():
        raise ValueError(f"names {name}, which is not a file; paths start from {Path.cwd()}")
    return path


LocalFile = Annotated[str, AfterValidator(local_file)]
Source = Annotated[
    Annotated[LocalFile, Tag("<file>")] | Annotated[Download, Tag("<download>")],
    Discriminator(lambda value: "<download>" if isinstance(value, dict | Download) else "<file>"),
]


def files_in(value: object, suffixes: Sequence[str]) -> list[object]:
    """Lets a folder stand for those of its files, at any depth, that have one of the suffixes."""

    def files_of(entry: object) -> list[object]:
        if not isinstance(entry, str) or not (folder := Path(_local_path(entry))).is_dir():
            return [entry]
        paths = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in suffixes and path.is_file())
        if found := [path for path in paths if not any(p.startswith(".") for p in path.relative_to(folder).parts)]:
            return list(map(str, found))
        raise ValueError(f"names the folder {entry}, which has no {' or '.join(suffixes)} file")

    return [file for entry in (value if isinstance(value, list) else [value]) for file in files_of(entry)]


def with_folders(*suffixes: str) -> BeforeValidator:
    return BeforeValidator(lambda value: files_in(value, suffixes))
