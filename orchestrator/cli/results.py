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
    from orchestrator.questions import ask_for_list
    from orchestrator.reports.status import current_status
    from orchestrator.reports.terminal.page import Page
    from orchestrator.reports.terminal.status import print_status
    from orchestrator.reports.terminal.watching import watch_status

    if watch:
        watch_status(lambda: ask_for_list(current_status, only=experiment), as_json=as_json)
        return
    report = ask_for_list(current_status, only=experiment)
    print_json(report) if as_json else print_status(Page(), report)


def show(experiment: Experiment = None, as_json: Json = False) -> None:
    """Print an experiment's results, verdicts and reruns."""
    from orchestrator.questions import ask
    from orchestrator.reports.progress import shown
    from orchestrator.reports.terminal.page import Page
    from orchestrator.reports.terminal.results import print_experiment

    report = ask(shown, experiment)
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
    from orchestrator.questions import ask
    from orchestrator.reports.progress import logged
    from orchestrator.reports.terminal.logs import print_logs
    from orchestrator.reports.terminal.page import Page

    found = ask(logged, wanted, config)
    if as_json:
        print_json(found)
    elif found:
        print_logs(Page(), found, in_full=len(found) == 1)
    else:
        print("No server has been started for it. `paddock show` says why.")
