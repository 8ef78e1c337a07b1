import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from agents.guards.services import restore_services, take_devices
from agents.protocol.host_settings import Service
from agents.system import folders
from agents.system.errors import Interrupted, PaddockError
from agents.system.progress import Progress
from tests.support.lab import eventually
from tests.support.synthetic_cards import SyntheticCard

CARD = [SyntheticCard("gfx906").device]
AGENT = """
import sys
from agents.guards.services import *
from tests.support.synthetic_cards import SyntheticCard
service = Service.model_validate_json(sys.argv[1])
take_devices([service], [SyntheticCard("gfx906").device], Progress())
print(flush=True)
input()
"""


@pytest.fixture
def up(tmp_path):
    """The service is this folder: it is up while the folder exists."""
    path = tmp_path / "is up; $HOME"
    path.mkdir()
    yield path
    path.mkdir(exist_ok=True)
    restore_services(Progress())


def service(up, **changes):
    commands = {"stop": f"rmdir '{up}'", "start": ["mkdir", str(up)], "health": f"test -d '{up}'"}
    return Service(**{"name": "chat", "devices": "MI50", **commands, **changes})


@contextmanager
def another_agent(up):
    command = [sys.executable, "-c", AGENT, service(up).model_dump_json()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[3], **pipes) as agent:
        try:
            assert agent.stdout.readline()
            yield agent
        finally:
            agent.kill()


def test_an_owner_is_stopped_for_the_work_and_restored_however_often_either_is_asked(up):
    for _ in range(2):
        take_devices([service(up)], CARD, Progress())
        assert not up.exists()
    for _ in range(2):
        restore_services(Progress())
        assert up.exists()
    up.rmdir()
    restore_services(Progress())
    assert not up.exists(), "stopped by its owner since"


def test_another_cards_service_is_left_running(up):
    take_devices([service(up, devices=["sm_89", "MI5"])], CARD, Progress())
    assert up.exists()


def test_a_service_that_was_not_running_is_not_started(up):
    up.rmdir()
    take_devices([service(up)], CARD, Progress())
    restore_services(Progress())
    assert not up.exists()


def test_cancelled_work_still_restores(up):
    progress = Progress()
    take_devices([service(up)], CARD, progress)
    progress.stop()
    restore_services(progress)
    assert up.exists()
    with pytest.raises(Interrupted):
        take_devices([service(up)], CARD, progress)
    assert up.exists()


@pytest.mark.parametrize(
    ("stop", "cause"), [("false", "exited with 1"), ("true", "still up"), ("/none", "Can't run")]
)
def test_a_stop_that_does_not_work_says_why(up, stop, cause):
    with pytest.raises(PaddockError, match=cause):
        take_devices([service(up, stop=stop, timeout_s=1)], CARD, Progress())


def test_a_failed_start_stays_in_the_journal_and_holds_up_no_other(up, tmp_path):
    other = tmp_path / "parent" / "other"
    other.mkdir(parents=True)
    take_devices([service(other, name="a"), service(up)], CARD, Progress())
    other.parent.rmdir()
    with pytest.raises(PaddockError, match="exited with 1"):
        restore_services(Progress())
    assert up.exists()
    other.parent.mkdir()
    restore_services(Progress())
    assert other.exists()


def test_a_live_agents_service_stays_down_and_a_killed_ones_comes_back_by_itself(up):
    with another_agent(up):
        restore_services(Progress())
        assert not up.exists()
    eventually(lambda: up.exists() and not any(folders.home().glob("services/*.json")))
