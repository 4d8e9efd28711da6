"""The shape of the package, as docs/architecture.md gives it."""

import ast
import re
from functools import cache

import networkx as nx
import pytest
from support.projects import ROOT

from entailbench.core.code_versions import direct_imports, files_needed_by
from entailbench.core.files import PACKAGE
from entailbench.kinds.registry import kinds


def _dynamic_target(node):
    """Returns the module that a call imports. It ends in * where the rest of the name is only known at run time."""
    called = ast.unparse(node.func).rpartition(".")[2]
    if called not in ("import_module", "__import__", "resolve_name", "run_module"):
        return None
    first = node.args[0]
    if isinstance(first, ast.Constant):
        return first.value
    start = first.values[0] if isinstance(first, ast.JoinedStr) else None
    return f"{start.value}*" if isinstance(start, ast.Constant) else "entailbench.*"


def names_imported(code):
    """Yields each dotted name that the code imports, in any way and at any depth."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "Imports are absolute."
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and (name := _dynamic_target(node)):
            yield name


def files_of(name):
    target = PACKAGE.parent.joinpath(*name.split("."))
    if name.endswith("*"):
        return list(target.parent.rglob("*.py"))
    choices = [target.with_suffix(".py"), target / "__init__.py", target.parent.with_suffix(".py")]
    return [next((one for one in choices if one.exists()), PACKAGE / "__init__.py")]


@cache
def imports(with_computed=True):
    """Returns a graph from each module to those of the package that it imports."""
    graph = nx.DiGraph()
    for path in PACKAGE.rglob("*.py"):
        for name in names_imported(path.read_text()):
            assert not name.startswith("snakemake") or path == PACKAGE / "cli/run.py"
            if name.startswith("entailbench") and (with_computed or not name.endswith("*")):
                others = (other.relative_to(PACKAGE) for other in files_of(name) if other != path)
                graph.add_edges_from((path.relative_to(PACKAGE), other) for other in others)
    return graph


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("import entailbench.report.page as page", "entailbench.report.page"),
        ("def f():\n    from entailbench.report import page", "entailbench.report.page"),
        ("importlib.import_module('entailbench.report.page')", "entailbench.report.page"),
        ("__import__(f'entailbench.report.{name}')", "entailbench.report.*"),
        ("import_module(name)", "entailbench.*"),
    ],
)
def test_every_way_to_import_is_seen(code, name):
    assert list(names_imported(code)) == [name] and PACKAGE / "report/page.py" in files_of(name)


def test_imports_point_down_the_manuals_table():
    graph = imports(with_computed=False)  # A stage is called by its declared name, from the code that it builds on.
    assert len(graph) > 150 and nx.is_directed_acyclic_graph(graph)
    folders = [(a.parent, b.parent) for a, b in graph.edges if a.parent not in b.parents and b.parent not in a.parents]
    assert list(nx.simple_cycles(nx.DiGraph(folders))) == []
    table = (ROOT / "docs/architecture.md").read_text().split("## The package")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (`.*?) \|", table, re.M)
    rank = {name: n for n, row in enumerate(rows) for name in re.findall(r"`([\w.]+)/?`", row)}
    assert set(rank) == {path.parts[0] for path in graph}
    assert [
        (a, b) for a, b in imports().edges if a.parts[0] != b.parts[0] and rank[a.parts[0]] > rank[b.parts[0]]
    ] == []


def test_only_a_kind_the_registry_and_the_steps_that_diagnose_import_its_modules():
    diagnosing = [("steps", f"{name}.py") for name in ("diagnose", "find_conflicts", "score_recorded")]
    for a, b in imports(with_computed=False).edges:
        if b.parts[0] == "kinds" and b.parts[1] in kinds():
            assert a.parts[:2] in [("kinds", b.parts[1]), ("kinds", "registry.py"), *diagnosing], (a, b)


def test_no_kind_but_imported_constructs_an_item():
    for path in PACKAGE.glob("kinds/*/**/*.py"):
        calls = (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call))
        made = [name for call in calls if (name := ast.unparse(call.func)).endswith("Item")]
        assert not made or path.parent.name == "imported", (path, made)


def test_a_steps_code_version_covers_all_that_it_imports():
    for path, others in imports(with_computed=False).adjacency():
        assert direct_imports(PACKAGE / path) >= {PACKAGE / other for other in others if other.name != "__init__.py"}


@pytest.mark.parametrize(
    "stage",
    [
        *(f"ontology.{name}" for name in ("read", "reasoning.jobs", "questions.jobs")),
        *("hierarchy.build", "rules.jobs", "rules.dynamics.regimes", "generated.ladder"),
    ],
)
def test_problems_do_not_depend_on_the_tasks_the_parser_the_statistics_or_the_report(stage):
    folders = {path.relative_to(PACKAGE).parts[0] for path in files_needed_by(f"entailbench.kinds.{stage}")}
    assert "kinds" in folders and not folders & {"tasks", "answers", "metrics", "report", "asking"}
