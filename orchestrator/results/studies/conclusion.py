"""An experiment's answer, in a few sentences that claim no more than its verdicts and tables."""

from collections.abc import Collection, Iterator, Sequence

from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.results.noise import NoiseReport
from orchestrator.results.recommendation import Recommendation
from orchestrator.results.record_fates import fates
from orchestrator.results.result import Result
from orchestrator.results.result_words import place_among, unfinished_notice
from orchestrator.results.studies import (
    comparison,
    concurrency,
    datasets,
    depth,
    draft_lengths,
    quality,
)
from orchestrator.results.studies.determinism import Determinism
from orchestrator.results.studies.findings import Studies
from orchestrator.results.winners import challengers_in, contested_lanes, winner_of, won_record
from orchestrator.store.tables import ExperimentRow

# More lanes than this are counted, not told one by one.
_MOST_TOLD = 2
# Findings beside the question are told only as far as the conclusion stays this short.
_MOST_SENTENCES = 4


def conclusion_of(
    results: Sequence[Result],
    studies: Studies,
    experiment: ExperimentRow,
    *,
    answers: Sequence[Recommendation] = (),
    noise: Sequence[NoiseReport] = (),
    out_of_budget: Collection[str] = (),
) -> str:
    """`out_of_budget` holds models of card."""
    heat = _heat_notice(results)
    if all(result.value is None for result in results):
        return heat
    # What a search tried and gave up is no news.
    rest = [r for r in results if r.device not in {each.device for each in answers}]
    said = [each.summary for each in answers]
    asides: list[str] = []
    if noise:
        said += map(_noise, noise)
    elif studies.comparison:
        said += comparison.summaries(studies.comparison)
    elif not answers:
        said, asides = _findings(results, studies, experiment.plan.policy.promote, out_of_budget)
    elif unanswered := list(dict.fromkeys(result.device for result in rest)):
        said.append(f"There is no answer for {figures.listed(unanswered)}.")
    said = said or ["Nothing has run beside an opponent, so nothing is compared."]
    search = experiment.plan.search
    at_stake = [r for r in results if not search or r.config == search.start]
    alarms = [] if answers else list(_alarms(at_stake))
    asides += () if answers or alarms else _greedy(studies.determinism)
    grave = [*_disqualified(rest), *fates(results), *alarms]
    said += asides[: max(0, _MOST_SENTENCES - len(said) - len(grave))] + grave
    unfinished = unfinished_notice(experiment.state)
    return f"{heat} {unfinished}{' '.join(dict.fromkeys(said))}".lstrip()


def _heat_notice(results: Sequence[Result]) -> str:
    """It comes before anything else that is said."""
    if not (hot := list(dict.fromkeys(result.device for result in results if result.sustained))):
        return ""
    return (
        f"{figures.listed(hot)} slows down for heat, and cooling it between trials did not help. "
        "Its figures are sustained ones, measured heat-soaked, in lanes of their own."
    )


def _noise(noise: NoiseReport) -> str:
    said = f"On {noise.device}, {noise.workload} varies by {noise.cv:.2%} between launches."
    for each in noise.provable[-1:]:
        said += (
            f" The longest confirmation, of {each.pairs} pairs in {figures.duration(each.seconds)},"
            f" can prove a gain of {each.gain:.1%} or more."
        )
    return said


def _findings(
    results: Sequence[Result], studies: Studies, promote: bool, out_of_budget: Collection[str]
) -> tuple[list[str], list[str]]:
    """The sentences that answer its question, and those that may follow if there is room."""
    drafting = {row.config for row in studies.speculation if row.speculates}
    across_points = [
        *datasets.summaries(studies.datasets, drafting),
        *depth.summaries(studies.curves),
    ]
    prices = list(quality.summaries(studies.quality))
    lengths = list(draft_lengths.summaries(studies.best_draft_lengths))
    loads = list(concurrency.summaries(studies.concurrency))
    # A study of several sets, depths or loads is about how they differ, more than about any one.
    study_leads = bool(across_points or loads) and len({r.workload for r in results}) > 1
    contested = contested_lanes(results)
    verdicts: list[str] = []
    asides: list[str] = []
    if len(contested) > (1 if study_leads else _MOST_TOLD):
        verdicts += _tally(contested, out_of_budget)
    elif contested:
        for lane in contested:
            where = _where(lane[0], results)
            first, *more = _lane(lane, promote, out_of_budget)
            room = _MOST_SENTENCES // len(contested) - 1
            verdicts += [where + first, *more[:room]]
            asides += (where + each for each in more[room:])
            asides += _over_plain(lane, studies)
    else:
        verdicts += _unopposed(results, briefly=bool(across_points or prices or lengths or loads))
    leaders = (winner_of(lane) or challengers_in(lane)[0] for lane in contested)
    whole = [s for r in leaders for s in concurrency.over_the_whole_time(r, studies.concurrency)]
    verdicts += whole[-_MOST_TOLD:]
    across_points += loads
    said = across_points + verdicts if study_leads else verdicts + across_points
    # A gain across lanes is never told without its price.
    gainers = (p for p in studies.quality if p.gain and p.gain.value > 0)
    is_told = (
        p.config in drafting or not drafting or ((p.gain and p.gain.low) or 0) > 0 for p in gainers
    )
    if not study_leads or any(is_told):
        said += prices
    return said, asides + lengths


def _where(result: Result, results: Sequence[Result]) -> str:
    """To begin a sentence with."""
    where = place_among(result, results).strip()
    return where and f"{where[0].upper()}{where[1:]}: "


def _unopposed(results: Sequence[Result], *, briefly: bool) -> Iterator[str]:
    """No config shares its lane, so there are figures and no verdicts."""
    measured = [result for result in results if result.value is not None]
    places = grouped(measured, lambda result: (result.device, result.workload))
    if len(places) > _MOST_TOLD or (briefly and len(measured) > _MOST_TOLD):
        if not briefly:
            yield f"It measured {len(measured)} figures. No two share a lane, so none is a verdict."
        return
    for (device, workload), own in places.items():
        facts = METRICS[own[0].metric]
        own.sort(key=lambda result: -facts.score(result.figure.value if result.figure else 1))
        said = [f"{r.config} gives {figures.estimate(r.figure)} {facts.in_words}" for r in own]
        on = f" on {device}" if any(result.device != device for result in measured) else ""
        yield f"At {workload}{on}, {figures.listed(said, 3)}."


def _claim(winner: Result) -> str:
    if not won_record(winner):
        return "is faster"
    return "took the record" if winner.record_fate else "takes the record"


def _lane(lane: Sequence[Result], promote: bool, out_of_budget: Collection[str]) -> list[str]:
    challengers = challengers_in(lane)
    opponent = challengers[0].opponent
    if winner := winner_of(lane):
        claim = f"{_claim(winner)} {'from' if won_record(winner) else 'than'}"
        short = ", but does not take the record" if promote and not won_record(winner) else ""
        gain = figures.gain_with_interval(winner.over_opponent)
        return [f"{winner.config} {claim} {opponent} by {gain} in {_label(winner)}{short}."]
    stays = "stayed" if any(result.record_fate for result in lane) else "stays"
    sound = [result for result in challengers if not result.alarm]
    if not sound:
        return [f"No change: {opponent} {stays}."]
    best = sound[0]
    why = _why_undecided([best], lane, out_of_budget)
    if best.gain is None:
        return [f"Undecided: {opponent} {stays}, because {why}."]
    who = f"Its best challenger, {best.config}," if len(sound) > 1 else best.config
    said = f"{who} is {figures.gain_with_interval(best.over_opponent)} in {_label(best)}"
    if best.verdict == "undecided":
        but = f": probably {best.leaning}, but" if best.leaning else ", but"
        return [f"Undecided: {opponent} {stays}.", f"{said}{but} {why}."]
    how = "slower" if best.verdict == "slower" else "no gain"
    if best.verdict == "tie" and (best.gain_low or 0) > 0:
        how = "too small a gain to count"
    told = [f"No change: {opponent} {stays}.", f"{said}: {how}."]
    if undecided := [result for result in sound if result.verdict == "undecided"]:
        is_behind = all(result.leaning == "slower" for result in undecided)
        state = "probably slower, but" if is_behind else "undecided, because"
        told.append(
            f"{_names(undecided)} {state} {_why_undecided(undecided, lane, out_of_budget)}."
        )
    return told


def _label(result: Result) -> str:
    """A gain in a time is one in speed."""
    facts = METRICS[result.metric]
    return f"speed, by {facts.in_words}" if facts.lower_is_better else facts.in_words


def _names(results: Sequence[Result]) -> str:
    names = list(dict.fromkeys(result.config for result in results))
    return f"{figures.listed(names, 2)} {'are' if len(names) > 1 else 'is'}"


def _why_undecided(
    undecided: Sequence[Result], beside: Sequence[Result], out_of_budget: Collection[str]
) -> str:
    out = {(r.device, r.lane, r.config) for r in beside if r.verdict == "invalid"}
    if lost := [r.opponent for r in undecided if (r.device, r.lane, r.opponent) in out]:
        return f"{lost[0]} gave no measurement to compare with"
    if any(result.device in out_of_budget for result in undecided):
        return "the budget ran out before anything was proven"
    counts = {len(result.evidence.pairs) for result in undecided}
    if (pairs := max(counts)) < 2:
        return "one round can't tell a change from noise" if pairs else "no round is complete"
    # One's count must not stand for another's.
    rounds = f"{pairs} rounds" if len(counts) == 1 else "the rounds so far"
    if all(result.leaning for result in undecided):
        return f"{rounds} are too few to rule out luck"
    return f"{rounds} are too few to prove a change at this noise"


def _over_plain(lane: Sequence[Result], studies: Studies) -> Iterator[str]:
    opponent = next(result.opponent for result in lane if result.opponent)
    winner = winner_of(lane)
    where = (lane[0].device, lane[0].workload, winner.config if winner else opponent, None)
    for row in studies.speculation:
        here = (row.device, row.workload, row.config, row.prompt_class) == where
        if here and row.over_plain and row.plain != opponent:
            gain = figures.gain_with_interval(row.over_plain)
            what = "" if lane[0].metric == "decode_tps" else " in decode"
            yield f"{row.config} is {gain} over {row.plain}{what}."


def _tally(lanes: Sequence[Sequence[Result]], out_of_budget: Collection[str]) -> Iterator[str]:
    cases = f"{len(lanes)} cases"
    winners = filter(None, map(winner_of, lanes))
    if wins := sorted(grouped(winners, lambda w: (w.config, _claim(w))).values(), key=len)[::-1]:
        said = [f"{own[0].config} {_claim(own[0])} in {len(own)} ({_span(own)})" for own in wins]
        yield f"Of the {cases} compared, {figures.listed(said, 3)}."
    elif len(undecided := _undecided(lanes)) == len(lanes):
        why = _why_undecided(undecided, [r for lane in lanes for r in lane], out_of_budget)
        yield f"No challenger is proven faster, because {why}."
    else:
        which = "either" if len(lanes) == 2 else "any"
        yield f"No challenger is proven faster in {which} of the {cases} compared."


def _undecided(lanes: Sequence[Sequence[Result]]) -> list[Result]:
    """Of each lane without a winner, the most promising challenger that is still open."""
    unwon = (challengers_in(lane) for lane in lanes if not winner_of(lane))
    own = ([r for r in lane if r.verdict == "undecided" and not r.alarm] for lane in unwon)
    return [lane[0] for lane in own if lane]


def partly_undecided(results: Sequence[Result], out_of_budget: Collection[str]) -> Iterator[str]:
    """Where all are, the conclusion says so."""
    lanes = contested_lanes(results)
    if 0 < (count := len(undecided := _undecided(lanes))) < len(lanes):
        why = _why_undecided(undecided, results, out_of_budget)
        verb = "are" if count > 1 else "is"
        yield f"Of the {len(lanes)} cases compared, {count} {verb} undecided, because {why}."


def _span(winners: Sequence[Result]) -> str:
    span = figures.gain_span([winner.gain or 0 for winner in winners])
    beaten = {winner.opponent for winner in winners}
    return f"{span} over {beaten.pop()}" if len(beaten) == 1 else span


def _disqualified(results: Sequence[Result]) -> Iterator[str]:
    out = [result for result in results if result.verdict == "invalid"]
    names = {result.config for result in out}
    in_part = any(r.config in names and r.verdict != "invalid" for r in results)
    if out:
        yield f"{_names(out)} disqualified{' in some cases' * in_part}."


def _alarms(results: Sequence[Result]) -> Iterator[str]:
    if alarmed := list(dict.fromkeys(result.config for result in results if result.alarm)):
        yield f'Correctness alarm for {figures.listed(alarmed)}: "Keep in mind" says why.'


def _greedy(checks: Sequence[Determinism]) -> Iterator[str]:
    """It names whom it is about: a winner that does not speculate was never compared so."""
    findings = {prompt.finding for check in checks for prompt in check.prompts}
    if not findings or not findings <= {"identical", "near-tie"}:
        return
    names = list(dict.fromkeys(check.config for check in checks))
    whose = names[0] if len(names) == 1 else f"{len(names)} speculative configs"
    prompts = figures.counted(len({p.prompt_sha256 for c in checks for p in c.prompts}), "prompt")
    how = "is identical to plain decoding's"
    if "near-tie" in findings:
        how = "leaves plain decoding's only at near-ties, which is benign"
    yield f"On {prompts}, the greedy output of {whose} {how}."
