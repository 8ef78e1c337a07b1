"""A search's answer on one model of card. These models are JSON: add to them, only."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

from agents.protocol.attempt import Setting
from agents.protocol.config import Config, Metric
from agents.system.frozen import Frozen
from agents.system.secrecy import Secrets
from orchestrator.decide.intervals import Mean
from orchestrator.decide.pairs import Pair, gain_of
from orchestrator.decide.recommending import Answer, Recommending
from orchestrator.decide.strategies.sampling import effects
from orchestrator.decide.strategies.search import has_time, probes_of
from orchestrator.decide.strategies.search_space import SearchSpace
from orchestrator.evidence.contest import situation_of
from orchestrator.model import figures
from orchestrator.model.figures import Estimate
from orchestrator.results.measured import Counted, Measured, as_gain, figure_over
from orchestrator.results.result import Results
from orchestrator.results.serving import Serving, sampling_as_measured, served_like

_UNSET = {"null": "unset"}


class Effect(Frozen):
    """By screening alone, so it is a guide and no proof."""

    knob: str
    before: str
    after: str | None
    """None for a knob that was tried and left as it was."""
    gain: float | None = None
    """None where screening can't tell it from nothing."""


class Speed(Frozen):
    """One side of the request, on the pairs that proved the answer."""

    before: float | None
    after: float | None
    gain: Estimate | None


class Candidate(Frozen):
    config: str
    gain: Estimate | None
    """Over the start, in the race."""
    memory_bytes: int | None
    kl: float | None
    """From the output of the recommendation's `reference`. None if it was not checked."""
    is_lossy: bool
    why_not: str | None
    """What kept it from being the answer, if it was put to the test."""
    shown_gain: Estimate | None = None
    """Over the start, as tables print it: from the rounds that tested it, if any did."""


class FasterRecord(Frozen):
    """An earlier record of the start's lane, which ran faster than the answer."""

    config: str
    record_id: str
    gain: Estimate
    """Over the start."""


class Recommendation(Frozen):
    device: str
    workload: str
    start: str
    config: str
    command: str
    changed: bool
    gain: float | None
    gain_low: float | None
    gain_high: float | None
    """All three are 0 where nothing is changed, and None if the start can't run."""
    kl: float | None
    summary: str
    image: str | None = None
    """The container image in which the command ran, and must run."""
    prefill: Speed
    decode: Speed
    memory_bytes: int | None
    start_memory_bytes: int | None
    context_tokens: int | None
    """Of each slot. A changed config has filled it once."""
    screened: int
    effects: tuple[Effect, ...]
    candidates: tuple[Candidate, ...]
    reference: str | None = None
    """What each KL is from: the start, unless its lane had a reference already."""
    faster_record: FasterRecord | None = None


def recommendation_of(measured: Measured, results: Results) -> Recommendation | None:
    """None until its contest has ended, and if nothing could run."""
    past, evidence, search = measured.past, measured.evidence, measured.plan.search
    if not (search and evidence.goal and past.contest.concluded_at):
        return None
    ending = Recommending(evidence, list(measured.states.values()))
    point = measured.plan.points[0].name
    if not (answer := ending.answer()) or not (ours := _trials(measured, answer, 0)):
        return None
    is_changed = answer.config != search.start
    theirs = _trials(measured, answer, 1) if is_changed else ours
    attempt, config = ours[-1].run.attempt, past.config(answer.config).config
    assert attempt
    gain = gain_of(answer.pairs).as_gain() if answer.pairs else None
    gain = gain if is_changed else Estimate(0.0, 0.0, 0.0)
    # A config that gave the lane's reference has no distance from it.
    kl = answer.quality.kl if answer.quality else 0.0 if ending.start_runs else None
    found = Recommendation(
        device=measured.device,
        workload=measured.plan.origins[point].workload,
        start=search.start,
        config=answer.config,
        command=_serving(measured, config, attempt.setting).line,
        changed=is_changed,
        gain=gain and gain.value,
        gain_low=gain and gain.low,
        gain_high=gain and gain.high,
        kl=kl,
        summary="",
        image=config.build.image
        if attempt.setting.prepared and attempt.setting.prepared.build.image
        else None,
        prefill=_speed("prefill_tps", ours, theirs),
        decode=_speed("decode_tps", ours, theirs),
        memory_bytes=_memory_bytes(ours, point),
        start_memory_bytes=_memory_bytes(theirs, point),
        context_tokens=attempt.setting.context_tokens,
        screened=sum(round_.phase == "screen" for round_ in evidence.rounds),
        effects=tuple(_effects(measured, answer.config)),
        candidates=tuple(_candidates(measured, results, ending)),
        reference=_reference(measured, ending),
        faster_record=_faster_record(measured, results, answer.config),
    )
    summary = _summary(found, gain, measured)
    return Secrets(config).hidden(found.model_copy(update={"summary": summary}))


def _serving(measured: Measured, config: Config, setting: Setting) -> Serving:
    """Published, it lacks the author's address and files: a reader would open a server by it."""
    assert measured.plan.search
    if not measured.public:
        return served_like(config, setting, None, measured.plan.search.serve_with)
    serving = served_like(config, setting, None, public=True)
    return sampling_as_measured(serving, config, measured.plan.points[0])


def _trials(measured: Measured, answer: Answer, side: int) -> list[Counted]:
    point = measured.plan.points[0].name
    if not answer.pairs:
        return [] if side else measured.trials(answer.config, point)
    pairs: Sequence[Pair] = answer.pairs
    return [measured.trial(pair[side].attempt.id, point) for pair in pairs]


def _speed(metric: Metric, ours: Sequence[Counted], theirs: Sequence[Counted]) -> Speed:
    before, after = (
        figure_over(side, lambda trial: trial.figure(metric)) for side in (theirs, ours)
    )
    both = [(a.figure(metric), b.figure(metric)) for a, b in zip(ours, theirs, strict=False)]
    logs = [math.log(a / b) for a, b in both if a and b and ours is not theirs]
    return Speed(
        before=before and before.value,
        after=after and after.value,
        gain=Mean.of(logs).as_gain() if logs else None,
    )


def _memory_bytes(trials: Sequence[Counted], point: str) -> int | None:
    return max(filter(None, (trial.run.memory_at(point) for trial in trials)), default=None)


def _effects(measured: Measured, config: str) -> Iterator[Effect]:
    situation = situation_of(measured.past, measured.evidence)
    space = SearchSpace(measured.plan, situation.device, situation.facts)
    labels, probes = measured.past.config(config).origin.swept, probes_of(situation, space)
    if (choice := space.choice_of(labels)) is None:
        return
    has_scores = space.dials and any(probe.score is not None for probe in probes)
    found = effects(space.space, probes, choice) if has_scores else {}
    for at, dial in enumerate((*space.dials, *space.lossy)):
        key = dial.row.key
        mean, margin = found.get(key, (0.0, 1.0))
        was_tried = key in found and any(probe.choice[at] != dial.start for probe in probes)
        if key in labels or was_tried:
            gain = math.expm1(mean) if abs(mean) > margin else None
            before, after = (
                _UNSET.get(x or "", x) for x in (dial.labels[dial.start], labels.get(key))
            )
            yield Effect(knob=key, before=str(before), after=after, gain=gain)


def _candidates(measured: Measured, results: Results, ending: Recommending) -> Iterator[Candidate]:
    goal, point = measured.evidence.goal, measured.plan.points[0].name
    assert goal
    alarms = {contender.name: contender.alarm for contender in measured.evidence.contenders}
    for config, lane in goal.lanes.items():
        trials = measured.trials(config, point)
        if config == goal.start or not trials or not ending.start_runs:
            continue
        quality, why_not = ending.quality(config), None
        if alarms[config]:
            why_not = f"It {alarms[config]}."
        elif quality and not ending.is_within_budget(config):
            why_not = f"Its KL of {quality.kl:.2g} is over the limit."
        elif (tries := ending.fillings(config)) and all(each.outcome != "ok" for each in tries):
            why_not = f"It could not fill its context. {tries[-1].reason}"
        elif not tries and (pairs := ending.proof(config)):
            why_not = f"It was not proven faster in {figures.counted(len(pairs), 'new pair')}."
        result, raced = results[config, point], as_gain(ending.race_gain(config))
        yield Candidate(
            config=config,
            gain=raced,
            memory_bytes=_memory_bytes(trials, point),
            kl=quality.kl if quality else None,
            is_lossy=lane in goal.lossy,
            why_not=why_not,
            shown_gain=result.over_baseline if result.baseline == goal.start else raced,
        )


def _reference(measured: Measured, ending: Recommending) -> str | None:
    assert measured.evidence.goal
    if not ending.start_runs:
        return None
    state, output = (
        measured.states[measured.evidence.goal.lanes[ending.start]],
        measured.checks.output,
    )
    anchor = output.anchor(state.lane.id, state.incumbent)
    if anchor is None:
        return None
    return output.made_by(anchor) or f"an earlier experiment's {anchor.name}"


def _faster_record(measured: Measured, results: Results, config: str) -> FasterRecord | None:
    goal, point = measured.evidence.goal, measured.plan.points[0].name
    assert goal
    own = results[config, point].over_baseline
    least = (1 + (own.value if own else 0)) * (1 + measured.plan.policy.margin) - 1
    start = results.get((goal.start, point))
    # A holder's gain is over its challengers' baseline.
    if start is None or start.baseline != goal.start or start.same_command:
        return None
    for result in results.values():
        is_holder = (
            result.lane == start.lane and measured.past.config(result.config).role == "holder"
        )
        gain = result.over_baseline if is_holder and not result.record_fate else None
        if result.record_id and gain and gain.value > least:
            return FasterRecord(config=result.config, record_id=result.record_id, gain=gain)
    return None


def _was_cut_short(measured: Measured) -> bool:
    past = measured.past
    if measured.evidence.out_of_budget or past.experiment.plan.budget_s is None:
        return measured.evidence.out_of_budget
    # As things stood when screening ended.
    screened = [run.attempt for run in past.runs if run.attempt and run.round.phase == "screen"]
    own_s, ended = sum(each.duration_s for each in screened), screened[-1].started_at
    left_s = past.experiment.plan.budget_s - sum(s for at, s in past.timeline if at <= ended)
    then = replace(
        situation_of(past, measured.evidence),
        own_s=own_s,
        budget_left_s=left_s,
        trial_s=own_s / len(screened),
    )
    return not has_time(then)


def _summary(found: Recommendation, gain: Estimate | None, measured: Measured) -> str:
    where = f"for {found.workload} on {found.device}"
    if not found.changed:
        trials = figures.counted(found.screened, "screening trial")
        cut = " A larger budget might find more." * _was_cut_short(measured)
        return f"Keep what you have: after {trials}, nothing is proven faster {where}.{cut}"
    if gain is None:
        return (
            f"{found.start} does not fit {found.device}. This does, though its speed and its "
            "output could not be held against it."
        )
    is_lossy = any(each.is_lossy for each in found.candidates if each.config == found.config)
    output = f"at a KL of {found.kl:.2g}" if is_lossy else "output within rounding"
    value, low, high = (f"{x or 0:.{int(gain.value < 0.1)}%}" for x in astuple(gain))
    return f"Faster by {value} ({low} to {high}) {where}; {output}."
