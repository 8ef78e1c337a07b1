"""What the commands that run something share: submit it, see it through, print its results."""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import typer

from agents.service.head import Head, Unreachable
from agents.service.membership import current_head
from agents.system.errors import PaddockError
from agents.system.progress import Activity, Progress
from orchestrator import api
from orchestrator.api import submission
from orchestrator.api.calls import head_is_up
from orchestrator.cli.options import print_json
from orchestrator.cluster.embedded import embedded_agent
from orchestrator.cluster.notifying import Notifier, load_recipients
from orchestrator.model.gate import Condition, conditions_in
from orchestrator.model.plan import Plan
from orchestrator.render.terminal.experiment import print_answer
from orchestrator.render.terminal.live import LiveProgress
from orchestrator.render.terminal.page import Page
from orchestrator.results.gate import fit_to_judge
from orchestrator.scheduler.leadership import spool_folder, take_leadership
from orchestrator.scheduler.loop import Scheduler
from orchestrator.spec.document import Options
from orchestrator.spec.load import load_host_settings
from orchestrator.store import experiments
from orchestrator.store.database import Store
from orchestrator.store.held_secrets import held_secrets

# As a shell reports a command that Ctrl-C ended.
_INTERRUPTED = 130
_CONDITION_HOLDS = 3
_ASK_HEAD_S = 2.0


def submit(
    path: Path, change: Callable[[Plan], Plan] = lambda plan: plan, options: Options | None = None
) -> str:
    if not head_is_up():
        load_recipients()  # A wrong URL is refused before anything is queued.
    display = LiveProgress()
    with display.shown():
        progress = Progress(display.activity)
        return submission.submit(
            path, change=change, note=display.note, progress=progress, options=options
        )


def run_spec(
    path: Path,
    *,
    as_json: bool,
    fail_on: Sequence[str] | None = None,
    options: Options | None = None,
    remarks: Sequence[str] = (),
) -> None:
    """The `remarks` wait until it is accepted, so that they don't bury an error."""
    conditions = conditions_in(fail_on)
    experiment_id = submit(path, lambda plan: fit_to_judge(plan, conditions), options)
    if remarks:
        Page(stderr=True).sentences(remarks)
    follow(experiment_id, as_json=as_json, fail_on=conditions)


def see_through(experiment_id: str) -> None:
    head = current_head()
    try:
        _watch(head, experiment_id) if head else _drive(experiment_id)
    except KeyboardInterrupt:
        words = f"Interrupted. Finished trials are kept: `paddock resume {experiment_id}` goes on."
        if head:
            words = (
                f"It goes on in the cluster. `paddock resume {experiment_id}` follows it again, "
                f"and `paddock cancel {experiment_id}` stops it."
            )
        Page(stderr=True).line(words)
        raise typer.Exit(_INTERRUPTED) from None


def follow(experiment_id: str, *, as_json: bool, fail_on: Sequence[Condition] = ()) -> None:
    see_through(experiment_id)
    report = api.get_experiment(experiment_id)
    if as_json:
        print_json(report)
    else:
        Page(stderr=True).line()
        print_answer(Page(), report)
    if report.state != "done":
        ending = f"{experiment_id} {'failed' if report.error else f'was {report.state}'}."
        # The answer has just said why.
        raise PaddockError(report.error if as_json and report.error else ending)
    if fail_on and (why := api.why_it_fails(experiment_id, fail_on)):
        # The line comes last in a log that holds both streams.
        sys.stdout.flush()
        Page(stderr=True).verbatim(why)
        raise typer.Exit(_CONDITION_HOLDS)


def _drive(experiment_id: str) -> None:
    api.refuse_beside_a_head()
    host, store = load_host_settings(), Store.open()
    display = LiveProgress(lambda: api.tried_before.on(store, experiment_id))
    notifier = Notifier(store, lambda warning: display.note(warning, "yellow"))
    with (
        # Last, so that the next run does not wait for a slow address.
        notifier.sending_after(),
        display.shown(),
        take_leadership(store, experiment_id, Progress(display.activity)) as leadership,
        notifier.collecting(),
    ):
        with store.read() as tx:
            experiment = experiments.get(tx, experiment_id)
            name, state = experiment.name, experiment.state
            display.secrets = held_secrets(tx)
        if state not in experiments.UNFINISHED:
            return
        display.note(f"Running {name} as {experiment_id}.")
        display.activity(Activity(label="Starting the agent"))
        with embedded_agent(host, spool_folder(store)) as agent:
            Scheduler(store, agent, display).run(experiment_id, leadership)


def _watch(head: Head, experiment_id: str) -> None:
    """Through the head, whose restarts it outlasts."""
    display = LiveProgress(lambda: api.tried_before.through(head, experiment_id))
    seen: set[str] = set()
    last_remark = None
    display.note(f"Following {experiment_id} in the cluster.")
    with display.shown():
        while True:
            try:
                now = api.progress_of.through(head, experiment_id, frozenset(seen))
                display.entered(now.entries)
            except Unreachable:
                remark: str | None = "Waiting: the head does not answer."
            else:
                for attempt in now.attempts:
                    seen.add(attempt.id)
                    display.finished(attempt)
                if now.state not in experiments.UNFINISHED:
                    return
                display.jobs(now.jobs)
                remark = now.waiting and f"Waiting: {now.waiting}."
            # A countdown in it is no news.
            gist = remark and "".join(c for c in remark if not c.isdigit())
            if remark and gist != last_remark:
                display.note(remark, "yellow")
            last_remark = gist
            if not head_is_up():
                raise PaddockError(
                    f"This machine has left the cluster. The head's store keeps {experiment_id}: "
                    f"`paddock resume {experiment_id}` there goes on, with or without `paddock up`."
                )
            time.sleep(_ASK_HEAD_S)
