"""A bisection's conclusion."""

import math
from collections.abc import Iterator, Sequence

from agents.system.short_hash import short_hash
from orchestrator.model import figures
from orchestrator.model.metrics import METRICS
from orchestrator.results.bisection import Between, Bisection, Change
from orchestrator.results.measured import Measured
from orchestrator.results.result_words import unfinished_notice

_WHY_A_RANGE = {
    "broken": "Commits that do not build or run hide which one it is.",
    "spread": "No single commit there could be shown to cause it.",
}
# In logs. A rest under this share of the whole is as likely noise.
_WORTH_MENTIONING = 0.25
# The details have the rest.
_MOST_OTHERS = 2


def conclusion(cards: Sequence[tuple[Measured, Bisection]]) -> str:
    said = (f"On {card[1].device}: " * (len(cards) > 1) + _of_card(*card) for card in cards)
    return unfinished_notice(cards[0][0].past.experiment.state) + " ".join(said)


def _of_card(measured: Measured, found: Bisection) -> str:
    said = [_change(each, found) for each in found.changes]
    if said:
        said += _the_rest(found)
    elif found.outcome == "no_change":
        said += _no_change(measured, found)
    else:
        said += _no_answer(measured, found)
    if found.likely_range and any(each.why_a_range == "unfinished" for each in found.changes):
        said.append(f"It is probably in {dotted(found.likely_range)}, which is not proven.")
    if measured.evidence.out_of_budget and (found.likely_range or not found.outcome):
        said.append("The `budget` ran out.")
    return " ".join(said)


def _no_answer(measured: Measured, found: Bisection) -> Iterator[str]:
    if broken := _broken_ends(measured):
        yield f"{figures.listed(broken)} can't be measured, so there is nothing to bisect."
        return
    has_ended = measured.past.contest.concluded_at and not measured.evidence.out_of_budget
    if found.ends and (first := found.ends[0]).estimate:
        yield f"Nothing is proven between the two ends{_case(first, found)}: {_figures(first)}."
    elif found.ends or not has_ended:
        yield "The speeds of the two ends have not been compared."
    bisect = measured.plan.bisect
    if has_ended and bisect and bisect.only != "speed" and not found.output_is_alike:
        yield "Their outputs could not be compared. `paddock logs` says why."
    elif has_ended:
        yield "The trials were too noisy or too often disturbed. Try longer ones, on a quiet card."


def _case(each: Between, found: Bisection) -> str:
    """Only what tells it from the other cases."""
    config = each.config.rpartition("/")[0]
    whose = f" for {config}" * any(end.config.rpartition("/")[0] != config for end in found.ends)
    return whose + f" at {each.workload}" * any(end.workload != each.workload for end in found.ends)


def dotted(ends: tuple[str, str]) -> str:
    return f"{short_hash(ends[0])}..{short_hash(ends[1])}"


def _figures(each: Between) -> str:
    speeds = f"from {figures.number(each.before)} to {figures.number(each.after)}"
    facts, gain = METRICS[each.metric], figures.gain_with_interval(each.estimate)
    return f"{facts.in_words} goes {speeds}, {gain}" + " in speed" * facts.lower_is_better


def _change(change: Change, found: Bisection) -> str:
    who = f"Commit {short_hash(change.range[1])} ({' '.join((change.title or '').split())})"
    if not change.commit:
        who = f"Something in the {change.commits} commits of {dotted(change.range)}"
    at = _case(change, found)
    if change.kind == "output":
        what = f"changes the output{at} beyond rounding, with a KL of {change.kl:.2g}"
    else:
        what = (
            f"makes it {'slower' if (change.gain or 0) < 0 else 'faster'}{at}: {_figures(change)}"
        )
    return f"{who} {what}. {_WHY_A_RANGE.get(change.why_a_range or '', '')}".rstrip()


def _the_rest(found: Bisection) -> Iterator[str]:
    """The whole change, if what was found falls clearly short of it."""
    parts = [math.log1p(each.gain) for each in found.changes if each.gain is not None]
    if parts and (whole := found.ends[0].estimate):
        rest = 1 - math.fsum(parts) / math.log1p(whole.value)
        if len(parts) > 1 or abs(rest) > _WORTH_MENTIONING:
            yield f"From end to end, the change is {figures.gain_with_interval(whole)}."
    for first, later in found.undone:
        ends = [
            short_hash(each.range[1]) if each.commit else dotted(each.range)
            for each in (first, later)
        ]
        gain = figures.gain(first.gain)
        yield f"On the way, {ends[0]} changes it by {gain}, and {ends[1]} undoes that."
    slower = [each for each in found.ends[1:] if parts and (each.gain_high or 0) < 0]
    for other in slower[:_MOST_OTHERS]:
        yield (
            f"The bad end also looks slower{_case(other, found)}, by "
            f"{figures.gain_with_interval(other.estimate)}. That was not bisected."
        )


def _no_change(measured: Measured, found: Bisection) -> Iterator[str]:
    what = "drop" if measured.plan.bisect and measured.plan.bisect.drops_only else "change"
    yield f"No {what} is proven in {dotted((found.good, found.bad))}, so no commit is blamed."
    if found.ends and (worst := found.ends[0]).estimate:
        where = f"At worst, at {worst.workload}," if len(found.ends) > 1 else "From end to end,"
        yield f"{where} {_figures(worst)}."
    if found.output_is_alike:
        yield "The output is the same, within rounding."


def _broken_ends(measured: Measured) -> list[str]:
    failed = {
        r.config.name
        for r in measured.past.runs
        if r.attempt and r.attempt.outcome == "failed" and not r.tasks
    }
    sides = (
        row.origin.side
        for row in measured.past.configs
        if row.origin.side and (row.refusal or row.name in failed)
    )
    words = {"base": "the good end", "head": "the bad end"}
    named = [words[side] for side in dict.fromkeys(sides)]
    return [named[0].capitalize(), *named[1:]] if named else []
