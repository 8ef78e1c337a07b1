"""One round as `decide` takes it. Figures and validity come from raw samples."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from weakref import WeakKeyDictionary

from agents.protocol.attempt import Sample
from orchestrator.decide.checks.replies import RoundLoops
from orchestrator.decide.evidence import SCREEN, Attempt, Measurement, Round
from orchestrator.decide.loops import Asked, Loops
from orchestrator.decide.validity import depends_on_history, why_invalid
from orchestrator.model.metrics import figure, step_rate
from orchestrator.store.history import History
from orchestrator.store.runs import RoundRuns, Run

# Longer than any cool-down or rest, so it takes an interruption to part a round's trials.
_BREAK = timedelta(minutes=15)

_NONE: frozenset[str] = frozenset()

Samples = Mapping[str, Sequence[Sample]]


class Digest:
    """What has been worked out from a round's samples. It lives as long as the round is held."""

    def __init__(self, own: RoundRuns) -> None:
        self._number = own.round.number
        self.remembering: set[str] = set()
        """Configs whose speed depended on earlier requests."""
        asked: dict[str, dict[Asked, None]] = {}
        self._looped: dict[str, dict[str, frozenset[str]]] = {}
        for run, row in own.arrived:
            samples = dict(run.samples)
            if depends_on_history(run.config.config, [s for at in samples.values() for s in at]):
                self.remembering.add(run.config.name)
            # Probes all meet one prompt, whatever it does, and their loops say nothing of a lane's.
            counts = row.outcome == "ok" and own.round.phase != "screen"
            for point, at in samples.items() if counts else ():
                looped = frozenset(sample.prompt_sha256 for sample in at if sample.looped)
                self._looped.setdefault(point, {}).setdefault(run.config.name, looped or _NONE)
                for sample in at:
                    request = Asked(sample.prompt_sha256, sample.seed, sample.wave, sample.looped)
                    asked.setdefault(point, {})[request] = None
        self.asked = {point: tuple(requests) for point, requests in asked.items()}
        """By point: the distinct requests of its good attempts, in order."""
        starts = [row.started_at for _, row in own.arrived]
        self._span = (min(starts), max(starts)) if starts else None
        self._latest: tuple[object, Round] | None = None

    def loops_at(self, point: str) -> RoundLoops:
        prompts = frozenset(request.prompt_sha256 for request in self.asked[point])
        return RoundLoops(self._number, prompts, self._looped[point])

    def round(
        self,
        history: History,
        own: RoundRuns,
        breaks: Sequence[datetime],
        loops: Mapping[str, Loops],
    ) -> Round:
        """Worked out again only if what later rounds showed bears on this one."""
        first, last = (bisect_right(breaks, at) for at in self._span) if self._span else (0, 0)
        within = tuple(breaks[first:last])
        own_loops = {point: loops[point].among(asked) for point, asked in self.asked.items()}
        bearing = within, [(x.prompts, x.unavoidable) for x in own_loops.values()]
        if self._latest is None or self._latest[0] != bearing:
            attempts = _attempts(history, own, within, own_loops)
            row, names = own.round, dict.fromkeys(run.config.name for run in own.runs)
            found = Round(row.number, row.phase, (*names,), row.lanes, row.duels, (*attempts,))
            self._latest = bearing, found
        return self._latest[1]


_DIGESTS: WeakKeyDictionary[RoundRuns, Digest] = WeakKeyDictionary()


def digest_of(own: RoundRuns) -> Digest:
    if (digest := _DIGESTS.get(own)) is None:
        digest = _DIGESTS[own] = Digest(own)
    return digest


def ends_of_breaks(timeline: Sequence[tuple[datetime, float]]) -> list[datetime]:
    """Attempts on several cards overlap, so a break begins only when all before it have ended."""
    ends = accumulate((start + timedelta(seconds=seconds) for start, seconds in timeline), max)
    starts = (start for start, _ in timeline[1:])
    return [start for start, end in zip(starts, ends, strict=False) if start - end > _BREAK]


def _attempts(
    history: History,
    own: RoundRuns,
    breaks: Sequence[datetime],
    loops: Mapping[str, Loops],
) -> Iterator[Attempt]:
    # Its own host may have been away while the rest of the experiment went on.
    firsts = [(r.started_at, r.duration_s) for run, r in own.arrived if not run.assignment.rerun_of]
    breaks = sorted([*breaks, *ends_of_breaks(sorted(firsts))])
    sittings: dict[tuple[int, str], int] = {}
    for run, row in own.arrived:
        when_and_where = bisect_right(breaks, row.started_at), row.device_id
        samples = dict(run.samples) if row.outcome == "ok" else {}
        measurements = (_measurement(history, run, samples, point, loops) for point in samples)
        yield Attempt(
            id=run.id,
            config=run.config.name,
            # A config that spills or misses its card would do so again.
            outcome="failed" if row.cause == "misplaced" else row.outcome,
            reason=row.reason,
            measurements=tuple(filter(None, measurements)),
            rerun_of=run.assignment.rerun_of,
            sitting=sittings.setdefault(when_and_where, len(sittings)),
            card=row.device_id,
            slowed_by_heat=row.slowed_by_heat,
            out_of_memory=row.cause in ("does_not_fit", "out_of_memory", "misplaced"),
        )


def _measurement(
    history: History, run: Run, by_point: Samples, name: str, loops: Mapping[str, Loops]
) -> Measurement | None:
    """None where every prompt of the round is dropped."""
    point = history.experiment.plan.point(name)
    samples = loops[name].kept(by_point[name]) if name in loops else by_point[name]
    invalid = why_invalid(point, run.config.config, by_point)
    if not samples and not invalid:
        return None
    return Measurement(
        lane=history.entries[run.config.id].get(name, SCREEN),
        # Where there is no figure the measurement is invalid, and its value is never read.
        value=figure(point.metric, samples) or float("nan"),
        step_rate=step_rate(point.metric, samples) or float("nan"),
        drafted_tokens=sum(sample.drafted_tokens or 0 for sample in samples),
        accepted_tokens=sum(sample.accepted_tokens or 0 for sample in samples),
        wall_tps=figure("wall_tps", samples),
        ttft_ms=figure("ttft_ms", samples),
        invalid=str(invalid) if invalid else None,
        superseded=run.ruling("superseded", point.name) is not None,
    )
