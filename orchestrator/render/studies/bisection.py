"""The commits that a bisection tried."""

from collections.abc import Sequence
from textwrap import shorten

from agents.system.short_hash import short_hash
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.cells import Tone
from orchestrator.render.tables import table
from orchestrator.results.bisection import Bisection, Step

_TITLE_LETTERS = 52
_TONES: dict[str, Tone] = {"good": "good", "bad": "poor", "broken": "faint"}


def bisection_sections(every: Sequence[Bisection]) -> list[Section]:
    """For each model of card, the commits that were tried, or else the two ends."""
    return [each for found in every for each in _steps(found, in_full=False) or _ends(found)]


def bisection_details(every: Sequence[Bisection]) -> list[Section]:
    return [each for found in every for each in (*_ends(found), *_steps(found, in_full=True))]


def _ends(found: Bisection) -> list[Section]:
    rows = table(
        ["config", "workload", "figure", "good end", "bad end", "pairs", "gain\n(95% interval)"],
        [
            [
                each.config.removesuffix("head").removesuffix("/") or None,
                each.workload,
                METRICS[each.metric].label,
                cells.number(each.before),
                cells.number(each.after),
                cells.fixed(len(each.attempts)),
                cells.gain(each.estimate),
            ]
            for each in found.ends
            if each.estimate
        ],
        left=(0, 1, 2),
    )
    return section(f"The two ends · {found.device}", rows)


def _steps(found: Bisection, *, in_full: bool) -> list[Section]:
    if not found.changes:
        return []
    culprits = {change.commit for change in found.changes if change.kind == found.kind}

    def outcome(step: Step) -> cells.Cell:
        if step.commit in culprits:
            return cells.text("culprit", "bad")
        return cells.text(step.like, _TONES.get(step.like, "plain"))

    rows = table(
        ["commit", "title", METRICS[found.changes[0].metric].header, "trials", "KL", "like"],
        [
            [
                short_hash(step.commit),
                step.title if in_full else shorten(step.title, _TITLE_LETTERS, placeholder="…"),
                cells.number(step.value if in_full else None),
                cells.fixed(step.trials or None),
                cells.fixed(step.kl if found.kind == "output" or in_full else None, 4),
                outcome(step),
            ]
            for step in found.steps
            # The others were built for the search of the output.
            if in_full or found.kind == "output" or step.trials or step.like == "broken"
        ],
        left=(0, 1, -1),
        ends_in_verdict=True,
        footnotes=[
            "A speed here is the mean of a commit's own trials. Commits ran at different times, so "
            "only the pairs that confirmed a culprit can be compared."
            if in_full and found.kind == "speed"
            else None
        ],
    )
    reasons = (f"{short_hash(step.commit)}: {step.reason}" for step in found.steps if step.reason)
    title = f"Commits tried · {found.changes[0].workload} · {found.device}"
    return section(title, rows, sentences(reasons if in_full else ()))
