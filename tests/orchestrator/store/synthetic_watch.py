"""A watch with made-up findings: two quiet checks, a drop that is bisected, and its repair."""

from agents.protocol.builds import GitSource
from orchestrator.decide.watching import Case, Culprit, Finding
from orchestrator.model.figures import Estimate
from orchestrator.model.plan import BuildLayer, PlannedBuild
from orchestrator.store import experiments, watches
from orchestrator.store.watch_tables import WatchStepRow

COMMITS = [digit * 40 for digit in "0123456"]


def watched_plan(plan, name):
    source = GitSource(url="https://example.org/llama.cpp", commit=COMMITS[0], ref="master")
    build = PlannedBuild(layers=(BuildLayer(source=source),))
    builds = plan.builds | {"base": build, "head": build}
    return plan.model_copy(update={"name": name, "builds": builds})


def measured(base, head):
    gain = head / base - 1
    estimate = Estimate(gain, gain - 0.01, gain + 0.01)
    return Finding((Case("base", "mixed", estimate, abs(gain) > 0.01, "decode_tps", base, head),))


def add_synthetic_watch(tx, plan, name="nightly", title="Rewrite a kernel"):
    watch = watches.add(tx, watched_plan(plan, name), 86400)
    drop = Estimate(-0.1, -0.11, -0.09)
    culprit = Culprit("speed", COMMITS[3], COMMITS[4], title, False, drop, "base", "mixed")
    steps = [
        ("check", 0, 1, measured(100, 100.2)),
        ("check", 0, 2, measured(100, 99.9)),
        ("check", 0, 5, measured(100, 90)),
        ("bisection", 0, 5, Finding(culprits=(culprit,))),
        ("check", 4, 5, measured(90, 90.1)),
        ("check", 4, 6, measured(90, 100)),
        ("gain", 4, 6, measured(90, 100)),
        ("recovery", 3, 6, measured(100, 100.1)),
    ]
    for number, (purpose, base, head, finding) in enumerate(steps):
        experiment = experiments.add(tx, watch.plan, "", "")
        experiments.change_state(tx, experiment.id, ["queued"], "done")
        tx.add(
            WatchStepRow(
                watch_id=watch.id,
                card="Synthetic card",
                number=number,
                purpose=purpose,
                base=COMMITS[base],
                head=COMMITS[head],
                title=title,
                experiment_id=experiment.id,
                finding=finding,
            )
        )
    watch.newest = COMMITS[-1]
    return watch.id
