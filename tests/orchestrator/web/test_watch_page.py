"""The watches' findings are made up."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from fastapi.testclient import TestClient

from agents.system.progress import Progress
from orchestrator import api
from orchestrator.store import experiments, watches
from orchestrator.store.database import Store
from orchestrator.web.app import site
from orchestrator.web.snapshot import write_site
from orchestrator.web.watch_page import chart_of
from tests.orchestrator.results.studies.test_bisection import bisected, drop_at
from tests.orchestrator.store.synthetic_watch import add_synthetic_watch
from tests.support.awkward import SCRIPT


@pytest.fixture
def watch(lab):
    experiment_id = lab.submit("name: plain")
    with Store.open().write() as tx:
        add_synthetic_watch(tx, experiments.get(tx, experiment_id).plan, title=SCRIPT)
    [found] = api.list_watches()
    return found


def test_the_line_chains_paired_gains_across_a_change_of_anchor(watch):
    chart = chart_of(watch)
    assert chart.commits == tuple(digit * 7 for digit in "01256")
    [line] = chart.lines
    # 5 ran at 90 beside 0's 100, and at 90.1 beside 4's 90; 6 then ran at 100 beside 4's 90.
    expected = [0, 0.002, -0.001, -0.1, 0.9 * 100 / 90.1 - 1]
    assert [mark.y for mark in line.marks] == pytest.approx(expected)
    assert [(c.name, c.x, c.y) for c in line.culprits] == [("4444444", 3, pytest.approx(-0.1))]
    assert line.assumed == ()


def test_a_stretch_that_no_pair_spans_is_marked(watch):
    [card] = watch.cards
    untied = card.model_copy(update={"checks": card.checks[:3] + card.checks[4:]})
    [line] = chart_of(watch.model_copy(update={"cards": (untied,)})).lines
    assert line.assumed == (4,)


def test_it_is_served_and_exported_and_never_stale(watch, tmp_path):
    client, folder = TestClient(site("Lab", None)), tmp_path / "site"
    write_site(folder, "Lab", Progress())
    page = (folder / "watches.html").read_text()
    assert SCRIPT not in page and "4444444</text>" in page and "6666666</text>" in page
    links = set(re.findall(r'href="(experiments/.*?)"', page))
    assert f"experiments/{watch.cards[0].regressions[0].experiment}.html" in links
    assert all((folder / link).is_file() for link in links)
    stamp = re.search(r'data-stamp="(\w+)"', client.get("/watches.html").text)[1]
    assert client.get(f"/watches.html?seen={stamp}").status_code == 204

    with Store.open().write() as tx:
        watches.find(tx, watch.id).problem = "The branch is gone."
    write_site(folder, "Lab", Progress())
    assert "The branch is gone." in (folder / "watches.html").read_text()
    assert "The branch is gone." in client.get(f"/watches.html?seen={stamp}").text
    [served] = client.get("/api/watches").json()
    assert [served] == json.loads((folder / "api/watches.json").read_text())
    assert served["problem"] == "The branch is gone."


def test_a_bisections_page_names_its_range_and_keeps_its_commands_lines_apart(lab):
    report = bisected(lab, drop_at(16))
    page = TestClient(site("Lab", None)).get(f"/experiments/{report.id}.html").text
    assert "llama.cpp 00fffffff..32fffffff" in page
    script = BeautifulSoup(page, "html.parser").select_one(".command code")
    assert len(script.text.splitlines()) == len(report.advice[0].command.splitlines()) > 1
    assert not any("\n" in flag.text for flag in script.select("span"))
