"""Writes a whole policy as a prompt shows it: its terms, its rules, its formulas and its tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from entailbench.english.nouns import indefinite
from entailbench.english.phrases import listed
from entailbench.kinds.rules.policy.wording import BLANK, PolicyWording
from entailbench.logic.policy.results import FIRST, Result, Row
from entailbench.logic.sat.conditions import ALL, ALWAYS, Condition
from entailbench.logic.sat.expressions import CATEGORY, DATE, FLAG, NUMBER


def policy_text(wording: PolicyWording, states_ranges: bool, has_tables: bool) -> str:
    """An input's range matters only if a case can lack that input."""
    policy, fill = wording.policy, wording.fill
    lines, by_table = list(map(wording.rule, policy.rules)), defaultdict(list)
    for result in policy.results.values():
        by_table[result.table if has_tables and result.columns else result].append(result)
    lines += [
        _table(wording, own) if has_tables and own[0].columns else _sentences(wording, own[0])
        for own in by_table.values()
    ]
    lines += _ranges(wording) if states_ranges else ()
    rules = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
    outcomes = "; ".join(wording.phrases[name] for name in policy.outcomes)
    text = (
        fill("policy.context", rules=rules, a=indefinite(wording.noun), outcomes=outcomes)
        if outcomes
        else fill("policy.own_text", rules=rules)
    )
    return "\n\n".join([text, *_terms(wording, text)])


def look_up_text(wording: PolicyWording) -> str:
    """Says what each fact's name stands for, and which cases can occur. Both decide when enough is known."""
    fill, policy, lines = wording.fill, wording.policy, []
    for name, own in policy.inputs.items():
        phrase = wording.phrases.get(name, "")
        meaning = f"the {wording.noun} {phrase if own.type == FLAG else wording.filled(name, BLANK)}" if phrase else ""
        values = {
            "name": wording.look_up_name(name),
            "meaning": meaning and f'"{meaning}"; ',
            "values": _values(wording, name),
        }
        lines.append(fill("inquiry.fact", **values))
    lines += [
        wording.rule(rule) for rule in dict.fromkeys(rule for rule, body, _ in policy.limits if body is not ALWAYS)
    ]
    lines += _stated_limits(wording)
    return fill("inquiry.facts", facts="\n".join(f"- {line}" for line in lines))


def _values(wording: PolicyWording, name: str) -> str:
    own = wording.policy.inputs[name]
    if own.type in (FLAG, CATEGORY):
        return listed([wording.value(own.value(code)) for code in own.codes][:: -1 if own.type == FLAG else 1], "or")
    steps = "" if own.type == DATE else ", a whole number" if own.step == 1 else f", in steps of {own.step:f}"
    return "from {} to {}".format(*map(wording.value, own.ends)) + steps


def _stated_limits(wording: PolicyWording) -> Iterator[str]:
    limits = (head for _, body, head in wording.policy.limits if body is ALWAYS)
    return (wording.fill("results.limit", condition=wording.clause(limit)) for limit in limits)


def _terms(wording: PolicyWording, text: str) -> Iterator[str]:
    """Yields what the symbols and functions in the text stand for."""
    fill, policy = wording.fill, wording.policy
    used = [name for name in wording.phrases if wording.symbol(name) in text]
    lines = [
        fill("results.term", name=wording.symbol(name), noun=wording.noun, phrase=wording.filled(name, BLANK))
        if name in policy.types
        else fill("results.flag", name=wording.symbol(name), noun=wording.noun, phrase=wording.phrases[name])
        for name in used
    ]
    formulas = [part for _, formula in policy.formulas() for _, part in formula.walk() if part.parts]
    has_dates = any(policy.types[name] == DATE for part in formulas for name in part.names)
    notes = [
        *(["dates"] if has_dates else []),
        *sorted({part.op for part in formulas} & {"round", "floor", "ceiling", "abs"}),
    ]
    lines += [fill(f"results.notes.{note}") for note in notes]
    if lines:
        yield fill("results.terms", terms="\n".join(f"- {line}" for line in lines))


def _sentences(wording: PolicyWording, result: Result) -> str:
    rows = [wording.rule(row, result.name) for row in result.every_row]
    if len(rows) == 1 and result.rows[0].condition == ALWAYS and result.hit == FIRST:
        return rows[0]
    start = wording.fill(f"results.hits.{result.hit}", names=wording.symbol(result.name), row="line")
    return "\n".join([start, *(f"   - {row}" for row in rows)])


def _table(wording: PolicyWording, results: Sequence[Result]) -> str:
    first, names = results[0], [wording.symbol(result.name) for result in results]

    def line(cells: Sequence[str]) -> str:
        return "   | " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    def values(rows: Sequence[Row | None]) -> list[str]:
        return [wording.formula(row.value) if row else "" for row in rows]

    lines = [line([*map(wording.formula, first.columns), *names]), line(["---"] * (len(first.columns) + len(names)))]
    for rows in zip(*(result.rows for result in results), strict=True):
        lines.append(line([*(_cell(wording, cell) for cell in rows[0].cells), *values(rows)]))
    defaults = [f"   {wording.rule(result.default, result.name)}" for result in results if result.default]
    return "\n".join([wording.fill(f"results.hits.{first.hit}", names=listed(names), row="row"), *lines, *defaults])


def _cell(wording: PolicyWording, cell: Condition) -> str:
    if cell.name or cell == ALWAYS:
        return wording.relation(cell).removeprefix("exactly ") if cell.name else "any"
    parts = [f"({_cell(wording, part)})" if part.parts[1:] else _cell(wording, part) for part in cell.parts]
    return listed(parts, "and" if cell.op == ALL else "or")


def _ranges(wording: PolicyWording) -> Iterator[str]:
    fill, policy = wording.fill, wording.policy
    for name, own in policy.inputs.items():
        if own.type == NUMBER and name in wording.phrases:
            least, most = (
                wording.filled(name, wording.value(end), words)
                for end, words in zip(own.ends, ("at least ", "at most "), strict=True)
            )
            unit = "a whole number" if own.step == 1 else f"a multiple of {own.step:f}"
            yield fill("policy.range", noun=wording.noun, least=least, most=most, unit=unit)
        elif own.type != FLAG:
            yield fill("results.range", name=wording.symbol(name), values=_values(wording, name))
    yield from _stated_limits(wording)
