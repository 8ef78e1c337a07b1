"""A bisection's conclusion, and the figures and commands that a maintainer asks for."""

import math
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from agents.protocol.config import Point
from agents.system.secrecy import Secrets
from orchestrator.decide.strategies.bisect import DIGITS
from orchestrator.model import figures
from orchestrator.model.metrics import METRICS
from orchestrator.results.advice import Advice
from orchestrator.results.bisection import Between, Bisection, Change
from orchestrator.results.measured import Measured
from orchestrator.results.serving import as_measured

_WHY_A_RANGE = {
    "broken": "Commits that do not build or run hide which one it is.",
    "spread": "No single commit there could be shown to cause it.",
}
# In logs. A rest under this share of the whole is as likely noise.
_WORTH_MENTIONING = 0.25


def conclusion(cards: Sequence[tuple[Measured, Bisection]]) -> str:
    said = (f"On {card[1].device}: " * (len(cards) > 1) + _of_card(*card) for card in cards)
    return "So far: " * (cards[0][0].past.experiment.state != "done") + " ".join(said)


def _of_card(measured: Measured, found: Bisection) -> str:
    name_case = len({(each.config, each.workload) for each in found.ends}) > 1
    said = [_change(each, name_case) for each in found.changes]
    if said:
        said += _the_rest(found)
    elif found.outcome == "no_change":
        said += _no_change(measured, found)
    elif broken := _broken_ends(measured):
        said.append(f"{figures.listed(broken)} can't be measured, so there is nothing to bisect.")
    elif found.ends and found.ends[0].estimate:
        said.append(f"No change is proven between the two ends yet: {_figures(found.ends[0])}.")
    else:
        said.append("The two ends have not been compared yet.")
    if found.likely_range and any(each.why_a_range == "unfinished" for each in found.changes):
        said.append(f"It is probably in {dotted(found.likely_range)}, which is not proven.")
    if measured.evidence.out_of_budget and (found.likely_range or not found.outcome):
        said.append("The `budget` ran out.")
    return " ".join(said)


def dotted(ends: tuple[str, str]) -> str:
    return f"{ends[0][:DIGITS]}..{ends[1][:DIGITS]}"


def _figures(each: Between) -> str:
    speeds = f"from {figures.number(each.before)} to {figures.number(each.after)}"
    facts, gain = METRICS[each.metric], figures.gain_with_interval(each.estimate)
    return f"{facts.in_words} goes {speeds}, {gain}" + " in speed" * facts.lower_is_better


def _change(change: Change, name_case: bool) -> str:
    who = f"Commit {change.range[1][:DIGITS]} ({' '.join((change.title or '').split())})"
    if not change.commit:
        who = f"Something in the {change.commits} commits of {dotted(change.range)}"
    at = f" at {change.workload}" * name_case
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
        if len(parts) > 1 or rest > _WORTH_MENTIONING:
            yield f"From end to end, the change is {figures.gain_with_interval(whole)}."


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
        r.config.name for r in measured.past.runs if r.attempt and r.attempt.outcome == "failed"
    }
    sides = (
        row.origin.side
        for row in measured.past.configs
        if row.origin.side and (row.refusal or row.name in failed)
    )
    words = {"base": "the good end", "head": "the bad end"}
    named = [words[side] for side in dict.fromkeys(sides)]
    return [named[0].capitalize(), *named[1:]] if named else []


def for_a_maintainer(measured: Measured, found: Bisection) -> Iterator[Advice]:
    """Figures and commands only: llama.cpp's maintainers refuse generated prose."""
    if not found.outcome or not found.changes:
        return
    change = found.changes[0]
    row, point = measured.past.config(change.config), measured.plan.point(change.workload)
    runs = [run for run in measured.past.runs if run.config is row and run.attempt]
    run = next((r for r in runs if r.id in change.attempts), runs[-1])
    assert run.attempt and row.prepared
    setting, build, model = run.attempt.setting, row.prepared.build, row.prepared.model
    card = setting.devices[0]
    hardware = (card.model, card.arch, card.driver and f"driver {card.driver}", card.host_cpu)
    facts = [
        *(line for each in found.changes for line in _evidence(each)),
        f"hardware: {', '.join(filter(None, hardware))}; {build.backend}, {build.toolchain}",
        f"model: {model.label}; requests: {_requests(point)}",
    ]
    from agents.builds.recipes import RECIPES  # Slow to import.

    options = {**RECIPES[build.backend].options(build.arch), **row.config.build.cmake}
    samples = run.samples.get(point.name)
    command = setting.command_of(samples[0].server_start if samples else None)
    server = as_measured(row.config, build, command or ["llama-server"], setting.env)
    files = {each.path for each in (model, row.prepared.draft) if each}
    server = replace(
        server,
        program=f"build/bin/{PurePath(server.program).name}",
        arguments=tuple(
            PurePath(word).name if word in files else word for word in server.arguments
        ),
        env={name: value for name, value in server.env.items() if name != "LD_LIBRARY_PATH"},
    )
    lines = [
        # On one line each, so that no part of a title becomes a command.
        *("# " + " ".join(fact.split()) for fact in facts),
        f"git checkout {change.range[1]}",
        *(shlex.join(["git", "apply", patch.name]) for patch in row.config.build.patches),
        shlex.join(["cmake", "-B", "build", *(f"-D{n}={v}" for n, v in options.items())]),
        f'cmake --build build --target {PurePath(server.program).name} -j "$(nproc)"',
        server.line,
    ]
    advice = Advice(text="The figures and commands for a bug report:", command="\n".join(lines))
    yield Secrets(row.config).hidden(advice)


def _evidence(change: Change) -> Iterator[str]:
    first = f"first {'faster' if (change.gain or 0) > 0 else 'bad'} commit"
    if change.commit:
        yield f"{first}: {change.commit} {change.title}"
    else:
        yield f"{first}: one of the {change.commits} in {dotted(change.range)}"
    before, after = (commit[:DIGITS] for commit in change.range)
    if change.kind == "output":
        yield f"mean KL of {after}'s greedy output from {before}'s: {change.kl:.3g}"
        return
    speeds = (
        f"{figures.number(change.before)} at {before}, {figures.number(change.after)} at {after}"
    )
    proof = f"95% interval, {len(change.attempts)} pairs"
    gain = figures.gain_with_interval(change.estimate)
    yield f"{METRICS[change.metric].in_words}: {speeds}; {gain}, {proof}"


def _requests(point: Point) -> str:
    parts = (
        point.prompt_tokens and f"{point.prompt_tokens} prompt tokens",
        f"{point.tokens} tokens generated",
        point.depth and f"depth {point.depth}",
        not point.llama_bench and f"temperature {point.temperature:g}",
        point.concurrency > 1 and f"{point.concurrency} at once",
    )
    return ", ".join(part for part in parts if isinstance(part, str))
