"""Commands about what the store holds."""

from typing import Annotated

import typer

from orchestrator.cli.options import Experiment, Json, print_json

_RECENT_EXPERIMENTS = 10


def status(
    experiment: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Only this one.", show_default=False)
    ] = None,
    as_json: Json = False,
) -> None:
    """List unfinished and recent experiments, and why any waits."""
    from orchestrator.reports.status import status as status_report
    from orchestrator.reports.terminal.overview import print_status
    from orchestrator.reports.terminal.page import Page
    from orchestrator.scheduler.seat import being_driven
    from orchestrator.store import experiments
    from orchestrator.store.database import Store

    store = Store.open()
    with store.read() as tx:
        rows = experiments.unfinished_and_recent(tx, _RECENT_EXPERIMENTS)
        rows = [experiments.find(tx, experiment)] if experiment else rows
        report = status_report(tx, rows, being_driven(store))
    print_json(report) if as_json else print_status(Page(), report)


def show(experiment: Experiment = None, as_json: Json = False) -> None:
    """Print an experiment's results, verdicts and reruns."""
    from orchestrator.reports.experiment import experiment_report
    from orchestrator.reports.terminal.page import Page
    from orchestrator.reports.terminal.results import print_experiment
    from orchestrator.store import experiments
    from orchestrator.store.database import Store

    with Store.open().read() as tx:
        report = experiment_report(tx, experiments.find(tx, experiment))
    if as_json:
        print_json(report)
        return
    page = Page()
    print_experiment(page, report)
    if report.error and not report.results:
        page.line(report.error)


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
    from orchestrator.reports.attempts import attempt_logs
    from orchestrator.reports.terminal.page import Page
    from orchestrator.reports.terminal.results import print_logs
    from orchestrator.store.database import Store

    with Store.open().read() as tx:
        found = attempt_logs(tx, wanted, config)
    if as_json:
        print_json(found)
    elif found:
        print_logs(Page(), found, in_full=len(found) == 1)
    else:
        print("No server has been started for it. `paddock show` says why.")
