"""Reads a rules suite's files as a policy, if they have outcomes or numbers, and otherwise as a plain rule base."""

from collections.abc import Sequence

from entailbench.core.errors import UserError
from entailbench.core.text_files import decode_text
from entailbench.kinds.rules.config import DECISION, Settings
from entailbench.logic.policy.policy import Policy
from entailbench.logic.sat.rule_files import read_documents
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.sources.files import SourceFile


def read_source(files: Sequence[SourceFile], suite: Settings) -> tuple[Policy | RuleBase, str | None]:
    """Returns the rules, and the owner's text if the suite has one. That is the last of the files."""
    rule_files, text = (files[:-1], _own_text(files[-1])) if suite.text else (files, None)
    document, origins = read_documents(rule_files)
    if document.outcomes or document.numbers:
        return Policy(document, origins), text
    if text or DECISION in suite.families:
        key = "`text`" if text else f"the family {DECISION}"
        raise UserError(
            f"{files[0].name} has no `outcomes`, which {key} needs. List the predicates that the rules decide."
        )
    return RuleBase(rule_files, (document, origins)), None


def _own_text(file: SourceFile) -> str:
    if file.content.startswith((b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise UserError(f"{file.name} is a document, and not plain text. Save it as .txt or .md.")
    text = "\n".join(decode_text(*file).splitlines()).strip()
    if not text:
        raise UserError(f"{file.name} is empty. Put the policy in it, or remove `text`.")
    return text
