"""The one table that answers an experiment's question, with the columns that bear on it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from textwrap import wrap

from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section
from orchestrator.render.cells import Cell
from orchestrator.render.studies.bisection import bisection_sections
from orchestrator.render.studies.cards import noise_sections
from orchestrator.render.studies.comparison import overview_sections
from orchestrator.render.studies.datasets import dataset_overview
from orchestrator.render.studies.depth import depth_overview
from orchestrator.render.studies.differences import canary_score
from orchestrator.render.studies.load import concurrency_sections
from orchestrator.render.studies.output import quality_sections
from orchestrator.render.studies.overview import MOST_ROWS, title_of, varying
from orchestrator.render.studies.recommendation import search_sections
from orchestrator.render.studies.verdicts import ACROSS_LANES, leaning_note, outcome_cell
from orchestrator.render.tables import Row, Table, table
from orchestrator.results.experiment import ExperimentReport
from orchestrator.results.result import Result
from orchestrator.results.studies.ladder import Rung
from orchestrator.results.winners import winner_of, winners_of

_HEADER_WIDTH = 14
_OF_A_LADDER = ("mean after\nTTFT t/s", "wall\nt/s", "canary")


def main_sections(report: ExperimentReport) -> list[Section]:
    """One section; for a study whose table has no room for a card's name, one for each card."""
    studies, results = report.studies, report.results
    if report.bisects:
        return bisection_sections(report.bisects)
    if all(result.value is None for result in results):
        return []
    if report.recommendations:
        return [
            s for each in report.recommendations for s in search_sections(each, results[0].metric)
        ]
    if studies.comparison and studies.comparison.overall.speed:
        return overview_sections(studies.comparison)
    winners = {winner.config for winner in winners_of(results)}
    priced = {price.config for price in studies.quality}
    return (
        _tables_alone(found for noise in report.noise for found in noise_sections(noise))
        or dataset_overview(studies.datasets)
        or depth_overview(studies.curves)
        or _tables_alone(concurrency_sections(studies.concurrency))
        or _tables_alone(quality_sections(studies.quality)[:1] if winners <= priced else ())
        or _verdicts(results, studies.ladder)
    )


def _tables_alone(sections: Iterable[Section]) -> list[Section]:
    return [
        replace(found, blocks=tuple(b for b in found.blocks if isinstance(b, Table))[:1])
        for found in sections
        if any(isinstance(block, Table) for block in found.blocks)
    ]


def _verdicts(results: Sequence[Result], ladder: Sequence[Rung]) -> list[Section]:
    places = list(grouped(results, lambda r: (r.device, r.workload)).values())
    if len(places) == 1:
        found = _in_one_place(results, {rung.config: rung for rung in ladder})
    else:
        found = _side_by_side(places) if len(places) == 2 else _leaders(places)
    kinds = zip(*((r.workload, r.model, r.device) for r in results), strict=True)
    return section(title_of(*kinds), found)


def _speed(result: Result) -> Cell:
    return cells.number(result.figure.value if result.figure else None)


def _price(result: Result) -> str | None:
    """What a config of another lane loses in quality."""
    quality = None if result.same_lane_as_baseline else result.quality
    return f"{quality.kl:.2g}" if quality and quality.positions else None


def _against(result: Result) -> tuple[str | None, Cell]:
    """Whom its verdict is against, if it has one, and its gain over that."""
    if result.opponent:
        return result.opponent, cells.gain(result.over_opponent)
    if not result.crosses_lanes:
        return None, cells.text("")
    return result.baseline, cells.gain(result.over_baseline).followed_by("*")


def _gains(results: Sequence[Result]) -> str:
    results = [result for result in results if not result.opponent or result.gain is not None]
    names = list(dict.fromkeys(filter(None, (_against(result)[0] for result in results))))
    across = any(not result.opponent and _against(result)[0] for result in results)
    over = names[0] if len(names) == 1 else "each lane's baseline or record"
    return f"Gains are paired with {over}.{f' {ACROSS_LANES}' * across}" if names else ""


def _best_of(results: Sequence[Result]) -> tuple[list[str], str | None]:
    """The configs that get a row, and a word on the rest."""
    names = list(dict.fromkeys(result.config for result in results))
    if len(names) <= MOST_ROWS:
        return names, None
    references = {result.opponent or result.baseline for result in results}

    def rank(result: Result) -> tuple[bool, bool, float]:
        gain = result.over_baseline or result.over_opponent
        return result.config not in references, result.value is None, -gain.value if gain else 0

    ranked = sorted(results, key=rank)
    kept = list(dict.fromkeys(result.config for result in ranked))[:MOST_ROWS]
    return [n for n in names if n in kept], f"These are the best {len(kept)} of {len(names)}."


def _in_one_place(results: Sequence[Result], rungs: dict[str, Rung]) -> Table | None:
    names, rest = _best_of(results)
    metric, gains = results[0].metric, _gains(results)

    def extras(result: Result) -> Row:
        if not rungs:
            shown = result.shown
            return [cells.number(shown.accepted_per_step), cells.share(shown.acceptance)]
        rung = rungs[result.config]
        return [
            cells.number(None if metric == "after_ttft_tps" else rung.after_ttft_tps),
            cells.number(None if metric == "wall_tps" else rung.wall_tps),
            canary_score(rung),
        ]

    return table(
        [
            "config",
            METRICS[metric].header,
            *(_OF_A_LADDER if rungs else ["accept\n/step", "accept\nrate"]),
            "memory",
            "KL",
            "gain\n(95% interval)",
            "verdict",
        ],
        [
            [
                result.config,
                _speed(result) if gains else cells.number(result.figure),
                *extras(result),
                cells.size(result.memory_bytes),
                _price(result),
                _against(result)[1],
                outcome_cell(result),
            ]
            for result in results
            if result.config in names
        ],
        left=(0, -1),
        ends_in_verdict=True,
        footnotes=[gains, leaning_note(results), rest, *_steps(rungs.values())],
    )


def _steps(rungs: Iterable[Rung]) -> list[str]:
    """What each step of a ladder changes in its record."""
    return [
        f"{rung.config} changes {'; '.join(each.words for each in rung.differences)}."
        for rung in rungs
        if rung.from_record and rung.differences
    ][:MOST_ROWS]


def _side_by_side(places: Sequence[Sequence[Result]]) -> Table | None:
    results = [result for place in places for result in place]
    names, rest = _best_of(results)
    devices, workloads = (
        varying(own) for own in zip(*((p[0].device, p[0].workload) for p in places), strict=True)
    )
    headers = ["config"]
    for place, *where in zip(places, devices, workloads, strict=True):
        lines = wrap(" ".join(where).strip(), _HEADER_WIDTH, break_long_words=False)
        headers += ["\n".join([*lines, METRICS[place[0].metric].label]), "gain", "verdict"]

    def row(config: str) -> Row:
        made: list[Cell | str] = [config]
        for place in places:
            if result := next((r for r in place if r.config == config), None):
                against, gain = _against(result)
                mark = "*" * bool(against and not result.opponent)
                gain = replace(gain, main=gain.main.removesuffix("*") + mark, interval="")
                made += [_speed(result), gain, outcome_cell(result)]
            else:
                made += [""] * 3
        return made

    return table(
        headers,
        map(row, names),
        left=(0, 3, 6),
        footnotes=[_gains(results), leaning_note(results), rest],
    )


def _leaders(places: Sequence[Sequence[Result]]) -> Table | None:
    def leader(place: Sequence[Result]) -> Result:
        sound = [r for r in place if r.value is not None and not r.alarm] or place
        hopeful = max(sound, key=lambda r: (r.gain is not None, r.gain or r.vs_baseline or 0))
        return winner_of(place) or hopeful

    leaders = list(map(leader, places[:MOST_ROWS]))
    labels = {METRICS[result.metric].label for result in leaders}
    rest = f"These are the first {MOST_ROWS} of {len(places)}." * (len(places) > MOST_ROWS)
    devices = varying([result.device for result in leaders])
    workloads = varying([result.workload for result in leaders])
    return table(
        [
            "card",
            "workload",
            "best challenger" if any(result.opponent for result in leaders) else "config",
            next(iter(labels)) if len(labels) == 1 else "figure",
            "of",
            "gain\n(95% interval)",
            "verdict",
        ],
        [
            [
                device,
                workload,
                result.config,
                _speed(result),
                METRICS[result.metric].label if len(labels) > 1 else "",
                _against(result)[1],
                outcome_cell(result),
            ]
            for device, workload, result in zip(devices, workloads, leaders, strict=True)
        ],
        left=(0, 1, 2, 4, -1),
        ends_in_verdict=True,
        footnotes=[_gains(leaders), leaning_note(leaders), rest],
    )
