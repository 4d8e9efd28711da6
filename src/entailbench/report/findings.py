"""Puts a suite's results into sentences. A difference is claimed only where a test or intervals support it."""

from collections.abc import Iterator, Sequence

from entailbench.core.reply import TOO_LONG, TRUNCATED
from entailbench.english.phrases import some_of
from entailbench.metrics.flags import SHORTCUT
from entailbench.metrics.limits import LEAST_COVERAGE
from entailbench.metrics.presentation import with_interval
from entailbench.metrics.standard import AT_LEAST, AT_MOST, LEFT_OUT, MARGIN
from entailbench.metrics.suite_metrics import SuiteMetrics, with_spaces
from entailbench.report.differences import difference, is_significant, p_text, runs_of, tests_between
from entailbench.results.tables import Row

LEAST_CUT_OFF = 0.005
_MODES = {"zero_shot": "zero-shot", "cot": "with chain of thought"}


def _gap_text(test: Row, suite: SuiteMetrics) -> str:
    return with_interval(difference(test, suite), p_text(test["p_adjusted"]), unit=" points")


def _unranked_models(suite: SuiteMetrics, tests: Sequence[Row], best: str) -> Iterator[str]:
    """Yields a sentence on the models that were not asked the same items as `best`, if there are any."""
    if others := [run for run in suite.contenders if run not in suite.peers]:
        text = f"That leaves out {some_of(others)}, which {'were' if others[1:] else 'was'} not asked the same items."
        pairs = [test for test in tests_between(tests, "model", [best, *others]) if best in runs_of(test)]
        if pairs:  # Only the model that does best against `best` is described.
            test = max(pairs, key=lambda test: float(test["difference"]) * (-1 if runs_of(test)[0] == best else 1))
            first, second = runs_of(test)
            verdict = "leads {} by {}" if is_significant(test) else "is not shown to be better than {}: the gap is {}"
            text += f" On those that both were asked, {first} {verdict.format(second, _gap_text(test, suite))}."
        yield text


def _reasoning(suite: SuiteMetrics, weak: Sequence[str]) -> Iterator[str]:
    """Yields sentences on who beats the shortcuts where reasoning is needed, and on where accuracy falls off."""
    leads = {run: cell for run in suite.contenders if (cell := suite.cell(run, metric=MARGIN, slice="inferred"))}
    if ahead := [f"{run}, by {with_interval(lead, unit=' points')}" for run, lead in leads.items() if lead.low > 0]:
        yield f"On the questions that need reasoning, these beat the best shortcut: {'; '.join(ahead)}."
    if behind := [run for run, lead in leads.items() if lead.low <= 0 and run not in weak]:
        yield f"On the questions that need reasoning, no lead over the best shortcut is shown for {some_of(behind)}."
    for run in suite.contenders:
        cells = [(depth, cell) for depth, only in suite.slices("depth=").items() if (cell := suite.cell(run, **only))]
        # Two intervals that lie apart are a stricter test than one of their difference.
        if fall := next(((depth, cell) for depth, cell in cells[1:] if cell.high < cells[0][1].low), None):
            yield (
                f"{run} falls off at proofs of depth {fall[0]}, where it scores {with_interval(fall[1])}, against "
                f"{cells[0][1]} at depth {cells[0][0]}."
            )


def _doubts(suite: SuiteMetrics, run: str) -> Iterator[str]:
    """Yields sentences on the replies that were left out or cut off, and on how far they could move the accuracy."""
    left_out, least, most = (suite.cell(run, metric=name) for name in (LEFT_OUT, AT_LEAST, AT_MOST))
    if left_out and left_out.value:
        yield (
            f"{round(left_out.value * left_out.n):,} of {run}'s {left_out.n:,} replies are left out, as the server or "
            f"the grader failed on one of their group. With them, its accuracy would be between {least} and {most}."
        )
    cut = sum(cell.value for status in (TRUNCATED, TOO_LONG) if (cell := suite.cell(run, metric=status)))
    accuracy = suite.cell(run)
    if accuracy and cut >= LEAST_CUT_OFF:
        yield (
            f"{cut:.1%} of {run}'s replies were cut off or did not fit, and score 0. Had they been right, its accuracy "
            f"would be {accuracy.value + cut:.1%}."
        )


def findings(suite: SuiteMetrics, tests: Sequence[Row]) -> Iterator[str]:
    """Yields sentences on the best model, shortcuts, the largest gaps between settings and modes, and low coverage."""
    if not (ranked := suite.ranking()):
        return
    (best, cell), rivals = ranked[0], [run for run, _ in ranked[1:]]
    text = f"{best} has {'the highest' if rivals else 'an'} accuracy{',' if rivals else ' of'} {with_interval(cell)}."
    against = {second: test for test in tests for first, second in [runs_of(test)] if first == best != second}
    if close := [run for run in rivals if run not in against or not is_significant(against[run])]:
        text += f" It is not shown to be better than {some_of(close)}."
    elif rivals:
        test = against[rivals[0]]
        text += f" It leads {rivals[0]} by {_gap_text(test, suite)}."
    yield " ".join([text, *_doubts(suite, best)])
    yield from (doubt for run in suite.contenders if run != best for doubt in _doubts(suite, run))
    yield from _unranked_models(suite, tests, best)
    if not suite.cell(best, metric=MARGIN):
        yield "Every question has the same answer, so no model can be shown to beat a guess."
    if weak := [run for run in suite.contenders if (own := suite.cell(run)) and SHORTCUT in own.flags]:
        yield f"{some_of(weak)} {'are' if weak[1:] else 'is'} not shown to beat the best shortcut or trained guesser."
    yield from _reasoning(suite, weak)
    for between in ("setting", "mode"):
        if found := [test for test in tests_between(tests, between, suite.contenders) if is_significant(test)]:
            test = max(found, key=lambda test: float(test["difference"]))
            run = runs_of(test)[0] if between == "setting" else test["model"]
            sides = test["first"], test["second"]
            first, second = (_MODES.get(side, f"in the {with_spaces(side)} setting") for side in sides)
            gap = _gap_text(test, suite)
            yield f"The largest gap between {between}s: {run} does better {first} than {second}, by {gap}."
    covered = ((run, suite.cell(run, metric="coverage")) for run in suite.contenders)
    if low := [f"{run} ({own})" for run, own in covered if own and own.value < LEAST_COVERAGE]:
        yield f"Coverage is low for {some_of(low)}. A reply with no answer scores 0."
