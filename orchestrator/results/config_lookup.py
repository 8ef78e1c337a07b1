"""Finding one config as it ran, by any name that a user has for it."""

from contextlib import suppress
from dataclasses import dataclass, replace

from agents.protocol.selectors import matches
from agents.system.errors import InputError
from orchestrator.results.filters import mentions
from orchestrator.results.lookup import Unknown, ambiguity, find_record
from orchestrator.store import contests, experiments
from orchestrator.store.database import Transaction
from orchestrator.store.records import Holding
from orchestrator.store.tables import ConfigRow, ContestRow, ExperimentRow


@dataclass(frozen=True)
class Found:
    config: ConfigRow
    contest: ContestRow
    holding: Holding | None = None
    attempt_id: str | None = None

    @property
    def name(self) -> str:
        if self.holding:
            return self.holding.record.id
        return self.attempt_id or f"{self.contest.experiment_id}:{self.config.name}"


def find_pair(tx: Transaction, a: str, b: str, device: str | None) -> tuple[Found, Found]:
    """A config that ran on several models of card is taken on `device`, or on the other's card."""
    first, second = _on_each_card(tx, a, device), _on_each_card(tx, b, device)
    return _one(a, first, second), _one(b, second, first)


def _one(wanted: str, own: list[Found], others: list[Found]) -> Found:
    cards = {other.contest.device.model for other in others}
    own = [found for found in own if found.contest.device.model in cards] or own
    if len(own) > 1:
        listed = [f"{found.contest.device.model} ({found.contest.device.id})" for found in own]
        raise ambiguity(wanted, "cards", listed, "Choose one with --device:")
    return own[0]


def _on_each_card(tx: Transaction, wanted: str, device: str | None) -> list[Found]:
    found = _candidates(tx, wanted)
    if len(named := {one.name: one for one in found}) > 1:
        listed = [n if ":" in n else f"{n}  {one.config.name}" for n, one in named.items()]
        raise ambiguity(wanted, "configs", listed, "Give one of these:")
    if device is None or found[0].holding or found[0].attempt_id:
        return found
    cards = [one.contest.device for one in found]
    fitting = [matches(device, card) or mentions(card.model, device) for card in cards]
    if not any(fitting):
        names = ", ".join(card.model for card in cards)
        raise InputError(f'"{wanted}" did not run on "{device}". It ran on {names}.')
    return [one for one, fits in zip(found, fitting, strict=True) if fits]


def _candidates(tx: Transaction, wanted: str) -> list[Found]:
    latest = _configs_of(tx, experiments.find(tx, None))
    if exact := [one for one in latest if one.config.name == wanted]:
        return exact
    experiment, colon, name = wanted.partition(":")
    if colon and experiment != "record":
        return _in_experiment(tx, experiment, name)
    found = _with_part(latest, wanted)
    for attempt_id, config in contests.configs_of_attempts(tx, wanted):
        found.append(Found(config, contests.get(tx, config.contest_id), attempt_id=attempt_id))
    with suppress(Unknown):
        holding = find_record(tx, wanted)
        held = Found(holding.config, contests.get(tx, holding.config.contest_id))
        found.append(replace(held, holding=holding))
    if not found:
        raise InputError(
            f'No config, record, lane or attempt fits "{wanted}". The latest experiment has '
            f"{_names(latest)}; write EXPERIMENT:CONFIG for another's."
        )
    return found


def _in_experiment(tx: Transaction, experiment: str, name: str) -> list[Found]:
    row = experiments.find(tx, experiment or None)
    own = _configs_of(tx, row)
    if found := [one for one in own if one.config.name == name] or _with_part(own, name):
        return found
    raise InputError(f'Experiment {row.id} has no config "{name}". It has {_names(own)}.')


def _configs_of(tx: Transaction, experiment: ExperimentRow) -> list[Found]:
    return [
        Found(config, contest)
        for contest in contests.of_experiment(tx, experiment.id)
        if contest.heat != "too_hot"
        for config in contests.configs_of(tx, contest.id)
    ]


def _with_part(found: list[Found], wanted: str) -> list[Found]:
    """A swept config goes by the end of its name too: "n-max=2" for "dflash/spec-draft-n-max=2"."""
    return [
        one
        for one in found
        if wanted in one.config.name.split("/")
        or ("=" in wanted and mentions(one.config.name, wanted))
    ]


def _names(found: list[Found]) -> str:
    names = list(dict.fromkeys(one.config.name for one in found))
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return ", ".join(names[:10]) + more if names else "none, since it has not started"
