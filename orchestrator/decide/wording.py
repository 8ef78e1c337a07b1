"""Every sentence that a decision is explained in."""

import math
from collections.abc import Sequence
from statistics import median

from orchestrator.decide.intervals import Mean
from orchestrator.decide.ledger import Cell, Reading
from orchestrator.decide.steps import UNCHECKED, Output, Verdict
from orchestrator.model.metrics import METRICS

BY_HAND = "Rerun by hand."
NO_INTERVAL = "One pair gives no interval: it takes at least 1 more round."
HISTORY_DEPENDENT = "Its speed depends on earlier requests, so it can't hold a record."

_CLAIMS: dict[Verdict, str] = {
    "record": "takes the record from",
    "faster": "is faster than",
    "tie": "shows no gain over",
    "slower": "is slower than",
    "undecided": "is undecided against",
}


def percent(fraction: float, margin: float = 0.0) -> str:
    # A second decimal, where one would round a bound onto the line that the verdict turns on.
    close = min(abs(fraction), abs(fraction - margin)) < 0.0005
    return f"{fraction:+.{2 if close else 1}%}".replace("-", "−")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _clause(text: str | None) -> str:
    return f": {text.strip().rstrip('.')}" if text else ""


def gain(mean: Mean, margin: float, *, fixed_prompts: bool = False) -> str:
    estimate, detail = mean.as_gain(), _count(mean.count, "pair")
    if estimate.low is not None and estimate.high is not None:
        ends = f"{percent(estimate.low, margin)} to {percent(estimate.high, margin)}"
        # As in the tables. Two noisy pairs can put an end at +1,000,000%.
        detail = f"{'very wide' if 1 + estimate.high > 10 * (1 + estimate.low) else ends}, {detail}"
    scope = " on these prompts" if fixed_prompts else ""
    return f"{percent(estimate.value, margin)} ({detail}){scope}"


# Why a config is out. Each follows its name.


def refused(reason: str) -> str:
    return f"could not run{_clause(reason)}"


def failed(round_number: int, reason: str | None) -> str:
    when = (
        f" in round {round_number + 1}, so its earlier trials don't count" if round_number else ""
    )
    return f"failed{when}{_clause(reason)}"


def invalid_samples(reason: str) -> str:
    return f"gave no valid measurement{_clause(reason)}"


def nothing_counted(reason: str | None) -> str:
    return f"had no attempt that counts{_clause(reason)}"


def out(config: str, why: str, *, holds: bool) -> str:
    keeps = " It keeps the record for now." if holds else ""
    return f"{config} {why}{'' if why.endswith('?') else '.'}{keeps}"


# A config's output.


def alarm(what: str, *, holds: bool) -> str:
    if holds:
        return f"Correctness alarm: it {what}. `paddock retract` withdraws its record."
    return f"Correctness alarm: it {what}, so it can't hold a record."


def output(checked: Output | None) -> str:
    """Of a record."""
    if checked is None:
        return UNCHECKED
    found = checked.quality
    if found and checked.state == "passed":
        return f"Its output is within rounding of that of {found.reference} (KL {found.kl:.4f})."
    price = f" Its KL from {found.reference}, in another lane, is {found.kl:.4f}." if found else ""
    return (
        f"As the lane's first holder it is the reference, so its output is taken on trust.{price}"
    )


def unverifiable(obstacle: str) -> str:
    return f"Its output can't be checked, so it can't take the lane{_clause(obstacle)}."


# Verdicts.


def verdict(config: str, word: Verdict, opponent: str, evidence: str) -> str:
    return f"{config} {_CLAIMS[word]} {opponent}: {evidence}."


def holds(config: str, *, kept: bool, alone: bool) -> str:
    why = "it has no valid challenger" if alone else "no challenger is confirmed to beat it"
    return f"{config} {'holds the record' if kept else 'takes the empty lane'}: {why}."


def reference(
    config: str, *, beaten_by: str | None, history_dependent: bool, alone: bool = False
) -> str:
    if beaten_by:
        return f"{config} was the config to beat, and {beaten_by} beat it."
    barred = f" {HISTORY_DEPENDENT}" if history_dependent else ""
    if alone:
        return f"{config} has no valid challenger in its lane.{barred}"
    return f"{config} is the config that the others are compared with.{barred}"


def undefended(config: str, holder: str, why: str | None) -> str:
    return (
        f"{config} is undecided, because the record holder {holder} {why or 'was not run'}. "
        "That may pass, so it keeps its record: put it right and run the spec again, or withdraw "
        "the record with `paddock retract`."
    )


def unpaired(config: str, opponent: str) -> str:
    return f"{config} is undecided: it has not run beside {opponent}. It takes at least 2 rounds."


def never_ran(config: str) -> str:
    return f"{config} is undecided: the budget ran out before it ran. It takes at least 2 rounds."


def unmeasured(config: str, *, final: bool) -> str:
    if final:
        return f"{config} had no trial that counts when the experiment ended."
    return f"{config} has no trial that counts yet."


def margin_ruled_out(margin: float) -> str:
    return f"A gain of {margin * 100:g}% or more is ruled out."


def could_be_luck(*, ahead: bool, fresh: bool) -> str:
    why = "a record needs stronger proof" if fresh and ahead else "that could still be luck"
    return f"It looks {'faster' if ahead else 'slower'}, but {why}."


def to_settle(rounds: int | None) -> str:
    if rounds is None:
        return "At this noise, hundreds more rounds would not settle it."
    return f"About {_count(rounds, 'more round')} should settle it."


def failed_later(reason: str | None) -> str:
    return f"It failed in the added rounds{_clause(reason)}".rstrip(".") + "."


def twin(opponent: str) -> str:
    return f"It has the same settings as {opponent}, so any difference is noise."


def not_promoted(promote: bool, chosen: str | None, holder: str | None, under: float | None) -> str:
    if not promote:
        return "Promotion is off."
    if chosen:
        return f"{chosen} won the race{' and the record' if chosen == holder else ''}."
    if under is not None:
        return f"That is under the margin of {under * 100:g}%."
    return "It has not passed a confirmation, which a record needs."


def tie_broken(fastest: str, ours: float, theirs: float) -> str:
    return f"It raced level with {fastest} and accepts more: {ours:.1%} against {theirs:.1%}."


# Remarks.


def side_gain(name: str, mean: Mean, margin: float) -> str:
    return f"It does gain in {name}: {gain(mean, margin)}."


def unstable(dips: int, trials: int, other_dips: int, other_trials: int) -> str:
    return (
        f"It is unstable: {dips} of its {trials} trials dipped, "
        f"against {other_dips} of the others' {other_trials}."
    )


def drift(slide: float, *, within_rounds: bool) -> str:
    span = "a round's first trial to its last" if within_rounds else "the first round to the last"
    return (
        f"The device drifted: the same settings changed by {percent(slide)} from {span}. "
        "Trust the paired gains, not the figures."
    )


def stand_in(baseline: str, config: str) -> str:
    return f"The baseline {baseline} is out, so {config}, the first valid config, stands in for it."


# Reruns.


def _where(cell: Cell) -> str:
    depth = f" at depth {cell.lane.depth}" if cell.lane.depth else ""
    return f"{cell.config}{depth}"


def _value(cell: Cell, reading: Reading) -> str:
    return f"{reading.measurement.value:.1f} {METRICS[cell.lane.metric].unit}"


def _fall(cell: Cell, reading: Reading, beside: Sequence[Reading], on_curve: bool) -> str:
    values = [other.measurement.value for other in beside]
    if on_curve:
        others = f"{values[0]:.1f} and {values[1]:.1f} beside it"
    else:
        others = f"{median(values):.1f} in its other {'round' if len(values) == 1 else 'rounds'}"
    return f"{_value(cell, reading)} against {others}{_hidden_fall(reading, beside, on_curve)}"


def _hidden_fall(reading: Reading, beside: Sequence[Reading], on_curve: bool) -> str:
    """Lucky drafts can hide the fall in step rate that made it a dip."""
    in_steps = median(other.pace for other in beside) - reading.pace
    scores = [other.score for other in beside]
    if (min(scores) if on_curve else median(scores)) - reading.score >= in_steps / 2:
        return ""
    return f", with {-math.expm1(-in_steps):.0%} fewer steps a second"


def rerun_rejected(config: str, reason: str | None) -> str:
    return f"A guard rejected {config}{_clause(reason)}."


def rerun_dip(cell: Cell, reading: Reading, beside: Sequence[Reading], on_curve: bool) -> str:
    again = "" if reading is cell.counted else " again"
    return f"{_where(cell)} dipped{again}: {_fall(cell, reading, beside, on_curve)}."


def dip_superseded(
    cell: Cell, reading: Reading, beside: Sequence[Reading], on_curve: bool, kept: Reading
) -> str:
    fall = _fall(cell, reading, beside, on_curve)
    return f"Reran {_where(cell)}: {fall}. The rerun gave {kept.measurement.value:.1f}."


def moved_with_opponent(cell: Cell, reading: Reading, kept: Reading) -> str:
    return (
        f"Reran {_where(cell)} beside its opponent, and the new pair counts: "
        f"{_value(cell, kept)} in place of {reading.measurement.value:.1f}."
    )


def spare(cell: Cell, reading: Reading, kept: Reading, *, came_back: bool) -> str:
    why = "The dip came back, so" if came_back else "A trial counts once, so"
    return (
        f"The rerun of {_where(cell)} gave {_value(cell, reading)}. "
        f"{why} the earlier {kept.measurement.value:.1f} stands."
    )
