"""Each point's figures and verdicts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from agents.protocol.config import Metric
from orchestrator.model import figures
from orchestrator.model.figures import Estimate
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.model.reasons import as_worded_now
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.cells import Cell, Tone
from orchestrator.render.charts.kinds import Chart, Level, chart, series
from orchestrator.render.tables import Table, table
from orchestrator.results.result import PresentVerdict, Result
from orchestrator.results.result_words import refusal_sentences
from orchestrator.results.studies.sweeps import Sweep

_TONES: dict[PresentVerdict, Tone] = {
    "record": "best",
    "faster": "good",
    "slower": "poor",
    "invalid": "bad",
    "retracted": "bad",
    "stale": "poor",
}
ACROSS_LANES = "* Across lanes: the ratio describes, and proves nothing."


def sweep_charts(sweeps: Sequence[Sweep]) -> Iterator[Chart | None]:
    """Of one point on one model of card."""
    for axis, own in grouped(sweeps, lambda sweep: sweep.axis).items():
        label = METRICS[own[0].metric].label
        levels = {s.baseline: s.baseline_value for s in own}
        yield chart(
            Chart(
                f"{label} against {axis}",
                axis,
                label,
                tuple(series(s.name, ((v.value, v.figure) for v in s.values)) for s in own),
                levels=tuple(Level(name, y) for name, y in levels.items() if name and y),
            )
        )
        yield chart(
            Chart(
                f"acceptance against {axis}",
                axis,
                "drafted tokens accepted",
                tuple(series(s.name, ((v.value, v.acceptance) for v in s.values)) for s in own),
                y_unit="share",
                title_names_y=False,
            )
        )


def verdict_cell(verdict: PresentVerdict) -> Cell:
    """A tie only rules out a gain. It may well be a loss that is too noisy to prove."""
    return cells.text("no gain" if verdict == "tie" else verdict, _TONES.get(verdict, "plain"))


def outcome_cell(result: Result) -> Cell:
    cell = verdict_cell(result.verdict)
    if result.same_command:
        cell = cells.text("same command")
    elif result.leaning:
        cell = cells.text(f"probably {result.leaning}")
    elif result.verdict == "record" and result.record_fate:
        cell = cells.text("former record")
    return cells.text(f"{cell.text}, ALARM", "bad") if result.alarm else cell


def leaning_note(results: Iterable[Result]) -> str | None:
    note = "“Probably” is still undecided: among several challengers and looks, it could be luck."
    return note if any(result.leaning for result in results) else None


def gain_cell(gain: Estimate | None, *, beyond_noise: bool) -> Cell:
    cell = cells.gain(gain)
    if gain is None:
        return cell
    if not beyond_noise:
        return Cell(gain, f"~ {cell.text}", tone="faint")
    return replace(cell, tone="good" if gain.value > 0 else "poor")


def verdict_sections(
    results: Sequence[Result],
    charts: Iterable[Chart | None],
    shown_elsewhere: Collection[Metric],
    follow_up: bool,
) -> list[Section]:
    """Of one point on one model of card. A follow-up is read against the record."""
    first = results[0]
    models = dict.fromkeys(result.model for result in results if result.model)
    others = [m for m in METRICS if m != first.metric and m not in shown_elsewhere]
    return section(
        " · ".join([first.workload, *models, first.device]),
        _figures(results, follow_up),
        sentences(reasons(results)),
        *charts,
        _other_figures([result for result in results if result.value is not None], others),
    )


def _figures(results: Sequence[Result], follow_up: bool) -> Table | None:
    name = METRICS[results[0].metric].label
    return table(
        [
            "config",
            f"{name}\n(95% interval)",
            "accept\n/step",
            "accept\nrate",
            "memory",
            "vs\nrecord" if follow_up else "vs\nbase",
            "verdict",
        ],
        [
            [
                result.config + ("†" if result.depends_on_history else ""),
                cells.number(result.figure),
                cells.number(result.shown.accepted_per_step),
                cells.share(result.shown.acceptance),
                cells.size(result.memory_bytes),
                cells.gain(result.gain) if follow_up else _against_baseline(result),
                outcome_cell(result),
            ]
            for result in results
        ],
        left=(0, -1),
        ends_in_verdict=True,
        footnotes=[
            None if follow_up else _other_base(results),
            ACROSS_LANES if any(r.crosses_lanes for r in results) and not follow_up else None,
            "† Depends on what the server had been asked before."
            if any(result.depends_on_history for result in results)
            else None,
        ],
    )


def _other_base(results: Sequence[Result]) -> str | None:
    """Where a config has two gains, one in the table and one in its verdict."""
    own = [r for r in results if r.opponent and r.baseline not in (None, r.opponent, r.config)]
    if not own:
        return None
    bases = figures.listed(list(dict.fromkeys(result.baseline or "" for result in own)))
    opponents = figures.listed(list(dict.fromkeys(result.opponent or "" for result in own)))
    return f"The table's gains are against {bases}. The verdicts below are against {opponents}."


def _other_figures(results: Sequence[Result], metrics: Sequence[Metric]) -> Table | None:
    return table(
        [
            "other figures",
            *(METRICS[metric].header for metric in metrics),
            "tokens\nper J",
            "copied",
        ],
        [
            [
                result.config,
                *(cells.number(result.shown.metrics.get(metric)) for metric in metrics),
                cells.number(result.shown.tokens_per_joule),
                cells.share(result.shown.copied_share),
            ]
            for result in results
        ],
    )


def reasons(results: Sequence[Result]) -> list[str]:
    """A refusal holds at every point, and so is left to `refusal_sections`."""
    configs: dict[str, dict[str, None]] = {}
    for result in (result for result in results if not result.refusal):
        configs.setdefault(_reason(result), {})[result.config] = None
    # A verdict names its config. A config that never entered a lane has none.
    verdicts = {_reason(result) for result in results if result.lane}
    return [
        reason if len(names) == 1 and reason in verdicts else f"{', '.join(names)}: {reason}"
        for reason, names in configs.items()
    ]


def _reason(result: Result) -> str:
    reason = as_worded_now(result.reason)
    if result.record_set_as in (None, result.config):
        return reason
    return f"{reason} Another experiment set that record, and named it {result.record_set_as}."


def refusal_sections(results: Sequence[Result]) -> list[Section]:
    several_cards = len({result.device for result in results}) > 1
    return section("Refused", sentences(refusal_sentences(results, name_card=several_cards)))


def _against_baseline(result: Result) -> Cell:
    if result.config == result.baseline:
        return cells.text("base")
    gain = result.over_baseline
    return cells.gain(gain.value if gain else None).followed_by("*" * result.crosses_lanes)
