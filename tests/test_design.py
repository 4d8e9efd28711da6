"""The shape of the package, as docs/architecture.md gives it."""

import ast
import re

import networkx as nx
from support.projects import ROOT

from entailbench.core import files as project
from entailbench.core.files import PACKAGE


def imports():
    """From each module to those of the package that it imports, anywhere in its code."""
    graph = nx.DiGraph()
    for path in PACKAGE.rglob("*.py"):
        for node in (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)):
            assert not node.module.startswith("snakemake")
            for name in (
                f"{node.module}.{alias.name}" for alias in node.names if node.module.startswith("entailbench")
            ):
                target = PACKAGE.parent.joinpath(*name.split("."))
                found = next(
                    one for one in (target.with_suffix(".py"), target.parent.with_suffix(".py")) if one.exists()
                )
                graph.add_edge(path.relative_to(PACKAGE), found.relative_to(PACKAGE))
    return graph


def test_imports_point_one_way():
    graph = imports()
    assert len(graph) > 150 and list(nx.simple_cycles(graph)) == []
    folders = nx.DiGraph(
        (a.parent, b.parent) for a, b in graph.edges if a.parent not in b.parents and b.parent not in a.parents
    )
    assert list(nx.simple_cycles(folders)) == []
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text().split("## Adding")[0], re.M)
    rank = {name: n for n, row in enumerate(rows) for name in re.findall(r"`([\w.]+)/?`", row)} | {"__init__.py": 0}
    rank["__main__.py"] = 0
    lowest = len(rows) - 1
    assert [(a, b) for a, b in graph.edges if rank.get(a.parts[0], lowest) > rank.get(b.parts[0], lowest)] == []


def test_a_stages_version_covers_all_that_it_imports():
    graph = imports()
    for path in graph:
        assert set(project._imported_by(PACKAGE / path)) == {PACKAGE / other for other in graph[path]}
