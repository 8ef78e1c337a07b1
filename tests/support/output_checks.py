"""For measuring the output check itself: every config takes it, and one may serve other weights."""

import shlex

from orchestrator.decide.checking import round_of
from orchestrator.evidence.contest import evidence_of
from orchestrator.scheduler.steps import carry_out
from orchestrator.store import contests, experiments, history
from orchestrator.store.database import Store


def check_every_config(experiment_id, drive):
    """Of a finished experiment with one lane. By itself, it checks only who is about to win."""
    while True:
        with Store.open().write() as tx:
            [contest] = contests.of_experiment(tx, experiment_id)
            past = history.load(tx, contest.id)
            evidence = evidence_of(past)
            [lane], checks = evidence.lanes, evidence.checks
            assert checks
            owed = (
                checks.output.owed("check", config, lane.id, lane.id, lane.incumbent)
                or checks.output.owed_for_a_loop(config, lane.id, lane.incumbent)
                for config in lane.contenders
            )
            if not (step := round_of(evidence, owed)):
                return
            carry_out(tx, past, step, contest.device_ids)
            contests.reopen(tx, contest, prepare_again=False)
            experiments.change_state(tx, experiment_id, ["done"], "running")
        drive(experiment_id)


def write_swapping_bin(folder, real_bin, weights, env=None):
    """A `bin` folder whose server loads `weights`, whichever model it is asked for."""
    variables = [f"{name}={value}" for name, value in (env or {}).items()]
    server = shlex.join(["env", *variables, f"{real_bin}/llama-server"])
    folder.mkdir()
    wrapper = folder / "llama-server"
    wrapper.write_text(f'#!/bin/bash\nexec {server} "${{@/*.gguf/{shlex.quote(str(weights))}}}"\n')
    wrapper.chmod(0o755)
    return folder
