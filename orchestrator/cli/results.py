"""Commands about what the store holds."""

from typing import Annotated

import typer

from orchestrator.cli.options import Experiment, Json, print_json


def status(
    experiment: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Only this one.", show_default=False)
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep it up to date.")] = False,
    as_json: Json = False,
) -> None:
    """List experiments and hosts, and say why anything waits."""
    from orchestrator import api
    from orchestrator.render.terminal.page import Page
    from orchestrator.render.terminal.status import print_status, watch_status

    if watch:
        watch_status(lambda: api.current_status.or_empty(only=experiment), as_json=as_json)
        return
    report = api.current_status.or_empty(only=experiment)
    print_json(report) if as_json else print_status(Page(), report)


def show(
    experiment: Experiment = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Add every table, reason, rerun and note.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Print an experiment's answer, and what to do about it."""
    from orchestrator import api
    from orchestrator.render.terminal.experiment import print_answer, print_experiment
    from orchestrator.render.terminal.page import Page

    report = api.get_experiment(experiment)
    if as_json:
        print_json(report)
    else:
        (print_experiment if everything else print_answer)(Page(), report)


def logs(
    wanted: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID]",
            help="An attempt, or an experiment for all of its attempts. By default the latest.",
            show_default=False,
        ),
    ] = None,
    config: Annotated[str | None, typer.Option(help="Only this config's attempts.")] = None,
    as_json: Json = False,
) -> None:
    """Print servers' commands and logs; in JSON, samples too."""
    from orchestrator import api
    from orchestrator.render.terminal.experiment import print_logs
    from orchestrator.render.terminal.page import Page

    found = api.get_logs(wanted, config)
    if as_json:
        print_json(found)
    elif found:
        print_logs(Page(), found, in_full=len(found) == 1)
    else:
        print("No server has been started for it. `paddock show` says why.")
