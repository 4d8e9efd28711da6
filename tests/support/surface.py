"""The names that users rely on."""

import inspect
import re

from support.projects import ROOT

import entailbench
from entailbench.cli import main as cli
from entailbench.config.schema import config_schema


def _keys(node, path):
    """Every property and choice of the schema, under the key that holds it."""
    if isinstance(node, dict):
        path = node.get("title", path) if "properties" in node and node.get("title") != "Settings" else path
        path = node.get("properties", {}).get("kind", {}).get("const", path)
        yield from (f"{path}={choice}" for choice in node.get("enum", []))
        for key, value in node.get("properties", {}).items():
            yield f"{path}.{key}"
            yield from _keys(value, f"{path}.{key}")
        yield from _keys([value for key, value in node.items() if key != "properties"], path)
    for value in node if isinstance(node, list) else ():
        yield from _keys(value, path)


def public_names():
    names = {f"config {key}" for key in _keys(config_schema(), "")}
    commands = cli._parser()._subparsers._group_actions[0].choices
    for name in commands.keys() - {"job"}:
        names |= {
            f"command {name} {(action.option_strings or [action.dest])[-1]}" for action in commands[name]._actions
        }
    for name in set(entailbench.__all__) - {"UserError"}:
        names |= {f"function {name} {key}" for key in inspect.signature(getattr(entailbench, name)).parameters}
    rules = "".join(
        path.read_text() for path in (ROOT / "workflow").rglob("*") if path.suffix in ("", ".smk") and path.is_file()
    )
    return names | {
        f"target {name}" for name in re.findall(r"^rule (all|items|plan|audit|export|check_regimes):", rules, re.M)
    }
