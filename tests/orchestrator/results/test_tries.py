"""What a lane remembers. All speeds are synthetic."""

import json

from orchestrator import api
from orchestrator.api.submission import read_spec
from orchestrator.model.plan import Bisect
from orchestrator.render.document.contents import document_of
from orchestrator.render.document.markdown import as_markdown
from orchestrator.render.terminal.live import LiveProgress
from orchestrator.render.terminal.tries import tried_sentences
from orchestrator.results.past_runs import PastRuns
from orchestrator.store import experiments
from orchestrator.store.database import Store
from tests.orchestrator.results.studies.replay import Replay

SPEEDS = {"plain": 100, "fast": 120, "slow": 80}
FIRST = """
    note: Do <b>fewer</b> threads help?
    configs: {plain: {}, fast: {flags: {threads: 2}}, slow: {flags: {threads: 1}}}
"""
AGAIN = "configs: {plain: {}, again: {flags: {t: 1}}, new: {flags: {threads: 3}}}"


def replay_in(lab):
    return Replay(lab, lambda asked: SPEEDS.get(asked.config.removeprefix("record:"), 90))


def test_a_config_is_recalled_by_its_content_with_its_verdict_and_note(lab, capsys):
    first = replay_in(lab).run(FIRST)
    second = replay_in(lab).start(AGAIN)
    [found] = api.tried_before(second)
    before = found.before
    assert (found.config, before.config, before.experiment) == ("again", "slow", first.id)
    assert (before.verdict, before.opponent, round(before.gain, 2)) == ("slower", "plain", -0.2)

    display = LiveProgress(lambda: api.tried_before(second))
    for entries in (0, 3, 3, 4):
        display.entered(entries)
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("again was tried before at mixed. On 20")
    assert line.endswith("against plain. Note: Do <b>fewer</b> threads help?")
    elsewhere = AGAIN + "\nworkloads: {mixed: {suite: mixed, tokens: 9, limit: 2}}"
    assert api.tried_before(replay_in(lab).start(elsewhere)) == ()
    report = as_markdown(document_of(api.report_data(first.id)), None).text
    assert "Do &lt;b&gt;fewer&lt;/b&gt; threads help?" in report


def test_a_sweep_that_is_run_again_takes_a_few_lines(lab):
    sweep = "configs: {plain: {}, s: {sweep: {threads: [1, 2, 3, 4, 5, 6, 7, 8]}}}"
    replay_in(lab).run(sweep)
    *named, rest = tried_sentences(api.tried_before(replay_in(lab).start(sweep)))
    assert len(named) == 5 and rest.startswith("3 more") and rest.endswith(": 3 slower.")


def test_history_lists_each_dead_end_once_and_no_commit_of_a_bisection(lab, command):
    replay = replay_in(lab)
    replay.run(FIRST)
    replay.run(AGAIN + "\nnote: Once more")
    bisection = replay.run("configs: {plain: {}, middle: {flags: {threads: 7}}}").id
    with Store.open().write() as tx:
        row = experiments.get(tx, bisection)
        row.plan = row.plan.model_copy(update={"bisect": Bisect(commits=())})
    lane = api.lane_history("mixed", True)
    assert [(r.config, r.note) for r in lane.records] == [("fast", "Do <b>fewer</b> threads help?")]
    ends = {end.config: end for end in lane.dead_ends}
    assert ends.keys() == {"plain", "again", "new"}
    again = ends["again"]
    assert (again.times, again.note, again.verdict) == (2, "Once more", "slower")
    assert [change.words for change in again.changes] == ["--threads: 2 → 1"]
    assert api.lane_history("mixed").dead_ends is None
    printed = command("history", "mixed", "--all")
    assert "3 dead ends in spec" in printed and "Note: Once more" in printed
    assert len(json.loads(command("history", "mixed", "--all", "--json"))["dead_ends"]) == 3


def test_a_lane_that_never_had_a_record_has_its_dead_ends_too(lab):
    replay_in(lab).run(FIRST + "    promotion: off\n    rounds: 4")
    lane = api.lane_history("gfx906 mixed", True)
    assert lane.records == ()
    assert {e.config: e.verdict for e in lane.dead_ends} == {"fast": "faster", "slow": "slower"}


def test_plan_recalls_what_run_would_and_nothing_once_the_weights_have_changed(lab):
    quick = "\nrounds: 1\npromotion: off\ndeterminism: off"
    first = lab.run("configs: {plain: {}, one: {flags: {threads: 1}}}" + quick)
    device = api.cards_of_cluster.on(Store.open())[0]

    def recalled():
        with Store.open().read() as tx:
            found = PastRuns(tx).tried(read_spec(lab.spec(AGAIN)), [device], ())
        return [(each.config, each.lane, each.before.experiment) for each in found]

    assert recalled() == [("again", first.results[0].lane, first.id)]
    (lab.folder / "drafter.gguf").replace(lab.folder / "target.gguf")
    assert recalled() == []
