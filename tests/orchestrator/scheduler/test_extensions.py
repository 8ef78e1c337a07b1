"""`resume --rounds` through the store, on synthetic replies."""

import shutil

import pytest

from agents.system.errors import InputError
from orchestrator import api
from orchestrator.store import records
from orchestrator.store.database import Store
from tests.orchestrator.results.studies.replay import Replay
from tests.support.lab import verdicts

PAIR = "configs: {a: {}, b: {flags: {threads: 2}}}\n"


@pytest.fixture
def replay(lab):
    return Replay(lab, lambda asked: 100 if asked.config == "a" else (104, 106)[asked.round % 2], 0)


def test_a_gain_beats_the_baselines_own_record_and_then_nothing_is_left(replay):
    first = replay.run(f"{PAIR}budget: 100s")
    assert verdicts(first)["a"] == "record"
    assert first.advice[-1].command.startswith(f"paddock resume {first.id} --rounds")

    api.resume(first.id, 2)
    with pytest.raises(InputError, match=r"is running.*without --rounds"):
        api.resume(first.id, 2)
    assert verdicts(replay.finish(first.id))["a"] == "record"
    then = replay.finish(api.resume(first.id, 30))

    assert verdicts(then)["b"] == "record" and "stands" not in then.conclusion
    with Store.open().read() as tx:
        chain = [(held.config.name, held.record.state) for held in records.every(tx)]
    assert chain == [("a", "superseded"), ("b", "current")]
    timed = [trial.round_number for name, trial in replay.trials if name == "b" and trial.points]
    assert len(timed) == len(set(timed)) < 20
    assert any(name == "b" and trial.output_tasks for name, trial in replay.trials)
    with pytest.raises(InputError, match=r"Nothing in .* is undecided"):
        api.resume(first.id, 5)


def test_it_is_refused_once_the_lane_has_another_record(replay):
    first = replay.run(f"{PAIR}budget: 100s")
    replay.run(PAIR)
    with pytest.raises(InputError, match="set or retracted since"):
        api.resume(first.id, 5)
    assert replay.lab.report(first.id).state == "done"
    assert not any(advice.command for advice in replay.lab.report(first.id).advice)


def test_a_comparison_of_one_round_is_settled_by_its_own_advice(lab):
    replay = Replay(lab, lambda asked: 90 if asked.config == "head" else 100)
    new = shutil.copytree(lab.bin, lab.folder / "new")
    with (new / "llama-server").open("a") as server:
        server.write("\n")
    first = replay.run(
        f"builds: {{old: {{bin: {lab.bin}}}, new: {{bin: {new}}}}}\n"
        "compare: {base: old, head: new}\nrounds: 1\npromotion: off"
    )
    [advice] = first.advice
    with pytest.raises(InputError, match="from 1 to 1000"):
        api.resume(first.id, 0)
    then = replay.finish(api.resume(first.id, int(advice.command.split()[-1])))
    assert then.studies.comparison.overall.speed.beyond_noise
    assert "Stay with old" in then.advice[0].text
