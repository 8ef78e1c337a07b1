"""Commands that start, continue or stop experiments."""

import sys
from typing import Annotated

import typer

from orchestrator.cli.options import Experiment, FailOn, Json, SpecFile, print_json


def run(spec: SpecFile, fail_on: FailOn = None, as_json: Json = False) -> None:
    """Run a spec to the end and print its results."""
    from orchestrator.cli import following

    following.run_spec(spec, as_json=as_json, fail_on=fail_on)


def submit(spec: SpecFile, as_json: Json = False) -> None:
    """Pin a spec's sources and queue it. Prints its id."""
    from orchestrator.api.calls import head_is_up
    from orchestrator.cli import following

    experiment_id = following.submit(spec)
    if as_json:
        print_json({"id": experiment_id, "state": "queued"})
    else:
        print(experiment_id)
    advice = f"Queued. No scheduler is up for it: `paddock resume {experiment_id}` runs it."
    if head_is_up():
        advice = f"Queued. `paddock resume {experiment_id}` follows it."
    print(advice, file=sys.stderr)


def resume(
    experiment: Experiment = None,
    rounds: Annotated[
        int | None,
        typer.Option(help="Add up to this many to a finished one, for what is undecided."),
    ] = None,
    fail_on: FailOn = None,
    as_json: Json = False,
) -> None:
    """Continue an experiment, repeating no finished trial.

    By default the latest unfinished one, or with --rounds the latest.
    """
    from orchestrator import api
    from orchestrator.cli import following
    from orchestrator.model.gate import conditions_in

    conditions = conditions_in(fail_on)
    following.follow(api.resume(experiment, rounds), as_json=as_json, fail_on=conditions)


def cancel(
    experiment: Annotated[str, typer.Argument(metavar="ID", help="An experiment's name or id.")],
    as_json: Json = False,
) -> None:
    """Stop an experiment. What it measured is kept."""
    from orchestrator import api

    experiment_id = api.cancel(experiment)
    if as_json:
        print_json({"id": experiment_id, "state": "cancelled"})
    else:
        print(f"Cancelled {experiment_id}.")


def calibrate(
    spec: SpecFile,
    rounds: Annotated[int, typer.Option(min=2, max=1000, help="Pairs of trials to run.")] = 8,
    as_json: Json = False,
) -> None:
    """Run a spec's baseline against itself, to find the noise."""
    from orchestrator.cli import following
    from orchestrator.scheduler.requests import calibration_of

    submitted = following.submit(spec, lambda plan: calibration_of(plan, rounds))
    following.follow(submitted, as_json=as_json)


def rerun(
    attempt: Annotated[str, typer.Argument(help="The start of an attempt's id.")],
    as_json: Json = False,
) -> None:
    """Run an attempt again beside its opponent, then decide afresh."""
    from orchestrator import api
    from orchestrator.cli import following

    following.follow(api.rerun(attempt), as_json=as_json)
