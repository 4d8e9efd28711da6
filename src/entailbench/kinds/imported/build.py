"""Builds the parts of an imported suite."""

from collections import Counter
from collections.abc import Iterable, Sequence

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import ALL
from entailbench.core.part import Part
from entailbench.core.sampling import groups_within
from entailbench.kinds.imported import chaosbench, orbench
from entailbench.kinds.imported.config import Settings
from entailbench.kinds.imported.orbench_files import Entry
from entailbench.kinds.imported.orbench_gold import Judge, Verdict
from entailbench.kinds.stages.job import Job
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.logic.owl.reader import read_axioms
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.results import tables
from entailbench.sources.files import SourceFile, SourceReader
from entailbench.wording.templates import templates_named

REASONER_SECONDS = 60


def read_chaosbench(job: Job) -> Part:
    """Takes a release's questions and answers as they are, and records what is wrong with them."""
    files, suite, counts = job.sources(), job.suite(Settings), Funnel()
    base = RuleBase(SourceReader().read(suite.rules))
    items = chaosbench.read_questions(files, base, job["suite"], templates_named("rules"), counts)
    if not items:
        raise UserError("`source` has no question with a yes or no answer. Name the release's .jsonl files.")
    if suite.sample:
        chosen = groups_within((item.group_id for item in items), suite.sample, job["seed"], "sample")
        items = [item for item in items if item.group_id in chosen]
    counts.count("items", len(items))
    counts.count("items whose published answer is yes", sum(item.gold == ["true"] for item in items))
    return Part(ALL, items, chaosbench.system_names(files), counts)


def read_orbench(job: Job) -> Part:
    """Reads a part of the result files, and its recorded replies. With the `ontology`, the answers are certified."""
    name, part, sample, ontology = job["suite"], job["part"], job["keys"]["sample"], job.sources("ontology")
    counts = Funnel()
    entries = orbench.entries_of(job.sources(), part, counts)
    if sample:
        chosen = groups_within((entry.root for entry in entries), sample, job["seed"], "sample")
        entries = [entry for entry in entries if entry.root in chosen]
    verdicts = _judge(ontology, entries, part, counts) if ontology else {}
    counts.count("items", len(entries))
    for model, count in Counter(model for entry in entries for model in entry.replies).items():
        counts.count(f"recorded replies of {model}", count)
    items = orbench.items_of(entries, verdicts, f"{name}/{part}")
    tables.write(job.output("recorded"), orbench.RECORDED, orbench.recorded_rows(entries, name, part))
    return Part(part, items, orbench.individual_names(entries), counts, orbench.OrbenchItem)


def _judge(ontology: Sequence[SourceFile], entries: Sequence[Entry], part: str, counts: Funnel) -> dict[str, Verdict]:
    """Returns HermiT's verdict on each entry's question, by the entry's key."""
    reading = read_axioms(ontology).for_contexts()
    for reason, things in reading.left_out.items():
        counts.note(f"left out of the ontology: {reason}", things)
    with HermiT(REASONER_SECONDS) as hermit:
        judge = Judge(reading.ontology(), hermit)
        hops = judge.infer_hops(entries) if part == ALL else int(part.removesuffix("hop"))
        verdicts = judge.verdicts(entries, hops, counts)
    counts.count(f"questions that HermiT judged on their {hops}-hop subgraphs", len(verdicts))
    return verdicts


def check_orbench(files: Sequence[SourceFile], ontology: Sequence[SourceFile], parts: Iterable[str]) -> str:
    if ontology:
        read_axioms(ontology)
    return f"{sum(len(orbench.entries_of(files, part, Funnel())) for part in parts):,} items with recorded replies"
