"""Puts a policy to the SMT solver z3."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import count
from typing import Any, NamedTuple

import z3

from entailbench.logic.policy.decisions import Decisions
from entailbench.logic.policy.evaluation import COMPARE, exact
from entailbench.logic.policy.inputs import Case, Value
from entailbench.logic.policy.results import COLLECT, COUNT, FIRST, MIN, ONE_ROW, SUM, Result, Row
from entailbench.logic.sat.conditions import ALL, AMONG, HOLDS, Condition
from entailbench.logic.sat.expressions import CATEGORY, CONSTANT, FLAG, NAME, Expr

Term = Any  # Of z3.
FEW_VALUES = 64
MOST_STEPS = 20_000_000  # For one test. Steps are counted and not timed, so every machine stops at the same place.


class Undecided(Exception):
    """The solver gave up, as it may on a product of several large inputs."""


class Solver:
    """z3, with a context of its own. A test assumes some terms, which should be `named` if they are large."""

    def __init__(self) -> None:
        self.context = z3.Context()
        self._z3, self._numbers = z3.SimpleSolver(ctx=self.context), count()
        self._z3.set("rlimit", MOST_STEPS)
        self.true, self.false = z3.BoolVal(True, self.context), z3.BoolVal(False, self.context)

    def flag(self) -> Term:
        return z3.Bool(f"b{next(self._numbers)}", self.context)

    def real(self) -> Term:
        return z3.Real(f"r{next(self._numbers)}", self.context)

    def whole(self, codes: range) -> Term:
        variable = z3.Int(f"n{next(self._numbers)}", self.context)
        self.require(variable >= codes[0], variable <= codes[-1])
        return variable

    def number(self, value: Fraction | int) -> Term:
        return z3.RealVal(str(value), self.context)

    def require(self, *terms: Term) -> None:
        for term in terms:
            z3.Z3_solver_assert(self.context.ref(), self._z3.solver, term.as_ast())

    def named(self, term: Term) -> Term:
        if term is self.true or term is self.false:
            return term
        self.require((flag := self.flag()) == term)
        return flag

    def _gate(self, make: Any, terms: Iterable[Term], idle: Term, decisive: Term) -> Term:
        parts = [term for term in terms if term is not idle]
        if len(parts) < 2 or any(term is decisive for term in parts):
            return decisive if parts[1:] else parts[0] if parts else idle
        return z3.BoolRef(make(self.context.ref(), len(parts), _array(parts)), self.context)

    def all_of(self, terms: Iterable[Term]) -> Term:
        return self._gate(z3.Z3_mk_and, terms, self.true, self.false)

    def any_of(self, terms: Iterable[Term]) -> Term:
        return self._gate(z3.Z3_mk_or, terms, self.false, self.true)

    def denial(self, term: Term) -> Term:
        if term is self.true or term is self.false:
            return self.false if term is self.true else self.true
        return z3.BoolRef(z3.Z3_mk_not(self.context.ref(), term.as_ast()), self.context)

    def allows(self, terms: Sequence[Term]) -> bool:
        verdict = z3.Z3_solver_check_assumptions(self.context.ref(), self._z3.solver, len(terms), _array(terms))
        if verdict == z3.Z3_L_UNDEF:
            raise Undecided
        return bool(verdict == z3.Z3_L_TRUE)

    def model(self) -> Any:
        """After `allows` said yes, returns the values that it found."""
        return self._z3.model()

    def last_in_conflict(self, terms: Sequence[Term]) -> int:
        """After `allows` said no, returns the last position among these of a term that it needed for that, or -1."""
        core = {term.get_id() for term in self._z3.unsat_core()}
        return next((at for at in reversed(range(len(terms))) if terms[at].get_id() in core), -1)


def _array(terms: Sequence[Term]) -> Any:
    return (z3.Ast * len(terms))(*(term.ast for term in terms))


class Partial(NamedTuple):
    """A value, which counts only where it `is_defined`. A list's is a truth for each of its possible members."""

    value: Any
    is_defined: Term


class World:
    """One case in a solver: a variable for the code of each of its `inputs`, and its outcomes' and results' `values`.

    `giving` says when each row gives its result. A rule that has one of the `switches` counts only while that is true.
    If not `is_decided`, the outcomes are left free.
    """

    def __init__(
        self,
        policy: Decisions,
        solver: Solver,
        inputs: Mapping[str, Term] | None = None,
        switches: Mapping[str, Term] | None = None,
        is_decided: bool = True,
    ) -> None:
        self.policy, self.solver, self._switches = policy, solver, switches or {}
        self.inputs = inputs or {name: self.new_input(name) for name in policy.inputs}
        self._categories = list(dict.fromkeys(value for own in policy.values.values() for value in own))
        self._test, self._formula = cache(self._tested), cache(self._worked_out)
        self.has_code, self.meets, self.fails = cache(self._has_code), cache(self._meets), cache(self._fails)
        self.values, self.giving = dict[str, Partial](), dict[Row, Term]()
        for stratum in policy.strata:
            if result := policy.results.get(stratum[0]):
                self.values[result.name] = self._result(result)
            elif is_decided:
                self._decide(stratum)
            else:
                self.values |= {name: Partial(solver.flag(), solver.true) for name in stratum}

    def new_input(self, name: str) -> Term:
        own = self.policy.inputs[name]
        return self.solver.flag() if own.type == FLAG else self.solver.whole(own.codes)

    @property
    def is_allowed(self) -> Term:
        """When the case keeps the policy's limits."""
        solver = self.solver
        return solver.all_of(
            solver.any_of([self.fails(body), self.meets(head)]) for _, body, head in self.policy.limits
        )

    def require_limits(self) -> None:
        self.solver.require(self.is_allowed)

    def _has_code(self, name: str, code: int) -> Term:
        variable = self.inputs[name]
        if self.policy.inputs[name].type == FLAG:
            return variable if code else self.solver.denial(variable)
        return variable == code

    def has_all(self, case: Case) -> list[Term]:
        return [self.has_code(name, self.policy.inputs[name].code(value)) for name, value in case.items()]

    def _meets(self, condition: Condition) -> Term:
        return self.solver.named(self.solver.all_of(self._truth(condition)))

    def _fails(self, condition: Condition) -> Term:
        return self.solver.all_of([self.solver.denial(self.meets(condition)), self._truth(condition).is_defined])

    def _decide(self, stratum: Sequence[str]) -> None:
        solver = self.solver
        self.values |= dict.fromkeys(stratum, Partial(solver.false, solver.true))
        for outcome in list(stratum) * len(stratum):  # A circle is unrolled, so that no outcome can rest on itself.
            bodies = [(self._truth(rule.body), self._switches.get(rule.id)) for rule in self.policy.givers[outcome]]
            parts = [own if on is None else own._replace(value=solver.all_of([own.value, on])) for own, on in bodies]
            self.values[outcome] = Partial(*map(solver.named, self._joined(False, parts)))

    def _joined(self, is_all: bool, parts: Sequence[Partial]) -> Partial:
        """One part that is defined, and decides the whole, makes the whole defined."""
        solver = self.solver
        value = (solver.all_of if is_all else solver.any_of)(part.value for part in parts)
        is_defined = solver.all_of(part.is_defined for part in parts)
        if is_defined is not solver.true:
            deciding = (solver.all_of([solver.denial(one) if is_all else one, known]) for one, known in parts)
            is_defined = solver.any_of([is_defined, *deciding])
        return Partial(value, is_defined)

    def _truth(self, condition: Condition) -> Partial:
        if not condition.name:
            return self._joined(condition.op == ALL, list(map(self._truth, condition.parts)))
        if condition.sides or condition.values:
            return self._test(condition)
        value, is_defined = self.values.get(condition.name) or (self.inputs[condition.name], self.solver.true)
        return Partial(value if condition.op == HOLDS else self.solver.denial(value), is_defined)

    def _tested(self, test: Condition) -> Partial:
        solver, own = self.solver, self.policy.inputs.get(test.name)
        if test.values:
            is_defined = solver.true if own else self.values[test.name].is_defined
            among = solver.any_of(
                self.has_code(test.name, own.code(one)) if own else self.values[test.name].value == self._constant(one)
                for one in test.values
            )
            return Partial(among if test.op == AMONG else solver.denial(among), is_defined)
        if own and test.bound is not None and own.value(own.code(test.bound)) == test.bound:
            return Partial(COMPARE[test.op](self.inputs[test.name], own.code(test.bound)), solver.true)
        left, right = map(self._formula, test.sides)
        return Partial(COMPARE[test.op](left.value, right.value), solver.all_of([left.is_defined, right.is_defined]))

    def _constant(self, value: Value) -> Term:
        return self.solver.number(self._categories.index(value) if isinstance(value, str) else exact(value))

    def _input(self, name: str) -> Term:
        own, solver = self.policy.inputs[name], self.solver
        if own.type != CATEGORY:
            return z3.ToReal(self.inputs[name]) * solver.number(Fraction(own.step))
        value = solver.real()
        solver.require(
            *(z3.Implies(self.has_code(name, at), value == self._constant(own.values[at])) for at in own.codes)
        )
        return value

    def _worked_out(self, formula: Expr) -> Partial:
        solver, (op, parts, own) = self.solver, formula
        if not parts:
            known = self.values.get(own) if op == NAME else None
            return known or Partial(self._constant(own) if op == CONSTANT else self._input(own), solver.true)
        operands, conditions = map(list, zip(*map(self._formula, parts), strict=True))
        first, last = operands[0], operands[-1]
        if op in ("min", "max"):
            value = reduce(lambda a, b: z3.If((a < b) if op == "min" else (a > b), a, b), operands)
        elif op == "round":
            unit = solver.number(Fraction(10) ** -int(parts[1].value if parts[1:] else 0))
            size = z3.ToReal(z3.ToInt(z3.Abs(first) / unit + solver.number(Fraction(1, 2)))) * unit
            value = z3.If(first < 0, -size, size)
        elif op in ("floor", "ceiling"):
            value = z3.ToReal(z3.ToInt(first) if op == "floor" else -z3.ToInt(-first))
        elif op in ("*", "/"):
            value, conditions = self._product(formula), [*conditions, *([last != 0] if op == "/" else [])]
        else:
            value = z3.Abs(first) if op == "abs" else first + last if op == "+" else first - last
        return Partial(value, solver.all_of(conditions))

    def _product(self, formula: Expr) -> Term:
        """Splits on a factor or divisor that has few values. That keeps the arithmetic linear, and so quick."""
        (left, right), solver = formula.parts, self.solver
        for few, other in (
            [(right, left), (left, right)][: 1 + (formula.op == "*")] if left.names and right.names else ()
        ):
            if values := self._few_values(few):
                product, term, factor = solver.real(), self._formula(other).value, self._formula(few).value
                for value in (one for one in values if one or formula.op == "*"):
                    scaled = term * solver.number(value if formula.op == "*" else 1 / value)
                    solver.require(z3.Implies(factor == solver.number(value), product == scaled))
                return product
        first, last = (self._formula(part).value for part in formula.parts)
        return first * last if formula.op == "*" else first / last

    def _few_values(self, formula: Expr) -> Sequence[Fraction]:
        own, result = self.policy.inputs.get(formula.value), self.policy.results.get(formula.value)
        if own and len(own.codes) <= FEW_VALUES:
            return [exact(own.value(code)) for code in own.codes]
        is_listed = result and result.hit in ONE_ROW and all(row.value.op == CONSTANT for row in result.every_row)
        return sorted({exact(row.value.value) for row in result.every_row}) if result and is_listed else []

    def _result(self, result: Result) -> Partial:
        solver, is_first = self.solver, result.hit == FIRST
        is_open, known = solver.true, []  # Whether no row has applied so far, and what the value needs to be defined.
        for row in result.rows:
            applies, is_defined = self.meets(row.condition), self._truth(row.condition).is_defined
            self.giving[row] = solver.named(solver.all_of([is_open, applies])) if is_first else applies
            known.append(solver.any_of([solver.denial(is_open), is_defined]) if is_first else is_defined)
            is_open = solver.named(solver.all_of([is_open, solver.denial(applies)]))
        if result.default:
            self.giving[result.default] = is_open
        elif result.hit not in (COLLECT, COUNT):
            known.append(solver.denial(is_open))
        by_value = defaultdict(list)
        for row in result.every_row:
            by_value[row.value].append(self.giving[row])
        given = {formula: solver.named(solver.any_of(own)) for formula, own in by_value.items()}
        if result.hit == COLLECT:
            return Partial({exact(formula.value): term for formula, term in given.items()}, solver.all_of(known))
        if result.hit != COUNT:
            known += [solver.any_of([solver.denial(on), self._formula(one).is_defined]) for one, on in given.items()]
        value, agreement = self._combined(result, given)
        return Partial(value, solver.named(solver.all_of([*known, agreement])))

    def _combined(self, result: Result, given: Mapping[Expr, Term]) -> tuple[Term, Term]:
        """Returns the value, and when the rows that apply agree on it. `given` says when each formula is given."""
        solver, value = self.solver, self.solver.real()
        if result.hit in (SUM, COUNT):
            one, nothing = solver.number(1), solver.number(0)
            counts = {row: result.hit == COUNT and row is not result.default for row in result.every_row}
            terms = [
                z3.If(self.giving[row], one if own else self._formula(row.value).value, nothing)
                for row, own in counts.items()
            ]
            return z3.Sum(terms), solver.true
        pairs = [(on, self._formula(formula).value) for formula, on in given.items()]
        if result.hit in ONE_ROW:
            earlier, agreeing = solver.false, []
            for on, own in pairs:  # The value is the first formula's that is given.
                is_equal = value == own
                solver.require(solver.any_of([solver.denial(on), earlier, is_equal]))
                earlier = solver.named(solver.any_of([earlier, on]))
                agreeing += [] if result.hit == FIRST else [solver.any_of([solver.denial(on), is_equal])]
            return value, solver.all_of(agreeing)
        solver.require(*(z3.Implies(on, value <= own if result.hit == MIN else value >= own) for on, own in pairs))
        is_reached = solver.any_of(solver.all_of([on, value == own]) for on, own in pairs)
        solver.require(z3.Implies(solver.any_of(given.values()), is_reached))
        return value, solver.true

    def differs_from(self, other: "World", name: str) -> Term:
        """Returns when the outcome or result is defined in both worlds, and not the same."""
        (own, is_defined), (theirs, is_too) = self.values[name], other.values[name]
        pairs = [(own[member], theirs[member]) for member in own] if isinstance(own, dict) else [(own, theirs)]
        return self.solver.named(self.solver.all_of([is_defined, is_too, self.solver.any_of(a != b for a, b in pairs)]))

    def has_answer(self, name: str, answer: Value) -> Term:
        """Returns when the outcome or result is defined, and has this value. A list counts as a set."""
        (own, is_defined), solver = self.values[name], self.solver
        if isinstance(own, dict):
            terms = [term if member in answer else solver.denial(term) for member, term in own.items()]
        else:
            terms = [
                own == self._constant(answer) if name in self.policy.results else own if answer else solver.denial(own)
            ]
        return solver.all_of([is_defined, *terms])

    def answer_in(self, model: Any, name: str) -> Value:
        """Returns the outcome's or result's value in the solver's model, or None. A list is given as a set."""

        def holds(term: Term) -> bool:
            return bool(z3.is_true(model.eval(term, True)))

        own, is_defined = self.values[name]
        if not holds(is_defined):
            return None
        if isinstance(own, dict) or name not in self.policy.results:
            return {member for member, term in own.items() if holds(term)} if isinstance(own, dict) else holds(own)
        number = model.eval(own, True).as_fraction()
        return self._categories[int(number)] if self.policy.types[name] == CATEGORY else number

    def case_in(self, model: Any) -> dict[str, Value]:
        """Returns the model's inputs. They depend on the solver's version, so no item may be made of them."""
        found = {name: model.eval(variable, True) for name, variable in self.inputs.items()}
        codes = {name: one.as_long() if z3.is_int(one) else z3.is_true(one) for name, one in found.items()}
        return {name: self.policy.inputs[name].value(code) for name, code in codes.items()}
