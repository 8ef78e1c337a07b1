"""A second export makes only what changed, and leaves what a first one would."""

import re

from agents.system.progress import Progress
from orchestrator import api
from orchestrator.store import experiments
from orchestrator.store.database import Store
from orchestrator.web import snapshot
from orchestrator.web.snapshot import MANIFEST, write_site

ONE_CONFIG = "name: {}\nrounds: 2\nconfigs: {{{}: {{env: {{STAND_IN_TPS: {}}}}}}}"


def export(folder, title="Lab"):
    """How many lanes and experiments it made again, as its progress said."""
    totals = {}
    listener = lambda doing: totals.update({doing.label.split()[-1]: doing.total})  # noqa: E731
    write_site(folder, title, Progress(listener))
    return totals.get("lanes", 0), totals.get("experiments", 0)


def contents(folder):
    files = (file for file in folder.rglob("*.*") if file.name != MANIFEST)
    return {f.relative_to(folder): re.sub(r"As of .*? UTC", "", f.read_text()) for f in files}


def test_each_change_in_the_store_reaches_the_pages_that_tell_of_it(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")

    def made_again():
        made, fresh = export(folder), tmp_path_factory.mktemp("fresh")
        export(fresh)
        assert contents(folder) == contents(fresh)
        return made

    first = lab.run(ONE_CONFIG.format("step", "slow", 200))
    assert export(folder) == (1, 1)
    assert export(folder) == (0, 0)
    api.rerun(first.attempts[0].id)
    lab.drive(first.id)
    assert made_again() == (1, 1)
    second = lab.run(ONE_CONFIG.format("step", "fast", 2000))
    assert made_again() == (1, 2)
    by_id, by_name = (folder / f"experiments/{name}.html" for name in (second.id, "step"))
    assert by_name.read_text() == by_id.read_text()
    api.retract_record(api.leaderboard()[0].record_id, "a bad cable")
    assert made_again() == (1, 2)


def test_other_options_another_paddock_or_a_damaged_file_make_pages_again(
    published, tmp_path, monkeypatch
):
    folder = tmp_path / "site"
    assert export(folder) == export(folder, "Renamed") == (2, 1)
    whole = contents(folder)
    (folder / f"attempts/{published.rerun}.html").unlink()
    next(folder.glob("lanes/*")).write_text("cut off")
    assert export(folder, "Renamed") == (1, 1)
    assert contents(folder) == whole
    monkeypatch.setattr(snapshot, "this_paddock", lambda: "the next release")
    assert export(folder, "Renamed") == (2, 1)


def test_a_name_gives_a_page_only_where_it_can_be_a_file(lab, tmp_path):
    first = lab.submit("name: mine")
    with Store.open().write() as tx:
        plan = experiments.get(tx, first).plan
        ids = [
            experiments.add(tx, plan.model_copy(update={"name": name}), "", "").id
            for name in ("../index", "a\tb", "é" * 200, first)
        ]
    for _ in range(2):
        export(tmp_path / "site")
    assert {page.stem for page in tmp_path.glob("site/experiments/*")} == {"mine", first, *ids}
    assert "mine" in (tmp_path / f"site/experiments/{first}.html").read_text()
    assert "No record yet" in (tmp_path / "site/index.html").read_text()
