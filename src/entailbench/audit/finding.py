"""The result of one check."""

from collections.abc import Sequence
from dataclasses import dataclass

from entailbench.core.item import ALL

PASSED, WARNING, NOT_CHECKED = "passed", "warning", "not checked"


@dataclass(frozen=True)
class Finding:
    """The result of one check. It looked at `n` things, and the sentence `finding` is about `count` of them."""

    check: str
    status: str
    count: int | None
    n: int
    finding: str
    detail: Sequence[str] = ()
    answer_type: str = ALL
    setting: str = ALL


def warning_if(is_fault: object) -> str:
    return WARNING if is_fault else PASSED
