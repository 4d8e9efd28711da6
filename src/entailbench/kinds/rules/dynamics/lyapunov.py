"""Estimates the largest Lyapunov exponent from the growth of a tangent vector along one trajectory."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.integrate import ODEintWarning, odeint, solve_ivp

from entailbench.core import seeds
from entailbench.kinds.rules.dynamics.equations import System

REST, CYCLE, OTHER = "rest", "cycle", "other"
NUDGE = 1e-7
SETTLING = 0.25  # The system first runs unmeasured for this share of the time, so that transients die out.
BLOCKS = 20
LONGEST_CYCLE = 32
TOLERANCE = 1e-5
Vector = list[float]
_Progress = tuple[Vector, Vector, float]  # The new state, the new unit tangent, and the log of the tangent's growth.


@dataclass(frozen=True)
class Motion:
    """`error` is the exponent's standard error over blocks of the run. `kind` is REST, CYCLE or OTHER."""

    exponent: float
    error: float
    kind: str


def motion_of(system: System, start: Sequence[float], time: float) -> Motion:
    """Runs the system for `time` (steps, for a map). Raises ArithmeticError or ValueError if it cannot be followed."""
    rng = seeds.generator("tangent", system.size)
    state, tangent = list(start), [rng.uniform(0.5, 1) for _ in start]
    advance, span = (_advance_flow, time / BLOCKS) if system.is_flow else (_advance_map, max(time // BLOCKS, 1))
    settling, rates = round(BLOCKS * SETTLING), []
    for block in range(settling + BLOCKS):
        state, tangent, growth = advance(system, state, tangent, block * span, span)
        rates.append(growth / span)
    if not np.isfinite([*rates, *state]).all():
        raise ArithmeticError("the state grows without bound")
    kind = _final_motion(system, state, (settling + BLOCKS) * span, span)
    return Motion(float(np.mean(rates[settling:])), float(np.std(rates[settling:], ddof=1) / math.sqrt(BLOCKS)), kind)


def _step_and_derivative(system: System, now: float, state: Vector, tangent: Vector) -> tuple[Vector, Vector]:
    """Returns `system.step` at the state, and its derivative along the tangent by a finite difference."""
    nudge = NUDGE * max(1.0, *map(abs, state))
    here, near = system.step(now, state), system.step(now, [x + nudge * v for x, v in zip(state, tangent, strict=True)])
    return here, [(b - a) / nudge for a, b in zip(here, near, strict=True)]


def _advance_map(system: System, state: Vector, tangent: Vector, now: float, span: float) -> _Progress:
    growth = 0.0
    for step in range(int(span)):
        state, moved = _step_and_derivative(system, now + step, state, tangent)
        length = math.hypot(*moved)
        growth += math.log(max(length, NUDGE))  # At a map's turning point the difference is lost in rounding.
        tangent = [v / length for v in moved] if length else tangent
    return state, tangent, growth


def _advance_flow(system: System, state: Vector, tangent: Vector, now: float, span: float) -> _Progress:
    size = system.size

    def rates(time: float, joint: np.ndarray) -> list[float]:
        """Returns the rates of the state, of a tangent kept at constant length, and of its summed log growth."""
        values = joint.tolist()
        direction = values[size:-1]
        here, moved = _step_and_derivative(system, time, values[:size], direction)
        rate = sum(map(float.__mul__, direction, moved)) / math.hypot(*direction) ** 2
        return [*here, *(change - rate * v for change, v in zip(moved, direction, strict=True)), rate]

    tolerances = [1e-9] * size + [1e-5] * (size + 1)
    start, times = [*state, *tangent, 0.0], [now, now + span]
    try:
        with warnings.catch_warnings(action="error", category=ODEintWarning):
            end = odeint(rates, start, times, tfirst=True, rtol=tolerances, atol=tolerances, mxstep=10**6)[-1].tolist()
    except ODEintWarning:
        raise ArithmeticError("the integrator gave up") from None
    length = math.hypot(*end[size:-1])
    return end[:size], [v / length for v in end[size:-1]], end[-1]


def _final_motion(system: System, state: list[float], now: float, span: float) -> str:
    """Returns REST, CYCLE or OTHER. In a cycle, a map's states repeat, or the peaks of a flow's first variable do."""
    if system.is_flow:

        def rates(time: float, at: np.ndarray) -> Vector:
            return system.step(time, at.tolist())

        def slope(time: float, at: np.ndarray) -> float:
            return rates(time, at)[0]

        slope.direction = -1  # type: ignore[attr-defined]
        if all(max(map(abs, system.step(now + wait, state))) < TOLERANCE for wait in (0, 1)):
            return REST
        times = (now, now + 5 * span)
        run = solve_ivp(rates, times, np.array(state), "LSODA", [], events=slope, rtol=1e-10, atol=1e-10)
        marks = np.array([at[:1] for at in run.y_events[0]])
    else:
        states = [state]
        for step in range(4 * LONGEST_CYCLE):
            states.append(system.step(now + step, states[-1]))
        marks = np.array(states)
        if np.abs(marks - marks[0]).max() < TOLERANCE:
            return REST
    for period in range(1, min(LONGEST_CYCLE, len(marks) // 3) + 1):
        if np.abs(marks[period:] - marks[:-period]).max() < TOLERANCE * np.abs(marks).max():
            return CYCLE
    return OTHER
