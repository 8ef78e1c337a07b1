"""What to do about an experiment's answer. `Advice` is public JSON: add to it, only."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from agents.system.frozen import Frozen
from agents.system.secrecy import Secrets
from orchestrator.decide.lane_state import lane_states
from orchestrator.decide.verdicts import rounds_to_settle
from orchestrator.model import figures
from orchestrator.results.measured import Measured, grouped
from orchestrator.results.recommendation import Recommendation
from orchestrator.results.result import Result, Results, figure_trials
from orchestrator.results.serving import serving_command
from orchestrator.results.studies.comparison import Comparison
from orchestrator.results.studies.conclusion import contested_lanes, winner_of
from orchestrator.results.studies.findings import Studies

NO_CHANGE = "No change recommended."
# One round says nothing of the noise. This many give an interval of about its size.
_FIRST_ROUNDS = 6
# Further behind than this, a challenger is not worth more of a card's time.
_HOPELESS = -0.1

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
        opening = "Some of it is undecided." if found else "No change recommended yet."
        found.append(_run_again(f"{opening} About {rounds} rounds should settle it", rounds, cards))
    if lossy := [p.config for p in studies.quality if p.gain and (p.gain.low or 0) > 0]:
        names = figures.listed(list(dict.fromkeys(lossy)), 3)
        found.append(Advice(text=f"Use {names} only if you accept the change in output (the KL)."))
    lanes = [lane for _, own in cards for lane in contested_lanes(list(own.values()))]
    if any(result.record_fate for _, own in cards for result in own.values()):
        found.append(
            Advice(text="The records have changed since: `paddock leaderboard` has today's.")
        )
    # To keep what is broken is no advice.
    for lane in (lane for lane in lanes if not winner_of(lane)):
        unsound = (r for r in lane if not r.opponent and (r.alarm or r.verdict == "invalid"))
        stood = {result.opponent for result in lane}
        for name in (result.config for result in unsound if result.config in stood):
            found.append(Advice(text=f"Find what is wrong with {name}, and run the spec again."))
    return list(dict.fromkeys(found)) or [Advice(text=NO_CHANGE)] * bool(lanes)


def _after_search(answer: Recommendation, cards: Cards) -> Iterator[Advice]:
    results = next(own for measured, own in cards if measured.device == answer.device)
    own = next(result for result in results.values() if result.config == answer.config)
    on = f" on {answer.device}" * (len(cards) > 1)
    if own.verdict in ("retracted", "stale"):
        yield Advice(text=f"The record{on} no longer stands, so tune again before you serve it.")
        return
    text = f"Serve it{on}" if answer.changed else f"{NO_CHANGE} Go on serving it{on}"
    yield Advice(text=f"{text}{_inside(answer.image)} with:", command=answer.command)
    if own.record_id:
        yield Advice(text=f"`paddock export systemd {own.record_id}` makes a service of it.")


def _inside(image: str | None) -> str:
    return f", inside the image {image}," if image else ""


def _after_comparison(comparison: Comparison, cards: Cards) -> Iterator[Advice]:
    speed = comparison.overall.speed
    results = [(measured, result) for measured, own in cards for result in own.values()]
    heads = [r for m, r in results if m.past.config(r.config).origin.side == "head"]
    clear = [c.speed.gain.value for c in comparison.cells if c.speed and c.speed.beyond_noise]
    clear += [speed.gain.value] if speed and speed.beyond_noise else []
    if any(result.alarm or result.verdict == "invalid" for result in heads):
        yield Advice(text="Stay with the base until you know what went wrong with the head.")
    elif clear and min(clear) > 0:
        yield Advice(text="Use the head: it is proven faster, and nowhere proven slower.")
    elif clear and max(clear) < 0:
        yield Advice(text=f"{NO_CHANGE} Stay with the base.")
    elif clear:
        yield Advice(text="The head gains in some cases and loses in others, so go by your own.")
    elif speed and speed.gain.high is not None and speed.gain.high < cards[0][0].plan.policy.margin:
        yield Advice(text=NO_CHANGE)
    elif speed:
        rounds = max(_FIRST_ROUNDS, 4 * speed.rounds)
        effect = "at least halve the interval" if speed.rounds > 1 else "give an interval"
        text = f"No change recommended yet. {rounds} rounds should {effect}"
        yield _run_again(text, rounds, cards)


def _to_serve(measured: Measured, results: Results, name_card: bool) -> Iterator[Advice]:
    """For each model, the config that wins most of its lanes."""
    lanes = contested_lanes(list(results.values()))
    for own in grouped(lanes, lambda lane: lane[0].model).values():
        choices = list(filter(None, map(_choice, own)))
        if not choices:
            continue
        [(config, _)] = Counter(choice.config for choice in choices).most_common(1)
        won = [choice for choice in choices if choice.config == config]
        text = f"Serve {config}" + f" on {measured.device}" * name_card
        if len(won) < len(own):
            text += f" for {figures.listed([choice.workload for choice in won], 2)}"
        if not any(map(winner_of, own)):
            text = f"No change of record. {text}"
        yield _serving(text, won[0], measured)


def _choice(lane: Sequence[Result]) -> Result | None:
    """The winner, or else a holder from an earlier experiment that beats the spec's baseline."""
    beaten = (r.opponent for r in lane if r.config == r.baseline and r.verdict == "slower")
    name = next(beaten, None)
    choice = winner_of(lane) or next((r for r in lane if r.config == name), None)
    return choice if choice and not choice.alarm and not choice.record_fate else None


def _serving(text: str, result: Result, measured: Measured) -> Advice:
    config = measured.past.config(result.config).config
    attempts = (trial.run.attempt for trial in reversed(figure_trials(measured, result)))
    setting = next((a.setting for a in attempts if a and a.setting.command), None)
    is_served = not measured.plan.point(result.workload).llama_bench
    if not (is_served and setting and setting.prepared):
        return Advice(text=f"{text}.")
    image = config.build.image if setting.prepared.build.image else None
    advice = Advice(text=f"{text}{_inside(image)} with:", command=serving_command(config, setting))
    return Secrets(config).hidden(advice)


def _rounds_to_settle(measured: Measured, results: Results) -> Iterator[int]:
    """In all, for each lane's most promising challenger that may yet prove the best."""
    policy = measured.plan.policy
    hopefuls = []
    for lane in contested_lanes(list(results.values())):
        winner = winner_of(lane)
        twins = {r.config: r.fingerprint for r in lane}
        own = [
            r
            for r in lane
            if r.verdict == "undecided" and r.opponent and not r.alarm
            if r.fingerprint != twins.get(r.opponent)
            if (r.gain or 0) > _HOPELESS and (r.gain_high is None or r.gain_high > policy.margin)
            if not winner or (r.gain or 0) > (winner.gain or 0)
        ]
        hopefuls += sorted(own, key=lambda result: result.gain or 0)[-1:]
    states = {s.lane.id: s for s in lane_states(measured.evidence, policy)} if hopefuls else {}
    for result in hopefuls:
        state = states[result.lane or ""]
        if not state.defended:
            continue
        comparison = state.compare(result.config, state.incumbent)
        if not (comparison and comparison.gain.df):
            yield _FIRST_ROUNDS
        elif more := rounds_to_settle(state, comparison):
            yield max(_FIRST_ROUNDS, comparison.gain.count + more)


def _run_again(text: str, rounds: int, cards: Cards) -> Advice:
    round_s = 0.0
    for measured, _ in cards:
        timed = (run for run in measured.past.runs if run.samples)
        for runs in grouped(timed, lambda run: run.config.name).values():
            round_s += fmean(run.attempt.duration_s for run in runs if run.attempt)
    text += f", in about {figures.duration(rounds * round_s)}"
    if not (path := cards[0][0].past.experiment.spec_path):
        return Advice(text=f"{text}.")
    return Advice(text=f"{text}:", command=f"paddock run {shlex.quote(path)} --rounds {rounds}")
