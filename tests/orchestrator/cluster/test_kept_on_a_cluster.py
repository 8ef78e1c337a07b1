"""Records on a cluster outlive rebuilds and cleaners. Cards and speeds are synthetic."""

import shutil
import socket
from contextlib import nullcontext

import pytest

from agents.builds.kept import Kept
from agents.service.head import Head
from agents.system import folders
from orchestrator.api.calls import answer_for_client
from orchestrator.cluster.record_watch import RecordWatch
from orchestrator.store.database import Store
from tests.orchestrator.cluster.machines import Network
from tests.orchestrator.scheduler.test_lasting_records import rebuild
from tests.orchestrator.scheduler.test_records import speeds
from tests.support.synthetic_cards import SyntheticCard


@pytest.mark.provided
def test_a_record_is_defended_and_beaten_after_a_rebuild_with_every_cache_deleted(lab):
    lab.readers = [SyntheticCard("gfx906")]
    with Network() as network:
        head, laptop = network.add("head"), network.add("laptop")
        host = network.add("hardware", cards=["gfx906"])
        laptop.env["PADDOCK_ADDRESS"] = head.address
        head.serve("up", "--no-agent")
        for machine in (host, laptop):
            machine.trust(head)
        host.paddock("join", head.address)

        def race(**tps):
            report = laptop.json("run", lab.spec(speeds(**tps)))
            return {result["config"]: result["verdict"] for result in report["results"]}

        assert race(old=1000) == {"old": "record"}
        rebuild(lab, speed_up=0.5)
        for machine in (head, host, laptop):
            shutil.rmtree(machine.disk / "cache", ignore_errors=True)
        # Only the head's copy is left.
        for machine in (host, laptop):
            shutil.rmtree(machine.disk / "home/kept")

        assert race(new=1000) == {"new": "slower", "record:old": "record"}
        assert race(new=3000) == {"new": "record", "record:old": "reference"}


def test_a_host_tells_the_head_of_a_rebuild_and_sends_what_only_it_has(lab, monkeypatch, command):
    lab.run(speeds(old=1000))
    [record] = lab.records()
    store, sent = Store.open(), []

    def call(_, route, body=b""):
        is_question = route.startswith("/ask/")
        return answer_for_client(store, *route.split("/")[2:], body) if is_question else b"false"

    monkeypatch.setattr(Head, "call", call)
    monkeypatch.setattr(Head, "stream", lambda _, *put: sent.append(put[1]) or nullcontext())
    watch = RecordWatch(Head(address="head:1", token_file=lab.folder), socket.gethostname())
    shutil.rmtree(folders.kept())
    watch.look()
    rebuild(lab)
    watch.look()

    copy = Kept("bin", record.recipe.build.source.sha256)
    assert sent == [f"/inputs/bin/{copy.key}"]
    lab.host("name: elsewhere")
    assert "have changed" in lab.records()[0].changed_since[0]
    assert f"{copy.path}/bin/llama-server" in command("export", "command", record.record_id)
