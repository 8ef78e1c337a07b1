"""What every test gets: folders of its own, and seeded property tests."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from agents import folders

# Read before any test redirects it: the real build is shared with the quickstart.
USERS_CACHE = folders.cache()
SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("PADDOCK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PADDOCK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PADDOCK_HOST_FILE", str(tmp_path / "host.yaml"))
    monkeypatch.delenv("PADDOCK_DB", raising=False)


@pytest.fixture(scope="session")
def shared_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the real captures are not beside this checkout, in ../shared/data")
    return SHARED / "data"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    provided = item.get_closest_marker("provided") and os.environ.get("PADDOCK_TEST_PROVIDED")
    if report.skipped and provided:
        report.outcome = "failed"
        report.longrepr = f"CI provides what this test needs, yet it skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def llama_bin():
    """The folder of a real llama-server: the quickstart's, built now if it is not cached."""
    if ready_made := os.environ.get("PADDOCK_TEST_LLAMA_BIN"):
        return Path(ready_made)
    from tests.support.real_build import quickstart_build

    return quickstart_build(USERS_CACHE)
