"""What every test gets: folders of its own, and seeded property tests."""

import gc
import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from agents.system import folders
from orchestrator.store import upgrading
from orchestrator.store.address import configured_url, sqlite_file, sqlite_url
from orchestrator.store.copies import copy_to_postgres
from orchestrator.store.database import Store
from tests.support.lab import Lab, in_this_process
from tests.support.postgres import Server, is_installed
from tests.support.ready_copies import ReadyCopies
from tests.support.ready_stores import ReadyStores
from tests.support.real_build import quickstart_build

# Read before any test redirects it: the real build is shared with the quickstart.
USERS_CACHE = folders.cache()
SHARED = Path(__file__).resolve().parents[2] / "shared"
# These test how a store is made and read, so they get no ready one.
STORE_TESTS = Path(__file__).parent / "orchestrator" / "store"
# Ray starts too slowly on half a core.
START_RAY = ("benchmarks", "end_to_end")
ON_POSTGRES = os.environ.get("PADDOCK_TEST_DB") == "postgresql"

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def own_secrets(tmp_path_factory):
    """Also for the fixtures that share one store among many tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PADDOCK_SECRETS", str(tmp_path_factory.mktemp("secrets")))
        yield


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("PADDOCK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PADDOCK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PADDOCK_HOST_FILE", str(tmp_path / "host.yaml"))
    monkeypatch.setenv("LLAMA_CACHE", str(tmp_path / "llama-cache"))
    for name in ("PADDOCK_DB", "PADDOCK_COPY_TO", "PADDOCK_ADDRESS", "PADDOCK_TOKEN_FILE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def ready_stores(tmp_path_factory):
    home = tmp_path_factory.mktemp("ready")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PADDOCK_HOME", str(home))
        return ReadyStores(home / "paddock.db")


@pytest.fixture(autouse=True, scope="module")
def stores_without_waiting(request):
    with pytest.MonkeyPatch.context() as patch:
        if STORE_TESTS not in request.path.parents:
            request.getfixturevalue("ready_stores").use(patch)
        yield


@pytest.fixture(scope="session")
def shared_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the real captures are not beside this checkout, in ../shared/data")
    return SHARED / "data"


def pytest_configure(config):
    config.addinivalue_line("markers", "chooses_database: PADDOCK_TEST_DB does not apply to it")
    # As the command does. Searching what the imports made for garbage took a tenth of the time.
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"any_database", "sqlite_database", "postgres_url", "own_postgres"} & {
            *item.fixturenames
        }:
            item.add_marker("chooses_database")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    provided = item.get_closest_marker("provided") and os.environ.get("PADDOCK_TEST_PROVIDED")
    if report.skipped and provided:
        report.outcome = "failed"
        report.longrepr = f"CI provides what this test needs, yet it skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def ready_copies(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        (copies := ReadyCopies(tmp_path_factory.mktemp("copies"))).use(patch)
        yield copies


@pytest.fixture(scope="session")
def llama_bin(ready_copies):
    """The folder of a real llama-server: the quickstart's, built now if it is not cached."""
    ready_made = os.environ.get("PADDOCK_TEST_LLAMA_BIN")
    folder = Path(ready_made) if ready_made else quickstart_build(USERS_CACHE)
    ready_copies.unchanging.add(folder.resolve())
    return folder


@pytest.fixture
def older_bin(ready_copies):
    """Gives the folder of one of conda-forge's older releases, such as b6191."""

    def find(release):
        folder = Path(os.environ.get("PADDOCK_TEST_OLDER_BUILDS", "absent")) / release / "bin"
        if not (folder / "llama-server").exists():
            pytest.skip(f"llama.cpp {release} is not under PADDOCK_TEST_OLDER_BUILDS")
        ready_copies.unchanging.add(folder.resolve())
        return folder

    return find


@pytest.fixture
def lab(tmp_path):
    """With the stand-in server."""
    return Lab(tmp_path)


@pytest.fixture
def one_core(request, worker_id):
    """On one core, a real server's threads sleep. Otherwise they spin while a test holds a core."""
    allowed = sorted(os.sched_getaffinity(0))
    if request.path.parent.name not in START_RAY:
        worker = int(worker_id.removeprefix("gw")) if worker_id != "master" else 0
        os.sched_setaffinity(0, [allowed[worker % len(allowed)]])
    yield
    os.sched_setaffinity(0, allowed)


@pytest.fixture
def real_lab(lab, llama_bin, one_core):
    """With real llama-server."""
    lab.bin = llama_bin
    return lab


@pytest.fixture(scope="session")
def shared_postgres():
    """One server for all of a worker's tests, so none may stop it."""
    if ON_POSTGRES and not is_installed():
        pytest.exit("PADDOCK_TEST_DB=postgresql needs PostgreSQL and the [postgres] extra", 1)
    with Server() as server:
        yield server


@pytest.fixture
def own_postgres():
    """A server that the test may stop, start and freeze."""
    with Server() as server:
        yield server


@pytest.fixture(autouse=True)
def default_database(own_folders, request, monkeypatch):
    """PADDOCK_TEST_DB=postgresql moves every test that has not chosen its database there."""
    if ON_POSTGRES and not request.node.get_closest_marker("chooses_database"):
        monkeypatch.setenv("PADDOCK_DB", request.getfixturevalue("postgres_url"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    yield
    # Fixtures that share one store among many tests put a SQLite file in the home.
    if ON_POSTGRES and not item.get_closest_marker("chooses_database"):
        file = folders.home() / "paddock.db"
        if file.exists() and not sqlite_file(configured_url()):
            copy_to_postgres(Store(sqlite_url(file)), Store(configured_url()))


@pytest.fixture
def sqlite_database():
    """For a test about the SQLite file itself."""


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.provided)])
def any_database(request, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("PADDOCK_DB", request.getfixturevalue("postgres_url"))


@pytest.fixture(scope="session")
def migrated_postgres(shared_postgres):
    url = shared_postgres.new_database()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PADDOCK_DB", url)
        with closing(Store(configured_url())) as store, store.exclusively() as connection:
            upgrading.migrate(store, connection)
    return url


@pytest.fixture
def postgres_url(shared_postgres, request):
    is_ready = "any_database" in request.fixturenames and STORE_TESTS not in request.path.parents
    like = request.getfixturevalue("migrated_postgres") if is_ready else None
    url = shared_postgres.new_database(like=like)
    yield url
    shared_postgres.drop_database(url)


@pytest.fixture
def command():
    """Runs `paddock` in this process, and gives what it printed. Its errors are raised."""
    return in_this_process
