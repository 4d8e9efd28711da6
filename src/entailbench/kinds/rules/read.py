"""Reads a rules suite's files as a policy, if they have outcomes, values or tables, or else as a plain rule base."""

from collections.abc import Sequence
from pathlib import PurePath

from entailbench.core.errors import UserError
from entailbench.core.item import DECISION, INQUIRY
from entailbench.core.text_files import decode_text
from entailbench.kinds.rules.config import SHEET_SUFFIXES, Settings
from entailbench.logic.policy.policy import Policy
from entailbench.logic.policy.results import Tables
from entailbench.logic.policy.tables.dmn import read_dmn
from entailbench.logic.policy.tables.grids import grids_in
from entailbench.logic.policy.tables.spreadsheets import Layout, read_grids
from entailbench.logic.sat.rule_files import Document, read_documents
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.sources.files import SourceFile


def _suffix(file: SourceFile) -> str:
    return PurePath(file.name.lower().removesuffix(".gz")).suffix


def read_source(files: Sequence[SourceFile], suite: Settings) -> tuple[Policy | RuleBase, str | None]:
    """Returns the rules, and the owner's text if the suite has one. That is the last of the files."""
    sources, text = (files[:-1], _own_text(files[-1])) if suite.text else (files, None)
    rule_files = [file for file in sources if _suffix(file) not in (*SHEET_SUFFIXES, ".dmn")]
    document, origins = read_documents(rule_files)
    tables = _read_tables(sources, document, suite)
    if document.outcomes or any(document.valued.values()) or tables.results:
        return Policy(document, origins, tables), text
    families = [family for family in suite.families if family in (DECISION, INQUIRY)]
    if text or families:
        key = "`text`" if text else f"the family {families[0]}"
        raise UserError(
            f"{files[0].name} has no `outcomes`, which {key} needs. List the predicates that the rules decide."
        )
    return RuleBase(rule_files, (document, origins)), None


def _read_tables(files: Sequence[SourceFile], document: Document, suite: Settings) -> Tables:
    tables = Tables()
    for file in (file for file in files if _suffix(file) == ".dmn"):
        read_dmn(*file, tables)
    grids = [grid for file in files if _suffix(file) in SHEET_SUFFIXES for grid in grids_in(*file, tables.notes)]
    names = [*document.predicates, *(name for own in document.valued.values() for name in own), *tables.columns]
    declared: dict[str, Sequence[str]] = dict.fromkeys([*names, *(result.name for result in tables.results)], ())
    declared |= {name: entry.values for name, entry in document.categories.items()}
    read_grids(grids, Layout(suite.result_columns, suite.hit_policy, suite.decimal_mark), declared, tables)
    return tables


def _own_text(file: SourceFile) -> str:
    if file.content.startswith((b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise UserError(f"{file.name} is a document, and not plain text. Save it as .txt or .md.")
    text = "\n".join(decode_text(*file).splitlines()).strip()
    if not text:
        raise UserError(f"{file.name} is empty. Put the policy in it, or remove `text`.")
    return text
