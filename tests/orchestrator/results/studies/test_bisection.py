"""Whole bisections through the store, on 32 synthetic commits. A commit's id is its number."""

import shlex
from collections import Counter

import pytest

from agents.protocol.builds import GitSource
from agents.system.progress import Progress
from orchestrator import api
from orchestrator.api.submission import read_spec
from orchestrator.model.plan import Bisect, BuildLayer, Commit, PlannedBuild
from orchestrator.render.studies.outline import sections_of
from orchestrator.scheduler.requests import enqueue
from orchestrator.spec.pin import pin_builds
from orchestrator.store.database import Store
from tests.orchestrator.results.studies.test_answer import Served, screen

LAST = 32
COMMITS = tuple(Commit(id=f"{n:02}".ljust(40, "f"), title=f"Change {n}") for n in range(LAST + 1))
TWO_WORKLOADS = """
workloads: {short: {suite: mixed, tokens: 8, limit: 2}, long: {suite: mixed, tokens: 64, limit: 2}}
"""


def number_of(config):
    return int(config.build.source.commit[:2])


def place(name):
    own = name.rpartition("/")[2]
    return {"base": 0, "head": LAST}.get(own) if own.isalpha() else int(own[:2])


def bisected(lab, speed, body="", bisect=(), url="https://example.org/llama.cpp", **fields):
    """`speed` is of a commit's number, and of what was asked."""

    def at(commit):
        source = GitSource(url=url, commit=commit.id)
        return PlannedBuild(layers=(BuildLayer(source=source),))

    def submit(text):
        sides = f"builds: {{a: {{bin: {lab.bin}}}, b: {{bin: {lab.bin}}}}}\n"
        spec = lab.spec(sides + "compare: {base: a, head: b}\npromotion: off\n" + text)
        changes = {
            "builds": {"a": at(COMMITS[0]), "b": at(COMMITS[-1])},
            "strategy": "bisect",
            "bisect": Bisect(**{"commits": COMMITS} | dict(bisect)),
        }
        plan = pin_builds(read_spec(spec), (), Progress()).model_copy(update=changes)
        with Store.open().write() as tx:
            return enqueue(tx, plan)

    lab.submit = submit
    report = Served(lab, lambda asked: speed(place(asked.config), asked), **fields).run(body)
    assert type(report).model_validate_json(report.model_dump_json(round_trip=True)) == report
    assert sections_of(report)
    return report


def drop_at(commit):
    return lambda at, asked: 80 if at >= commit else 100


def test_it_ends_with_the_commit_its_two_figures_the_hardware_and_the_commands(lab):
    report = bisected(lab, drop_at(11))

    found = report.bisect
    assert (found.outcome, found.commit, found.title) == ("found", COMMITS[11].id, "Change 11")
    assert found.range == (COMMITS[10].id, COMMITS[11].id)
    assert found.gain_low < found.gain < found.gain_high
    assert found.gain == pytest.approx(-0.2, abs=0.01)
    assert [(s.commit[:2], s.like) for s in found.steps] == [
        *[(at, "good") for at in ("00", "08", "10")],
        *[(at, "bad") for at in ("11", "12", "16", "32")],
    ]
    assert report.conclusion.startswith("Commit 11fffffff (Change 11) makes it slower: decode")
    [advice] = report.advice
    assert f"# first bad commit: {COMMITS[11].id} Change 11\n" in advice.command
    assert "# hardware: Synthetic MI50, gfx906" in advice.command
    assert advice.command.splitlines()[-1].startswith("build/bin/llama-server --model")
    assert len(screen(report)) <= 40 and not api.leaderboard()
    # Unpaired speeds of commits would be read against each other.
    assert ["commit", "title", "trials", "like"] in [line.split() for line in screen(report)]


def test_equal_ends_are_no_change_and_nothing_between_them_is_built(lab):
    report = bisected(lab, lambda at, asked: 100)
    assert (report.bisect.outcome, report.bisect.commit, report.advice) == ("no_change", None, ())
    assert {result.config for result in report.results} == {"base", "head"}
    assert "The output is the same" in report.conclusion


def test_it_follows_the_workload_that_dropped_and_stops_measuring_the_others(lab):
    def speed(at, asked):
        return {"short": 130, "long": 80}[asked.point.name] if at >= 20 else 100

    report = bisected(lab, speed, TWO_WORKLOADS)
    [change] = report.bisect.changes
    assert (change.commit, change.workload) == (COMMITS[20].id, "long")
    middle = [r for r in report.results if r.config not in ("base", "head") and r.value]
    assert {result.workload for result in middle} == {"long"}


@pytest.mark.parametrize(("drops_only", "outcome"), [(False, "found"), (True, "no_change")])
def test_a_gain_is_bisected_unless_only_drops_are_wanted(lab, drops_only, outcome):
    report = bisected(lab, lambda at, _: 120 if at >= 5 else 100, bisect={"drops_only": drops_only})
    assert report.bisect.outcome == outcome and report.bisect.gain == pytest.approx(0.2, abs=0.01)


def test_broken_commits_around_the_culprit_leave_a_range(lab):
    report = bisected(
        lab,
        drop_at(16),
        refusal=lambda config: "It does not compile." if number_of(config) == 16 else None,
        crashes=lambda config, trial: place(config) == 15,
    )
    found = report.bisect
    assert (found.outcome, found.commit) == ("range", None)
    assert found.range == (COMMITS[14].id, COMMITS[17].id)
    assert [step.commit[:2] for step in found.steps if step.like == "broken"] == ["15", "16"]
    assert "do not build or run hide which one" in report.conclusion


def test_it_goes_on_when_one_commit_explains_only_a_part(lab):
    report = bisected(lab, lambda at, _: 100 * (0.8 if at >= 7 else 1) * (0.9 if at >= 25 else 1))
    assert [change.commit[:2] for change in report.bisect.changes] == ["07", "25"]
    assert "From end to end, the change is −28." in report.conclusion


def test_a_change_of_output_is_bisected_beside_one_of_speed(lab):
    report = bisected(lab, drop_at(3), offset=lambda config: 0.5 * (number_of(config) >= 22))
    assert [(c.kind, c.commit[:2]) for c in report.bisect.changes] == [
        ("speed", "03"),
        ("output", "22"),
    ]
    assert report.bisect.changes[1].kl == pytest.approx(0.5)


def test_output_that_drifts_over_many_commits_blames_none_of_them(lab):
    report = bisected(
        lab, drop_at(3), bisect={"only": "output"}, offset=lambda c: 0.0009 * number_of(c)
    )
    [change] = report.bisect.changes
    assert (report.bisect.outcome, change.why_a_range) == ("range", "spread")
    assert change.range == (COMMITS[0].id, COMMITS[12].id)


def test_an_end_that_does_not_build_is_named_and_is_no_change_of_any_kind(lab):
    report = bisected(lab, drop_at(9), refusal=lambda c: "No." if number_of(c) == LAST else None)
    assert report.bisect.outcome is None
    assert report.conclusion.startswith("The bad end can't be measured")
    assert report.caveats[0] == "head could not run. No."


def test_a_budget_that_ends_it_early_leaves_what_is_proven_and_what_is_likely(lab):
    report = bisected(lab, drop_at(11), "budget: 7m")
    found = report.bisect
    assert (found.outcome, found.range) == ("range", (COMMITS[0].id, COMMITS[-1].id))
    assert found.likely_range[0] < COMMITS[11].id <= found.likely_range[1]
    assert "not proven. The `budget` ran out." in report.conclusion


def test_ends_that_differ_only_at_first_are_no_change(lab):
    report = bisected(
        lab, lambda at, asked: 98 if at == LAST and asked.round < 5 else 100, noise=1e-4
    )
    assert (report.bisect.outcome, report.bisect.changes) == ("no_change", ())
    assert report.bisect.gain == pytest.approx(0, abs=0.005)


def nth_trial_crashes(commit, nth):
    trials = Counter()

    def crashes(config, trial):
        trials[config] += bool(trial.points)
        return place(config) == commit and bool(trial.points) and trials[config] in nth

    return crashes


@pytest.mark.parametrize("meanwhile", [0.7, 1.3])
def test_a_change_that_a_later_commit_undoes_is_not_the_culprit(lab, meanwhile):
    def speed(at, asked):
        return 100 * (meanwhile if 10 <= at < 20 else 1) * (0.9 if at >= 27 else 1)

    found = bisected(lab, speed).bisect
    assert [change.commit for change in found.changes] == [COMMITS[27].id]
    assert [[c.commit[:2] for c in pair] for pair in found.undone] == [["10", "20"]]


def test_a_drop_that_a_shared_card_kept_from_being_proven_is_not_called_no_change(lab, monkeypatch):
    def attempt(self, run, trial, card, usual=Served.attempt):
        rejected = {"outcome": "rejected", "cause": "shared", "measurements": ()}
        made = usual(self, run, trial, card)
        return made.model_copy(update=rejected) if trial.round_number >= 2 else made

    monkeypatch.setattr(Served, "attempt", attempt)
    report = bisected(lab, drop_at(11), bisect={"only": "speed"})
    assert report.bisect.outcome is None and "too often disturbed" in report.conclusion


def test_an_output_that_could_not_be_compared_is_not_called_no_change(lab):
    report = bisected(
        lab, lambda at, _: 100, crashes=lambda name, t: place(name) == LAST and bool(t.output_tasks)
    )
    assert report.bisect.outcome is None and "outputs could not be compared" in report.conclusion


def test_one_crash_of_an_end_that_has_run_does_not_end_the_search(lab):
    found = bisected(lab, drop_at(11), crashes=nth_trial_crashes(0, [4])).bisect
    assert found.commit == COMMITS[11].id


def test_a_change_of_output_stays_found_when_an_end_breaks_later(lab):
    def offset(config):
        return 0.5 * (number_of(config) >= 22)

    found = bisected(lab, drop_at(3), offset=offset, crashes=nth_trial_crashes(0, [1])).bisect
    assert (found.kind, found.commit) == ("output", COMMITS[22].id)


def test_another_workloads_drop_is_mentioned(lab):
    def speed(at, asked):
        return {"short": 70 if at >= 5 else 100, "long": 80 if at >= 20 else 100}[asked.point.name]

    assert "also looks slower at long, by −" in bisected(lab, speed, TWO_WORKLOADS).conclusion


def test_the_commands_fetch_the_commit_and_name_no_home_folder(lab):
    flags = "base: {model: target, flags: {slot-save-path: /home/ada/slots}}"
    [advice] = bisected(lab, drop_at(11), flags).advice
    assert f"git fetch https://example.org/llama.cpp {COMMITS[11].id}" in advice.command
    assert "ada" not in advice.command and '"$HOME"/slots' in advice.command


@pytest.mark.parametrize(
    ("remote", "fetching"),
    [
        ("https://example.org/x", f"git fetch https://example.org/x {COMMITS[11].id} && "),
        (None, f"# In a clone that has this commit\ngit checkout {COMMITS[11].id}\n"),
    ],
)
def test_the_commands_never_name_a_local_repository(lab, remote, fetching):
    commits = [commit.model_copy(update={"published_at": remote}) for commit in COMMITS]
    [advice] = bisected(lab, drop_at(11), bisect={"commits": commits}, url="/srv/acme/x").advice
    assert fetching in advice.command and "acme" not in advice.command


def test_a_config_that_runs_at_neither_end_leaves_the_others_their_answer(lab):
    configs = "configs: {a: {}, dies: {flags: {threads: 2}}}"
    report = bisected(lab, lambda at, _: 100, configs, crashes=lambda name, _: "dies" in name)
    assert report.bisect.outcome == "no_change"


def test_a_title_stays_a_comment_in_the_commands(lab):
    commits = [*COMMITS[:11], Commit(id=COMMITS[11].id, title="x\nrm -rf $(y)"), *COMMITS[12:]]
    [advice] = bisected(lab, drop_at(11), bisect={"commits": commits}).advice
    assert "rm" not in shlex.split(advice.command, comments=True)
