"""What the commands that run something share: submit it, drive it, print its results."""

from collections.abc import Callable
from pathlib import Path

import typer

from agents.activity import Activity
from agents.devices.discovery import discover
from agents.errors import PaddockError
from agents.progress import Progress
from orchestrator.cli.options import print_json
from orchestrator.cluster.embedded import embedded_agent
from orchestrator.reports.experiment import experiment_report
from orchestrator.reports.terminal.live import LiveProgress
from orchestrator.reports.terminal.page import Page
from orchestrator.reports.terminal.results import print_experiment
from orchestrator.scheduler.loop import Scheduler
from orchestrator.scheduler.placement import require_device_groups
from orchestrator.scheduler.seat import spool_folder, take_seat
from orchestrator.spec.load import load_host_settings, load_spec
from orchestrator.spec.pin import check_local_files, pin_builds
from orchestrator.spec.plan import Plan
from orchestrator.spec.selectors import select
from orchestrator.store import experiments
from orchestrator.store.database import Store

# As a shell reports a command that Ctrl-C ended.
_INTERRUPTED = 130


def submit(path: Path, change: Callable[[Plan], Plan] = lambda plan: plan) -> tuple[Store, str]:
    """The store, and the new experiment's id. Whatever is wrong is found before it is stored."""
    display = LiveProgress()
    loaded, host = load_spec(path), load_host_settings()
    groups = require_device_groups(loaded.plan, discover(host.name).devices)
    devices = [device for group in groups for device in group]
    check_local_files(loaded, devices)
    for note in (*loaded.notes, *loaded.plan.idle_parts(devices)):
        display.note(note)
    for selector in loaded.plan.devices:
        if not select([selector], devices):
            display.note(f'No device here matches "{selector}"; running on the others.')
    store = Store.open()
    with display.shown():
        plan = change(pin_builds(loaded, devices, Progress(display.activity)))
    with store.write() as tx:
        return store, experiments.add(tx, plan, str(path.absolute()), loaded.document.text).id


def follow(store: Store, experiment_id: str, *, as_json: bool) -> None:
    try:
        _drive(store, experiment_id)
    except KeyboardInterrupt:
        Page(stderr=True).line(
            f"Interrupted. Finished trials are kept: `paddock resume {experiment_id}` goes on."
        )
        raise typer.Exit(_INTERRUPTED) from None
    with store.read() as tx:
        report = experiment_report(tx, experiments.get(tx, experiment_id))
    if as_json:
        print_json(report)
    else:
        Page(stderr=True).line()
        print_experiment(Page(), report)
    if report.state != "done":
        raise PaddockError(report.error or f"{experiment_id} was {report.state}.")


def _drive(store: Store, experiment_id: str) -> None:
    host = load_host_settings()
    display = LiveProgress()
    with display.shown(), take_seat(store, experiment_id, Progress(display.activity)):
        with store.read() as tx:
            experiment = experiments.get(tx, experiment_id)
            name, state = experiment.name, experiment.state
        if state not in experiments.UNFINISHED:
            return
        display.note(f"Running {name} as {experiment_id}.")
        display.activity(Activity(label="Starting the agent"))
        with embedded_agent(host, spool_folder(store)) as agent:
            Scheduler(store, agent, display).run(experiment_id)
