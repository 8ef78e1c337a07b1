"""`leaderboard`, `history`, `diff` and `retract`. Every figure is synthetic."""

import csv
import io
import json
import re
import shlex
from calendar import monthrange
from itertools import product

import pytest
from typer.testing import CliRunner

from agents.system.errors import InputError
from benchmarks import synthetic_store
from orchestrator import api
from orchestrator.cli.main import app
from orchestrator.render.leaderboard import sections
from orchestrator.render.terminal.page import Page
from orchestrator.results.filters import DATE_FORMS, LeaderboardFilter
from orchestrator.results.lookup import find_record
from orchestrator.store.database import Store
from tests.support.synthetic_cards import SyntheticCard


def paddock(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False).stdout


def data(line):
    return json.loads(paddock(f"{line} --json"))


@pytest.fixture(scope="module")
def sixty_lanes_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("sixty-lanes")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PADDOCK_HOME", str(home))
        patch.delenv("PADDOCK_DB", raising=False)
        with Store.open().write() as tx:
            synthetic_store.fill(tx, 12)
    return home


@pytest.fixture
def sixty_lanes(sixty_lanes_home, own_folders, monkeypatch):
    """Three cards, four models and five workloads, set from 1 to 4 January 2026."""
    monkeypatch.setenv("PADDOCK_HOME", str(sixty_lanes_home))


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ("", 60),
        ("--device mi50", 20),
        ("--device rocm --device L4", 40),
        ("--device MI5", 0),
        ("--arch sm_89,gfx906 --model qwen", 20),
        ("--model 7b", 15),
        ("--model qwen3", 15),
        ("--quant q4", 30),
        ("--quantisation Q4_K_M --workload deep", 6),
        ("--workload depth=4096", 12),
        ("--workload 4096,16384", 24),
        ("--metric ttft", 12),
        ("--since 2026-01-02T00:00Z --until 2026-01-02T23:00Z", 20),
        ("--until 2025-12-30", 0),
        ("--model %", 0),
    ],
)
def test_filters(sixty_lanes, filters, count):
    assert len(data(f"leaderboard {filters}")) == count


def test_a_depth_curve_is_one_row_that_names_each_of_its_holders(sixty_lanes):
    wanted = LeaderboardFilter.of(device="l4", model="27b", workload="mixed,deep")
    *shallow, deep = sorted(api.leaderboard(wanted), key=lambda record: record.depth)
    [section] = sections([*shallow, deep.model_copy(update={"config": "plain", "value": 31.0})])
    [(lane, held, figure, _, count)] = section.blocks[0].rows
    assert (lane.text, count.text) == ("mixed and deep, depth 0 to 16384", "3 depths")
    assert held.text == "dflash/spec-draft-n-max=2 at 0 to 4096; plain at 16384"
    assert figure.text == f"{shallow[0].value:.1f} → 31.0 t/s"


def test_the_pattern_that_pages_get_fits_just_the_days_of_the_calendar():
    pattern = DATE_FORMS["since"][-1].pattern
    for year, month, day in product((2000, 2024, 2026, 2100), range(14), range(33)):
        exists = 1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1]
        assert bool(re.search(pattern, f"{year}-{month:02}-{day:02}")) == exists


def test_a_day_counts_whole_at_either_end(sixty_lanes):
    record = api.leaderboard()[0]
    day = f"{record.set_at.astimezone():%Y-%m-%d}"
    assert record.lane in [r["lane"] for r in data(f"leaderboard --since {day} --until {day}")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("leaderboard --since yesterday", "like 2026-05-01"),
        ("leaderboard --since 2026-02-01 --until 2026-01-01", "Swap"),
        ("leaderboard --metric speed", "Use one of decode_tps"),
        ("leaderboard --json --format csv", "Give one"),
        ("history h100", "No lane or record fits"),
        ("history ''", "No lane or record fits"),
        ("history l4 qwen deep", r"(?s)fits 4 lanes.*Qwen3.5-27B.*  [0-9a-f]{8}  deep/depth=4096"),
        ("history r", r"(?s)fits \d+ records or lanes.*more"),
        ("diff plain nothing", "The latest experiment has plain, dflash"),
        ("diff plain dflash", "fits 4 configs"),
        ("diff plain synthetic:nothing", 'has no config "nothing"'),
        ("diff plain plain --device l4", 'did not run on "l4"'),
    ],
)
def test_bad_input_names_the_way_out(sixty_lanes, line, message):
    with pytest.raises(InputError, match=message):
        paddock(line)


def test_a_lane_goes_by_words_or_by_the_start_of_either_id(sixty_lanes):
    [record] = data("leaderboard --device l4 --model 27b --workload depth=4096")
    for name in (
        "L4 27B 4096",
        "sm_89,q5_k_m/depth=4096",
        record["lane"][:6],
        record["record_id"][:6],
    ):
        assert data(f"history '{name}'")["lane"] == record["lane"]
        with Store.open().read() as tx:
            assert find_record(tx, name).record.id == record["record_id"]


def test_runners_up_come_best_first_in_either_direction(any_database):
    with Store.open().write() as tx:
        synthetic_store.fill(tx, 1)
    assert {len(record["runners_up"]) for record in data("leaderboard")} == {0}
    for record in data("leaderboard --runners-up"):
        assert [other["config"][-3:] for other in record["runners_up"]] == ["x=3", "x=5", "ain"]
    assert {len(record["runners_up"]) for record in data(f"leaderboard --top {10**20}")} == {4}


@pytest.mark.parametrize("width", [80, 60])
def test_a_narrow_table_keeps_names_whole_and_figures_in_line(sixty_lanes, width):
    page = Page()
    page.console.width = width
    for section in sections(api.leaderboard(None, 3)):
        table = section.blocks[0]
        with page.console.capture() as captured:
            page.table(table)
        lines = captured.get().splitlines()
        assert max(map(len, lines)) <= width
        # A name may break after a space or before a slash, and a figure nowhere.
        names = [cell.text for row in table.rows for cell in row[:2]]
        whole = [word for name in names for word in re.split(" |(?=/)", name)]
        whole += [cell.text for row in table.rows for cell in row[2:]]
        assert all(any(text in line for line in lines) for text in whole)
        assert len({line.index("t/s") for line in lines if "t/s" in line}) == 1


def test_imported_figures_stand_apart_and_only_on_request(lab, shared_data):
    paddock(f"import {shared_data}/results/llama-bench/mi50-depth.md")
    assert data("leaderboard") == []
    both = data("leaderboard --imported --quant Q4_K_S --metric decode")
    assert both["records"] == [] and {figure["imported"] for figure in both["imported"]} == {True}
    assert data("leaderboard --imported --quant Q8")["imported"] == []
    assert "hold no record" in paddock("leaderboard --imported")
    rows = list(csv.DictReader(io.StringIO(paddock("leaderboard --imported --format csv"))))
    assert {(row["standing"], row["record_id"]) for row in rows} == {("imported", "")}


def test_a_chain_of_records_can_be_read_compared_pasted_and_undone(lab):
    first = lab.run(
        """
        rounds: 2
        configs:
          "=a|<b>": {flags: {threads: 2}}
          slow: {env: {STAND_IN_TPS: 800}}
          small-cache: {flags: {ctk: q4_0}}
        """
    )
    second = lab.run("rounds: 2\nconfigs: {fast: {flags: {t: 4}, env: {STAND_IN_TPS: 1500}}}")
    [record] = [r for r in data("leaderboard --runners-up") if r["config"] == "fast"]

    old, new = data(f"history {record['record_id']}")["records"]
    assert (old["state"], old["gain"], new["supersedes"]) == ("superseded", None, old["record_id"])
    assert new["gain"] == pytest.approx(0.5, abs=0.01)
    story = paddock(f"history {old['record_id']}")
    assert "--threads: 2 → 4" in story and "env STAND_IN_TPS: unset → 1500" in story
    assert f"Beat =a|<b> ({old['record_id']}) by +" in story

    others = [(other["config"], other["same_experiment"]) for other in record["runners_up"]]
    assert others == [("record:=a|<b>", True), ("slow", False)]
    assert "record:=a\\|&lt;b&gt;" in paddock("leaderboard --runners-up --format markdown")

    def compared(a, b):
        [pair] = data(f"diff '{a}' '{b}'")["figures"]
        return (
            pair["basis"],
            round(pair["gain"], 1),
            pair["paired"] and pair["paired"]["experiment"],
        )

    of_first = f"{first.id[:5]}:"
    assert compared("record:=a|<b>", "fast") == ("paired", 0.5, second.id)
    assert compared("fast", "record:=a|<b>") == ("paired", -0.3, second.id)
    assert compared(old["record_id"], record["lane"]) == ("different_sittings", 0.5, second.id)
    assert compared(f"{of_first}slow", "fast") == ("different_sittings", 0.9, None)
    assert compared(f"{of_first}small-cache", "fast") == ("different_lanes", 0.5, None)
    attempt = next(attempt for attempt in first.attempts if attempt.config == "slow")
    assert compared(attempt.id[:9], f"{of_first}=a|<b>")[0] == "single_attempt"
    assert "descriptive" in paddock(f"diff {of_first}slow fast")
    assert "descriptive" not in paddock("diff 'record:=a|<b>' fast")

    assert data(f"retract {new['record_id']} --reason 'a bad cable'")["holder"] == old["record_id"]
    assert "a bad cable" in paddock(f"history {record['lane'][:8]}")
    table = list(csv.DictReader(io.StringIO(paddock("leaderboard --runners-up --format csv"))))
    rows = {row["config"]: row for row in table}
    assert rows.keys() == {"'=a|<b>", "slow", "small-cache"}
    assert float(rows["slow"]["gain"]) == pytest.approx(-0.2, abs=0.01)

    paddock(f"retract {old['record_id']} --reason again")
    assert data(f"history {record['lane']}")["holder"] is None
    with pytest.raises(InputError, match="each was retracted"):
        paddock(f"export command {record['lane']}")


def test_a_config_that_ran_on_two_cards_needs_one_named(lab):
    lab.readers = [SyntheticCard("gfx906"), SyntheticCard("sm_89", index=1)]
    report = lab.run("rounds: 1\nconfigs: {a: {}, b: {for: {sm_89: {flags: {threads: 3}}}}}")
    with pytest.raises(InputError, match=r"(?s)fits 2 cards.*--device.*L4"):
        paddock("diff a b")
    assert data("diff a b --device mi50")["differences"] == []
    on_l4 = next(one.id for one in report.attempts if one.config == "a" and "sm_89" in one.device)
    assert [d["name"] for d in data(f"diff {on_l4} b")["differences"]] == ["--threads"]
