"""entailbench turns formal knowledge into an LLM reasoning benchmark whose every answer is proved.

The names in `__all__` are its Python API, and `entailbench.plugins` has those for adding a kind or a provider. Every
other module is internal.
"""

from typing import TYPE_CHECKING

from entailbench.core.errors import UserError
from entailbench.core.item import Item
from entailbench.core.reply import Score

if TYPE_CHECKING:
    from entailbench.api import Benchmark, prepare, score
    from entailbench.results.load import (
        load_audit,
        load_comparisons,
        load_items,
        load_metrics,
        load_replies,
        load_scores,
    )

__all__ = ["Benchmark", "Item", "Score", "UserError", "prepare", "score"]
__all__ += ["load_audit", "load_comparisons", "load_items", "load_metrics", "load_replies", "load_scores"]


def __getattr__(name: str) -> object:
    """Imports a function when it is first used, so that `import entailbench` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'entailbench' has no attribute '{name}'")
    if name.startswith("load_"):
        from entailbench.results import load

        return getattr(load, name)
    from entailbench import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted(__all__)
