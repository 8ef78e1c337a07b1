"""A client through the head's gateway, on loopback and without Ray."""

import socket
import tarfile

import httpx
import pytest

from agents.builds import snapshots
from agents.builds.kept import Kept, kept_parts, scratch_folder
from agents.builds.pinning import PickRequest, pin_archive, pin_git, pin_tree
from agents.service import head, membership
from agents.service.head import Head, Unreachable
from agents.service.inputs import route_of
from agents.system import folders
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress
from orchestrator import api
from orchestrator.api import calls
from orchestrator.cluster import launching, supervisor
from orchestrator.cluster.gateway import gateway, serving
from orchestrator.cluster.handshake import Welcome, software
from orchestrator.scheduler.leadership import take_leadership
from orchestrator.store import hosts
from orchestrator.store.database import Store
from orchestrator.store.tables import now
from tests.agents.builds import tiny_project


@pytest.fixture
def door(tmp_path):
    token = membership.secret_in(tmp_path / "token", 64)
    welcome = Welcome(ray_address="none", ray_session=None, store_id="store")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with serving(gateway(Store.open(), token, lambda: welcome), listener):
            yield Head(address=address, token_file=tmp_path / "token")


def test_a_client_gets_what_the_head_itself_would_read(lab, door):
    lab.run("rounds: 2\nconfigs: {plain: {}, typo: {flags: {thraeds: 1}}}")
    for call, arguments in [
        (api.get_experiment, [None]),
        (api.get_logs, [None, None]),
        (api.leaderboard, []),
    ]:
        assert call.through(door, *arguments) == call(*arguments) != []
    with pytest.raises(InputError, match='no experiment "nothing"'):
        api.get_experiment.through(door, "nothing")


def test_without_the_token_every_route_is_refused(door, tmp_path):
    routes = ["/hello", "/goodbye", "/session", "/ask/a", f"/inputs/tree/{'0' * 64}", "/unknown"]
    for route in routes:
        answer = httpx.post(f"https://{door.address}{route}", trust_env=False, verify=False)
        assert answer.status_code == 401
    membership.secret_in(tmp_path / "other", 64)
    with pytest.raises(InputError, match="does not hold the token"):
        api.current_status.through(door.model_copy(update={"token_file": tmp_path / "other"}))


def test_the_token_is_private_from_the_start_and_one_that_is_not_is_refused(door):
    assert door.token_file.stat().st_mode & 0o777 == 0o600
    door.token_file.chmod(0o644)
    with pytest.raises(InputError, match="chmod 600"):
        api.current_status.through(door)


def test_only_listed_functions_can_be_asked(door):
    for route in ("os.getcwd", "orchestrator.store.experiments.find", "in_public"):
        with pytest.raises(InputError, match="no query or command"):
            door.call(f"/ask/{route}", b"{}")


@pytest.mark.parametrize(("client", "older"), [("0.0.9", "this machine"), ("0.10.0", "the head")])
def test_a_version_mismatch_says_which_side_to_upgrade(door, monkeypatch, client, older):
    monkeypatch.setattr(head, "paddock_version", lambda: client)
    with pytest.raises(InputError, match=f"Upgrade {older} to Paddock"):
        api.current_status.through(door)


def test_a_host_with_another_python_is_turned_away_and_status_says_so(door, monkeypatch):
    monkeypatch.setattr(
        supervisor, "software", lambda: software().model_copy(update={"python": "3.9"})
    )
    with pytest.raises(InputError, match="Upgrade box to Python"):
        supervisor.greet(door, "box")
    assert "Upgrade box" in api.current_status().hosts[0].problem


def test_a_second_machine_of_one_name_is_turned_away(door):
    supervisor.greet(door, "box")
    with Store.open().write() as tx:
        hosts.get_or_add(tx, "box").seen_at = now()
    (membership.cluster_folder() / "machine-id").unlink()
    with pytest.raises(InputError, match="Another machine"):
        supervisor.greet(door, "box")


def test_a_host_that_takes_its_leave_is_away_at_once(door):
    def state_after(step):
        step(door, "box")
        # The scheduler may still store what it heard just before.
        with Store.open().write() as tx:
            hosts.note_heard(tx, ["box"])
        return api.current_status().hosts[0].state

    with take_leadership(Store.open(), None, Progress(), door.address):
        steps = (supervisor.greet, supervisor.take_leave, supervisor.greet)
        assert list(map(state_after, steps)) == ["idle", "away", "idle"]
        (membership.cluster_folder() / "machine-id").unlink()
        assert state_after(supervisor.take_leave) == "idle"


@pytest.mark.parametrize("port", [10001, 19998])
def test_a_port_on_which_ray_would_never_start_is_refused(port):
    with pytest.raises(InputError, match="keeps 10002 to 19999"):
        launching.head_options("127.0.0.1", port, None, True, 90, False)


def test_a_head_that_is_down_and_a_bad_address_are_explained(door, monkeypatch):
    monkeypatch.setenv("PADDOCK_TOKEN_FILE", str(door.token_file))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PADDOCK_ADDRESS", f"127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(Unreachable, match="`paddock up` is running"):
            api.current_status()
    monkeypatch.setenv("PADDOCK_ADDRESS", "ray://head:99999")
    with pytest.raises(InputError, match="HOST:PORT"):
        calls.head_is_up()


def test_local_sources_travel_and_build_where_their_folders_are_not(tmp_path, monkeypatch):
    fork = tiny_project.repository(tmp_path / "fork")
    first = tiny_project.git(fork, "rev-parse", "HEAD")
    tiny_project.commit(fork, {"notes": "between"})
    pick = tiny_project.commit(fork, tiny_project.saying("picked"))
    tree = tiny_project.write(tmp_path / "tree", tiny_project.FILES | tiny_project.saying("tree"))
    with tarfile.open(tmp_path / "tree.tar", "w") as tar:
        tar.add(tree, "llama.cpp")
    sources = {
        "picked": pin_git(str(fork), first, Progress(), cherry_pick=[PickRequest(ref=pick)]),
        "tree": pin_tree(tree, Progress()),
    }
    archive = pin_archive(str(tmp_path / "tree.tar"), None)
    wanted = [each for source in (*sources.values(), archive) for each in kept_parts(source)]
    sent = {each: b"".join(each.chunks()) for each in wanted}
    for folder in (fork, tree, tmp_path / "tree.tar"):
        folder.rename(f"{folder}.gone")
    monkeypatch.setenv("PADDOCK_CACHE", str(tmp_path / "another-cache"))
    monkeypatch.setenv("PADDOCK_HOME", str(tmp_path / "another-home"))

    for each, content in sent.items():
        with scratch_folder() as scratch:
            (received := scratch / "received").write_bytes(content)
            each.keep(received, Progress())

    for word, source in [*sources.items(), ("tree", archive)]:
        assert tiny_project.run(tiny_project.build(source)) == [word]


def test_an_upload_is_kept_only_under_the_name_of_its_content(door, tmp_path):
    source = pin_tree(tiny_project.write(tmp_path / "tree", tiny_project.FILES), Progress())
    content = snapshots.snapshot_path(source.sha256).read_bytes()
    with (
        pytest.raises(PaddockError, match="damaged"),
        door.stream("PUT", route_of(Kept("tree", "0" * 64)), content),
    ):
        pass
    with (
        pytest.raises(InputError, match="names no source"),
        door.stream("PUT", "/inputs/tree/..outside", content),
    ):
        pass
    assert [file.stem for file in folders.kept().rglob("*.*")] == [source.sha256]
