"""Every query and command gives a client, through a real gateway, what it gives the head."""

import json
import shutil
import socket
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from agents.protocol.config import Survey
from agents.service import membership
from agents.service.head import Head
from orchestrator import api
from orchestrator.api import wire
from orchestrator.api.calls import CALLS
from orchestrator.cluster.gateway import gateway, serving
from orchestrator.exchange.imports import add_files, imported_figures
from orchestrator.exchange.readers.files import read_text
from orchestrator.model.gate import Condition
from orchestrator.results.filters import LeaderboardFilter
from orchestrator.results.leaderboard import leaderboard
from orchestrator.store import experiments, records, watches
from orchestrator.store.address import sqlite_url
from orchestrator.store.database import Store
from tests.orchestrator.exchange.result_files import jsonl, record
from tests.orchestrator.store.synthetic_watch import add_synthetic_watch, watched_plan
from tests.support.awkward import MARKUP, SCRIPT

FILTER = LeaderboardFilter.of(since="2000-01-01", metric="decode")
ARGUMENTS = {
    "add_files": lambda held: [(held.file, read_text(Path("b"), jsonl(record((1.0, 2.0)))))],
    "add_watch": lambda held: [watched_plan(held.plan, "another"), 60.0],
    "attempts_of": lambda held: [held.done],
    "cancel": lambda held: [held.queued],
    "cards_of_cluster": lambda held: [],
    "config_diff": lambda held: [f"{held.done}:{MARKUP}", f"{held.done}:{SCRIPT}"],
    "current_status": lambda held: [],
    "drain": lambda held: [held.host],
    "enqueue": lambda held: [held.plan, "spec.yaml", "name: ü"],
    "enqueue_recheck": lambda held: [held.record, [held.card]],
    "get_attempt": lambda held: [held.attempt],
    "get_experiment": lambda held: [held.done],
    "get_logs": lambda held: [held.done, None],
    "imported_beside": lambda held: [FILTER],
    "imported_figures": lambda held: [True],
    "imported_measurement": lambda held: [held.figure],
    "lane_history": lambda held: ["page", True],
    "leaderboard": lambda held: [FILTER, 3],
    "list_watches": lambda held: [],
    "needed_sources": lambda held: [],
    "needs": lambda held: [datetime(2000, 1, 1, tzinfo=UTC)],
    "note_surveys": lambda held: [{held.record: Survey(changes=("its model is gone",))}],
    "overview": lambda held: [5],
    "progress_of": lambda held: [held.done, frozenset({held.attempt})],
    "public_imports": lambda held: [],
    "pulse": lambda held: [held.done],
    "raw_samples": lambda held: [held.done],
    "recheck_outcome": lambda held: [held.record, held.done],
    "record_commands": lambda held: [],
    "record_facts": lambda held: ["page"],
    "records_to_recheck": lambda held: [[held.record]],
    "refuse_beside_a_head": lambda held: [],
    "remove_watch": lambda held: ["nightly"],
    "report_data": lambda held: [held.done],
    "rerun": lambda held: [held.attempt],
    "resume": lambda held: [None],
    "retract_record": lambda held: [held.record, "a bad cable"],
    "site_stamps": lambda held: [],
    "why_it_fails": lambda held: [held.done, list(Condition)],
    "why_no_card": lambda held: [held.host],
    "starting_record": lambda held: ["page"],
    "surroundings": lambda held: [],
    "tried_before": lambda held: [held.done],
    "undrain": lambda held: [held.host],
    "vacant_lanes": lambda held: [FILTER],
    "watched_by": lambda held: [held.card.host],
    "whether_ended": lambda held: [held.done],
}


class Forgetful(Store):
    """So that a request meets the same store here and through the head."""

    @contextmanager
    def write(self):
        with super().write() as tx:
            yield tx
            tx.rollback()


@pytest.fixture(scope="module")
def held(measured_once, tmp_path_factory):
    home, report = measured_once
    folder = shutil.copytree(home, tmp_path_factory.mktemp("head") / "home")
    url = sqlite_url(folder / "paddock.db")
    file = read_text(Path("a"), jsonl(record((66.3, 66.7, 66.7, 41.5))))
    with closing(Store(url)) as store, store.write() as tx:
        add_files(tx, (file,))
        # One lane is left without a record.
        [mixed] = leaderboard(tx, LeaderboardFilter.of(workload="mixed"))
        records.retract(tx, records.find(tx, mixed.record_id).record, "a bad cable", mixed.set_at)
        plan = experiments.get(tx, report.id).plan
        add_synthetic_watch(tx, plan)
        things = SimpleNamespace(
            done=report.id,
            queued=experiments.add(tx, plan, "spec.yaml", "").id,
            plan=plan,
            file=file,
            figure=imported_figures(tx)[0].id,
            attempt=report.attempts[-1].id,
            record=leaderboard(tx)[0].record_id,
            card=records.current(tx)[0].record.device,
            host="ada-desktop",
        )
    token = membership.secret_in(folder / "token", 64)
    with (
        closing(Forgetful(url)) as things.store,
        socket.create_server(("127.0.0.1", 0)) as listener,
        serving(gateway(things.store, token, pytest.fail), listener),
    ):
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        things.head = Head(address=address, token_file=folder / "token")
        yield things


@pytest.mark.parametrize("name", sorted(CALLS.keys() | ARGUMENTS.keys()))
def test_a_client_gets_what_the_head_would(held, name, monkeypatch):
    call, arguments = getattr(api, name), ARGUMENTS[name](held)
    for module in (experiments, watches):
        monkeypatch.setattr(module, "new_id", lambda kind: f"{kind}0")

    assert call.through(held.head, *arguments) == call.on(held.store, *arguments) != []
    arrived = wire.read_arguments(call.function, wire.write_arguments(call.function, arguments, {}))
    assert list(arrived.values()) == arguments


def test_a_client_without_a_store_exports_the_heads_site(held, command, monkeypatch, tmp_path):
    monkeypatch.setenv("PADDOCK_ADDRESS", held.head.address)
    monkeypatch.setenv("PADDOCK_TOKEN_FILE", str(held.head.token_file))
    page = f"experiments/{held.done}.html"
    first, again = (json.loads(command("export", "site", tmp_path / "s", "--json")) for _ in "12")
    assert "a bad cable" in (tmp_path / "s" / page).read_text()
    assert page in first["changed"] and page in again["files"] and page not in again["changed"]
