"""The advice and the one table name the config that a reader should take. All is synthetic."""

import shutil

from orchestrator import api
from orchestrator.store import contests, history
from orchestrator.store.database import Store
from tests.orchestrator.results.studies.test_answer import PAIR, Served, screen
from tests.support import stand_in_server

LOSSY = "q: {flags: {cache-type-k: q4_0}}"
TWO_WORKLOADS = """
workloads: {w1: {suite: mixed, tokens: 64, limit: 2}, w2: {suite: mixed, tokens: 128, limit: 2}}
"""


def with_a_lossy_cache(lab, speeds, configs):
    def offset(config):
        return 0.02 * ("cache-type-k" in config.flags)

    served = Served(lab, lambda asked: speeds[asked.config], offset=offset)
    return served.run(f"configs: {{a: {{}}, {configs}}}")


def compared(lab, reply, **fields):
    new = stand_in_server.install(lab.folder / "new")
    with (new / "llama-server").open("a") as server:
        server.write("\n# Another build.\n")
    builds = f"builds: {{old: {{bin: {lab.bin}}}, new: {{bin: {new}}}}}"
    return Served(lab, reply, **fields).run(f"{builds}\ncompare: {{base: old, head: new}}")


def said(report):
    return [advice.text for advice in report.advice]


def test_the_winner_of_a_slower_and_lossy_lane_is_not_advised(lab):
    configs = f"{LOSSY}, q2: {{flags: {{cache-type-k: q4_0, threads: 2}}}}"
    report = with_a_lossy_cache(lab, {"a": 100, "q": 50, "q2": 60}, configs)
    assert said(report) == ["No change recommended."]


def test_a_lossless_winner_has_a_row_and_outranks_a_slower_lossy_config(lab):
    speeds = {"a": 100, "b": 140, "q": 120}
    report = with_a_lossy_cache(lab, speeds, f"b: {{flags: {{threads: 2}}}}, {LOSSY}")
    assert said(report) == ["Serve b with:"]
    assert {"b", "q"} <= {line.split()[0] for line in screen(report) if "record" in line}


def test_each_workloads_winner_is_advised(lab):
    speeds = {("b", "w1"): 120, ("b", "w2"): 70, ("c", "w1"): 70, ("c", "w2"): 160}
    report = Served(lab, lambda asked: speeds.get((asked.config, asked.point.name), 100)).run(
        TWO_WORKLOADS + "configs: {a: {}, b: {flags: {threads: 2}}, c: {flags: {threads: 3}}}"
    )
    assert said(report) == ["Serve b for w1 with:", "Serve c for w2 with:"]


def test_the_command_is_that_of_the_server_that_measured_the_workload(lab):
    report = lab.run("""
        configs: {a: {env: {STAND_IN_TPS: 300}}, b: {env: {STAND_IN_TPS: 3000}}}
        rounds: 2
        workloads: {warm: {suite: mixed, tokens: 8, limit: 2, temperature: 0.3}}
    """)
    assert report.advice[0].command.endswith("--temp 0.3")


def test_a_long_table_keeps_its_fastest_rows(lab):
    names = [f"m{number}" for number in range(16)]
    for name in names:
        shutil.copy(lab.folder / "target.gguf", lab.folder / f"{name}.gguf")
    spec = f"""
        rounds: 2
        base: {{}}
        models: {{{", ".join(f"{name}: {{path: {name}.gguf}}" for name in names)}}}
        configs: {{{", ".join(f"{name}: {{model: {name}}}" for name in names)}}}
    """
    report = Served(lab, lambda asked: 50 + 10 * int(asked.config[1:])).run(spec)
    rows = {line.split()[0] for line in screen(report) if line.endswith("record")}
    assert rows == set(names) - {"m1", "m2"}


def test_a_head_whose_record_was_retracted_is_no_longer_advised(lab):
    report = compared(lab, lambda asked: 120 if asked.config == "head" else 100)
    assert said(report)[0].startswith("Use new")
    api.retract_record(api.leaderboard()[0].record_id, "wrong output")
    assert said(lab.report(report.id))[0].startswith("Stay with old")


def test_a_comparison_whose_base_crashed_still_gives_the_heads_speed(lab):
    report = compared(lab, lambda asked: 100, crashes=lambda config, trial: config == "base")
    [row] = [line for line in screen(report) if line.startswith("head ")]
    assert 98 < float(row.split()[1]) < 102


def test_a_paused_experiment_is_not_sent_to_resume_without_its_card(lab):
    served = Served(lab, lambda asked: 100)
    experiment_id = served.start(PAIR)
    with Store.open().write() as tx:
        [contest] = contests.of_experiment(tx, experiment_id)
        served.step(tx, history.load(tx, contest.id), served.groups[0])
    [advice] = lab.report(experiment_id).advice
    assert "it needs Synthetic MI50" in advice.text and advice.command is None
