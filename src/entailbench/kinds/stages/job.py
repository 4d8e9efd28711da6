"""What a stage or a step is given: its files and its values. A Snakemake rule makes it, or else a `Build`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from entailbench.kinds.config import Suite
from entailbench.logic.hermit.reasoner import Reasoners
from entailbench.results import tables
from entailbench.results.tables import Row
from entailbench.sources.files import SourceFile, SourceReader

S = TypeVar("S", bound=Suite)
STORE = Path("store")


@dataclass(frozen=True)
class Job:
    """`values` has the wildcards and the parameters. `reader` finds the files that a config names."""

    input_files: Mapping[str, Sequence[str]]
    output_files: Mapping[str, Sequence[str]]
    values: Mapping[str, Any]
    threads: int = 1
    reader: SourceReader = field(default_factory=SourceReader)
    reasoners: Reasoners = field(default_factory=Reasoners)

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def inputs(self, name: str) -> list[Path]:
        return list(map(Path, self.input_files.get(name, ())))

    def input(self, name: str) -> Path:
        (path,) = self.inputs(name)
        return path

    def output(self, name: str) -> Path:
        (path,) = self.output_files[name]
        return Path(path)

    def rows(self, name: str, columns: Sequence[str] | None = None) -> list[Row]:
        """Reads the input's tables into one list of rows."""
        return [row for path in self.inputs(name) for row in tables.read(path, columns)]

    def sources(self, name: str = "sources") -> list[SourceFile]:
        return [SourceFile(**row) for row in self.rows(name, SourceFile._fields)]

    def suite(self, config_class: type[S]) -> S:
        """Returns the suite's config, with only the `keys` that the stage declares.

        Reading any other key raises AttributeError. Otherwise a change to it would leave this job's output stale.
        """
        suite = config_class.model_construct()
        vars(suite).clear()
        for key, value in self["keys"].items():
            vars(suite)[key] = TypeAdapter(config_class.model_fields[key].rebuild_annotation()).validate_python(value)
        return suite


def stage_function(name: str) -> Callable[[Job], Any]:
    """Imports the function that a Stage names."""
    module, _, attribute = name.rpartition(".")
    function: Callable[[Job], Any] = getattr(import_module(f"entailbench.kinds.{module}"), attribute)
    return function
