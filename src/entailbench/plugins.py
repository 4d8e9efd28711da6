"""The names that another package needs to add a kind, a task or a provider. docs/extending.md shows how."""

from entailbench.asking.config import LanguageModel, Model, Price, StoredModel
from entailbench.asking.provider import Exchange, Prompt, Provider, Session, Shard
from entailbench.asking.stored import StoredProvider
from entailbench.core.errors import LeftOut
from entailbench.core.funnel import Funnel
from entailbench.core.part import Name, Part
from entailbench.core.reply import Reply, Request
from entailbench.core.seeds import generator
from entailbench.kinds.config import Suite
from entailbench.kinds.kind import Kind, Recognition
from entailbench.logic.theory import Claim, Theory
from entailbench.problems.problem import Problem
from entailbench.sources.files import SourceReader
from entailbench.tasks.task import Task
from entailbench.validation.sections import Source
from entailbench.wording.setting import Listing, Setting

__all__ = ["Funnel", "Kind", "Name", "Part", "Recognition", "Source", "SourceReader", "Suite", "generator"]
__all__ += ["Exchange", "LanguageModel", "Model", "Price", "Prompt", "Provider", "Reply", "Request", "Session", "Shard"]
__all__ += ["StoredModel", "StoredProvider"]
__all__ += ["Claim", "LeftOut", "Listing", "Problem", "Setting", "Task", "Theory"]
