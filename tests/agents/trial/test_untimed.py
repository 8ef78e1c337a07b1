"""With the stand-in server: its replies are synthetic."""

import pytest

from agents.engine import client, server
from agents.protocol.config import Point, Problem
from agents.system.progress import Progress
from orchestrator.decide.validity import why_invalid
from tests.support.one_trial import SHORT, attempt, config_of

SUMS = Point(
    name="sums",
    tokens=80,
    problems=(
        Problem(id="right", prompt="What is 2 + 2?", scorer="number", answer="4"),
        Problem(id="wrong", prompt="What is 3 + 3?", scorer="number", answer="6"),
        Problem(id="loops", prompt="What is 4 + 4?", scorer="number", answer="8"),
        Problem(id="copies", prompt="Repeat: abcdefghij", prompt_class="echo"),
    ),
)
REPLIES = {
    "STAND_IN_ANSWERS": '{"2 + 2": "It is 4.", "3 + 3": "7", "Repeat": "abcdefghij123456789"}',
    "STAND_IN_LOOPS": "4 + 4",
}


def test_answers_stop_by_themselves_and_are_scored_once_no_server_runs(lab):
    servers_while_scoring = []

    def look(activity):
        if activity.label.endswith("scoring"):
            servers_while_scoring.append(len(lab.servers()))

    asked = {"score_at": ("sums",)}
    result = attempt(lab, points=[SUMS], env=REPLIES, asked=asked, progress=Progress(look))

    assert [(a.problem_id, a.correct, a.finished, a.looped) for a in result.answers] == [
        ("right", True, True, False),
        ("wrong", False, True, False),
        ("loops", False, False, True),
        ("copies", None, True, False),
    ]
    assert result.answers[-1].copied_share == 10 / 20
    assert servers_while_scoring == [0] * 4
    timed = {sample.problem_id: sample for sample in result.measurements[0].samples}
    assert [name for name, sample in timed.items() if sample.looped] == ["loops"]
    assert (timed["copies"].prompt_class, timed["copies"].copied_share) == ("echo", 10 / 80)


def test_a_pass_that_is_cut_short_leaves_no_answers_and_says_that_it_was_killed(lab):
    def kill(activity):
        if activity.label.endswith("answering") and activity.done == 2:
            lab.servers()[0].kill()

    result = attempt(lab, points=[SUMS], asked={"score_at": ("sums",)}, progress=Progress(kill))
    assert (result.cause, result.killed, result.answers) == ("crash", True, ())
    assert not attempt(lab, env={"STAND_IN_FAULT": "segfault"}).killed


def test_nothing_untimed_comes_before_a_first_request(lab):
    # Each request slows this server down, so its speed shows how many came before.
    env = {"STAND_IN_SLIDE": "0.98", "STAND_IN_TPS": "20000"}
    asked = {"canary_repeats": 1, "transcribe_at": ("mixed",)}
    busy, bare = attempt(lab, env=env, asked=asked), attempt(lab, env=env)
    assert len(busy.canary) == 8
    assert busy.measurements[0].samples[0].decode_ms == bare.measurements[0].samples[0].decode_ms


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("forgets_its_cache", "0 prompt tokens came from a cache, not 300"),
        ("drops_a_prompt_token", "computed 199 prompt tokens, not 200"),
    ],
)
def test_a_wrong_count_at_depth_is_invalid(lab, fault, words):
    point = Point(name="deep", prompt_tokens=200, depth=300, tokens=4)
    [measured] = attempt(lab, points=[point], env={"STAND_IN_FAULT": fault}).measurements
    assert words in str(why_invalid(point, config_of(lab), {"deep": measured.samples}))


def test_a_reply_without_end_is_cut_off_at_the_limit(lab, monkeypatch):
    monkeypatch.setattr(client, "LARGEST_REPLY_BYTES", 2 << 20)
    result = attempt(lab, env={"STAND_IN_FAULT": "endless_reply"})
    assert (result.cause, "passed the limit of 2 MiB" in result.reason) == ("bad_reply", True)


def test_a_log_without_end_stops_its_server_and_is_kept_in_part(lab, monkeypatch):
    monkeypatch.setattr(server, "LARGEST_LOG_BYTES", 2 << 20)
    result = attempt(lab, points=[SHORT], env={"STAND_IN_FAULT": "endless_log"})
    assert "log passed the limit of 2 MiB" in result.reason
    assert not result.killed
    assert "listening on" in result.log and "bytes left out]" in result.log
    assert len(result.log) < server.KEPT_LOG_BYTES + 100


def test_of_too_many_logs_the_first_and_the_last_are_kept(monkeypatch):
    monkeypatch.setattr(server, "LARGEST_ATTEMPT_LOG_CHARACTERS", 30)
    kept = server.Logs()
    for letter in "abcdef":
        kept.add(["server"], letter * 10)
    assert [line for line in kept.text(["server"]).splitlines() if "fresh" not in line] == [
        "a" * 10,
        "b" * 10,
        "[the logs of 3 more processes are left out]",
        "f" * 10,
    ]
