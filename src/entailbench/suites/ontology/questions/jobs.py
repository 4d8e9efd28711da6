"""The workflow steps from entailments to certified questions, in order."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from entailbench import seeds, tables
from entailbench.errors import UserError
from entailbench.progress import Progress
from entailbench.suites.funnel import Funnel
from entailbench.suites.ontology.config import Settings
from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.questions.certify import TIMED_OUT, Certifier, attempt
from entailbench.suites.ontology.questions.contexts import Budget, Contexts
from entailbench.suites.ontology.questions.noise import Noise
from entailbench.suites.ontology.questions.question import Unit, load_units, save_units
from entailbench.suites.ontology.reasoning.entailments import load_engine
from entailbench.suites.ontology.reasoning.hermit import HermiT
from entailbench.suites.ontology.reasoning.roots import candidates
from entailbench.suites.ontology.wording.lengths import Lengths

SPARE_SHARE, SPARE_QUESTIONS = 0.3, 80  # Drawn beyond `sample`, to replace what certification drops.
UNITS_AT_ONCE = 16
HOPELESS = 10  # If this many units time out before any is certified, the rest would take hours to do the same.


def sample(
    axioms: Path,
    entities: Path,
    lemmas: Path,
    entailments: Path,
    settings: dict[str, Any],
    hops: int,
    seed: int,
    size: int,
    out: Path,
    funnel: Path,
) -> None:
    """Draw candidate questions, with spares."""
    from entailbench.suites.ontology.questions.catalogue import Catalogue  # Only this step needs pandas.
    from entailbench.suites.ontology.questions.sample import Mix, Sampler

    suite, ontology, counts = Settings.model_construct(**settings), Ontology.load(axioms, entities), Funnel()
    catalogue = Catalogue(ontology, entailments, hops, suite.min_depth)
    mix = Mix(suite.answers == "ternary", suite.open_share, suite.asserted_share, suite.min_depth)
    sampler = Sampler(ontology, load_engine(ontology, lemmas), catalogue, mix, (seed, hops))
    wanted = size + int(size * SPARE_SHARE) + SPARE_QUESTIONS
    progress, drawn, total = Progress("Drawn", wanted), [], 0
    for unit in sampler.units():
        drawn.append(unit)
        progress.advance(len(unit.questions))
        if (total := total + len(unit.questions)) >= wanted:
            break
    counts.count("entailments that hold of everything, and are not asked", int(catalogue.frame["universal"].sum()))
    if suite.min_depth:
        counts.count("facts passed over, as a shortcut to them could not be taken out", sampler.shallow)
    counts.count("questions sampled, with spares", total)
    save_units(out, drawn)
    counts.save(funnel)


def _first(units: Iterable[Unit], size: int, dropped: Container[int] = ()) -> list[Unit]:
    chosen = []
    for unit in units:
        if unit.number not in dropped and len(unit.questions) <= size:
            chosen.append(unit)
            size -= len(unit.questions)
    return chosen


class _Examiner:
    """Gives units their contexts and twins, and has HermiT judge them."""

    def __init__(self, ontology: Ontology, lemmas: Path, suite: Settings, hops: int, seed: int, hermit: HermiT) -> None:
        self._suite, self._seed, self._lemmas, self._hermit = suite, seed, lemmas, hermit
        self._contexts, self._outcomes = Contexts(ontology, hops), list[str | None]()

    @cached_property
    def _tools(self) -> tuple[Budget, Certifier, Noise]:
        contexts, suite, ontology = self._contexts, self._suite, self._contexts.ontology
        engine = load_engine(ontology, self._lemmas)
        return (
            Budget(
                contexts,
                Lengths(ontology, self._seed, suite.language),
                suite.max_context_tokens,
                self._seed,
                suite.noise,
            ),
            Certifier(contexts, engine, self._hermit, suite.answers == "ternary", suite.min_depth),
            Noise(contexts, engine, suite.noise, suite.noise_kinds, self._seed),
        )

    def judged(self, units: Sequence[Unit]) -> Iterator[Unit]:
        groups, progress = defaultdict(list), Progress("Certified", len(units))
        for unit in units:
            groups[None if unit.is_of_class else unit.root].append(unit)
        for group in groups.values():
            budget, certifier, noise = self._tools
            for start in range(0, len(group), UNITS_AT_ONCE):
                fitted = [attempt(budget.fitted, unit) for unit in group[start : start + UNITS_AT_ONCE]]
                are_apart = any(unit.is_of_class and unit.axioms for unit in fitted)  # Together they would be huge.
                for batch in [[unit] for unit in fitted] if are_apart else [fitted]:
                    for unit in certifier.certify(batch):
                        yield self._noted(unit)
                        if self._suite.noise and not unit.fault:
                            (twin,) = certifier.certify([attempt(budget.trimmed, attempt(noise.twin, unit))])
                            yield twin
                    progress.advance(len(batch))

    def _noted(self, unit: Unit) -> Unit:
        self._outcomes.append(unit.fault)
        if self._outcomes == [TIMED_OUT] * HOPELESS:
            raise UserError(
                f"HermiT ran out of time or memory on each of the first {HOPELESS} contexts. Lower "
                "`max_context_tokens`, or raise `reasoner_seconds`."
            )
        return unit

    def lacks_noise(self, clean: Unit, twin: Unit) -> bool:
        return len(twin.noise) < self._tools[2].wanted(clean)


@tables.without_frames
def certify(
    axioms: Path,
    entities: Path,
    lemmas: Path,
    drawn: Path,
    settings: dict[str, Any],
    hops: int,
    seed: int,
    size: int,
    shard: int,
    shards: int,
    out: Path,
) -> None:
    """Have HermiT judge a share of the first `size` candidates."""
    suite, units = Settings.model_construct(**settings), _first(load_units(drawn), size)
    own = [unit for unit in units if int(seeds.digest(unit.root), 16) % shards == shard]
    with HermiT(suite.reasoner_seconds) as hermit:
        save_units(out, _Examiner(Ontology.load(axioms, entities), lemmas, suite, hops, seed, hermit).judged(own))


@tables.without_frames
def select(
    axioms: Path,
    entities: Path,
    lemmas: Path,
    drawn: Path,
    judged: list[Path],
    settings: dict[str, Any],
    hops: int,
    is_first: bool,
    seed: int,
    size: int,
    out: Path,
    funnel: Path,
) -> None:
    """Keep the first `size` candidates that HermiT confirms, with spares in place of the others."""
    suite, ontology, counts = Settings.model_construct(**settings), Ontology.load(axioms, entities), Funnel()
    units, new = load_units(drawn), [unit for path in judged for unit in load_units(path)]
    clean, twins = dict[int, Unit](), dict[int, Unit]()
    with HermiT(suite.reasoner_seconds) as hermit:
        examiner = _Examiner(ontology, lemmas, suite, hops, seed, hermit)
        while True:
            for unit in new:  # A twin comes after its unit.
                (twins if unit.number in clean else clean)[unit.number] = unit
            chosen = _first(units, size, {number for number, unit in clean.items() if unit.fault})
            if not (new := list(examiner.judged([unit for unit in chosen if unit.number not in clean]))):
                break
    kept = [clean[unit.number] for unit in chosen]
    noisy = [twins[unit.number] for unit in kept if unit.number in twins]
    _count_faults(counts, "questions", (clean[number] for number in sorted(clean)))
    if kept:
        _count_kept(counts, kept, suite, size)
    elif is_first or not candidates(ontology, suite.about)[1]:
        raise UserError(_why_none(suite, hops))
    else:
        counts.warn(
            "no question: classes are asked about in the part with fewest hops, and individuals give none", [], 1
        )
    _count_faults(counts, "noisy twins", noisy)
    noisy = [twin for twin in noisy if not twin.fault]
    if suite.noise:
        counts.count("noisy twins certified", sum(len(twin.questions) for twin in noisy))
        short = sum(len(twin.questions) for twin in noisy if examiner.lacks_noise(clean[twin.number], twin))
        counts.warn("noisy twins with less than the full `noise`, for want of harmless statements or room", [], short)
    save_units(out, [*kept, *noisy])
    counts.save(funnel)


def _count_faults(counts: Funnel, what: str, units: Iterable[Unit]) -> None:
    faults: dict[str, list[str]] = defaultdict(list)
    for unit in (unit for unit in units if unit.fault):
        reason, _, conflict = str(unit.fault).partition("\n")
        faults[reason] += [f"{unit}\n{conflict}".strip()] * len(unit.questions)
    for reason, dropped in sorted(faults.items()):
        counts.warn(f"{what} dropped because {reason}", dropped)


def _count_kept(counts: Funnel, kept: Sequence[Unit], suite: Settings, size: int) -> None:
    total, opened = sum(len(unit.questions) for unit in kept), sum(unit.questions[0].object is None for unit in kept)
    counts.count("questions certified", total)
    counts.count("of which open", opened)
    reduced = sum(len(unit.questions) for unit in kept if unit.axioms is not None)
    counts.warn("questions whose context is reduced to fit `max_context_tokens`", [], reduced)
    if (gap := abs(opened - suite.open_share * total)) > 0.05 * total + 3:
        lacking = "open" if opened < suite.open_share * total else suite.answers
        counts.warn(f"{lacking} questions short of their share, as too few facts suit them", [], round(gap))
    counts.warn(f"the source has too few facts for `sample: {size}`; questions lacking", [], size - total)


def _why_none(suite: Settings, hops: int) -> str:
    needs = ["imply facts that it does not state", "leave similar facts unproved"]
    needs += ["contradict others, for `answers: ternary`"] * (suite.answers == "ternary")
    needs += [f"have proofs of `min_depth: {suite.min_depth}`"] * bool(suite.min_depth)
    return (
        f"No {hops}-hop question could be built and certified. The ontology must {', and '.join(needs)}. "
        "Check it, or try more `hops`, a larger `sample`, or `about: classes`."
    )
