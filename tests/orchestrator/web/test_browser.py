"""The pages in real Chromium, on synthetic results."""

import json
import shutil
import threading
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from agents.system.errors import InputError
from agents.system.progress import Progress
from benchmarks import synthetic_store
from orchestrator import api
from orchestrator.cli.main import app
from orchestrator.exchange.readers.files import read_file
from orchestrator.render.blocks import Document, Listing, Section
from orchestrator.render.document.html import as_html
from orchestrator.results.filters import LeaderboardFilter
from orchestrator.store.database import Store
from orchestrator.web.pages import Pages, assets
from orchestrator.web.server import listen, server
from orchestrator.web.snapshot import write_site
from tests.orchestrator.scheduler.test_faults import After
from tests.support.awkward import HTML_REPLY, PATCHES, SCRIPT, private_parts

pytestmark = pytest.mark.provided

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PHONE = {"width": 360, "height": 740}
BENCH_TABLE = f"""\
| model | size | params | backend | ngl | test | t/s |
| --- | ---: | ---: | --- | --: | ---: | ---: |
| {SCRIPT} 1B Q8_0 | 1.00 GiB | 1.00 B | CUDA | 99 | tg128 | 123.45 ± 0.50 |
"""
# Patience for a loaded machine, not a speed target.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    """Fails its test on a dialog, a script's error, or anything that the page's policy refused."""
    page, trouble = browser.new_page(), []
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    yield page
    page.context.close()
    assert trouble == []


@pytest.fixture
def url():
    listener = listen("127.0.0.1", 0)
    address, running = listener.url, server(listener, "Lab", ())
    thread = threading.Thread(target=running.run, args=([listener.socket],))
    thread.start()
    yield address
    running.should_exit = True
    thread.join()


def is_sound(page):
    assert page.locator("main script, main img, #injected").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], page.url
    assert private_parts(page.content()) == []
    cut_off = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)"
    assert page.locator(".scrolls").evaluate_all(cut_off) == []


def unfold(page):
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")


def stop_the_clock(page):
    """Its timers then fire only when the test says, however slow the machine is."""
    page.clock.install(time=0)
    page.clock.pause_at(1_800_000_000)


def test_every_page_shows_text_as_text_and_fits_a_phone(published, url, page, tmp_path):
    (tmp_path / "bench.md").write_text(BENCH_TABLE)
    api.add_files((read_file(tmp_path / "bench.md"),))
    page.set_viewport_size(PHONE)
    page.goto(url)
    for link, shown in [
        ("text=Leaderboard", [SCRIPT]),
        (".lane-name", [SCRIPT, "STAND_IN_TPS 500 → 800"]),
        ("text=awkward", [SCRIPT, published.report.conclusion]),
        (f'[href*="{published.throttled}"]', ["slowed down for heat", "92 °C"]),
        (f'[href*="{published.rerun}"]', [HTML_REPLY, "listening on"]),
        ("nav >> text=Experiments", ["awkward"]),
        ("nav >> text=Cards", ["Synthetic MI50"]),
        ("nav >> text=Imported", [f"{SCRIPT} 1B", "imported", "123.5"]),
    ]:
        with page.expect_navigation():
            page.locator(link).first.click()
        page.wait_for_load_state()
        unfold(page)
        for text in shown:
            expect(page.locator("main")).to_contain_text(text)
        is_sound(page)
    assert {address for address in page.requested if not address.startswith(url)} == set()


def test_an_attempts_chart_shares_one_time_axis_and_follows_the_theme(published, url, page):
    page.goto(f"{url}attempts/{published.throttled}.html")
    chart = page.locator("figure")
    for label in ("decode speed", "temperature, °C", "clock, MHz", "seconds from the start"):
        expect(chart.get_by_text(label)).to_have_count(1)

    plots = [plot.bounding_box() for plot in chart.locator(".plot .base").all()]
    assert len({(plot["x"], plot["width"]) for plot in plots}) == 1 < len(plots)
    page.goto(f"{url}experiments/awkward.html")

    def brightness(selector, part):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{part}")
        return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(",")))

    assert brightness("svg text", "fill") < 384 < brightness("figure", "backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert brightness("svg text", "fill") > 384 > brightness("figure", "backgroundColor")


def test_an_experiments_page_follows_it_without_a_reload(lab, url, page):
    experiment = lab.submit("rounds: 2\npromotion: off\nconfigs: {only: {}}")
    stop_the_clock(page)
    page.goto(f"{url}experiments/{experiment}.html")
    expect(page.locator("h1")).to_contain_text("queued")
    page.set_viewport_size({"width": 360, "height": 300})
    unfold(page)
    spec = page.locator(".listing", has_text="spec.yaml").locator("pre")
    spec.focus()
    spec.evaluate("e => { e.scrollIntoView(); e.scrollLeft = 20; window.notReloaded = true }")
    spec.evaluate("e => getSelection().selectAllChildren(e)")
    where = (
        "e => [Math.round(e.getBoundingClientRect().top / 5), e.scrollLeft, `${getSelection()}`]"
    )
    before = spec.evaluate(where)

    def next_look_shows(state):
        page.clock.fast_forward("00:03")
        expect(page.locator("h1")).to_contain_text(state)

    lab.drive(experiment, After(1, lambda: next_look_shows("running")))
    next_look_shows("done")
    expect(page.locator(".chip")).to_have_count(2)
    expect(spec).to_be_visible()
    expect(spec).to_be_focused()
    assert spec.evaluate(where) == before and before[1] == 20 and "rounds: 2" in before[2]
    assert page.evaluate("window.notReloaded")
    assert page.locator("main").get_attribute("data-stamp") is None


def test_filters_and_links_work_in_exported_files(published, page, tmp_path):
    folder = tmp_path / "under a" / "path"
    write_site(folder, "Lab", Progress())
    records = page.locator("[data-facets]:visible")
    stop_the_clock(page)
    page.goto(f"{folder.as_uri()}/index.html?device=mi50")
    expect(records).to_have_count(2)
    page.get_by_label("workload").select_option("page")
    page.get_by_label("Show runners-up").check()
    page.reload()
    expect(records).to_contain_text(["page, 8 tokens"])
    page.set_viewport_size(PHONE)
    expect(page.locator(".runner-up:visible")).to_contain_text(["reference"], use_inner_text=True)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    records.get_by_text("Serve it with").click()
    records.get_by_role("button", name="Copy").click()
    expect(records.get_by_role("button")).to_have_text("Copied")
    exported = CliRunner().invoke(app, ["export", "command", "page", "--public"]).stdout
    assert page.evaluate("navigator.clipboard.readText()") == exported.strip()
    page.get_by_label("until").fill("2001-01-01")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No record matches")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    page.clock.resume()
    expect(records).to_have_count(2)
    page.get_by_role("link", name="awkward").first.click()
    expect(page.locator(".conclusion")).to_have_text(published.report.conclusion)
    assert all(address.startswith(folder.as_uri()) for address in page.requested)


@pytest.mark.parametrize("patch", PATCHES)
def test_a_patch_is_copied_from_a_report_byte_for_byte(page, tmp_path, patch):
    listing = Listing("fix.patch", "diff", patch)
    file = tmp_path / "report.html"
    file.write_text(as_html(Document("t", "c", (), (), (), answer=(Section("h", (listing,)),))))
    page.context.grant_permissions(["clipboard-read"])
    page.goto(file.as_uri())
    page.locator("pre").click()
    page.keyboard.press("Control+c")
    assert page.evaluate("navigator.clipboard.readText()") == patch
    with page.expect_download() as saving:
        page.get_by_text("Save it as a file").click()
    assert saving.value.suggested_filename == "fix.patch"
    assert saving.value.path().read_bytes() == patch.encode()


def test_an_address_filters_as_the_command_does(page, tmp_path):
    with Store.open().write() as tx:
        synthetic_store.fill(tx, 12)
    (tmp_path / "assets").mkdir()
    for name, text in assets().items():
        (tmp_path / "assets" / name).write_text(text)
    index = tmp_path / "index.html"
    everything = api.leaderboard()
    index.write_text(Pages("Lab", served=False).leaderboard(everything, [], {}))
    for query, count in {
        "model=7B": 15,
        "device=gfx906&quant=q4": 10,
        "device=rocm&device=L4&workload=4096,16384": 16,
        "arch=SM_89&metric=TTFT&model=qwen3.5": 1,
        "since=2026-01-02T00:00Z&until=2026-01-02T23:00Z&device=(synthetic)": 20,
        "since=2025-12-30&until=2026-01-06&workload=deep": 24,
        "since=1h": 0,
        "device=+gfx906+,&quantization=q4&since=1h&since=2025-01-01": 10,
        "arch=sm_89&metric=decode&metric=ttft-ms&model=qwen3.5": 1,
        "since=2024-02-29&until=2026-01-06+01:00:00.5%2B0100&workload=deep": 24,
    }.items():
        flags = [f"--{name}={value}" for name, value in parse_qsl(query)]
        printed = json.loads(CliRunner().invoke(app, ["leaderboard", *flags, "--json"]).stdout)
        page.goto(f"{index.as_uri()}?{query}")
        shown = page.locator("[data-lane]:visible").evaluate_all("a => a.map(e => e.dataset.lane)")
        assert sorted(shown) == sorted(record["lane"] for record in printed), query
        assert len(shown) == count, query
        assert api.leaderboard(LeaderboardFilter.of_address(parse_qsl(query))) == [
            record for record in everything if record.lane in shown
        ]
    for query in (
        *(f"since={day}" for day in ("2026-02-30", "2100-02-29", "2026-01-01T24:00")),
        "since=2026-01-03&until=2026-01-02",
        "metric=fast",
    ):
        with pytest.raises(InputError) as refused:
            LeaderboardFilter.of(**dict(parse_qsl(query)))
        page.goto(f"{index.as_uri()}?{query}")
        assert page.locator("#none-match span").inner_text() == str(refused.value)


def test_an_html_report_needs_no_other_file(published, page, tmp_path):
    file = tmp_path / "report.html"
    CliRunner().invoke(app, ["report", "-o", str(file)], catch_exceptions=False)
    page.set_viewport_size(PHONE)
    page.goto(file.as_uri())
    expect(page.locator(".conclusion")).to_have_text(published.report.conclusion)
    unfold(page)
    expect(page.locator("figure svg:visible")).to_contain_text(SCRIPT)
    is_sound(page)
    assert page.requested == [file.as_uri()]
