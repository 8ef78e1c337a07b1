"""What users ask of the queue and its hosts: submit, resume, cancel, rerun, drain."""

from dataclasses import replace

from agents.protocol.devices import Device
from agents.system.errors import InputError
from orchestrator.decide.evidence import Extension
from orchestrator.decide.ladder import can_extend
from orchestrator.decide.reruns import with_opponents
from orchestrator.evidence.contest import evidence_of
from orchestrator.model.plan import Plan
from orchestrator.scheduler.fleet import answers_lately, read_fleet
from orchestrator.scheduler.leadership import current_leader
from orchestrator.scheduler.steps import order_rerun
from orchestrator.scheduler.waiting import why_absent
from orchestrator.store import (
    attempts,
    contests,
    devices,
    experiments,
    history,
    hosts,
    jobs,
    records,
)
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.tables import ExperimentRow, ExperimentState, now
from orchestrator.store.troubles import Conflict

MOST_ADDED_ROUNDS = 1000


def enqueue(tx: Transaction, plan: Plan, spec_path: str = "", spec_text: str = "") -> str:
    """The one way in for a spec's text, so its secrets end here."""
    from orchestrator.spec.spec_secrets import text_without_secrets  # Only now: it loads YAML.

    return experiments.add(tx, plan, spec_path, spec_text and text_without_secrets(spec_text)).id


def cards_of_cluster(tx: Transaction) -> list[Device]:
    """Of every host that is not drained, whether it is here just now or not."""
    fleet = read_fleet(tx, present=())
    return [card for card in fleet.cards.values() if card.host not in fleet.drained]


def why_no_card(tx: Transaction, selector: str) -> str:
    """Of a selector that matches none of those."""
    return why_absent(read_fleet(tx, present=hosts.everyone(tx)), selector)


def refuse_beside_a_head(tx: Transaction) -> None:
    """For a machine that shares a head's database. Its sources would not reach the hosts."""
    if (leader := current_leader(tx)) and leader.head_address:
        raise InputError(
            f"The head at {leader.head_address} runs this store's experiments. Go through it: set "
            f"PADDOCK_ADDRESS={leader.head_address} and PADDOCK_TOKEN_FILE."
        )


def resume(tx: Transaction, wanted: str | None, rounds: int | None = None) -> str:
    """By default the latest unfinished experiment, or with `rounds` the latest. Gives its id."""
    if rounds is not None:
        return _extend(tx, experiments.find(tx, wanted), rounds)
    unfinished = [] if wanted else experiments.unfinished_and_recent(tx, 0)
    unfinished = [row for row in unfinished if not row.plan.watch]
    row = unfinished[0] if unfinished else experiments.find(tx, wanted)
    if not wanted and row.state == "cancelled":
        raise InputError(f"Nothing is unfinished. `paddock resume {row.id}` undoes its cancel.")
    reopen(tx, row)
    return row.id


def cancel(tx: Transaction, wanted: str) -> str:
    row = experiments.find(tx, wanted)
    if not experiments.change_state(tx, row.id, experiments.UNFINISHED, "cancelled"):
        raise InputError(f"{row.id} is already {row.state}; nothing to cancel.")
    return row.id


def reopen(tx: Transaction, experiment: ExperimentRow) -> None:
    """Let a cancelled experiment go on, and a failed one try its builds and downloads again."""
    own = contests.of_experiment(tx, experiment.id)
    if experiment.state == "failed":
        if experiments.timeline(tx, experiment.id):
            raise InputError(
                f"{experiment.id} ran, and none of its trials counts, so there is nothing to go on "
                "from. `paddock show` says why; put that right and run its spec again."
            )
        for contest in own:
            contests.reopen(tx, contest, prepare_again=True)
    jobs.forgive(tx, [contest.id for contest in own])
    state: ExperimentState = "running" if own else "queued"
    experiments.change_state(tx, experiment.id, ["cancelled", "failed"], state)


def rerun(tx: Transaction, start_of_id: str) -> str:
    """Ask for an attempt again, beside its opponent. The answer is the experiment's id."""
    assignment = attempts.find(tx, start_of_id)
    if assignment is None:
        raise InputError(f'There is no attempt "{start_of_id}". `paddock logs` lists them.')
    past = history.load(tx, attempts.config_of(tx, assignment).contest_id)
    if past.run(assignment.id).ruling("lost"):
        raise InputError(f"{assignment.id} was cut off; another attempt already took its place.")
    if past.run(assignment.id).round.tasks:
        raise InputError(
            f"{assignment.id} checked output, and a check is taken once. Run the spec again."
        )
    if past.contest.heat == "too_hot":
        raise InputError(
            f"{assignment.id} ran before its experiment went on heat-soaked, so it counts nowhere."
        )
    if past.experiment.state in experiments.UNFINISHED:
        raise InputError(
            f"{past.experiment.id} has not finished. Wait for it, or `paddock resume` it first."
        )
    own = contests.of_experiment(tx, past.experiment.id)
    if past.experiment.state == "cancelled" or not all(contest.concluded_at for contest in own):
        how = "was cancelled" if past.experiment.state == "cancelled" else "failed half-way"
        raise InputError(
            f"{past.experiment.id} {how}, and a rerun would run all the rest of it too. "
            "`paddock resume` it first if you want that, or run its spec again."
        )
    _refuse_if_records_changed(tx, past)
    order_rerun(tx, past, with_opponents(evidence_of(past), assignment.id))
    contests.reopen(tx, past.contest, prepare_again=False)
    experiments.change_state(tx, past.experiment.id, ["done", "failed"], "running")
    return past.experiment.id


def _extend(tx: Transaction, row: ExperimentRow, rounds: int) -> str:
    """Give a finished experiment more rounds for what is undecided."""
    if not 1 <= rounds <= MOST_ADDED_ROUNDS:
        raise InputError(f"--rounds must be from 1 to {MOST_ADDED_ROUNDS}.")
    if row.plan.strategy != "grid" or row.plan.is_calibration:
        raise InputError(
            f"{row.id} is a search, a bisection or a calibration, and takes no more rounds. Run it "
            "again, or put the configs in doubt into a spec of their own."
        )
    if row.state != "done":
        raise InputError(
            f"{row.id} is {row.state}, and only an experiment that is done takes more rounds. "
            f"`paddock resume {row.id}`, without --rounds, goes on with it."
        )
    own = (c for c in contests.of_experiment(tx, row.id) if c.heat != "too_hot")
    pasts = [history.load(tx, contest.id) for contest in own]
    for past in pasts:
        _refuse_if_records_changed(tx, past)
    if not (pasts := [p for p in pasts if can_extend(evidence_of(p), row.plan.policy)]):
        raise InputError(
            f"Nothing in {row.id} is undecided that more rounds could settle. "
            f"`paddock show {row.id}` has its verdicts."
        )
    if not experiments.change_state(tx, row.id, ["done"], "running"):
        raise Conflict(f"{row.id} has just been resumed by somebody else.")
    for past in pasts:
        past.contest.extensions += (Extension(len(past.by_round), rounds),)
        contests.reopen(tx, past.contest, prepare_again=False)
    jobs.forgive(tx, [past.contest.id for past in pasts])
    return row.id


def _refuse_if_records_changed(tx: Transaction, past: History) -> None:
    concluded_at = past.contest.concluded_at
    if concluded_at and records.changed_since(tx, past.lanes, concluded_at):
        raise InputError(
            f"A record in a lane of {past.experiment.id} has been set or retracted since it ended, "
            "so its trials no longer say who should hold it. Run its spec again."
        )


def calibration_of(plan: Plan, rounds: int) -> Plan:
    """Each baseline against itself, with no record at stake."""
    baselines = [config for config in plan.configs if config.name == config.baseline]
    twins = [
        config.model_copy(update={"name": config.name + suffix})
        for config in baselines
        for suffix in ("", "#again")
    ]
    return plan.model_copy(
        update={
            "name": f"{plan.name}-calibration",
            "note": None,
            "configs": tuple(twins),
            "strategy": "grid",
            "search": None,
            "policy": replace(plan.policy, rounds=rounds, promote=False),
            "canary_repeats": 0,
            "is_calibration": True,
        }
    )


def drain(tx: Transaction, name: str) -> bool:
    """True while it still has a job."""
    known = hosts.everyone(tx)
    if name not in known:
        raise _unknown(f'host "{name}"', list(known))
    known[name].is_drained = True
    # With no scheduler to hear it, a host may well be working.
    may_be_here = answers_lately(known[name]) or current_leader(tx) is None
    return may_be_here and bool(jobs.live_on(tx, name))


def undrain(tx: Transaction, name: str) -> list[str]:
    """The cards that it concerns. A host's quarantines are lifted with it."""
    known = hosts.everyone(tx)
    cards = [card for card in devices.everything(tx) if name in (card.id, card.host)]
    if name in known:
        known[name].is_drained = False
    elif not cards:
        raise _unknown(f'host or card "{name}"', list(known))
    for card in cards:
        card.quarantined_until, card.quarantine_reason, card.pardoned_at = None, None, now()
    return [card.id for card in cards]


def _unknown(what: str, names: list[str]) -> InputError:
    known = f"The hosts are {', '.join(names)}." if names else "No host has joined yet."
    return InputError(f"There is no {what}. {known}")
