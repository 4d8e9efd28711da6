"""The base class and the field types from which every section of the config is built."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag

from entailbench.core.files import resource

T = TypeVar("T")
NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}"  # The pattern for a suite's or a model's name, which is used in paths.


def _refuse_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _refuse_repeats(values: list[T]) -> list[T]:
    if any(value in values[:i] for i, value in enumerate(values)):
        raise ValueError("lists a value twice; remove one")
    return values


Whole = Annotated[int, BeforeValidator(_refuse_bool)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_refuse_bool)]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_refuse_bool)]
Money = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_refuse_bool)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_refuse_bool)]
# One value may stand for a list of one.
Several = Annotated[list[T], Field(min_length=1), BeforeValidator(as_list), AfterValidator(_refuse_repeats)]


def retired(value: object, replacement: str) -> BeforeValidator:
    """Refuses a value that a key once took, and says what to do."""

    def check(given: object) -> object:
        if given == value:
            raise ValueError(f"can no longer be {str(value).lower()}; remove the key, which gives {replacement}")
        return given

    return BeforeValidator(check)


def _check_url(url: str) -> str:
    if not url.startswith(("http://", "https://")) or len(url.split()) != 1:
        raise ValueError("must be a URL that starts with http:// or https://")
    return url


Url = Annotated[str, AfterValidator(_check_url)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Download(Section):
    url: Url
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)]
    """The file's checksum, as `sha256sum` prints it."""


def _local_path(name: str) -> str:
    """Expands `~`, and takes a path under `resources/` from entailbench's own files if the project lacks it."""
    path = str(Path(name).expanduser())
    return resource(path) if path.startswith("resources/") else path


def _checked_path(name: str) -> str:
    if name.startswith(("http://", "https://")):
        raise ValueError("is a URL, which needs a checksum; write {url: ..., sha256: ...}")
    path = _local_path(name)
    if "{" in path or "}" in path:
        raise ValueError(f"names {name}, and Snakemake cannot take braces in a path; rename the file")
    if not Path(path).is_file():
        raise ValueError(f"names {name}, which is not a file; paths start from {Path.cwd()}")
    return path


LocalFile = Annotated[str, AfterValidator(_checked_path)]
Source = Annotated[
    Annotated[LocalFile, Tag("<file>")] | Annotated[Download, Tag("<download>")],
    Discriminator(lambda value: "<download>" if isinstance(value, dict | Download) else "<file>"),
]


def files_in(value: object, suffixes: Sequence[str]) -> list[object]:
    """Returns the entries as a list, with each folder replaced by its files, at any depth, with any given suffixes."""

    def files_of(entry: object) -> list[object]:
        if not isinstance(entry, str) or not (folder := Path(_local_path(entry))).is_dir():
            return [entry]
        paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".pyc"]
        paths = [path for path in paths if path.suffix.lower() in suffixes or not suffixes]
        if found := [path for path in paths if not any(p.startswith(".") for p in path.relative_to(folder).parts)]:
            return list(map(str, found))
        raise ValueError(f"names the folder {entry}, which has no {' or '.join(suffixes) or 'visible'} file")

    return [file for entry in (value if isinstance(value, list) else [value]) for file in files_of(entry)]


def with_folders(*suffixes: str) -> BeforeValidator:
    return BeforeValidator(lambda value: files_in(value, suffixes))
