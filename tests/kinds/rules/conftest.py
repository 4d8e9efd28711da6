import pytest
from support.rule_bases import CHAOS, build, rule_base_in


@pytest.fixture(scope="session")
def chaos_base():
    return rule_base_in(CHAOS)


@pytest.fixture(scope="session")
def chaos(chaos_base):
    """The items of the chaos base's default build."""
    return build(chaos_base)
