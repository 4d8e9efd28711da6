"""A reward and a curriculum for training, and adapters for the libraries that use them. docs/training.md shows each."""

from entailbench.training.curriculum import Curriculum
from entailbench.training.inquiry import Inquiry
from entailbench.training.rewards import reward, step_rewards, task_of

__all__ = ["Curriculum", "Inquiry", "reward", "step_rewards", "task_of"]
