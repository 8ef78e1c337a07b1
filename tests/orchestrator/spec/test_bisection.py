"""`paddock bisect`, from its arguments to a plan. The repositories are real, the server is not."""

import shutil

import pytest

from agents.builds.checkouts import check_out, fetch_source
from agents.builds.kept import kept_parts
from agents.system import folders
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator.api.submission import read_spec, submit
from orchestrator.results.past_runs import PastRuns
from orchestrator.results.preview import preview
from orchestrator.spec.pin import pin_builds
from tests.agents.builds.tiny_project import commit, git, repository, saying
from tests.orchestrator.gc.test_gc import grow_old
from tests.orchestrator.spec.test_comparison import COPIES_THE_STAND_IN
from tests.orchestrator.spec.test_from_record import CPU
from tests.support import stand_in_server

PATCH = "diff --git a/new.txt b/new.txt\nnew file mode 100644\n--- /dev/null\n+++ b/new.txt\n"
PATCH += "@@ -0,0 +1 @@\n+patched\r\n"


@pytest.fixture
def origin(tmp_path):
    folder = stand_in_server.install(repository(tmp_path / "origin"))
    commit(folder, {"CMakeLists.txt": COPIES_THE_STAND_IN}, "Good")
    git(folder, "tag", "good")
    for number in range(1, 6):
        commit(folder, saying(f"word {number}"), f"Change {number}")
    return folder


@pytest.fixture
def written(command, origin, tmp_path):
    def spec(*arguments):
        text = command("bisect", "good", "master", "--git", origin, *arguments, "--print-spec")
        (tmp_path / "printed.yaml").write_text(text)
        return tmp_path / "printed.yaml"

    return spec


def pinned(path):
    return pin_builds(read_spec(path), [CPU], Progress())


def test_a_model_makes_a_short_comparison_that_sets_no_record(written):
    plan = pinned(written("a.gguf", "--only", "output"))
    assert (plan.strategy, plan.bisect.only) == ("bisect", "output")
    assert [c.title for c in plan.bisect.commits] == ["Good", *(f"Change {n}" for n in range(1, 6))]
    ends = [plan.resolve(config, CPU).build.source.commit for config in plan.configs]
    assert ends == [plan.bisect.commits[0].id, plan.bisect.commits[-1].id]
    assert (plan.policy.promote, plan.canary_repeats, plan.wide_gap_nats) == (False, 0, None)
    assert [point.tokens for point in plan.points] == [64]


def test_a_clones_commits_are_known_by_the_remote_that_has_them(written, origin):
    for name, url, tip in (
        ("a-box", "ada@box:llama.cpp", "master"),
        ("origin", "https://ada:token@example.org/fork.git", "master~1"),
        ("upstream", "git@github.com:ggml-org/llama.cpp.git", "master~3"),
    ):
        git(origin, "remote", "add", name, url)
        git(origin, "update-ref", f"refs/remotes/{name}/master", tip)
    assert [commit.published_at for commit in pinned(written("a.gguf")).bisect.commits] == [
        *["https://github.com/ggml-org/llama.cpp.git"] * 3,
        *["https://example.org/fork.git"] * 2,
        None,
    ]


def test_a_spec_keeps_its_workload_and_cherry_picks_but_not_its_rounds(written, origin, lab):
    git(origin, "switch", "-q", "-c", "fix", "good")
    fix = commit(origin, {"fix.txt": "fixed"})
    builds = f"builds: {{main: {{git: {origin}, cherry_pick: fix}}}}"
    plan = pinned(written(lab.spec(f"{builds}\nrounds: 2\npromotion: on")))
    assert (plan.bisect.only, plan.policy.rounds, plan.points[0].tokens) == (None, None, 8)
    for config in plan.configs:
        assert [c.commit for c in plan.resolve(config, CPU).build.source.cherry_picks] == [fix]


def test_a_lane_brings_its_records_flags_patches_and_workload(written, origin, lab):
    (lab.folder / "own.patch").write_bytes(PATCH.encode())
    lab.run(f"""
        builds: {{main: {{git: {origin}, ref: good, patches: own.patch}}}}
        base: {{model: target, flags: -t 1}}
        rounds: 1
    """)
    [record] = lab.records()
    (lab.folder / "own.patch").unlink()

    plan = pinned(written("--lane", record.lane[:8]))
    assert [(p.suite, p.tokens, p.limit) for p in plan.points] == [("mixed", 8, 2)]
    for config in (plan.resolve(each, CPU) for each in plan.configs):
        assert (config.flags, [p.text for p in config.build.patches]) == ({"t": "1"}, [PATCH])


def test_one_kept_file_gives_every_commit_after_gc_without_the_repository(
    written, origin, lab, command
):
    path = written(lab.folder / "target.gguf", "--devices", "cpu")
    submit(path)
    plan = pinned(path)
    build = plan.resolve(plan.configs[1], CPU).build
    grow_old()
    command("gc")
    shutil.rmtree(origin)
    shutil.rmtree(folders.cache())

    for number in (3, 1, 4):
        source = build.source.model_copy(update={"commit": plan.bisect.commits[number].id})
        [part] = kept_parts(source)
        assert part in kept_parts(build.source) and part.is_sound(Progress())
        fetch_source(source, Progress())
        folder = lab.folder / str(number)
        check_out(build.model_copy(update={"source": source}), folder, Progress())
        assert f"word {number}" in (folder / "word.c").read_text()


@pytest.mark.parametrize(
    ("builds", "more", "words"),
    [
        ("{a: {git: origin}}", "", "bisect: needs compare"),
        ("{a: {git: origin, ref: good}, b: {git: origin}}", "rounds: 3", "rounds: has no effect"),
        ("{a: {git: origin, ref: good}, b: {git: origin, cmake: {A: 1}}}", "", "only in their ref"),
        ("{a: {git: origin, ref: good}, b: {path: origin}}", "", "needs commits"),
    ],
)
def test_a_spec_that_can_not_be_bisected_is_refused(origin, lab, builds, more, words):
    compare = "compare: {base: a, head: b}" if "b:" in builds else ""
    with pytest.raises(InputError, match=words):
        pinned(lab.spec(f"builds: {builds}\n{compare}\nbisect: on\n{more}"))


def test_compare_does_not_bisect_a_bisections_spec(written, command):
    assert "bisect:" not in command("compare", "a", "b", written("a.gguf"), "--print-spec")


def test_the_commit_that_slowed_the_server_is_found_past_one_that_does_not_build(
    written, origin, lab
):
    git(origin, "reset", "-q", "--hard", "good")
    slower = (origin / "llama-server").read_text().replace('_TPS", 1000', '_TPS", 700')
    commit(origin, saying("two"))
    commit(origin, {"CMakeLists.txt": "not CMake"}, "Break the build")
    commit(origin, {"CMakeLists.txt": COPIES_THE_STAND_IN}, "Mend the build")
    culprit = commit(origin, {"llama-server": slower}, "Slow down")
    commit(origin, saying("three"))

    report = lab.drive(submit(written(lab.spec(""), "--only", "speed")))

    found = report.bisect
    assert (report.state, found.outcome, found.commit) == ("done", "found", culprit)
    assert (found.title, found.gain) == ("Slow down", pytest.approx(-0.3, abs=0.01))
    assert not lab.records()


def test_plan_counts_the_trials_of_the_steps_too(written, lab):
    report = preview(read_spec(written(lab.spec(""))), [[CPU]], PastRuns(None))
    # Eight pairs for the proofs, and two for each of eight halvings.
    assert report.trials == 2 * (8 + 2 * 8)
