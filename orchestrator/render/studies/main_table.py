"""The one table that answers an experiment's question, with the columns that bear on it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import fmean
from textwrap import wrap

from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section
from orchestrator.render.cells import Cell
from orchestrator.render.studies.bisection import bisection_sections
from orchestrator.render.studies.cards import noise_sections
from orchestrator.render.studies.comparison import overview_sections
from orchestrator.render.studies.load import concurrency_sections
from orchestrator.render.studies.output import quality_sections
from orchestrator.render.studies.recommendation import search_sections
from orchestrator.render.studies.verdicts import ACROSS_LANES, leaning_note, outcome_cell
from orchestrator.render.tables import Row, Table, table
from orchestrator.results.experiment import ExperimentReport
from orchestrator.results.result import Result
from orchestrator.results.short_names import shared_parts, short_names
from orchestrator.results.studies.conclusion import contested_lanes, winner_of
from orchestrator.results.studies.datasets import DatasetResult
from orchestrator.results.studies.depth import Curve
from orchestrator.results.studies.ladder import Rung

# A longer table keeps its best rows, and a wider one its best columns.
_MOST_ROWS, _MOST_CURVES = 14, 4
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
    winners = {winner.config for lane in contested_lanes(results) if (winner := winner_of(lane))}
    priced = {price.config for price in studies.quality}
    return (
        _tables_alone(found for noise in report.noise for found in noise_sections(noise))
        or _datasets(studies.datasets)
        or _depth(studies.curves)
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


def _title(*kinds: Iterable[str | None]) -> str:
    """What all the rows have in common."""
    distinct = [set(filter(None, names)) for names in kinds]
    return " · ".join(names.pop() for names in distinct if len(names) == 1) or "Results"


def _varying(names: Sequence[str]) -> Sequence[str]:
    """Blank where they are all the same, so that the column is left out."""
    return names if len(set(names)) > 1 else [""] * len(names)


def _verdicts(results: Sequence[Result], ladder: Sequence[Rung]) -> list[Section]:
    places = list(grouped(results, lambda r: (r.device, r.workload)).values())
    if len(places) == 1:
        found = _in_one_place(results, {rung.config: rung for rung in ladder})
    else:
        found = _side_by_side(places) if len(places) == 2 else _leaders(places)
    kinds = zip(*((r.workload, r.model, r.device) for r in results), strict=True)
    return section(_title(*kinds), found)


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
    if result.vs_baseline is None or result.same_lane_as_baseline:
        return None, cells.text("")
    return result.baseline, cells.gain(result.over_baseline).followed_by("*")


def _gains(results: Sequence[Result]) -> str:
    names = list(dict.fromkeys(filter(None, (_against(result)[0] for result in results))))
    across = any(not result.opponent and _against(result)[0] for result in results)
    over = names[0] if len(names) == 1 else "each lane's baseline or record"
    return f"Gains are paired with {over}.{f' {ACROSS_LANES}' * across}" if names else ""


def _best_of(results: Sequence[Result]) -> tuple[list[str], str | None]:
    """The configs that get a row, and a word on the rest."""
    names = list(dict.fromkeys(result.config for result in results))
    if len(names) <= _MOST_ROWS:
        return names, None
    references = {result.opponent or result.baseline for result in results}

    def rank(result: Result) -> tuple[bool, bool, float]:
        gain = result.over_baseline or result.over_opponent
        return result.config not in references, result.value is None, -gain.value if gain else 0

    ranked = sorted(results, key=rank)
    kept = list(dict.fromkeys(result.config for result in ranked))[:_MOST_ROWS]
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
            f"{rung.canary_passed}/{rung.canary_total}" if rung.canary_total else None,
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
    ][:_MOST_ROWS]


def _side_by_side(places: Sequence[Sequence[Result]]) -> Table | None:
    results = [result for place in places for result in place]
    names, rest = _best_of(results)
    devices, workloads = (
        _varying(own) for own in zip(*((p[0].device, p[0].workload) for p in places), strict=True)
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

    leaders = list(map(leader, places[:_MOST_ROWS]))
    labels = {METRICS[result.metric].label for result in leaders}
    rest = f"These are the first {_MOST_ROWS} of {len(places)}." * (len(places) > _MOST_ROWS)
    devices = _varying([result.device for result in leaders])
    workloads = _varying([result.workload for result in leaders])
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


def _datasets(every: Sequence[DatasetResult]) -> list[Section]:
    """A sweep on one set of prompts that are not scored is a sweep like any other."""
    rows = [row for row in every if row.speedup]
    if len({row.workload for row in rows}) < 2 and all(row.accuracy is None for row in rows):
        return []
    rest = None
    if len(rows) > _MOST_ROWS:
        sets = grouped(rows, lambda row: (row.device, row.workload)).values()
        rows = [max(own, key=lambda row: row.speedup.value if row.speedup else 0) for own in sets]
        rest = "Each row is the fastest challenger on its set."
    devices, configs = ([getattr(row, key) for row in rows] for key in ("device", "config"))
    label = "/".join(dict.fromkeys(METRICS[row.metric].label for row in rows))
    notes = f"The base is {' or '.join(dict.fromkeys(row.baseline or '' for row in rows))}."
    if any(row.controls for row in rows):
        notes += " Accuracy is the control's → the config's."
    headers = ["card", "set", "config", "n", "base", label.replace(" ", "\n", 1)]
    found = table(
        [*headers, "speedup\n(95% interval)", "accuracy"],
        [
            [
                device,
                row.workload,
                config,
                cells.fixed(row.problems),
                cells.number(row.baseline_value),
                cells.number(row.value),
                cells.ratio(row.speedup).followed_by("*" * (not row.same_lane_as_baseline)),
                _accuracy(row),
            ]
            for device, config, row in zip(_varying(devices), _varying(configs), rows, strict=True)
        ],
        left=(0, 1, 2),
        footnotes=[
            notes,
            rest,
            None if all(r.same_lane_as_baseline for r in rows) else ACROSS_LANES,
        ],
    )
    return section(_title(["Datasets"], configs, devices), found)


def _accuracy(row: DatasetResult) -> Cell:
    if row.accuracy is None:
        return cells.text(None)
    shares = [*(control.accuracy for control in row.controls[:1]), row.accuracy]
    return Cell(row.accuracy, " → ".join(cells.fixed(share, 2).text for share in shares))


def _bench(curves: Sequence[Curve]) -> list[str]:
    """llama-bench's tests at a single depth, which every report on a new model begins with."""
    flat = [c for c in curves if c.llama_bench and len(c.points) == 1]
    devices = _varying([curve.device for curve in flat])
    short = short_names({curve.config: curve.model for curve in flat})
    by_config = grouped(zip(flat, devices, strict=True), lambda p: (short[p[0].config], p[1]))
    return [
        f"llama-bench, {' on '.join(filter(None, who))}: "
        + ", ".join(f"{c.name} {figures.estimate(c.points[0].figure)} t/s" for c, _ in own)
        + "."
        for who, own in by_config.items()
    ][:_MOST_CURVES]


def _fastest(curves: Sequence[Curve]) -> list[Curve]:
    """Of each card and workload: the base, the best, the next best, as far as there is room."""

    def score(curve: Curve) -> tuple[bool, float]:
        scores = (METRICS[curve.metric].score(p.figure.value) for p in curve.points if p.figure)
        return curve.against is None, fmean(scores)

    rivals = grouped(curves, lambda curve: (curve.device, curve.name, curve.metric)).values()
    ranked = zip_longest(*(sorted(own, key=score, reverse=True) for own in rivals))
    kept = list(filter(None, chain(*ranked)))[:_MOST_CURVES]
    return [curve for curve in curves if curve in kept]


def _depth(every: Sequence[Curve]) -> list[Section]:
    deep = [curve for curve in every if len(curve.points) > 1]
    curves = [curve for curve in deep if not curve.llama_bench] or deep
    if not curves:
        return []
    rest = None
    if len(curves) > _MOST_CURVES:
        rest = "The details have the other curves."
        curves = _fastest([c for c in curves if c.metric != "prefill_tps"] or curves)
    # Decode first, as it is what most people ask about.
    curves.sort(key=lambda curve: curve.metric == "prefill_tps")
    kinds = [[getattr(curve, key) for curve in curves] for key in ("name", "config", "device")]
    models = {curve.config: curve.model for curve in curves}
    short = short_names(models)
    kinds[1] = [short[curve.config] for curve in curves]
    headers = []
    for curve, *names in zip(curves, *map(_varying, kinds), strict=True):
        lines = [name.replace("/", "\n/") for name in names if name]
        headers.append("\n".join([*lines, METRICS[curve.metric].label]))
    columns = [{p.depth: p.figure and p.figure.value for p in c.points} for c in curves]
    rows: list[Row] = [
        [cells.fixed(depth), *(cells.number(own.get(depth)) for own in columns)]
        for depth in sorted({depth for own in columns for depth in own})
    ]
    rows.append(["decay", *(cells.gain(c.decay and c.decay.value) for c in curves)])
    return section(
        _title(["Depth"], ["/".join(shared_parts(models))], *kinds),
        table(["depth", *headers], rows, footnotes=[rest, *_bench(every)]),
    )
