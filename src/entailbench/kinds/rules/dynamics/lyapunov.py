"""The largest Lyapunov exponent, from the growth of a tangent vector that is carried along one trajectory."""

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
SETTLING = 0.25  # This share of the time passes first, and is not measured.
BLOCKS = 20
LONGEST_CYCLE = 32
TOLERANCE = 1e-5


@dataclass(frozen=True)
class Motion:
    """`error` is the standard error over blocks of the run. `kind` says where the trajectory ends up."""

    exponent: float
    error: float
    kind: str


def motion_of(system: System, start: Sequence[float], time: float) -> Motion:
    """`time` counts a map's steps. Raises ArithmeticError or ValueError if the equations cannot be followed."""
    rng = seeds.generator("tangent", system.size)
    state, tangent = list(start), [rng.uniform(0.5, 1) for _ in start]
    advance, span = (_flow, time / BLOCKS) if system.is_flow else (_iterate, max(time // BLOCKS, 1))
    settling, rates = round(BLOCKS * SETTLING), []
    for block in range(settling + BLOCKS):
        state, tangent, growth = advance(system, state, tangent, block * span, span)
        rates.append(growth / span)
    if not np.isfinite([*rates, *state]).all():
        raise ArithmeticError("the state grows without bound")
    kind = _kind(system, state, (settling + BLOCKS) * span, span)
    return Motion(float(np.mean(rates[settling:])), float(np.std(rates[settling:], ddof=1) / math.sqrt(BLOCKS)), kind)


def _derivative(
    system: System, now: float, state: list[float], tangent: list[float]
) -> tuple[list[float], list[float]]:
    """The step, and its derivative along the tangent by a finite difference."""
    nudge = NUDGE * max(1.0, *map(abs, state))
    here, near = system.step(now, state), system.step(now, [x + nudge * v for x, v in zip(state, tangent, strict=True)])
    return here, [(b - a) / nudge for a, b in zip(here, near, strict=True)]


def _iterate(
    system: System, state: list[float], tangent: list[float], now: float, span: float
) -> tuple[list[float], list[float], float]:
    growth = 0.0
    for step in range(int(span)):
        state, moved = _derivative(system, now + step, state, tangent)
        length = math.hypot(*moved)
        growth += math.log(max(length, NUDGE))  # At a map's turning point the difference is lost in rounding.
        tangent = [v / length for v in moved] if length else tangent
    return state, tangent, growth


def _flow(
    system: System, state: list[float], tangent: list[float], now: float, span: float
) -> tuple[list[float], list[float], float]:
    size = system.size

    def rates(time: float, joint: np.ndarray) -> list[float]:
        """The tangent keeps its length, and the last variable sums the growth that this takes away."""
        values = joint.tolist()
        direction = values[size:-1]
        here, moved = _derivative(system, time, values[:size], direction)
        rate = sum(map(float.__mul__, direction, moved)) / math.hypot(*direction) ** 2
        return [*here, *(change - rate * v for change, v in zip(moved, direction, strict=True)), rate]

    tolerances = [1e-9] * size + [1e-5] * (size + 1)
    with warnings.catch_warnings():
        warnings.simplefilter("error", ODEintWarning)
        try:
            end = odeint(
                rates,
                [*state, *tangent, 0.0],
                [now, now + span],
                tfirst=True,
                rtol=tolerances,
                atol=tolerances,
                mxstep=10**6,
            )[-1].tolist()
        except ODEintWarning:
            raise ArithmeticError("the integrator gave up") from None
    length = math.hypot(*end[size:-1])
    return end[:size], [v / length for v in end[size:-1]], end[-1]


def _kind(system: System, state: list[float], now: float, span: float) -> str:
    """A cycle repeats a map's states, or the peaks of a flow's first variable."""
    if system.is_flow:

        def slope(time: float, at: np.ndarray) -> float:
            return system.step(time, at.tolist())[0]

        slope.direction = -1  # type: ignore[attr-defined]
        if all(max(map(abs, system.step(now + wait, state))) < TOLERANCE for wait in (0, 1)):
            return REST
        run = solve_ivp(
            lambda time, at: system.step(time, at.tolist()),
            (now, now + 5 * span),
            np.array(state),
            "LSODA",
            [],
            events=slope,
            rtol=1e-10,
            atol=1e-10,
        )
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
