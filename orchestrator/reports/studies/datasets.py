"""Speed beside accuracy on sets of problems, with the problems that flipped."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from statistics import fmean

from agents.contract import Answer, Metric
from agents.frozen import Frozen
from orchestrator.decide.steps import Estimate
from orchestrator.reports.measured import Measured
from orchestrator.reports.result import Results
from orchestrator.reports.result_rows import copied_share
from orchestrator.reports.studies.layout import grouped, section, sentences, table, without_axis
from orchestrator.reports.studies.sections import Section, Table
from orchestrator.reports.studies.verdicts import ACROSS_LANES
from orchestrator.reports.terminal import figures


class AgainstControl(Frozen):
    control: str
    """On the same weights: the config without speculation, or the lane's record holder."""
    accuracy: float | None
    """The control's."""
    lost: tuple[str, ...]
    gained: tuple[str, ...]
    p_value: float
    """Of so many losses, by McNemar's exact test, one-sided."""


class DatasetResult(Frozen):
    device: str
    workload: str
    config: str
    thinking: bool | None
    problems: int
    metric: Metric
    value: float | None
    baseline: str | None
    baseline_value: float | None
    speedup: Estimate | None
    """A ratio, paired by round."""
    same_lane_as_baseline: bool
    accuracy: float | None
    unscored: int
    unfinished: int
    """Answers that met the limit on their length."""
    controls: tuple[AgainstControl, ...]
    copied_share: float | None


def datasets_of(measured: Measured, results: Results) -> Iterator[DatasetResult]:
    checks = measured.checks
    for (config, name), result in results.items():
        point = measured.plan.point(name)
        if not point.problems or result.value is None:
            continue
        answers = checks.replies.answers.get((config, name), ())
        copied = copied_share(answers)
        baseline = results.get((result.baseline or "", name))
        gain = result.over_baseline if config != result.baseline else None
        controls = tuple(
            AgainstControl(
                control=pairing.control,
                accuracy=_accuracy(checks.replies.answers[pairing.control, name]),
                lost=(flips := checks.accuracy.flips(pairing)).lost,
                gained=flips.gained,
                p_value=flips.p_value,
            )
            for pairing in checks.accuracy.pairings
            if (pairing.config, pairing.point) == (config, name)
        )
        yield DatasetResult(
            device=measured.device,
            workload=name,
            config=config,
            thinking=point.thinking,
            problems=len(point.problems),
            metric=point.metric,
            value=result.value,
            baseline=result.baseline,
            baseline_value=baseline.value if baseline and baseline is not result else None,
            speedup=_as_ratio(gain) if gain else None,
            same_lane_as_baseline=result.same_lane_as_baseline,
            accuracy=_accuracy(answers),
            unscored=sum(answer.correct is None for answer in answers),
            unfinished=sum(not answer.finished for answer in answers),
            controls=controls,
            copied_share=result.copied_share if copied is None else copied,
        )


def _accuracy(answers: Sequence[Answer]) -> float | None:
    scores = [answer.correct for answer in answers if answer.correct is not None]
    return fmean(scores) if scores else None


def _as_ratio(gain: Estimate) -> Estimate:
    if gain.low is None or gain.high is None:
        return Estimate(1 + gain.value)
    return Estimate(1 + gain.value, 1 + gain.low, 1 + gain.high)


def sections(rows: Sequence[DatasetResult]) -> list[Section]:
    """A control has none of its own: its figures stand beside the others'."""
    shown = {(r.device, r.workload, c.control) for r in rows for c in r.controls[:1]}
    found = []
    for (device, config), own in grouped(rows, lambda row: (row.device, row.config)).items():
        news = (r for r in own if r.controls or (device, r.workload, config) not in shown)
        if any(row.speedup or row.accuracy is not None for row in news):
            modes = list(grouped(own, lambda row: row.thinking).values())
            found += section(
                f"Datasets · {config} · {device}",
                *(_table(mode, _footnotes(own) if mode is modes[-1] else ()) for mode in modes),
                sentences(said for row in own for said in _flips(row)),
            )
    return found


def _is_across_lanes(row: DatasetResult) -> bool:
    return row.speedup is not None and not row.same_lane_as_baseline


def _footnotes(rows: Sequence[DatasetResult]) -> Iterator[str]:
    if bases := dict.fromkeys(row.baseline for row in rows if row.baseline and row.speedup):
        yield f"The base for speed is {figures.listed(list(bases))}."
    if controls := dict.fromkeys(row.controls[0].control for row in rows if row.controls):
        yield f"Before each arrow is {figures.listed(list(controls))}, on the same weights."
    if any(row.accuracy is not None and row.copied_share for row in rows):
        yield "Beside an accuracy, copied is of the whole answers; elsewhere, of the timed text."
    if any(map(_is_across_lanes, rows)):
        yield ACROSS_LANES


def _table(rows: Sequence[DatasetResult], footnotes: Iterable[str]) -> Table | None:
    thinking = {None: "workload", True: "thinking on", False: "thinking off"}[rows[0].thinking]
    units = "/".join(dict.fromkeys(figures.unit_of(row.metric) for row in rows))
    return table(
        [thinking, "n", f"base\n{units}", units, "speedup\n(95% interval)", "accuracy", "copied"],
        [
            [
                without_axis(row.workload, "thinking"),
                str(row.problems),
                figures.number(row.baseline_value),
                figures.number(row.value),
                figures.ratio(row.speedup) + "*" * _is_across_lanes(row),
                " → ".join(
                    figures.UNKNOWN if share is None else f"{share:.2f}"
                    for share in (*(c.accuracy for c in row.controls[:1]), row.accuracy)
                ),
                figures.share(row.copied_share),
            ]
            for row in rows
        ],
        footnotes=footnotes,
    )


def _flips(row: DatasetResult) -> Iterator[str]:
    for against in row.controls:
        changes = (("loses", against.lost), ("gains", against.gained))
        if said := [f"{verb} {figures.listed(ids)}" for verb, ids in changes if ids]:
            chance = f" (p = {against.p_value:.2g} for so many losses)" if against.lost else ""
            yield f"{row.workload}, against {against.control}: {'; '.join(said)}{chance}."
    if row.unfinished:
        cut = f"{row.unfinished} of {row.problems} answers"
        yield f"{row.workload}: {cut} met the limit on their length, which can cost accuracy."
    if row.unscored:
        yield f"{row.workload}: {row.unscored} of {row.problems} answers could not be scored."


def summaries(rows: Sequence[DatasetResult], drafting: Collection[str]) -> Iterator[str]:
    """Of the config that gains most on each model of card, among those that speculate if any do."""
    compared = [row for row in rows if row.speedup]
    compared = [row for row in compared if row.config in drafting] or compared
    for device, on_card in (cards := grouped(compared, lambda row: row.device)).items():
        configs = grouped(on_card, lambda row: row.config).values()
        # One that ran on the easiest set alone must not stand for the study.
        own = max(configs, key=lambda rows: (len(rows), fmean(_ratios(rows))))
        spans = []
        modes = grouped(sorted(own, key=lambda r: r.thinking is None), lambda row: row.thinking)
        for thinking, alike in modes.items():
            ends = dict.fromkeys(f"{end(_ratios(alike)):.2f}" for end in (min, max))
            unset = " elsewhere" if len(modes) > 1 else ""
            mode = {None: unset, True: " with thinking on", False: " with thinking off"}[thinking]
            spans.append(f"{'–'.join(ends)}×{mode}")
        bases = figures.listed(list(dict.fromkeys(row.baseline or "" for row in own)))
        where = f" on {device}" if len(cards) > 1 else ""
        yield f"Against {bases}{where}, {own[0].config} runs at {figures.listed(spans)}."
        if moves := [abs(len(c.lost) - len(c.gained)) for row in own for c in row.controls[:1]]:
            most = f"moves by at most {figures.counted(max(moves), 'problem')} a set"
            yield f"Its accuracy {most if max(moves) else 'is unchanged'}."


def _ratios(rows: Sequence[DatasetResult]) -> list[float]:
    return [row.speedup.value for row in rows if row.speedup]
