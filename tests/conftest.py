import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.plugin import install_example
from support.server import ChatServer

from entailbench.asking.registry import providers
from entailbench.cli.job import GC_THRESHOLDS
from entailbench.kinds.registry import kinds
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.tasks.registry import tasks

gc.set_threshold(*GC_THRESHOLDS)  # Many tests call the jobs' functions.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
LONGEST_FILES = ["family", "install", "paid_runs", "real_ontologies", "outputs", "runs", "regimes", "manual", "serve"]
LONGEST_FILES += ["publishing", "adaptive", "every_format", "problems", "inquiries", "proofs", "bills", "gate"]


def pytest_collection_modifyitems(items):
    """Starts the longest files first, so that one worker is not left to finish a long file alone."""
    rank = {f"test_{name}": place for place, name in enumerate(LONGEST_FILES)}
    items.sort(key=lambda item: rank.get(item.path.stem, len(rank)))


@pytest.fixture(scope="session")
def data():
    """The published data sets, which are not part of this repository (see docs/development.md)."""
    folder = os.environ.get("ENTAILBENCH_DATA")
    if not folder:
        pytest.skip("ENTAILBENCH_DATA is not set")
    return Path(folder).resolve(strict=True)


@pytest.fixture(scope="session")
def hermit():
    with HermiT(seconds=30) as reasoner:
        yield reasoner


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr("entailbench.core.retries.FIRST_WAIT", 0.001)
    monkeypatch.setattr("entailbench.asking.providers.openai.batch.FIRST_POLL", 0.001)


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    """Installs the manual's example package, for this process and those that it starts."""
    folder = install_example(tmp_path_factory.mktemp("site"))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        kinds.cache_clear(), providers.cache_clear(), tasks.cache_clear()
        yield folder
    kinds.cache_clear(), providers.cache_clear(), tasks.cache_clear()
    sys.modules.pop("sums", None)
