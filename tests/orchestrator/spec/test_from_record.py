import pytest

from agents.devices.discovery import discover
from agents.protocol.builds import GitSource, Patch
from agents.protocol.config import Config, Point
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator.api import submission
from orchestrator.api.submission import read_spec
from orchestrator.model.plan import FoundRecord, PointOrigin, StartingRecord
from orchestrator.results.past_runs import PastRuns
from orchestrator.results.preview import preview
from orchestrator.spec.pin import pin_builds
from orchestrator.store import experiments
from orchestrator.store.database import Store
from tests.agents.builds.tiny_project import commit, git, repository, saying

CPU = next(device for device in discover("here").devices if device.backend == "cpu")
PATCH = "diff --git a/a b/a\n@@ -1 +1 @@\n-a\n+b\n"


@pytest.fixture
def load(tmp_path):
    def loaded(text):
        (tmp_path / "next.yaml").write_text(text)
        return read_spec(tmp_path / "next.yaml")

    return loaded


def resolved(loaded):
    plan = pin_builds(loaded, [CPU], Progress())
    return {config.name: plan.resolve(config, CPU) for config in plan.configs}


def test_a_follow_up_holds_only_its_changes_and_runs_in_the_records_lane(lab, load):
    print(
        lab.run("""
        base: {model: target, flags: {threads: 1, ctx-size: 2048}, env: {A: 1}}
        workloads: {ladder: {suite: mixed, tokens: 8, limit: 2}, other: {prompts: [Hi], tokens: 8}}
        rounds: 2
    """).results
    )
    [record] = [record for record in lab.records() if record.workload == "ladder"]
    loaded = load("""
        base: {from: {record: cpu ladder}}
        configs: {same: {}, changed: {flags: {-t: 2, c: null}, env: {B: 2}}}
        rounds: 2
        canary: off
    """)
    configs = resolved(loaded)
    assert configs["same"] == record.recipe
    assert (configs["changed"].flags, configs["changed"].env) == ({"t": "2"}, {"A": "1", "B": "2"})
    assert loaded.plan.devices == (record.device,)
    assert loaded.plan.configs[1].settle(CPU).record.id == record.record_id

    with Store.open().write() as tx:
        added = experiments.add(tx, pin_builds(loaded, (), Progress()), "next.yaml", "").id
    assert {result.lane for result in lab.drive(added).results} == {record.lane}
    with pytest.raises(InputError, match=r'next.yaml:1: base.from: "cpu" fits 2 lanes'):
        load("base: {from: {record: cpu}}")


def test_without_the_record_a_plan_is_marked_and_a_submission_refused(load, tmp_path):
    loaded = load("base: {from: {record: b70 ladder}}\nconfigs: {a: {sweep: {draft-max: [2, 3]}}}")
    report = preview(loaded, [[CPU]], PastRuns(None))
    assert len(report.configs) == 2 and "no records yet" in report.builds[0].unresolved
    assert not (tmp_path / "home").exists()
    with pytest.raises(InputError, match=r"next.yaml:1: base.from: There are no records yet"):
        pin_builds(loaded, [CPU], Progress())


@pytest.fixture
def recipe(tmp_path, monkeypatch):
    """A synthetic record, built from a local repository."""
    origin = repository(tmp_path / "origin")
    (tmp_path / "new.patch").write_text(PATCH)
    build = {
        "source": GitSource(url=str(origin), commit=git(origin, "rev-parse", "HEAD")),
        "patches": [Patch(name="old.patch", text=PATCH)],
        "cmake": {"KEPT": "ON", "GONE": "ON"},
    }
    config = Config(build=build, model={"path": "/m.gguf"}, draft={"path": "/d.gguf"})
    record = StartingRecord(id="r1", lane="l", card=CPU.model, config_name="c", config=config)
    found = FoundRecord(
        record=record,
        point=Point(name="w", suite="mixed", tokens=8),
        origin=PointOrigin(workload="w"),
    )
    monkeypatch.setattr(submission, "_find_record", lambda wanted: found)
    return config


def test_a_build_is_laid_over_the_records(load, recipe, tmp_path):
    later = commit(tmp_path / "origin", saying("two"))
    configs = resolved(
        load("""
        builds:
          patched: {patches: new.patch, cmake: {GONE: null}}
          newer: {ref: master}
          picked: {cherry_pick: master}
        base: {from: {record: x}}
        configs: {b: {sweep: {build: [patched, newer, picked]}}}
        """)
    )
    patched, newer, picked = (config.build for config in configs.values())
    assert [patch.name for patch in patched.patches] == ["old.patch", "new.patch"]
    assert (patched.source, patched.cmake) == (recipe.build.source, {"KEPT": "ON"})
    assert (newer.source.commit, newer.patches, newer.cmake) == (later, (), recipe.build.cmake)
    assert (picked.source.commit, picked.patches) == (
        recipe.build.source.commit,
        recipe.build.patches,
    )
    assert [pick.commit for pick in picked.source.cherry_picks] == [later]


def test_a_config_from_a_record_takes_nothing_from_base(load, recipe):
    loaded = load("""
        builds: {main: {git: origin}}
        models: {own: {path: own.gguf}}
        base: {flags: {threads: 1}, sweep: {poll: [0]}}
        configs: {own: {}, held: {from: {record: x}}, plain: {from: {record: x}, draft: null}}
    """)
    configs = resolved(loaded)
    assert configs["own/poll=0"].flags == {"threads": "1", "poll": "0"}
    assert configs["held"] == recipe and configs["plain"].draft is None


def test_a_build_that_no_config_chooses_is_pointed_out(load, recipe):
    [note] = load("builds: {patched: {patches: new.patch}}\nbase: {from: {record: x}}").notes
    assert "Choose it with `build: patched`" in note


def test_without_a_record_nothing_may_be_left_out(load):
    parts = "models: {m: {path: m.gguf}}\nworkloads: {w: {suite: mixed}}\n"
    with pytest.raises(InputError, match="builds: this key is required"):
        load(parts)
    with pytest.raises(InputError, match=r":3: builds.b: needs exactly one of: git"):
        load(parts + "builds: {b: {ref: master}}")
