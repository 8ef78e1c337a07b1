import json
import re
import signal
import socket
import subprocess
from datetime import UTC, datetime
from urllib.parse import urljoin

import httpx
import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from agents.system.errors import InputError
from agents.system.progress import Activity, Progress
from orchestrator import api
from orchestrator.api.calls import make_store
from orchestrator.cli.main import app
from orchestrator.exchange.readers.files import read_file
from orchestrator.results.status import CardStatus, HostStatus, JobStatus, Status
from orchestrator.store import attempts
from orchestrator.store.database import Store
from orchestrator.store.tables import AssignmentRow
from orchestrator.web.app import site
from orchestrator.web.pages import Pages
from orchestrator.web.server import listen
from orchestrator.web.snapshot import MANIFEST, write_site
from tests.orchestrator.exchange.result_files import jsonl, record
from tests.orchestrator.store.old_stores import DUMPS, install_released
from tests.support.awkward import SCRIPT, private_parts
from tests.support.lab import PADDOCK
from tests.support.synthetic_cards import SyntheticCard


@pytest.fixture
def client():
    return TestClient(site("Lab", frozenset({"lab.example"})), base_url="http://localhost:8350")


def export(folder):
    return write_site(folder, "Lab", Progress())[0]


def test_the_api_gives_what_the_commands_give(published, client):
    def printed(*arguments):
        return json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)

    served = client.get("/api/experiments/awkward").json()
    private = {"fingerprint": "REDACTED"}
    assert served["results"] == [result | private for result in printed("show")["results"]]
    [held] = client.get("/api/leaderboard.json?workload=page&device=mi50").json()
    assert client.get("/api/leaderboard?quant=no-such").json() == []
    [ours] = printed("leaderboard", "--workload", "page")
    assert (held["config"], held["value"]) == (SCRIPT, ours["value"])
    assert held["recipe"]["env"]["HUB_SECRET"] == ours["recipe"]["env"]["HUB_SECRET"] == "REDACTED"
    assert client.get(f"/api/lanes/{held['lane']}").json()["holder"] == held["record_id"]
    attempt = client.get(f"/api/attempts/{published.throttled[:8]}")
    assert attempt.json()["rerun_as"] == [published.rerun]
    assert private_parts(attempt.text) == []


def test_an_experiment_links_to_its_lanes_which_give_their_commands(published, client):
    lanes = set(re.findall(r'href="\.\./(lanes/\w+)', client.get("/experiments/awkward.html").text))
    assert lanes == {f"lanes/{result.lane}" for result in published.report.results}
    page = client.get(f"/{lanes.pop()}.html").text
    assert "HUB_SECRET=REDACTED" in page and "Put your own in" in page and "--port 8080" in page


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_record_of_llama_benchs_shows_a_command_without_its_build(
    lab, client, monkeypatch, is_stored
):
    lab.run("""
        base: {model: target, flags: -t 1}
        workloads: {bench: {llama_bench: {tg: 4, repetitions: 2}}}
        rounds: 1
    """)
    (lab.bin / "llama-server").unlink()
    if not is_stored:  # As in a store of an earlier release.
        read = attempts.setting_of
        monkeypatch.setattr(
            attempts, "setting_of", lambda *a: read(*a).model_copy(update={"like_bench": {}})
        )
    [held] = api.leaderboard()
    for path in ("/", f"/lanes/{held.lane}.html"):
        page = re.sub("</?span>", "", client.get(path).text)
        [(title, line)] = re.findall(
            r"<summary>(\w+ it with)</summary>\s*<pre.*?<code>(.*?)<", page
        )
        if is_stored:
            assert title == "Serve it with" and "was not itself measured" in page
            assert re.search("/llama-server --model .* -t 1 .* --port 8080$", line)
        else:
            assert title == "Measure it with"
            assert re.search("/llama-bench --model .* --threads 1 .* --n-gen 4 ", line)


def test_the_site_leads_with_everyday_use_and_lists_what_each_experiment_found(lab, client):
    lab.run("""
        rounds: 1
        configs: {only: {}}
        workloads:
          a-first: {suite: mixed, tokens: 8, limit: 1, metric: first_request_tps}
          chat: {suite: mixed, tokens: 8, limit: 1}
    """)
    page = client.get("/").text
    assert page.index("Fastest at generating text") < page.index("first request")
    assert "Record: only." in client.get("/experiments.html").text
    for held in api.leaderboard():
        api.retract_record(held.record_id, "a test")
    listed = client.get("/experiments.html").text
    assert "since retracted: only." in listed and "Record: only." not in listed
    assert "target" in listed


def test_imported_files_stay_apart_and_keep_their_card_counts(client, tmp_path):
    make_store()
    for folder, cards in (("ada", "MI50, MI50"), ("bob", "MI50")):
        (file := tmp_path / folder / "results.jsonl").parent.mkdir()
        file.write_text(jsonl(record((50.0, 50.0 + len(cards)), gpu_info=cards, devices="auto")))
        api.add_files((read_file(file),))
    page = client.get("/imported.html").text
    assert re.findall(r"results\.jsonl(?: \(2\))?", page) == ["results.jsonl", "results.jsonl (2)"]
    assert page.count("2 × MI50") == 1 and private_parts(page) == []


def test_an_attempt_that_never_reported_back_is_shown_among_the_others(published, client):
    with Store.open().write() as tx:
        trial_id = attempts.find(tx, published.rerun).trial_id
        tx.add(AssignmentRow(id="a0", trial_id=trial_id, position=9))
        tx.flush()
        attempts.rule(tx, "a0", "lost", "its host is away")
    page = client.get("/experiments/awkward.html").text
    assert "never reported back" in page and "its host is away" in page
    assert f"attempts/{published.rerun}.html" in page and "attempts/a0.html" not in page


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/", 200, "No record yet"),
        ("/experiments.html", 200, "No experiment yet"),
        ("/cards.html", 200, "Nothing is waiting"),
        ("/watches.html", 200, "No branch is watched"),
        ("/imported.html", 200, "Nothing has been imported"),
        ("/experiments/<b>.html", 404, "no experiment &#34;&lt;b&gt;&#34;"),
        ("/lanes/absent.html", 404, "../assets/site.css"),
        ("/attempts/%00.html", 404, "no attempt"),
        ("/assets/pages.py", 404, "nothing at this address"),
        ("/docs", 404, "nothing at this address"),
        ("/api/attempts/absent", 404, '{"error":"There is no attempt'),
        ("/api/leaderboard?since=soon", 400, "is not a date"),
        ("/api/leaderboard?runners_up=-1", 400, "runners_up"),
    ],
)
def test_an_empty_store_and_a_wrong_address_are_explained(client, path, status, words):
    make_store()
    answer = client.get(path)
    assert (answer.status_code, words in answer.text) == (status, True)
    assert "default-src 'none'" in answer.headers["content-security-policy"]


def test_it_only_reads_and_answers_only_to_its_own_names(client):
    make_store()
    assert client.post("/api/leaderboard").status_code == 405
    for host in ("127.0.0.1:8350", "[::1]:8350", "LAB.example"):
        assert client.get("/api/leaderboard", headers={"host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", ""):
        assert client.get("/api/leaderboard", headers={"host": host}).status_code == 400


def test_a_store_that_cannot_be_read_is_said_to_be(client, tmp_path, monkeypatch):
    (tmp_path / "broken.db").write_text("not a database" * 100)
    monkeypatch.setenv("PADDOCK_DB", f"sqlite:///{tmp_path}/broken.db")
    answer = client.get("/")
    assert (answer.status_code, "broken.db" in answer.text) == (503, True)


def test_serve_listens_on_loopback_ignores_telemetry_settings_and_stops_cleanly(monkeypatch):
    make_store()
    with socket.create_server(("127.0.0.1", 0)) as collector:
        monkeypatch.setenv("FASTAPI_OTEL_AUTO_CONFIGURE", "true")
        endpoint = f"http://127.0.0.1:{collector.getsockname()[1]}"
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*PADDOCK, "serve", "--port", "0"], **pipes) as server:
            try:
                [url] = re.findall(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())
                assert httpx.get(f"{url}api/leaderboard", trust_env=False, timeout=60).json() == []
                with pytest.raises(InputError, match="is in use"):
                    listen("127.0.0.1", httpx.URL(url).port)
            finally:
                server.send_signal(signal.SIGTERM)
            # FastAPI would complain here that it has no exporter, had it looked for one.
            assert (server.stderr.read(), server.wait()) == ("", 0)


def test_serve_warns_only_beyond_loopback(monkeypatch):
    make_store()
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    for host, warns in (("0.0.0.0", True), ("127.0.0.1", False)):
        done = CliRunner().invoke(app, ["serve", "--host", host, "--port", "0"])
        assert (done.exit_code, "no password" in done.stderr) == (0, warns)


def test_an_exported_site_is_whole_private_and_leaves_other_files_alone(published, tmp_path):
    folder = tmp_path / "site"
    (folder / "lanes").mkdir(parents=True)
    for name in ("CNAME", "lanes/mine.html", "lanes/stale.html", "../outside.html"):
        (folder / name).write_text("mine")
    (folder / MANIFEST).write_text("lanes/stale.html\n../outside.html\n")
    names = export(folder)
    assert sum(name.startswith("attempts/") for name in names) == len(published.report.attempts)
    for name in names:
        text = (folder / name).read_text()
        assert private_parts(text) == [], name
        links = re.findall(r'<[^<>]* (?:href|src)="([^#"][^"]*)"', text)
        assert {urljoin(name, link) for link in links} <= set(names), name
    assert not (folder / "lanes/stale.html").exists()
    for name in ("CNAME", "lanes/mine.html", "../outside.html"):
        assert (folder / name).read_text() == "mine"


def test_the_cards_page_says_what_each_card_is_doing():
    at = datetime(2026, 5, 1, 12, tzinfo=UTC)
    job = JobStatus(
        experiment="x1",
        host="hardware",
        device_ids=("a",),
        is_round=True,
        activity=Activity(label=SCRIPT),
        since=at,
    )
    card = CardStatus(
        id="a", model="M", keeps_throttling=False, host="hardware", device=SyntheticCard().device
    )
    changes = [
        {"job": job},
        {"quarantined_until": at, "quarantine_reason": "It was lost."},
        {},
        {"id": "removed"},
    ]
    status = Status(
        cards=tuple(card.model_copy(update=change) for change in changes),
        hosts=(
            HostStatus(name="hardware", state="busy", device_ids=("a",), seen_at=at, problem=None),
        ),
    )
    page = Pages("Lab", served=True).cards(status)
    assert re.findall(r"<h3>M <span[^>]*>(\w+)", page) == ["busy", "quarantined", "idle", "offline"]
    assert "&lt;script&gt;" in page
    assert "Until 2026-05-01 12:00 UTC: It was lost." in page


def test_a_store_of_the_first_release_is_shown(client, tmp_path):
    install_released(tmp_path, DUMPS[0])
    [*_, attempt] = client.get("/api/experiments/second").json()["attempts"]
    assert "llama-server" in client.get(f"/attempts/{attempt['id']}.html").text
    assert "+50.0%" in client.get("/").text
    assert "Server commands" in client.get("/experiments/first.html").text


def test_an_export_replaces_its_own_files_and_nobody_elses(tmp_path):
    make_store()
    again = CliRunner().invoke(app, ["export", "site", str(tmp_path / "site"), "--json"])
    assert json.loads(again.stdout)["files"] == export(tmp_path / "site")
    theirs = tmp_path / "theirs"
    theirs.mkdir()
    (theirs / "cards.html").write_text("mine")
    with pytest.raises(InputError, match=r"cards\.html was not written by Paddock"):
        export(theirs)
    assert [file.read_text() for file in theirs.iterdir()] == ["mine"]
