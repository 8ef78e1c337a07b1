"""What plain `show` prints, on synthetic replies: short, and with nothing left out that matters."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass

import pytest

from agents.protocol.attempt import Setting
from orchestrator import api
from orchestrator.render.studies.answer import answer_sections
from orchestrator.render.tables import Table
from orchestrator.render.terminal.experiment import print_answer
from orchestrator.render.terminal.page import Page
from orchestrator.results.report_data import report_data
from orchestrator.scheduler.requests import calibration_of
from orchestrator.scheduler.trials import trials_of
from orchestrator.spec.pin import pin_builds
from orchestrator.store import attempts, contests, experiments, history
from orchestrator.store.database import Store
from tests.orchestrator.results.studies.replay import Replay, Reply
from tests.orchestrator.results.studies.test_draft_sweeps import SWEEP, length, n_max
from tests.support import lab as labs
from tests.support.lab import verdicts

COLUMNS = 100
SERVER = "/srv/paddock/builds/838d630cd6cbe118a1c30b69/bin/llama-server"
PINS = "--model /srv/models/Qwen3.6-35B-A3B-Q5_K_M.gguf --n-gpu-layers 999 --parallel 1 --fit off"
PAIR = "configs: {a: {}, b: {flags: {threads: 2}}}\n"


@dataclass
class Served(Replay):
    """Its attempts have commands, of about a real one's length."""

    crashes: object = lambda config, trial: False

    def attempt(self, run, trial, card):
        flags = [word for name, x in trial.config.flags.items() for word in (f"--{name}", x)]
        command = (SERVER, *PINS.split(), *flags, "--port", "8123")
        setting = Setting(devices=(card,), command=command, prepared=run.config.prepared)
        changes = {"setting": setting}
        if self.crashes(run.config.name, trial):
            changes |= {"outcome": "failed", "cause": "crash", "reason": "It died."}
            changes |= {"measurements": (), "outputs": ()}
        return super().attempt(run, trial, card).model_copy(update=changes)


def screen(report):
    """As a terminal of 100 columns folds it."""
    page = Page()
    page.console.width = COLUMNS
    with page.console.capture() as captured:
        print_answer(page, report)
    lines = captured.get().splitlines()
    return [x[at : at + COLUMNS] for x in lines for at in range(0, len(x) or 1, COLUMNS)]


def test_seven_configs_on_two_cards_fit_forty_lines(lab):
    def reply(asked):
        best = 2 if asked.card.arch == "gfx906" else 4
        n = n_max(asked.config)
        return Reply(64.0 if n is None else 75.0 - 4 * abs(n - best))

    def crashes(config, trial):
        return config == length(15)

    replay = Served(lab, reply, cards=(("gfx906", 1), ("sm_89", 1)), crashes=crashes)
    report = replay.run(SWEEP.replace("256}", "256, limit: 1}") % [1, 2, 3, 4, 7, 15])

    lines = screen(report)
    assert len(lines) <= 40
    assert f"{length(2)} takes the record from plain by +17." in lines[2]
    assert f"{length(15)} is disqualified." in report.conclusion
    assert "the greedy output of 5 speculative configs is identical" in report.conclusion
    assert any("It died" in caveat for caveat in report.caveats)
    for advice, n in zip(report.advice, ("2", "4"), strict=True):
        words = shlex.split(advice.command)
        assert words[words.index("--spec-draft-n-max") + 1] == n and "--port" not in words
    [table] = [b for s in answer_sections(report) for b in s.blocks if isinstance(b, Table)]
    assert len(table.rows) == 7


def test_a_loss_too_noisy_to_prove_is_no_gain_and_no_tie(lab):
    def reply(asked):
        return 100 if asked.config == "a" else (79, 84.6, 90.5)[asked.round % 3]

    report = Served(lab, reply, noise=0).run(f"{PAIR}rounds: 3\npromotion: off")

    assert verdicts(report)["b"] == "tie"
    assert "b is −15.4%" in report.conclusion and report.conclusion.endswith(": no gain.")
    assert "b shows no gain over a: −15.4%" in report.results[1].reason
    assert " tie" not in "\n".join(screen(report))
    assert [advice.text for advice in report.advice] == ["No change recommended."]


@pytest.mark.parametrize(
    ("more", "why"),
    [
        ("rounds: 1", "one round can't tell a change from noise"),
        ("rounds: 2", "2 rounds are too few"),
        ("budget: 100s", "the budget ran out"),
    ],
)
def test_what_is_undecided_says_why_and_how_to_settle_it(lab, more, why):
    def reply(asked):
        return 100 if asked.config == "a" else (102, 108)[asked.round % 2]

    replay = Served(lab, reply, noise=0)
    report = replay.run(f"{PAIR}promotion: off\n{more}")

    assert report.conclusion.startswith("Undecided: a stays.") and why in report.conclusion
    [advice] = report.advice
    *words, rounds = shlex.split(advice.command)
    assert words == ["paddock", "resume", report.id, "--rounds"]

    settled = replay.finish(api.resume(report.id, int(rounds)))
    if more == "rounds: 1":  # Its advice was given with no idea of the noise.
        settled = replay.finish(api.resume(report.id, int(settled.advice[0].command.split()[-1])))
    assert verdicts(settled)["b"] == "faster" and "budget" not in " ".join(settled.notes)


def test_a_comparison_gives_both_speeds_and_names_their_metric(lab):
    report = Served(lab, lambda asked: 88 if asked.config == "head" else 80, noise=0.0001).run(f"""
        builds: {{old: {{bin: {lab.bin}}}, new: {{bin: {lab.bin}}}}}
        compare: {{base: old, head: new}}
        rounds: 3
        promotion: off
    """)

    assert "80.0 88.0 +10.0%" in " ".join(" ".join(screen(report)).split())
    assert list(verdicts(report)) == ["base", "head"]
    assert "From old to new, decode t/s goes from 80.0 to 88.0: +10.0%" in report.conclusion
    assert report.advice[0].text.startswith("Use new")


def test_a_calibration_concludes_with_the_noise(lab):
    experiment = Served(lab, lambda asked: 70, noise=0.01)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(labs, "pin_builds", lambda *given: calibration_of(pin_builds(*given), 3))
        report = experiment.run(PAIR)

    assert f"mixed varies by {report.noise[0].cv:.2%} between launches" in screen(report)[2]
    assert not report.advice


def test_a_winner_whose_output_was_not_compared_is_said_to_be_so(lab):
    replay = Served(lab, lambda asked: 90 if asked.config == "b" else 70)
    spec = f"{PAIR}rounds: 3\npromotion: off"
    checked = replay.run(spec)
    replay.crashes = lambda config, trial: trial.output_tasks
    unchecked = replay.run(spec)

    assert checked.advice[0].text == "Serve b with:" and not checked.caveats
    assert "The output of b was not compared with any other config's." in unchecked.caveats


def test_a_report_follows_each_points_figure_to_the_one_that_counts(lab):
    runs = Counter()

    def reply(asked):
        """In round 3, `b` dips at one point, and so does its first rerun."""
        runs[key := (asked.config, asked.point.name, asked.round)] += 1
        dips = {("b", "x", 2): (50, 70, 99)}
        return dips[key][min(runs[key], 3) - 1] if key in dips else 100

    workloads = "{x: {prompts: [a], tokens: 8}, y: {prompts: [b], tokens: 8}}"
    report = Served(lab, reply, noise=0).run(
        f"{PAIR}workloads: {workloads}\nrounds: 3\npromotion: off"
    )
    with Store.open().read() as tx:
        data = report_data(tx, report.id)

    of_b = [said for said in report.reruns if said.startswith("Round 3, x: Reran b")]
    assert "50.0 t/s" in of_b[0] and "99.0" in of_b[-1]
    rest = [a for a in report.attempts if a.state == "superseded" and a.id not in data.explained]
    assert not any("Reran" in attempt.reason for attempt in rest)
    reasons = [attempt.reason for attempt in report.attempts if attempt.reason]
    assert reasons and all(re.search(r"[Aa]t [xy][:,]", reason) for reason in reasons)


def test_a_cancelled_experiment_says_so_first_and_names_no_gains_that_it_lacks(lab):
    replay = Served(lab, lambda asked: 100)
    experiment_id = replay.start(f"{PAIR}rounds: 2")
    with Store.open().write() as tx:
        [contest] = contests.of_experiment(tx, experiment_id)
        while not (past := history.load(tx, contest.id)).pending:
            replay.step(tx, past, replay.groups[0])
        [run] = [run for run in past.pending if run.config.name == "b"]
        attempts.add(tx, replay.attempt(run, *trials_of(tx, past, [run]), replay.groups[0][0]))
        experiments.change_state(tx, experiment_id, ["running"], "cancelled")

    text = " ".join(screen(lab.report(experiment_id)))
    assert "It was cancelled before its end. Undecided: a stays" in text
    assert "100." in text and "Gains are paired" not in text
