"""The Snakefile that `entailbench init` writes imports `BUNDLED` from here, so this module must stay."""

from entailbench.core.files import BUNDLED

__all__ = ["BUNDLED"]
