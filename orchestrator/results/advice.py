"""What to do about an experiment's answer. `Advice` is public JSON: add to it, only."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from agents.protocol.flags import settings_of
from agents.system.frozen import Frozen
from agents.system.secrecy import Secrets
from orchestrator.decide import extending
from orchestrator.decide.checks.output import limit_of
from orchestrator.decide.intervals import TAIL, Mean, t_quantile
from orchestrator.decide.pooling import beyond_noise
from orchestrator.decide.verdicts import fewest_rounds, rounds_to_extend, with_pairs
from orchestrator.decide.wording import to_settle
from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.results.measured import Measured
from orchestrator.results.recommendation import Recommendation
from orchestrator.results.result import Result, Results, figure_trials
from orchestrator.results.serving import Serving, reminders, sampling_as_measured, served_like
from orchestrator.results.studies.comparison import Change, Comparison
from orchestrator.results.studies.findings import Studies
from orchestrator.results.studies.quality import Price
from orchestrator.results.winners import contested_lanes, winner_of
from orchestrator.store.tables import ConfigRow

NO_CHANGE = "No change recommended."
_NO_CHANGE_YET = "No change recommended yet."
# One round says nothing of the noise. This many prove a clear change, and end early if they can.
_FIRST_ROUNDS = 10
# Further behind than this, a challenger is not worth more of a card's time.
_HOPELESS = -0.1
# On one model of card. The leaderboard has the rest.
_MOST_COMMANDS = 3

Cards = Sequence[tuple[Measured, Results]]


class Advice(Frozen):
    text: str
    command: str | None = None
    """A shell's line."""


def advice_of(cards: Cards, studies: Studies, answers: Sequence[Recommendation]) -> list[Advice]:
    """None until the experiment is done: a leader may yet be overtaken."""
    if not cards or cards[0][0].plan.is_calibration:
        return []
    if cards[0][0].plan.search:
        return [advice for answer in answers for advice in _after_search(answer, cards)]
    if cards[0][0].past.experiment.state != "done":
        return []
    if studies.comparison:
        return list(_after_comparison(studies.comparison, cards))
    found = [advice for card in cards for advice in _to_serve(*card, len(cards) > 1)]
    if rounds := max((n for card in cards for n in _rounds_to_settle(*card)), default=0):
        opening = "Some of it is undecided." if found else _NO_CHANGE_YET
        found.append(_more_rounds(opening, rounds, cards))
    found += _of_lossy(studies.quality, cards)
    lanes = [lane for _, own in cards for lane in contested_lanes(list(own.values()))]
    if any(result.record_fate for _, own in cards for result in own.values()):
        found.append(
            Advice(text="The records have changed since: `paddock leaderboard` has today's.")
        )
    found += _of_broken_opponents(lanes)
    return list(dict.fromkeys(found)) or [Advice(text=NO_CHANGE)] * bool(lanes)


def _of_broken_opponents(lanes: Sequence[Sequence[Result]]) -> Iterator[Advice]:
    """To keep what is broken is no advice."""
    for lane in (lane for lane in lanes if not winner_of(lane)):
        unsound = (r for r in lane if not r.opponent and (r.alarm or r.verdict == "invalid"))
        stood = {result.opponent for result in lane}
        for name in (result.config for result in unsound if result.config in stood):
            yield Advice(text=f"Find what is wrong with {name}, and run the spec again.")


def _after_search(answer: Recommendation, cards: Cards) -> Iterator[Advice]:
    measured, results = next(card for card in cards if card[0].device == answer.device)
    assert measured.plan.search
    own = next(result for result in results.values() if result.config == answer.config)
    on = f" on {answer.device}" * (len(cards) > 1)
    if own.verdict in ("retracted", "stale"):
        yield Advice(text=f"The record{on} no longer stands, so tune again before you serve it.")
        return
    text = f"Serve it{on}" if answer.changed else f"{NO_CHANGE} Go on serving it{on}"
    yield Advice(text=f"{text}{_inside(answer.image)} with:", command=answer.command)
    if own.record_id:
        yield Advice(text=f"`paddock export systemd {own.record_id}` makes a service of it.")
    if not measured.public:
        yield from (Advice(text=text) for text in reminders(measured.plan.search.add_again))


def _inside(image: str | None) -> str:
    return f", inside the image {image}," if image else ""


def _after_comparison(comparison: Comparison, cards: Cards) -> Iterator[Advice]:
    speed, base, head = comparison.overall.speed, comparison.base, comparison.head
    margin = cards[0][0].plan.policy.margin
    results = [(measured, result) for measured, own in cards for result in own.values()]
    heads = [r for m, r in results if m.past.config(r.config).origin.side == "head"]
    clear = comparison.proven_gains()
    clear += [speed.gain.value] if speed and speed.beyond_noise else []
    if any(r.alarm or r.verdict in ("invalid", "retracted", "stale") for r in heads):
        yield Advice(text=f"Stay with {base} until you know what went wrong with {head}.")
    elif clear and min(clear) > 0:
        yield Advice(text=f"Use {head}: it is proven faster, and nowhere proven slower.")
    elif clear and max(clear) < 0:
        yield Advice(text=f"{NO_CHANGE} Stay with {base}.")
    elif clear:
        yield Advice(text=f"Go by your own case: {head} gains in some and loses in others.")
    elif speed and speed.gain.high is not None and 0 <= speed.gain.high < margin:
        yield Advice(text=NO_CHANGE)
    elif speed:
        opening = _NO_CHANGE_YET
        if (speed.gain.high or 0) < 0:
            opening = f"Stay with {base}: {head} is probably slower."
        rounds = _rounds_for_pool(speed, math.log1p(margin), comparison.is_pooled)
        yield _more_rounds(opening, rounds, cards)


def _rounds_for_pool(speed: Change, margin: float, is_pooled: bool) -> int | None:
    if speed.gain.high is None:
        return _FIRST_ROUNDS
    value, count = math.log1p(speed.gain.value), speed.rounds
    error = (math.log1p(speed.gain.high) - value) / t_quantile(count - 1, TAIL)

    def settles(more: int) -> bool:
        later = with_pairs(Mean(value, count, error * math.sqrt(count)), count + more)
        # A real loss is not settled by showing that it is no gain.
        is_no_gain = value > -margin and later.high() < margin
        return is_no_gain or beyond_noise([later], [True], with_pool=is_pooled)[0]

    return fewest_rounds(settles)


def _to_serve(measured: Measured, results: Results, name_card: bool) -> Iterator[Advice]:
    """Each winner, with the workloads at which it won. Another lane's must beat the baseline's."""
    lanes = contested_lanes(list(results.values()))
    choices = [c for c in map(_choice, lanes) if c and _leads_its_workload(c, results)]
    workloads = {lane[0].workload for lane in lanes}
    by_wins = sorted(grouped(choices, lambda choice: choice.config).values(), key=len, reverse=True)
    for won in by_wins[:_MOST_COMMANDS]:
        servings = [_serving(choice, measured) for choice in won]
        alike = [c.workload for c, own in zip(won, servings, strict=True) if own == servings[0]]
        text = f"Serve {won[0].config}" + f" on {measured.device}" * name_card
        if len(alike) < len(workloads):
            text += f" for {figures.listed(alike, 2)}"
        if won[0].crosses_lanes:
            text += f" (its output differs from {won[0].baseline}'s)"
        if not any(map(winner_of, lanes)):
            text = f"No change of record. {text}"
        yield from _with_command(text, servings[0], measured.past.config(won[0].config))


def _leads_its_workload(result: Result, results: Results) -> bool:
    """Nothing sound in its baseline's lane is faster."""
    if not result.crosses_lanes:
        return True
    own = [r for r in results.values() if r.workload == result.workload]
    exact = next(r.lane for r in own if r.config == result.baseline)
    score = METRICS[result.metric].score
    rivals = (r.figure.value for r in own if r.lane == exact and r.figure and not r.alarm)
    return all(result.figure and score(result.figure.value) > score(v) for v in rivals)


def _of_lossy(prices: Sequence[Price], cards: Cards) -> Iterator[Advice]:
    faster = {(p.device, p.workload, p.config) for p in prices if p.gain and (p.gain.low or 0) > 0}
    names = dict.fromkeys(
        r.config
        for _, own in cards
        for r in own.values()
        if (r.device, r.workload, r.config) in faster and not r.alarm
        if _leads_its_workload(r, own)
    )
    changed = {price.config for price in prices if price.kl > limit_of(price.floor)}
    if free := figures.listed([name for name in names if name not in changed], 3):
        yield Advice(text=f"You can use {free}: the change in output (the KL) is within rounding.")
    if lossy := figures.listed([name for name in names if name in changed], 3):
        yield Advice(text=f"Use {lossy} only if you accept the change in output (the KL).")


def _choice(lane: Sequence[Result]) -> Result | None:
    """The winner, or else a holder from an earlier experiment that beats the spec's baseline."""
    beaten = (r.opponent for r in lane if r.config == r.baseline and r.verdict == "slower")
    name = next(beaten, None)
    choice = winner_of(lane) or next((r for r in lane if r.config == name), None)
    return choice if choice and not choice.alarm and not choice.record_fate else None


def _serving(result: Result, measured: Measured) -> Serving | None:
    """The server that measured it at this point, with the sampling that its requests asked for."""
    config, point = measured.past.config(result.config).config, measured.plan.point(result.workload)
    for trial in () if point.llama_bench else reversed(figure_trials(measured, result)):
        setting = trial.run.attempt and trial.run.attempt.setting
        if setting and setting.command and setting.prepared:
            serving = served_like(
                config, setting, trial.samples[0].server_start, public=measured.public
            )
            return sampling_as_measured(serving, config, point)
    return None


def _with_command(text: str, serving: Serving | None, row: ConfigRow) -> Iterator[Advice]:
    if serving is None:
        yield Advice(text=f"{text}.")
        return
    image = row.config.build.image if row.prepared and row.prepared.build.image else None
    advice = Advice(text=f"{text}{_inside(image)} with:", command=serving.line)
    yield Secrets(row.config).hidden(advice)
    if "ctx-size" in serving.settings() and "ctx-size" not in settings_of(row.config.flags):
        yield Advice(text="The --ctx-size is what the workload needed. A larger one may not load.")


def _rounds_to_settle(measured: Measured, results: Results) -> Iterator[int]:
    """More, for each lane's most promising challenger that may yet prove the best."""
    policy = measured.plan.policy
    hopefuls = []
    for lane in contested_lanes(list(results.values())):
        winner = winner_of(lane)
        own = [
            r
            for r in lane
            if r.verdict == "undecided" or (r.verdict == "faster" and policy.promote and not winner)
            if r.opponent and not r.alarm and not r.same_settings
            if not any(other.record_fate for other in lane)
            if (r.gain or 0) > _HOPELESS and (r.gain_high is None or r.gain_high > policy.margin)
            if not winner or (r.gain or 0) > (winner.gain or 0)
        ]
        hopefuls += sorted(own, key=lambda result: result.gain or 0)[-1:]
    for result in hopefuls:
        state = measured.states[result.lane or ""]
        if result.config not in extending.undecided(state):
            continue
        comparison = state.compare(result.config, state.incumbent)
        if not (comparison and comparison.gain.df):
            yield _FIRST_ROUNDS
        elif more := rounds_to_extend(state, comparison):
            yield more


def _more_rounds(opening: str, rounds: int | None, cards: Cards) -> Advice:
    round_s, running = 0.0, set()
    for measured, _ in cards:
        states = measured.states.values()
        names = {n for s in states for c in extending.undecided(s) for n in (c, s.incumbent)}
        running |= names
        timed = [(r.config.name, r.attempt) for r in measured.past.runs if r.samples and r.attempt]
        for name in names if timed else ():
            own = [attempt for config, attempt in timed if config == name]
            round_s += fmean(a.duration_s for a in own or (attempt for _, attempt in timed))
    if not running or cards[0][0].plan.strategy != "grid":
        return Advice(text=opening)
    text = f"{opening} {to_settle(rounds)}"
    if rounds is None:
        return Advice(text=text)
    took = f", in about {figures.duration(rounds * round_s)}" if round_s else ""
    command = f"paddock resume {cards[0][0].past.experiment.id} --rounds {rounds}"
    return Advice(text=f"{text.removesuffix('.')}{took}:", command=command)
