"""One small store of synthetic results, full of text that must stay text or stay private."""

import shutil
from types import SimpleNamespace

import pytest

from agents.system import folders
from tests.support.awkward import CONFIGS, PROMPT
from tests.support.lab import Lab
from tests.support.synthetic_cards import THERMAL, SyntheticCard, at


def card_that_throttles_once():
    card, servers = SyntheticCard("gfx906", host="ada-desktop"), []
    read = card.read

    def read_hot_at_first(server_pids=()):
        if server_pids and min(server_pids) not in servers:
            servers.append(min(server_pids))
        if server_pids and len(servers) == 1:
            card.set(slowdowns=(THERMAL,), temperatures=at(92), clock_mhz=900)
        else:
            card.heal()
        return read(server_pids)

    card.read = read_hot_at_first
    return card


@pytest.fixture(scope="session")
def measured_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "CACHE", "HOST_FILE"):
            patch.setenv(f"PADDOCK_{name}", str(folder / name))
        patch.delenv("PADDOCK_DB", raising=False)
        home = folder / "home" / "ada"
        home.mkdir(parents=True)
        lab = Lab(home)
        lab.readers = [card_that_throttles_once()]
        workloads = {
            "mixed": {"suite": "mixed", "tokens": 8, "limit": 2},
            "page": {"prompts": [PROMPT], "tokens": 8},
        }
        report = lab.run(f"name: awkward\nrounds: 2\nconfigs: {CONFIGS}\nworkloads: {workloads}")
        return folders.home(), report


@pytest.fixture
def published(measured_once):
    """A copy of that store, as this test's own."""
    home, report = measured_once
    shutil.copytree(home, folders.home())
    [throttled] = [attempt for attempt in report.attempts if attempt.state == "rejected"]
    [rerun] = [attempt for attempt in report.attempts if attempt.rerun_of == throttled.id]
    return SimpleNamespace(report=report, throttled=throttled.id, rerun=rerun.id)
