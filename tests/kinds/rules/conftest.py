import pytest
from support.rule_bases import CHAOS, build


@pytest.fixture(scope="session")
def chaos(tmp_path_factory):
    """The default build's folder and items."""
    folder = tmp_path_factory.mktemp("chaos")
    return folder, build(folder, CHAOS)
