"""One lane's state of play: who is out, who defends it, who may take it, and how they compare."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from orchestrator.decide import anytime, confirm, wording
from orchestrator.decide.checks.every import Checks
from orchestrator.decide.evidence import Attempt, Contender, Duel, Evidence, Lane, Round
from orchestrator.decide.intervals import Mean
from orchestrator.decide.ledger import GROSS_DIP, Cell, Reading, Sheet, counted_in, sheets_of, up_to
from orchestrator.decide.pairs import (
    OWN_NOISE_FROM,
    Comparison,
    Fit,
    Pair,
    gain_of,
    paired,
    with_pooled_noise,
)
from orchestrator.model.plan import Policy

_VOID_FOR_ONE_LOST = 3
# Two trials lost with all their reruns are six disturbed attempts: more would fare no better.
LOST_TRIALS = 2
# The share of trials; an ordinary card has about one unseen dip in sixty.
_COMMON_DIPS = 0.1


@dataclass(frozen=True)
class LaneState:
    lane: Lane
    policy: Policy
    sheet: Sheet
    contenders: Mapping[str, Contender]
    out: Mapping[str, str]
    """Why, by config, for those that are out of this lane."""
    races: tuple[Round, ...]
    duels: Mapping[Duel, list[int]]
    """Each confirmation's round numbers, the earliest confirmation first."""
    lanes: int
    """How many lanes share the experiment's chance of a false claim."""
    settling_rounds: int = 0
    checks: Checks | None = None
    may_grow: bool = False
    was_screened: bool = False
    extensions: int = 0
    extended: Mapping[Duel, list[int]] = field(default_factory=dict)
    """As `duels`, for the rounds of all extensions."""
    peers: Sequence["LaneState"] = field(default=(), repr=False, compare=False)
    """Every lane of this model of card, this one too."""

    @property
    def margin(self) -> float:
        return math.log1p(self.policy.margin)

    @property
    def alpha(self) -> float:
        return self._alpha_of(self.duel) if self.duel else confirm.alpha_per_look(self.lanes)

    def _alpha_of(self, duel: Duel) -> float:
        """A runner-up's turn is a second chance at one holder, so each further one costs half."""
        earlier = takewhile(lambda other: other != duel, self.duels)
        tested = sum(
            other.incumbent == duel.incumbent and len(self.duels[other]) >= confirm.LOOKS[0]
            for other in earlier
        )
        return confirm.alpha_per_look(self.lanes << tested)

    @cached_property
    def running(self) -> list[str]:
        return [config for config in self.lane.contenders if config not in self.out]

    @cached_property
    def intakes(self) -> list[int]:
        """The rounds at which configs joined this lane. The race opens anew at each."""
        return sorted({self.contenders[config].first_round for config in self.lane.contenders})

    @cached_property
    def latest_races(self) -> list[Round]:
        """Since the last intake."""
        return [round_ for round_ in self.races if round_.number >= self.intakes[-1]]

    @cached_property
    def taken(self) -> Duel | None:
        """Our last duel, if its challenger has since become the holder: the lane is settled."""
        last = next(reversed(list(self.duels)), None)
        return last if last and self.lane.held and last.challenger == self.lane.incumbent else None

    @cached_property
    def incumbent(self) -> str:
        if self.taken and self.taken.incumbent in self.running and self.result(self.taken) == "won":
            return self.taken.incumbent
        first = self.lane.incumbent
        barred = self.policy.promote and self.contenders[first].alarm
        if self.lane.held or (first in self.running and not barred):
            return first
        # A lost baseline's stand-in is chosen by the spec's order, so that luck has no say.
        fit_to_hold = (c for c in self.running if self.contenders[c].may_hold)
        rest = [first] if first in self.running else self.running
        return next(fit_to_hold, next(iter(rest), first))

    @property
    def defended(self) -> bool:
        return self.incumbent in self.running

    @property
    def record_is_at_stake(self) -> bool:
        return self.policy.promote and self.lane.held and self.defended and not self.taken

    @cached_property
    def challengers(self) -> list[str]:
        return [config for config in self.running if config != self.incumbent]

    def is_twin(self, config: str) -> bool:
        return self.contenders[config].fingerprint == self.contenders[self.incumbent].fingerprint

    @cached_property
    def unverifiable(self) -> str | None:
        """Why no output can be checked in this lane."""
        return self.checks.output.obstacle(self.lane.id, self.incumbent) if self.checks else None

    def may_take(self, config: str) -> bool:
        eligible = self.contenders[config].may_hold and not self.is_twin(config)
        return self.policy.promote and eligible and not self.unverifiable

    @cached_property
    def duel(self) -> Duel | None:
        """The confirmation that has begun and still stands. Its challenger is never swapped."""
        for duel in self.duels:
            stands = self.defended and duel.incumbent == self.incumbent
            if stands and duel.challenger in self.challengers and self.may_take(duel.challenger):
                return duel
        return None

    @cached_property
    def winner(self) -> str | None:
        """The challenger that has earned the record. Of several, the first to do so."""
        if self.duel and self.result(self.duel) == "won":
            return self.duel.challenger
        proven = [
            (numbers[-1], -comparison.gain.value, duel.challenger)
            for duel, numbers in self.extended.items()
            if self.defended and duel.incumbent == self.incumbent
            if (comparison := self._proof_by_extension(duel))
        ]
        return min(proven)[-1] if proven else None

    def may_yet_take(self, config: str) -> bool:
        return self.may_take(config) and not self.winner and not self.failure_in_extension(config)

    def failure_in_extension(self, config: str) -> Attempt | None:
        """It undoes nothing that was decided: a model may just have been moved since."""
        cells = self.sheet[config].values()
        latest = (cell for cell in cells if 0 < cell.extension == self.extensions)
        return next((a for cell in latest for a in cell.attempts if a.outcome == "failed"), None)

    def extension_alpha(self, config: str, *, fresh: bool) -> float:
        """A challenger's share of the lane's. The race's leader has half, for its new pairs."""
        rivals = max(1, len(self.challengers))
        if self.duel and rivals > 1:
            rivals = 2 if fresh and config == self.duel.challenger else 2 * rivals
        return anytime.ALPHA / rivals

    def record_tail(self, config: str, pairs: int) -> float:
        """The one-sided level at which so many new pairs take the record in an extension."""
        return anytime.tail(pairs, self.extension_alpha(config, fresh=True) / self.lanes)

    def new_pairs(self, duel: Duel) -> list[Pair]:
        """Those that played no part in the race."""
        return self._pairs_in(duel, [*self.duels.get(duel, ()), *self.extended.get(duel, ())])

    def _proof_by_extension(self, duel: Duel) -> Comparison | None:
        """A gain that earns the record, under the same conditions as in a confirmation."""
        config, pairs = duel.challenger, self.new_pairs(duel)
        if not pairs or config in self.out or not self.may_take(config):
            return None
        gain, tail = gain_of(pairs), self.record_tail(config, len(pairs))
        if gain.value < self.margin or gain.low(tail) <= 0:
            return None
        overall = self._with_race(config, duel.incumbent, pairs)
        firsts = self.without_second_chances(pairs)
        stands = (
            (overall is None or overall.gain.value >= self.margin)
            and firsts.value >= self.margin
            and firsts.low(tail) > 0
            and confirm.clears_the_races_noise(firsts, self.fit, tail)
        )
        return Comparison(pairs, gain, fresh=True, extended=True) if stands else None

    def duel_pairs(self, duel: Duel) -> list[Pair]:
        return self._pairs_in(duel, self.duels[duel])

    def _pairs_in(self, duel: Duel, numbers: list[int]) -> list[Pair]:
        def side(config: str) -> list[Reading]:
            cells = (self.sheet.get(config, {}).get(number) for number in numbers)
            return [cell.counted for cell in cells if cell and cell.counted]

        return paired(side(duel.challenger), side(duel.incumbent))

    def result(self, duel: Duel) -> confirm.Result | None:
        pairs = self.duel_pairs(duel)
        result = confirm.judge(gain_of(pairs), self.margin, self._alpha_of(duel)) if pairs else None
        # The race's pairs flatter its leader, so they may speak against it, never for it.
        overall = self._with_race(duel.challenger, duel.incumbent, pairs) if pairs else None
        if overall and overall.gain.high() < self.margin:
            return "ruled out"
        if result == "won" and not self._stands(duel, pairs, overall):
            result = "unprovable" if len(pairs) >= confirm.LOOKS[-1] else None
        # A card that loses more rounds than it completes is in no state to prove anything.
        # Rounds that looping prompts make void say nothing against it, but they too must end.
        cells = self.sheet[duel.incumbent]
        void = sum(number in cells and cells[number].void for number in self.duels[duel])
        lost, allowed = len(self.duels[duel]) - len(pairs) - void, max(len(pairs), confirm.LOOKS[0])
        return result or ("unprovable" if max(lost, void / _VOID_FOR_ONE_LOST) > allowed else None)

    def _stands(self, duel: Duel, pairs: list[Pair], overall: Comparison | None) -> bool:
        """Three things can hold back a gain that its own pairs have proven."""
        if overall and overall.gain.value < self.margin:
            return False
        alpha = self._alpha_of(duel)
        gain = self.without_second_chances(pairs)
        return confirm.judge(gain, self.margin, alpha) == "won" and confirm.clears_the_races_noise(
            gain, self.fit, alpha
        )

    def without_second_chances(self, pairs: Iterable[Pair]) -> Mean:
        return Mean.of([self._without_second_chance(pair) for pair in pairs])

    def _without_second_chance(self, pair: Pair) -> float:
        """A pair's gain, or its first attempts' if that was less and the rerun may have made it.

        Dips are judged against a config's own trials. One that was lucky early would have its
        ordinary trials rerun until they were lucky too, while its opponent's stood.
        """
        number = pair[0].block[0]
        ours, theirs = (self.sheet[side.attempt.config][number].readings[0] for side in pair)
        gain = pair[0].score - pair[1].score
        if ours is pair[0]:
            return gain
        cells = self.sheet[pair[1].attempt.config]
        slowest = min(c.counted.score for c in up_to(cells[number].extension, cells) if c.counted)
        is_transient = ours.score < slowest - confirm.CLEARLY_SLOWER
        return gain if is_transient else min(gain, ours.score - theirs.score)

    @cached_property
    def raced(self) -> dict[str, list[Reading]]:
        return {config: counted_in("race", self.sheet[config]) for config in self.running}

    @cached_property
    def fit(self) -> Fit:
        return _fit_of(self.raced)

    @cached_property
    def noise(self) -> Fit:
        """The race's, with its dips left in if they are common.

        A config that dips in each of its few trials shows no dip. Where the device often has a
        slow spell, reruns would hide the very noise that explains such a loss.
        """
        firsts = {
            config: [self.sheet[config][reading.block[0]].readings[0] for reading in readings]
            for config, readings in self.raced.items()
        }
        dipped = [
            config
            for config, readings in self.raced.items()
            for first, counted in zip(firsts[config], readings, strict=True)
            if counted.pace - first.pace > GROSS_DIP
        ]
        trials = sum(map(len, firsts.values()))
        if len(set(dipped)) < 2 or len(dipped) < _COMMON_DIPS * trials:
            return self.fit
        return _fit_of(firsts)

    def compare(self, config: str, opponent: str) -> Comparison | None:
        """From the pairs that decided their confirmation, or from the race if there was none.

        An extension adds its pairs to those. A record rests on new pairs alone.
        """
        duel = Duel(self.lane.id, config, opponent)
        first = self._first_pass(duel)
        if not (more := self._pairs_in(duel, self.extended.get(duel, []))):
            return first
        if proof := self._proof_by_extension(duel):
            return proof
        pairs = [*(first.pairs if first else ()), *more]
        fresh = first.fresh if first else self.policy.promote
        return Comparison(pairs, gain_of(pairs), fresh, extended=True)

    @cached_property
    def trailing(self) -> dict[str, bool]:
        """By challenger: whether its whole 95% interval is a loss, proven or not.

        Added rounds are left out, or one lane's would reopen another that was decided.
        """
        duels = (Duel(self.lane.id, config, self.incumbent) for config in self.challengers)
        comparisons = {duel.challenger: self._first_pass(duel) for duel in duels}
        return {config: c.gain.high() < 0 for config, c in comparisons.items() if c}

    def _first_pass(self, duel: Duel) -> Comparison | None:
        config, opponent = duel.challenger, duel.incumbent
        fresh = self.duel_pairs(duel) if duel in self.duels else []
        decided = self._compare(config, opponent, fresh)
        if self.settling_rounds and not (decided and decided.fresh):
            settling = paired(*(counted_in("settle", self.sheet[c]) for c in (config, opponent)))
            return self._with_race(config, opponent, fresh + settling) if settling else decided
        return decided

    def _compare(self, config: str, opponent: str, fresh: list[Pair]) -> Comparison | None:
        if not fresh:
            return self._with_race(config, opponent, [])
        alone = Comparison(fresh, gain_of(fresh), fresh=True)
        overall = self._with_race(config, opponent, fresh)
        if overall is None or confirm.judge(alone.gain, self.margin, self.alpha) == "ruled out":
            return alone
        if overall.gain.high() < self.margin:
            return overall
        return alone if len(fresh) >= confirm.LOOKS[0] else self._with_race(config, opponent, [])

    def _with_race(self, config: str, opponent: str, fresh: list[Pair]) -> Comparison | None:
        pairs = paired(self.raced.get(config, ()), self.raced.get(opponent, ()))
        if not pairs:
            return None
        gain = gain_of(pairs + fresh)
        if gain.count < OWN_NOISE_FROM:  # Asked here too, to spare the fit.
            gain = with_pooled_noise(gain, self.noise)
        return Comparison(pairs + fresh, gain, fresh=False)


def _fit_of(readings: Mapping[str, list[Reading]]) -> Fit:
    return Fit.of({c: [(r.block, r.score) for r in rows] for c, rows in readings.items()})


def lane_states(evidence: Evidence, policy: Policy) -> list[LaneState]:
    sheets = sheets_of(evidence)
    contenders = {contender.name: contender for contender in evidence.contenders}
    out_everywhere = _out_everywhere(evidence)
    duels: dict[str, dict[Duel, list[int]]] = {lane.id: {} for lane in evidence.lanes}
    extended: dict[str, dict[Duel, list[int]]] = {lane.id: {} for lane in evidence.lanes}
    for round_ in evidence.rounds:
        own = extended if round_.phase == "extend" else duels
        for duel in round_.duels:
            own.get(duel.lane, {}).setdefault(duel, []).append(round_.number)
    # A lane with no challenger can make no false claim, so it takes no share.
    lanes = max(1, sum(len(lane.contenders) > 1 for lane in evidence.lanes) + evidence.other_lanes)
    states: list[LaneState] = []
    for lane in evidence.lanes:
        sheet = sheets[lane.id]
        out = {
            config: reason
            for config in lane.contenders
            if (reason := out_everywhere.get(config) or _out_of_lane(sheet[config]))
        }
        races = tuple(r for r in evidence.rounds if r.phase == "race" and lane.id in r.lanes)
        settling = sum(r.phase == "settle" and lane.id in r.lanes for r in evidence.rounds)
        facts = sheet, contenders, out, races, duels[lane.id], lanes, settling
        search = evidence.may_grow, bool(evidence.probes)
        later = len(evidence.extensions), extended[lane.id]
        states.append(LaneState(lane, policy, *facts, evidence.checks, *search, *later, states))
    return states


def _out_everywhere(evidence: Evidence) -> dict[str, str]:
    """By config: it was refused, or a trial of it failed."""
    out = {c.name: wording.refused(c.refused) for c in evidence.contenders if c.refused is not None}
    # A commit that has run may fail once, or one crash of an end would stop a whole bisection.
    pardons: dict[str, bool] = {}
    # A check has its own alarm, and a settling round must not undo what was decided before it.
    for round_ in (
        round_
        for round_ in evidence.rounds
        if round_.phase in ("race", "confirm", "prove", "bisect")
    ):
        for attempt in round_.attempts:
            if attempt.outcome == "ok" and evidence.commits:
                pardons.setdefault(attempt.config, True)
            elif attempt.outcome == "failed" and pardons.get(attempt.config):
                pardons[attempt.config] = False
            elif attempt.outcome == "failed":
                out.setdefault(attempt.config, wording.failed(round_.number, attempt.reason))
    return out


def _out_of_lane(cells: dict[int, Cell]) -> str | None:
    """Why a config that has run in this lane has nothing there that counts, and won't have."""
    if any(cell.counted for cell in cells.values()):
        return None
    for cell in cells.values():
        if cell.invalid is not None:
            return wording.invalid_samples(cell.invalid)
    lost = [cell.attempts[-1] for cell in cells.values() if cell.lost]
    return wording.nothing_counted(lost[-1].reason) if len(lost) >= LOST_TRIALS else None
