"""Speed beside accuracy on sets of problems, with the problems that flipped."""

from collections.abc import Collection, Iterator, Sequence
from statistics import fmean

from agents.protocol.attempt import Answer
from agents.protocol.config import Metric
from agents.system.frozen import Frozen
from orchestrator.model import figures
from orchestrator.model.figures import Estimate, Speed
from orchestrator.model.grouping import grouped
from orchestrator.results.measured import Measured
from orchestrator.results.result import Results, copied_share
from orchestrator.results.unlisted import PartlyListed


class AgainstControl(Frozen):
    control: str
    """On the same weights: the config without speculation, or the lane's record holder."""
    accuracy: float | None
    """The control's."""
    lost: tuple[str, ...]
    gained: tuple[str, ...]
    p_value: Speed
    """Of so many losses, by McNemar's exact test, one-sided."""


class DatasetResult(PartlyListed):
    device: str
    workload: str
    config: str
    thinking: bool | None
    problems: int
    metric: Metric
    value: Speed | None
    baseline: str | None
    baseline_value: Speed | None
    speedup: Estimate | None
    """A ratio, paired by round."""
    same_lane_as_baseline: bool
    accuracy: float | None
    unscored: int
    unfinished: int
    """Answers that met the limit on their length."""
    controls: tuple[AgainstControl, ...]
    copied_share: float | None
    """Of the scored answers, if there are any."""
    timed_copied_share: float | None = None
    """Of the text that was timed, which is what flatters a speed. Tables print this."""
    scaled: bool = False
    in_either_mode: str = ""
    """The workload's name without its `thinking`."""

    unlisted = ("in_either_mode",)


def datasets_of(measured: Measured, results: Results) -> Iterator[DatasetResult]:
    checks = measured.checks
    for (config, name), result in results.items():
        point = measured.plan.point(name)
        if not point.problems or result.figure is None:
            continue
        answers = checks.replies.answers.get((config, name), ())
        copied = copied_share(answers)
        baseline = results.get((result.baseline or "", name))
        base = baseline.figure if baseline and baseline is not result else None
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
            in_either_mode=measured.plan.origins[name].name_without("thinking"),
            config=config,
            thinking=point.thinking,
            problems=len(point.problems),
            metric=point.metric,
            value=result.figure.value,
            baseline=result.baseline,
            baseline_value=base.value if base else None,
            speedup=_as_ratio(gain) if gain else None,
            same_lane_as_baseline=result.same_lane_as_baseline,
            accuracy=_accuracy(answers),
            unscored=sum(answer.correct is None for answer in answers),
            unfinished=sum(not answer.finished for answer in answers),
            controls=controls,
            copied_share=result.shown.copied_share if copied is None else copied,
            timed_copied_share=result.shown.copied_share,
            scaled=result.shown.scaled,
        )


def _accuracy(answers: Sequence[Answer]) -> float | None:
    scores = [answer.correct for answer in answers if answer.correct is not None]
    return fmean(scores) if scores else None


def _as_ratio(gain: Estimate) -> Estimate:
    if gain.low is None or gain.high is None:
        return Estimate(1 + gain.value)
    return Estimate(1 + gain.value, 1 + gain.low, 1 + gain.high)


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
        names = list(dict.fromkeys(row.baseline or "" for row in own))
        are_plain = own[0].config in drafting and not any(name in drafting for name in names)
        bases = (
            names[0] if len(names) == 1 else "plain decoding" if are_plain else "each set's base"
        )
        where = f" on {device}" if len(cards) > 1 else ""
        yield f"Against {bases}{where}, {own[0].config} runs at {figures.listed(spans)}."
        yield from _of_accuracy([row for row in own if row.controls])


def _of_accuracy(rows: Sequence[DatasetResult]) -> Iterator[str]:
    """A set on which neither side gets anything right can't show a loss."""
    telling = [row for row in rows if row.accuracy or row.controls[0].accuracy]
    if not telling:
        if rows:
            yield "Its accuracy can't be judged, because neither it nor its control got any right."
        return
    move = max(abs(len(row.controls[0].lost) - len(row.controls[0].gained)) for row in telling)
    how = f"moves by at most {figures.counted(move, 'problem')} a set" if move else "is unchanged"
    sizes = sorted(row.problems for row in telling)
    said = f"(n = {'–'.join(dict.fromkeys(map(str, (sizes[0], sizes[-1]))))})"
    if blind := figures.listed([row.workload for row in rows if row not in telling], 2):
        where = figures.listed([row.workload for row in telling], 2)
        said = f"at {where} {said}, and can't be judged at {blind}, where no answer was right"
    yield f"Its accuracy {how} {said}."


def _ratios(rows: Sequence[DatasetResult]) -> list[float]:
    return [row.speedup.value for row in rows if row.speedup]
