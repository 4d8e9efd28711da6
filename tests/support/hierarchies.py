"""Runs the hierarchy suite's steps by themselves."""

import pandas as pd
from support.projects import ROOT

from entailbench.results import tables
from entailbench.kinds.hierarchy import build as jobs

WORDING = ROOT / "resources/prompts/hierarchy.yaml"
APPLIANCES = ROOT / "resources/appliances.csv"


def settings(**more):
    return {"kind": "hierarchy", "source": str(APPLIANCES), **more}


def read(folder, content, name="source.csv", **more):
    content = content.encode() if isinstance(content, str) else content
    tables.write(folder / "sources.parquet", tables.SOURCES, [{"name": name, "content": content}])
    jobs.read(folder / "sources.parquet", settings(**more), folder / "statements.parquet")
    return folder / "statements.parquet"


def build(statements, **more):
    """The items, and the funnel's counts."""
    items, *others, funnel = (
        statements.with_name(f"{name}.parquet") for name in ("items", "prompts", "names", "funnel")
    )
    jobs.build(statements, WORDING, [], settings(**more), "s", 0, items, *others, funnel)
    return pd.read_parquet(items), pd.read_parquet(funnel).set_index("step")["count"].to_dict()
