"""A reward for training, and adapters for the libraries that use one. docs/training.md shows each."""

from entailbench.training.rewards import reward, task_of

__all__ = ["reward", "task_of"]
