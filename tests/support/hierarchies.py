"""Reads and builds hierarchy suites as values, and simulates models that answer them."""

import re

import networkx as nx
import pandas as pd
import pyarrow as pa
from support.builds import whole
from support.projects import ROOT

from entailbench.core.text_files import as_utf8
from entailbench.kinds.hierarchy import stages
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.paraphrases import TEMPLATES
from entailbench.kinds.hierarchy.read import read_files
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.kinds.stages.build import Build, spare_workspace
from entailbench.results import tables
from entailbench.results.parts import item_layout, item_table
from entailbench.sources.files import SourceFile, SourceReader
from entailbench.wording.templates import Templates

WORDING = Templates(ROOT / "resources/prompts/hierarchy.yaml")
APPLIANCES = ROOT / "resources/appliances.csv"


def settings(**more):
    return {"kind": "hierarchy", "source": str(APPLIANCES), **more}


def read(content, name="source.csv", **more):
    """Returns a file's statements, after the trip through a table that they make in the workflow."""
    content = content.encode() if isinstance(content, str) else content
    file = SourceFile(name, as_utf8(name, content, more.get("encoding")))
    return Statements.from_table(read_files([file], Settings(**settings(**more))).to_table())


def build(statements, judged=(), **more):
    """Builds a suite whose source was read as these statements, and whose templates were `judged` so."""
    return built(Settings(**settings(**more)), SourceReader(), statements, judged)


def built(suite, sources, statements=None, judged=()):
    """Returns the items as a frame, with their prompts, and the funnel's counts."""
    with spare_workspace() as workspace:
        run = Build(stages.STAGES, "s", suite, 0, sources, workspace)
        given = {"read": statements and statements.to_table(), "templates": pa.Table.from_pylist(judged, TEMPLATES)}
        for stage, (name, table) in zip((stages.READ_HIERARCHY, stages.JUDGE), given.items(), strict=True):
            if table is not None:
                run.made[stage.outputs["table"].format(suite="s")] = path = workspace.folder / name
                tables.write_table(path, table)
        part = whole(run.part("all"))
    items = part.items
    frame = item_table(item_layout(part.item_class), items).to_pandas().assign(prompt=[item.prompt for item in items])
    return frame, {row.step: row.number for row in part.funnel.rows}


def edges_of(statements):
    """Returns the source's edges by the labels of their ends."""
    return {(statements.labels[child], statements.labels[parent]) for child, parent, _ in statements.edges}


def asked(items, gold, family=None):
    """Returns the pairs of names that are asked about with this gold."""
    own = items[(items.gold.str[0] == gold) & (items.family == (family or items.family))]
    return set(zip(own.subject_label, own.object_label, strict=True))


def say(yes):
    return f"ANSWER: {'YES' if yes else 'NO'}\nCONFIDENCE: 0.9"


class ApplianceExpert:
    """A model that knows the appliances, and proposes three templates.

    It says yes to every question in the second template. As the model "strict", it does so in the third too.
    """

    def __init__(self):
        table = pd.read_csv(APPLIANCES)
        self.graph = nx.DiGraph(zip(table.child, table.parent, strict=True))
        self.pairs_asked = set()
        self._names = "|".join(sorted(self.graph, key=len, reverse=True))

    def reply(self, model, prompt):
        if "{X}" in prompt:
            return "1. Is every {X} a {Y}?\n2. Is {X} dearer than {Y}?\n3. Could {X} pass for {Y}?"
        question = re.search(r"Question:\n(.*)", prompt)[1]
        pair = re.findall(self._names, question)
        self.pairs_asked.add(frozenset(pair))
        is_unsure = "dearer" in question or ("pass for" in question and model == "strict")
        return say(is_unsure or nx.has_path(self.graph, *pair))
