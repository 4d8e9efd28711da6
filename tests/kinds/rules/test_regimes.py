import math

import pytest
from support.projects import ROOT, Project
from support.rule_bases import CHAOS, rule_base_in

from entailbench.core.errors import UserError
from entailbench.kinds.rules.dynamics.equations import system_of
from entailbench.kinds.rules.dynamics.lyapunov import motion_of
from entailbench.kinds.rules.dynamics.regimes import check_regimes
from entailbench.results import tables

LORENZ = ["dx/dt = 10*(y - x)", "dy/dt = x*(28 - z) - y", "dz/dt = x*y - 8/3*z"]


@pytest.mark.parametrize(
    ("equations", "start", "time", "exponent", "tolerance", "kind"),
    [
        (LORENZ, [1, 1, 1], 2000, 0.906, 0.015, "other"),
        (["next x = 1 - 1.4*x^2 + y", "next y = 0.3*x"], [0, 0], 200_000, 0.419, 0.003, "other"),
        (["next x = 4*x*(1 - x)"], [0.123], 100_000, math.log(2), 0.001, "other"),
        (["next x = 2.8*x*(1 - x)"], [0.123], 1000, math.log(0.8), 1e-4, "rest"),
        (["next x = 3.2*x*(1 - x)"], [0.123], 4000, math.log(0.16) / 2, 1e-4, "cycle"),
        (["dx/dt = v", "dv/dt = -0.4*v - x"], [1, 0], 400, -0.2, 0.002, "rest"),
        (["dx/dt = v", "dv/dt = -x"], [1, 0], 400, 0, 0.001, "cycle"),
    ],
)
def test_well_known_systems_have_their_known_lyapunov_exponents(equations, start, time, exponent, tolerance, kind):
    motion = motion_of(system_of(equations, {}, 1, "test"), list(map(float, start)), time)
    assert (motion.exponent, motion.kind) == (pytest.approx(exponent, abs=tolerance), kind)


@pytest.mark.parametrize("text", ["x.real", "open('f')", "[x][0]", "(lambda: 1)()", "'a'*9", "y", "2x"])
def test_an_equation_that_is_not_arithmetic_in_known_names_is_an_error(text):
    with pytest.raises(UserError, match="here: "):
        system_of([f"next x = {text}"], {}, 1, "here")


def test_a_wrong_label_fails_the_check(tmp_path):
    (tmp_path / "own.yaml").write_text(
        "entities: {m: {equations: next x = r*x*(1 - x), check: {starts: [[0.3]]}, regimes: {\n"
        "  right: {parameters: {r: 3.9}, table: strange}, wrong: {parameters: {r: 3.83}, table: strange}}}}"
    )
    files = [path for path in CHAOS if "\nentities:" not in path.read_text()] + [tmp_path / "own.yaml"]
    base = rule_base_in(files)
    with pytest.raises(UserError, match=r"^m/wrong: exponent -0\.\d+ and motion 'cycle' dispute PosLyap, Chaotic"):
        check_regimes(base)


@pytest.mark.slow
def test_every_ode_and_map_of_the_chaos_base_behaves_as_labelled(tmp_path):
    Project(tmp_path, suites={"chaos": {"kind": "rules", "source": str(ROOT / "resources/chaos")}}).run("check_regimes")
    rows = tables.read(tmp_path / "results/suites/chaos/regimes.parquet")
    unchecked = {row["case"].split("/")[0] for row in rows if not row["confirmed"]}
    assert unchecked == {"kuramoto_sivashinsky", "sine_gordon", "mackey_glass", "stochastic_ou"}
    assert len({row["case"] for row in rows if "PosLyap" in row["confirmed"]}) >= 70
