"""What weakens an experiment's answer, the gravest first."""

import math
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean, median

from orchestrator.decide.intervals import TAIL, Mean
from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.results.advice import Cards
from orchestrator.results.result import Result
from orchestrator.results.result_words import alarm_sentences, place_among, refusal_sentences
from orchestrator.results.studies.conclusion import partly_undecided
from orchestrator.results.studies.findings import Studies
from orchestrator.results.winners import winners_of
from orchestrator.store.history import History

# With fewer, the noise is itself a guess.
_ENOUGH_ROUNDS = 3
_MOST_OUTLIERS = 2


def caveats_of(
    cards: Cards, studies: Studies, notes: Sequence[str], out_of_budget: Collection[str]
) -> list[str]:
    """`notes` are those that bear on the figures. The conclusion tells of heat."""
    results = [result for _, own in cards for result in own.values()]
    search = cards[0][0].plan.search if cards else None
    if search:
        # The answer passed every check, so what became of the other candidates is no matter.
        own = [*_of_configs([r for r in results if r.config == search.start], len(cards) > 1)]
        own += _faster_records(cards, search.start)
    elif cards and cards[0][0].plan.bisect:
        # Its table tells of the commits between the ends, and its conclusion of their output.
        ends = {row.name for card, _ in cards for row in card.past.configs if row.origin.side}
        sound = [r.model_copy(update={"alarm": None}) for r in results if r.config in ends]
        own = [*_of_configs(sound, len(cards) > 1)]
    else:
        own = [*_of_configs(results, len(cards) > 1), *_unchecked_winners(results, studies)]
        margin = cards[0][0].plan.policy.margin if cards else 0
        own += [*_carried_by_one_pair(results, margin)][:_MOST_OUTLIERS]
        own += _of_studies(studies)
        own += () if studies.comparison else partly_undecided(results, out_of_budget)
        own += _few_rounds(results)
    said = [*own, *notes, *_blind([measured.past for measured, _ in cards])]
    return list(dict.fromkeys(said))


def blind_guards(past: History) -> list[tuple[str, str]]:
    """Each guard that could not see, and why. No telemetry is not evidence of health."""
    blind = dict.fromkeys(
        guard
        for run in past.runs
        if run.attempt and run.attempt.outcome == "ok" and not run.ruling("lost") and run.samples
        for guard in run.attempt.telemetry.unchecked
    )
    return [guard.partition(": ")[::2] for guard in blind]


def _blind(pasts: Sequence[History]) -> Iterator[str]:
    def that_matter(past: History) -> str:
        # One protects the card and not the figures, and hardly any CPU reports the other.
        idle = ["critical temperature", *["throttle"] * (past.contest.device.backend == "cpu")]
        firsts = (own[0] for own in grouped(blind_guards(past), lambda each: each[0]).values())
        return "; ".join(f"{name} ({why})" for name, why in firsts if name not in idle)

    for guards, own in grouped(pasts, that_matter).items():
        if guards:
            cards = figures.listed([past.contest.device.model for past in own])
            yield f"Not fully checked on {cards}: {guards}."


def _of_configs(results: Sequence[Result], name_card: bool) -> Iterator[str]:
    yield from alarm_sentences(results)
    yield from refusal_sentences(results, name_card=name_card)
    out = (result for result in results if result.verdict == "invalid" and not result.refusal)
    firsts = (own[0] for own in grouped(out, lambda r: (r.device, r.config)).values())
    for reason, own in grouped(firsts, lambda result: result.reason).items():
        yield f"On {figures.listed([result.device for result in own])}: " * name_card + reason
    if names := list(dict.fromkeys(result.config for result in results if result.unstable)):
        yield f"The speed of {figures.listed(names, 3)} is unstable: its trials keep dipping."
    if names := list(dict.fromkeys(r.config for r in results if r.depends_on_history)):
        yield f"The speed of {figures.listed(names, 3)} depends on earlier requests."


def _unchecked_winners(results: Sequence[Result], studies: Studies) -> Iterator[str]:
    """A check needs a reference, and can fail to run."""
    checked = {(check.device, check.config) for check in studies.determinism}
    checked |= {(r.device, r.config) for r in results if r.quality or r.record_id}
    checked |= {(row.device, row.config) for row in studies.datasets if row.controls}
    if names := [w.config for w in winners_of(results) if (w.device, w.config) not in checked]:
        whose = figures.listed(list(dict.fromkeys(names)), 3)
        yield f"The output of {whose} was not compared with any other config's."


def _faster_records(cards: Cards, start: str) -> Iterator[str]:
    """A search leaves a lane's holder out of its candidates."""
    for measured, own in cards:
        for result in own.values():
            if result.config == start and result.verdict == "slower" and not result.same_command:
                yield f"On {measured.device}: " * (len(cards) > 1) + result.reason


def _carried_by_one_pair(results: Sequence[Result], margin: float) -> Iterator[str]:
    """The pair is further from the rest than noise explains, and moves the gain by over half."""
    for result in results:
        facts = METRICS[result.metric]
        pairs = [
            (a, b) for p in result.evidence.pairs if (a := p.value) and (b := p.opponent_value)
        ]
        if len(pairs) < _ENOUGH_ROUNDS:
            continue
        logs = [math.log(b / a if facts.lower_is_better else a / b) for a, b in pairs]
        middle = median(logs)
        odd, at = max((abs(log - middle), at) for at, log in enumerate(logs))
        whole, rest = fmean(logs), Mean.of(logs[:at] + logs[at + 1 :])
        reach = (rest.high(TAIL / len(logs)) - rest.value) * math.sqrt(len(logs))
        matters = abs(whole - rest.value) > max(margin, abs(whole) / 2, abs(rest.value) / 2)
        if odd > reach and matters:
            where = place_among(result, results)
            ours, theirs = map(figures.number, pairs[at])
            yield (
                f"One of {len(pairs)} pairs carries the result of {result.config}{where}: {ours} "
                f"{facts.unit} against {theirs} for {result.opponent}. Without that pair, its "
                f"{figures.gain(result.gain)} would be {figures.gain(math.expm1(rest.value))}."
            )


def _of_studies(studies: Studies) -> Iterator[str]:
    flattered = [case.workload for case in studies.copying]
    flattered += [loop.workload for loop in studies.loops if not loop.dropped]
    drafting = {row.workload for row in studies.speculation}
    if easy := [name for name in dict.fromkeys(flattered) if name in drafting]:
        yield (
            f"The text at {figures.listed(easy, 2)} is copied or loops, which is easy to draft, so "
            "expect less from speculation on other work."
        )
    unknown = (c for c in studies.determinism if any(p.finding == "unknown" for p in c.prompts))
    if names := list(dict.fromkeys(check.config for check in unknown)):
        yield (
            f"The greedy output of {figures.listed(names, 2)} leaves plain decoding's, and the "
            "server did not say whether at a near-tie."
        )
    if cut := list(dict.fromkeys(row.workload for row in studies.datasets if row.unfinished)):
        yield f"Answers at {figures.listed(cut, 3)} were cut short, which can cost accuracy."
    if lost := list(dict.fromkeys(row.workload for row in studies.datasets if row.unscored)):
        yield f"Some answers at {figures.listed(lost, 3)} could not be scored."
    if dropped := sum(loop.dropped for loop in studies.loops):
        yield f"The figures leave out {figures.counted(dropped, 'prompt')} whose text looped."
    if any(pair.causes > 1 for pair in studies.models):
        yield "The models differ in several ways, so a gap between them has no one cause."


def _few_rounds(results: Sequence[Result]) -> Iterator[str]:
    rounds = max((result.trials for result in results), default=0)
    if rounds == 1:
        yield "Each figure rests on one round, so none has an interval."
    elif 0 < rounds < _ENOUGH_ROUNDS:
        yield f"The figures rest on only {rounds} rounds, so their intervals are wide."
