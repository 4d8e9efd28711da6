"""Reads a rules suite's files as a policy, if they have outcomes or numbers, and otherwise as a plain rule base."""

from collections.abc import Sequence

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import TERNARY
from entailbench.core.part import Part
from entailbench.core.progress import log
from entailbench.core.text_files import decode_text
from entailbench.english.phrases import counted, listed
from entailbench.kinds.rules import build
from entailbench.kinds.rules.config import DECISION, Settings
from entailbench.kinds.rules.policy import build as decisions
from entailbench.logic.policy.faults import MOST_SHOWN, inspect
from entailbench.logic.policy.policy import Policy
from entailbench.logic.sat.rule_faults import faults_in
from entailbench.logic.sat.rule_files import read_documents
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.sources.files import SourceFile
from entailbench.wording.templates import Templates, templates_path

TRIAL_QUESTIONS = 60  # `check` builds up to so many, to raise any error that the build would.


def read_source(files: Sequence[SourceFile], suite: Settings) -> tuple[Policy | RuleBase, str | None]:
    """Returns the rules, and the owner's text if the suite has one. That is the last of the files."""
    rule_files, text = (files[:-1], _own_text(files[-1])) if suite.text else (files, None)
    document, origins = read_documents(rule_files)
    if document.outcomes or document.numbers:
        return Policy(document, origins), text
    uses = {
        "`text`": text,
        "`answers: ternary`": suite.answers == TERNARY,
        f"the family {DECISION}": DECISION in suite.families,
    }
    for key in (key for key, is_used in uses.items() if is_used):
        raise UserError(
            f"{files[0].name} has no `outcomes`, which {key} needs. List the predicates that the rules decide."
        )
    return RuleBase(rule_files, (document, origins)), None


def _own_text(file: SourceFile) -> str:
    if file.content.startswith((b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise UserError(f"{file.name} is a document, and not plain text. Save it as .txt or .md.")
    if not (text := "\n".join(decode_text(*file).splitlines()).strip()):
        raise UserError(f"{file.name} is empty. Put the policy in it, or remove `text`.")
    return text


def build_part(files: Sequence[SourceFile], name: str, suite: Settings, seed: int, templates: Templates) -> Part:
    return _built(*read_source(files, suite), name, suite, seed, templates, Funnel())


def _built(
    source: Policy | RuleBase,
    text: str | None,
    name: str,
    suite: Settings,
    seed: int,
    wording: Templates,
    counts: Funnel,
) -> Part:
    if isinstance(source, Policy):
        return decisions.build_part(source, text, name, suite, seed, wording, counts)
    return build.build_part(source, name, suite, seed, wording, counts)


def check(files: Sequence[SourceFile], suite: Settings) -> str:
    """Logs the lesser faults of the rules, and returns their size in words."""
    source, text = read_source(files, suite)
    if isinstance(source, Policy):
        decisions.check_keys(suite, Funnel())
        faults = [fault for own in inspect(source).values() for fault in own]
        sizes = {"input": len(source.inputs), "rule": len(source.rules), "outcome": len(source.outcomes)}
        size = listed([counted(number, noun) for noun, number in sizes.items()])
    else:
        faults, entities = list(faults_in(source)), source.document.entities
        size = f"{len(source.predicates):,} predicates, {len(source.rules):,} rules and {len(entities):,} entities"
    for fault in [
        *faults[:MOST_SHOWN],
        *([f"There are {len(faults) - MOST_SHOWN:,} more."] if faults[MOST_SHOWN:] else []),
    ]:
        log.warning("%s", fault)
    trial = suite.model_copy(update={"sample": min(suite.sample or TRIAL_QUESTIONS, TRIAL_QUESTIONS)})
    _built(source, text, "check", trial, 0, Templates(templates_path("rules")), Funnel(quiet=True))
    return size
