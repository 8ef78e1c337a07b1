"""Records across rebuilds, cleaners and lost parts. Speeds are the stand-in's, so synthetic."""

import shutil

import pytest

from agents.builds.compiling import is_in_the_source
from agents.system import folders
from agents.system.errors import PaddockError
from agents.trial import preflight, rounds
from tests.orchestrator.scheduler.test_records import speeds
from tests.support.lab import result_of, verdicts


def rebuild(lab, speed_up=1):
    """In place, as make does. The new server can be told from the old by its speed."""
    server = lab.bin / "llama-server"
    first, rest = server.read_text().split("\n", 1)
    tps = f"str({speed_up} * float(os.environ.get('STAND_IN_TPS', 1)))"
    server.write_text(f"{first}\nimport os; os.environ['STAND_IN_TPS'] = {tps}\n{rest}")


def history(lab):
    [lane] = {result.lane for result in lab.report().results if result.lane}
    return lab.ask("history", lane)["records"]


def test_a_record_is_defended_and_beaten_after_a_rebuild_and_a_cleaner(any_database, lab):
    lab.run(speeds(old=1000))
    rebuild(lab, speed_up=0.5)
    shutil.rmtree(folders.cache())

    defended = lab.run(speeds(new=1000))
    assert verdicts(defended) == {"new": "slower", "record:old": "record"}
    assert result_of(defended, "record:old").value == pytest.approx(1000, rel=0.05)

    assert verdicts(lab.run(speeds(new=3000))) == {"new": "record", "record:old": "reference"}


def test_after_a_rebuild_the_leaderboard_says_so_and_the_export_starts_the_copy(
    lab, command, monkeypatch
):
    monkeypatch.setenv("PADDOCK_HOME", str(lab.folder / "paddock"))
    lab.run(speeds(old=1000))
    [record] = lab.records()
    assert record.changed_since == ()
    assert f" {lab.bin}/llama-server " in command("export", "command", record.record_id)

    rebuild(lab)

    [copy] = (folders.kept() / "bins").iterdir()
    assert f"the binaries in {lab.bin} have changed" in command("leaderboard")
    assert f" {copy}/bin/llama-server " in command("export", "command", record.record_id)
    assert "have changed" in command("report", "-o", "-")
    assert "have changed" in command("export", "systemd", record.record_id)
    assert f"bin: {copy}/bin" in command("export", "spec", record.record_id)
    monkeypatch.setenv("HOME", str(folders.home()))
    public = command("export", "command", record.record_id, "--public")
    assert "~" not in public and public.count('"$HOME"/kept/') == 3
    shutil.rmtree(copy)
    assert "no copy of them was kept" in lab.paddock("export", "command", record.record_id).stderr


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda model: model.unlink(), "is no longer at"),
        (lambda model: model.write_bytes(model.read_bytes() + b"more"), "has been replaced"),
        (lambda model: model.write_bytes(model.read_bytes()[::-1]), "may differ"),
    ],
)
def test_the_leaderboard_says_when_the_model_is_not_the_measured_one(lab, change, said):
    lab.run(speeds(old=1000))
    change(lab.folder / "target.gguf")
    [clause] = lab.records()[0].changed_since
    assert said in clause


def test_a_rebuild_in_mid_round_reaches_no_figure(lab, monkeypatch):
    run_trial, started = rounds.run_trial, []

    def rebuild_before_the_second(*arguments):
        started.append(1)
        if len(started) == 2:
            rebuild(lab, speed_up=5)
        return run_trial(*arguments)

    monkeypatch.setattr(rounds, "run_trial", rebuild_before_the_second)
    report = lab.run(speeds(a=1000, b=1000, c=1000))

    [lost] = [attempt for attempt in report.attempts if attempt.state == "lost"]
    assert "changed during the trial" in lost.reason
    assert [result.value for result in report.results] == pytest.approx([1000] * 3, rel=0.05)


def test_a_holder_whose_drafter_is_gone_is_stale_and_the_lane_goes_on(any_database, lab):
    lab.run("rounds: 2\nconfigs: {old: {draft: drafter}}")
    (lab.folder / "drafter.gguf").unlink()

    report = lab.run(speeds(new=10))

    assert verdicts(report) == {"new": "record", "record:old": "invalid"}
    old, new = history(lab)
    assert (old["state"], new["state"]) == ("stale", "current")
    assert "drafter.gguf" in old["stale_reason"]
    assert "Stale since" in lab.paddock("history", old["record_id"]).stdout


def test_the_record_before_a_stale_one_defends_the_lane(lab):
    lab.run(speeds(first=1000))
    lab.run("rounds: 2\nconfigs: {second: {draft: drafter, env: {STAND_IN_TPS: 2000}}}")
    (lab.folder / "drafter.gguf").unlink()

    assert verdicts(lab.run(speeds(slow=500)))["slow"] == "slower"
    assert [(r["config"], r["state"]) for r in history(lab)] == [
        ("first", "current"),
        ("second", "stale"),
    ]


def failing_holder(lab, times, ending="os.abort()"):
    """Its server ends at once for that many starts, once its record is set."""
    marks, server = lab.folder / "failures", lab.bin / "llama-server"
    first, rest = server.read_text().split("\n", 1)
    fail = f"""import glob, os, sys
for mark in glob.glob('{marks}/*') if os.environ.get('FRAIL') and '--port' in sys.argv else ():
    os.unlink(mark); {ending}"""
    server.write_text(f"{first}\n{fail}\n{rest}")
    lab.run("rounds: 2\nconfigs: {old: {env: {STAND_IN_TPS: 1000, FRAIL: 1}}}")
    marks.mkdir()
    for at in range(times):
        (marks / str(at)).touch()


@pytest.mark.parametrize(("times", "holder"), [(1, "old"), (99, "new")])
def test_a_holder_is_stale_only_if_it_fails_every_time(lab, times, holder):
    failing_holder(lab, times)
    lab.run(speeds(new=500))
    assert [record.config for record in lab.records()] == [holder]


def test_a_holder_that_the_kernel_kills_for_memory_is_not_stale(lab):
    failing_holder(lab, 99, "os.kill(os.getpid(), 9)")
    assert verdicts(lab.run(speeds(new=500)))["new"] == "undecided"


def test_a_holder_whose_secret_was_left_behind_is_not_stale(lab):
    lab.run("rounds: 2\nconfigs: {old: {env: {MY_API_KEY: abcdefgh12345}}}")
    shutil.rmtree(folders.secrets())
    assert verdicts(lab.run(speeds(new=500)))["new"] == "undecided"


@pytest.mark.parametrize(
    ("cause", "lasts"),
    [
        ("src/llama.cpp:12:5: error: 'uint32_t' does not name a type", True),
        ("ggml-cuda/mmq.cu(88): error: identifier is undefined", True),
        ("a.cpp:1:10: fatal error: error writing to a.s: Disk quota exceeded", False),
        ("cc1plus: out of memory allocating 65536 bytes", False),
        ("nvcc error   : 'cicc' died due to signal 9 (Kill signal)", False),
        ("CMake Error at CMakeLists.txt:9 (find_package):", False),
    ],
)
def test_only_an_error_in_the_source_is_a_lasting_failure_to_compile(cause, lasts):
    assert is_in_the_source(cause) == lasts


def test_a_holder_is_not_stale_when_nothing_runs_on_the_card(lab):
    failing_holder(lab, 99)
    lab.run("rounds: 2\nconfigs: {new: {env: {FRAIL: 2}}}")
    assert [record.config for record in lab.records()] == ["old"]


def test_a_holder_that_a_network_fault_keeps_away_keeps_its_record(lab, monkeypatch):
    lab.run("rounds: 2\nconfigs: {old: {draft: drafter}}")
    ensure_model = preflight.ensure_model

    def offline(request, *arguments, **options):
        if "drafter" in request.path:
            raise PaddockError("The hub does not answer.")
        return ensure_model(request, *arguments, **options)

    monkeypatch.setattr(preflight, "ensure_model", offline)
    report = lab.run(speeds(new=5000))

    assert verdicts(report)["new"] == "undecided"
    assert "run the spec again" in result_of(report, "new").reason
    assert [record.config for record in lab.records()] == ["old"]
