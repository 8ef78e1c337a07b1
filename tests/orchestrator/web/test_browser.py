"""The pages in real Chromium, on synthetic results."""

import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from agents.system.progress import Progress
from orchestrator import api
from orchestrator.cli.main import app
from orchestrator.exchange.readers.files import read_file
from orchestrator.render.blocks import Document, Listing, Section
from orchestrator.render.document.html import as_html
from orchestrator.web.server import listen, server
from orchestrator.web.snapshot import write_site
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
    page.goto(f"{url}experiments/{experiment}.html")
    expect(page.locator("h1")).to_contain_text("queued")
    page.get_by_text("spec.yaml", exact=True).click()
    page.evaluate("window.notReloaded = true")
    lab.drive(experiment)
    expect(page.locator("h1")).to_contain_text("done")
    expect(page.locator(".chip")).to_have_count(2)
    expect(page.locator("details[open]")).to_have_count(0)
    assert page.evaluate("window.notReloaded")
    assert page.locator("main").get_attribute("data-stamp") is None


def test_filters_and_links_work_in_exported_files(published, page, tmp_path):
    folder = tmp_path / "under a" / "path"
    write_site(folder, "Lab", Progress())
    records = page.locator("[data-facets]:visible")
    page.goto(f"{folder.as_uri()}/index.html?device=mi50")
    expect(records).to_have_count(2)
    page.get_by_label("workload").select_option("page")
    page.get_by_label("Show runners-up").check()
    page.reload()
    expect(records).to_contain_text(["page, 8 tokens"])
    expect(page.locator(".runner-up:visible")).to_have_count(1)
    page.get_by_label("until").fill("2001-01-01")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No record matches")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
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


def test_an_html_report_needs_no_other_file(published, page, tmp_path):
    file = tmp_path / "report.html"
    CliRunner().invoke(app, ["report", "-o", str(file)], catch_exceptions=False)
    page.set_viewport_size(PHONE)
    page.goto(file.as_uri())
    expect(page.locator(".conclusion")).to_have_text(published.report.conclusion)
    expect(page.locator("figure svg:visible")).to_contain_text(SCRIPT)
    is_sound(page)
    assert page.requested == [file.as_uri()]
