"""An experiment's answer, in a few sentences that claim no more than its verdicts and tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from orchestrator.model import figures
from orchestrator.model.metrics import METRICS
from orchestrator.results.measured import grouped
from orchestrator.results.record_fates import fates
from orchestrator.results.result import Result
from orchestrator.results.studies import (
    comparison,
    concurrency,
    datasets,
    depth,
    draft_lengths,
    quality,
)
from orchestrator.results.studies.findings import Studies
from orchestrator.store.tables import ExperimentRow

# More lanes than this are counted, not told one by one.
_MOST_TOLD = 2


def conclusion_of(results: Sequence[Result], studies: Studies, experiment: ExperimentRow) -> str:
    heat = heat_notice(results)
    measured = [result for result in results if result.value is not None]
    if not measured:
        return heat
    if studies.comparison:
        said = list(comparison.summaries(studies.comparison))
    else:
        drafting = {row.config for row in studies.speculation if row.speculates}
        said = [
            *_verdicts(measured, studies, experiment.plan.policy.promote),
            *quality.summaries(studies.quality),
            *datasets.summaries(studies.datasets, drafting),
            *depth.summaries(studies.curves),
            *draft_lengths.summaries(studies.best_draft_lengths),
            *concurrency.summaries(studies.concurrency),
        ]
    said += [*fates(results), *_doubts(results, studies)]
    said = said or [
        f"Measured {figures.counted(len(measured), 'figure')}, with nothing to compare."
    ]
    unfinished = "So far: " if experiment.state != "done" else ""
    return f"{heat} {unfinished}{' '.join(dict.fromkeys(said))}".lstrip()


def heat_notice(results: Sequence[Result]) -> str:
    """It comes before anything else that is said."""
    if not (hot := list(dict.fromkeys(result.device for result in results if result.sustained))):
        return ""
    return (
        f"{figures.listed(hot)} slows down for heat, and cooling it between trials did not help. "
        "Its figures are sustained ones, measured heat-soaked, in lanes of their own."
    )


def _verdicts(results: Sequence[Result], studies: Studies, promote: bool) -> Iterator[str]:
    lanes = list(grouped(results, lambda result: (result.device, result.lane)).values())
    contested = [lane for lane in lanes if any(result.gain is not None for result in lane)]
    if len(contested) > _MOST_TOLD:
        yield _tally(contested, promote)
    elif contested:
        for lane in contested:
            where = f"At {lane[0].workload} on {lane[0].device}: " if len(lanes) > 1 else ""
            yield where + _lane(lane, promote)
            yield from _over_plain(lane, studies)
    elif len(lanes) <= _MOST_TOLD and not studies.concurrency:
        for result in results:
            figure = f"{figures.estimate(result.figure)} {METRICS[result.metric].unit}"
            yield f"{result.config} gives {figure} at {result.workload}."


def _winner(lane: Sequence[Result]) -> Result | None:
    """A new holder; else the fastest that is proven faster and whose output is sound."""
    proven = [r for r in lane if r.gain is not None and (_won(r) or r.verdict == "faster")]
    sound = [result for result in proven if not result.alarm]
    return max(sound, key=lambda r: (_won(r), r.gain), default=None)


def _won(result: Result) -> bool:
    return result.verdict == "record" or result.record_id is not None


def _claim(winner: Result) -> str:
    if not _won(winner):
        return "is faster"
    return "took the record" if winner.record_fate else "takes the record"


def _lane(lane: Sequence[Result], promote: bool) -> str:
    challengers = sorted((r for r in lane if r.gain is not None), key=lambda r: -(r.gain or 0))
    opponent = challengers[0].opponent
    if winner := _winner(lane):
        claim = f"{_claim(winner)} {'from' if _won(winner) else 'than'}"
        short = ", but does not take the record" if promote and not _won(winner) else ""
        gain = figures.gain_with_interval(winner.over_opponent)
        return f"{winner.config} {claim} {opponent} by {gain}{short}."
    best = next((result for result in challengers if not result.alarm), None)
    stays = "stayed" if any(result.record_fate for result in lane) else "stays"
    if best is None:
        return f"No change: {opponent} {stays}."
    gain = figures.gain_with_interval(best.over_opponent)
    spans_zero = best.gain_low is not None and best.gain_low <= 0 <= (best.gain_high or 0)
    if best.verdict == "slower":
        how = "slower"
    elif best.verdict == "tie":
        how = "within noise" if spans_zero else "under the margin"
    else:
        how = "within noise" if spans_zero else "not proven"
    who = f"Its best challenger, {best.config}," if len(challengers) > 1 else best.config
    outcome = "Undecided" if best.verdict == "undecided" else "No change"
    return f"{outcome}: {opponent} {stays}. {who} is {gain}: {how}."


def _over_plain(lane: Sequence[Result], studies: Studies) -> Iterator[str]:
    opponent = next(result.opponent for result in lane if result.opponent)
    winner = _winner(lane)
    where = (lane[0].device, lane[0].workload, winner.config if winner else opponent, None)
    for row in studies.speculation:
        here = (row.device, row.workload, row.config, row.prompt_class) == where
        if here and row.over_plain and row.plain != opponent:
            gain = figures.gain_with_interval(row.over_plain)
            what = "" if lane[0].metric == "decode_tps" else " in decode"
            yield f"{row.config} is {gain} over {row.plain}{what}."


def _tally(lanes: Sequence[Sequence[Result]], promote: bool) -> str:
    wins = Counter((w.config, _claim(w)) for lane in lanes if (w := _winner(lane)))
    if not wins:
        stays = " No record changes hands." if promote else ""
        return f"No challenger is proven faster in any of {len(lanes)} contested lanes.{stays}"
    said = [f"{config} {claim} in {count}" for (config, claim), count in wins.most_common()]
    return f"Of {len(lanes)} contested lanes, {figures.listed(said, 3)}."


def _doubts(results: Sequence[Result], studies: Studies) -> Iterator[str]:
    findings = {prompt.finding for check in studies.determinism for prompt in check.prompts}
    if alarmed := list(dict.fromkeys(result.config for result in results if result.alarm)):
        yield f"Correctness alarm for {figures.listed(alarmed)}: see why before using it."
    elif findings == {"identical"}:
        yield "Greedy output is identical to plain decoding's."
    elif findings and "unknown" not in findings:
        yield "Greedy output leaves plain decoding's only at near-ties, which is benign."
    flattered = [case.workload for case in studies.copying]
    flattered += [loop.workload for loop in studies.loops if not loop.dropped]
    drafting = {row.workload for row in studies.speculation}
    if flattered := [name for name in dict.fromkeys(flattered) if name in drafting]:
        yield f"Copied or looping text flatters speculation at {figures.listed(flattered, 2)}."
