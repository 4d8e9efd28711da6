"""`entailbench gate`: says by its exit code whether one model's results meet a bar. docs/assistants.md explains it."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import pandas as pd

from entailbench.asking.store import keys_added_since
from entailbench.core import runs
from entailbench.core.errors import UserError
from entailbench.core.files import file_digest
from entailbench.core.item import ALL
from entailbench.core.progress import log
from entailbench.core.reply import UNANSWERED, model_label
from entailbench.metrics.bars import FAILS, HOLDS, UNTOLD, Verdict, against_earlier, against_least, with_parts
from entailbench.metrics.flags import ADAPTIVE
from entailbench.metrics.limits import GOOD_FIT
from entailbench.results import tables
from entailbench.results.checksums import changed_since_scoring
from entailbench.results.folder import item_tables, reply_tables, results_path, with_prompts
from entailbench.results.load import load_items, load_metrics, load_scores

EXIT_CODES = {HOLDS: 0, FAILS: 1, UNTOLD: 2}
MOST_NAMED, AS_IF = 5, "and it answers as if"
_SAME_QUESTION = ["item_id", "question", "gold", "case"]  # The wording of the rules may differ between the runs.


class Judged(NamedTuple):
    """A verdict on one run in one suite, by the `bar` that the command line names."""

    suite: str
    run: str
    bar: str
    verdict: Verdict


def gate(
    model: str,
    min_accuracy: float | None,
    against: Path | None,
    junit: Path | None,
    results: Path,
    suite: Sequence[str],
) -> int:
    try:
        if min_accuracy is None and against is None:
            raise UserError("gate needs a bar. Give --min-accuracy, --against, or both.")
        if min_accuracy is not None and not 0 <= min_accuracy <= 1:
            raise UserError(f"--min-accuracy is a share from 0 to 1, such as 0.9, and not {min_accuracy:g}.")
        scores, record = _current_scores(results, model, suite)
        print(_origin_of_replies(results, model, scores))
        judged = [] if min_accuracy is None else list(_by_accuracy(results, scores, min_accuracy))
        judged += _by_earlier(results, against, scores) if against else []
        judged = [one._replace(verdict=_with_sample(one, scores, record)) for one in judged]
    except (UserError, OSError) as error:
        judged = [Judged(ALL, model, "a complete run", Verdict(ALL, UNTOLD, str(error).rstrip(".")))]
        log.error("Error: %s", error)
    for one in judged:
        about = "" if one.verdict.about == ALL else f", {one.verdict.about.replace('=', ' ', 1)}"
        if one.suite != ALL and (one.verdict.about == ALL or one.verdict.outcome != HOLDS or AS_IF in one.verdict.text):
            print(f"{one.verdict.outcome.upper()}: {one.bar}, for {one.run} in {one.suite}{about}: {one.verdict.text}.")
    if junit:
        _write_junit(junit, judged)
    outcomes = {one.verdict.outcome for one in judged}
    return EXIT_CODES[next(outcome for outcome in (FAILS, UNTOLD, HOLDS) if outcome in outcomes)]


def _current_scores(results: Path, model: str, suites: Sequence[str]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Returns the model's scores and the run's record. Raises UserError unless they are whole, and of today's files."""
    top, record = results_path(results), dict[str, Any]()
    if (top / "provenance.json").is_file():
        record = json.loads((top / "provenance.json").read_text(encoding="utf-8"))
    names = suites or sorted({path.parts[-3] for path in item_tables(results)})
    replies = {name: reply_tables(results, model, name) for name in names}
    paths = [path for name in names for path in (*with_prompts(item_tables(results, name)), *replies[name])]
    if changed := changed_since_scoring(results, paths):
        raise UserError(changed)
    hashes = record.get("models", {}).get(model, {}).get("sha256", {})
    hashes |= {
        one["name"]: one["sha256"]
        for name in names
        for one in record.get("suites", {}).get(name, {}).get("sources", ())
    }
    for name, digest in hashes.items():
        if (path := top.absolute().parent / name).is_file() and path.suffix != ".gz" and file_digest(path) != digest:
            raise UserError(f"{name} has changed since the last whole run. Run the workflow to its end.")
    if unanswered := [name for name in names if not all(map(_is_answered, replies[name]))]:
        raise UserError(f"{model} has not answered all of {unanswered[0]}. Run the workflow again.")
    scores = load_scores(results, model=model)
    if unasked := sorted({*suites} - {*scores["suite"]}):
        raise UserError(f"{model} was not asked {unasked[0]}. Add it to the model's `suites`.")
    scores = scores[scores["suite"].isin(names)]
    if left_out := int(scores["score"].isna().sum()):
        raise UserError(
            f"{left_out:,} of {model}'s replies have no score, as a server or a grader failed. Run it again."
        )
    return scores, record


def _is_answered(path: Path) -> bool:
    return UNANSWERED not in tables.read_table(path, ["status"])["status"].to_pylist()


def _origin_of_replies(results: Path, model: str, scores: pd.DataFrame) -> str:
    project = results_path(results).absolute().parent
    paths = [path for name in scores["suite"].unique() for path in reply_tables(results, model, name)]
    keys = [key for path in paths for key in tables.read_table(path, ["request"])["request"].to_pylist() if key]
    start = runs.last_start(project / ".snakemake")
    fresh = set[str]() if start is None else keys_added_since(project / "store", start)
    stored = sum(key not in fresh for key in keys)
    how = " To ask afresh, give the model a new `revision`, and run with `--config ask_again=true`." if stored else ""
    return f"The last run took {stored:,} of {model}'s {len(scores):,} replies from the store.{how}"


def _by_accuracy(results: Path, scores: pd.DataFrame, least: float) -> Iterator[Judged]:
    """The bar is on the whole suite. If it fails, so do the misread rules, or else those furthest below it."""
    metrics = load_metrics(results, model=scores["model"].iloc[0]).query("metric == 'accuracy' and scoring == 'strict'")
    metrics = metrics[(metrics[["part", "setting", "answer_type"]] == ALL).all(axis=1)]
    for (suite, model, mode), own in scores.groupby(["suite", "model", "mode"]):
        cells = metrics[(metrics["suite"] == suite) & (metrics["mode"] == mode)].set_index("slice")
        whole = against_least(float(cells["value"][ALL]), float(cells["low"][ALL]), float(cells["high"][ALL]), least)
        if ADAPTIVE in cells["flags"][ALL]:
            whole = Verdict(ALL, UNTOLD, "its own replies chose its questions. Set `adaptive: false`")
        judged = partial(Judged, str(suite), model_label(str(model), str(mode)), "the least accuracy")
        yield judged(whole)
        parts = with_parts(own).groupby("about")["score"].mean().drop(ALL).sort_values(kind="stable")
        misreadings = _misreadings(results, str(suite), str(model), str(mode))
        # A pair of cases counts under two rules, so an innocent rule may score as low as a misread one.
        blamed = ([name for name in parts.index if name in misreadings] or [*parts.index[parts < least]])[:MOST_NAMED]
        for about in [*blamed, *parts.index.drop(blamed)]:
            outcome = FAILS if whole.outcome == FAILS and about in blamed else HOLDS
            yield judged(Verdict(about, outcome, f"its accuracy is {parts[about]:.1%}{misreadings.get(about, '')}"))


def _misreadings(results: Path, suite: str, model: str, mode: str) -> dict[str, str]:
    """Returns words on the misreading that fits the model's errors best, by its rule. Several may fit as well."""
    path = results_path(results) / "kinds/rules/suspects.parquet"
    rows = [
        row
        for row in (tables.read(path) if path.is_file() else ())
        if (row["suite"], row["model"], row["mode"]) == (suite, model, mode)
    ]
    best = max([GOOD_FIT, *(row["fit"] for row in rows)])
    return {row["slice"]: f", {AS_IF} {row['misreading']}" for row in rows if row["fit"] == best}


def _keyed(results: Path, scores: pd.DataFrame) -> pd.DataFrame:
    """Returns a row for each mode and item, with the mean score of its repeats, and what its question is."""
    items = load_items(results).reindex(columns=_SAME_QUESTION)
    items = items.assign(gold=items["gold"].map(tuple), case=items["case"].astype(object).fillna(""))
    means = scores.groupby(["mode", "item_id"])["score"].transform("mean")
    return (
        scores.assign(score=means).drop_duplicates(["mode", "item_id"]).drop(columns="gold").merge(items, on="item_id")
    )


def _by_earlier(results: Path, against: Path, scores: pd.DataFrame) -> Iterator[Judged]:
    model = scores["model"].iloc[0]
    if changed := changed_since_scoring(against, with_prompts(item_tables(against))):
        raise UserError(changed)
    earlier = _keyed(against, load_scores(against, model=model).dropna(subset="score"))
    earlier = earlier[["mode", *_SAME_QUESTION, "score"]].rename(columns={"score": "before"})
    by_run = _keyed(results, scores).merge(earlier, "left", ["mode", *_SAME_QUESTION]).groupby(["suite", "mode"])
    for (suite, mode), own in by_run:
        judged, pairs = (
            partial(Judged, str(suite), model_label(model, str(mode)), "no fall"),
            own.dropna(subset="before"),
        )
        asked_before = (earlier["item_id"].str.startswith(f"{suite}/") & (earlier["mode"] == mode)).sum()
        if pairs.empty or 2 * len(pairs) < min(len(own), asked_before):
            yield judged(
                Verdict(
                    ALL,
                    UNTOLD,
                    f"only {len(pairs):,} of its {len(own):,} questions are in {against}. Run both on one suite",
                )
            )
            continue
        misreadings = _misreadings(results, str(suite), model, str(mode))
        for verdict in sorted(against_earlier(pairs, by_run.ngroups), key=lambda one: one.about != ALL):
            yield judged(verdict._replace(text=verdict.text + misreadings.get(verdict.about, "")))


def _with_sample(one: Judged, scores: pd.DataFrame, record: dict[str, Any]) -> Verdict:
    """Adds the `sample` that an untold verdict needs, where a larger one may help."""
    if not one.verdict.growth:
        return one.verdict
    own, settings = (
        scores[scores["suite"] == one.suite],
        record.get("suites", {}).get(one.suite, {}).get("settings", {}),
    )
    sample = settings.get("sample")
    needed = (
        math.ceil(one.verdict.growth * (sample if isinstance(sample, int) else own["question_id"].nunique()) / 10) * 10
    )
    both = ", in both runs" if one.bar == "no fall" else ""
    return one.verdict._replace(text=f"{one.verdict.text}. It needs about `sample: {needed}`, with no `limit`{both}")


def _write_junit(path: Path, judged: Sequence[Judged]) -> None:
    """Writes a test case for each verdict. One that cannot be told is an error."""

    def plain(text: str) -> str:
        return re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text)  # XML cannot hold these.

    outcomes = [one.verdict.outcome for one in judged]
    counts = {"tests": len(judged), "failures": outcomes.count(FAILS), "errors": outcomes.count(UNTOLD)}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", {"name": "entailbench"} | {key: str(n) for key, n in counts.items()}
    )
    for name, run, bar, (about, outcome, text, _) in judged:
        title = "overall" if about == ALL else about.partition("=")[2]
        case = ElementTree.SubElement(suite, "testcase", classname=plain(f"{name}.{run}.{bar}"), name=plain(title))
        tag = {HOLDS: "system-out", FAILS: "failure", UNTOLD: "error"}[outcome]
        ElementTree.SubElement(case, tag, {} if outcome == HOLDS else {"message": plain(text)}).text = plain(text)
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)
