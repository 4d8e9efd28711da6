"""verifiers finds a taskset only in a top-level module. This one has the id `entailbench-taskset`."""

from entailbench.training.verifiers import EntailbenchTaskset

__all__ = ["EntailbenchTaskset"]
