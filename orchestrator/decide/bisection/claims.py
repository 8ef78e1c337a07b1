"""That the speed differs between two commits: a claim, tested on rounds that did not suggest it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from orchestrator.decide import confirm
from orchestrator.decide.bisection.line import Line, Span
from orchestrator.decide.evidence import Duel, Evidence, Phase
from orchestrator.decide.intervals import Mean
from orchestrator.decide.ledger import counted
from orchestrator.decide.pairs import Fit, Pair, gain_of, with_pooled_noise
from orchestrator.decide.running_order import mirrored
from orchestrator.decide.steps import RunRound

Sign = Literal[-1, 1]
DROP: Sign = -1
GAIN: Sign = 1


@dataclass(frozen=True, eq=False)
class Claim:
    line: Line
    span: Span
    pairs: Sequence[Pair]
    gain: Mean | None
    """Of the later commit over the earlier, in logs."""
    result: confirm.Result | Literal["cut short"] | None
    phase: Phase

    @property
    def is_proven(self) -> bool:
        return self.result == "won"

    @property
    def size(self) -> float:
        return abs(self.gain.value) if self.gain else 0.0

    def suggests(self, sign: Sign) -> bool:
        """Its whole 95% interval is beyond the margin, which is less than proof."""
        gain, margin = self.gain, self.line.state.margin
        return gain is not None and sign * gain.value - gain.reach() > margin

    @property
    def sign(self) -> Sign:
        return GAIN if self.gain and self.gain.value > 0 else DROP


def claim(
    line: Line,
    span: Span,
    signs: Sequence[Sign],
    margin: float,
    alpha: float,
    phase: Phase = "confirm",
) -> Claim:
    """As a challenger's confirmation is judged, in each of these directions.

    Another phase makes the same claim again, on rounds of its own.
    """
    duel, state = _duel(line, span), line.state
    cells = state.sheet.get(duel.incumbent, {})
    numbers = [number for number in state.duels.get(duel, ()) if cells[number].round.phase == phase]
    pairs = (
        [pair for pair in state.duel_pairs(duel) if pair[0].block[0] in numbers] if numbers else []
    )
    gain = with_pooled_noise(gain_of(pairs), _fit_before(line, numbers[0])) if pairs else None
    results = {
        confirm.judge(replace(gain, value=sign * gain.value), margin, alpha) if gain else None
        for sign in signs
    }
    result: confirm.Result | Literal["cut short"] | None = None
    if "won" in results:
        result = "won"
    elif None not in results:
        result = "unprovable" if "unprovable" in results else "ruled out"
    elif line.broken.intersection(span) or len(numbers) > 2 * len(pairs) + confirm.LOOKS[0]:
        # A card that loses more rounds than it completes is in no state to prove anything.
        result = "cut short"
    return Claim(line, span, pairs, gain, result, phase)


def spans_claimed(line: Line) -> list[Span]:
    own = (duel for duel in line.state.duels if duel.challenger in line.commits)
    return [(line.commits[duel.incumbent], line.commits[duel.challenger]) for duel in own]


def round_for(evidence: Evidence, claims: Sequence[Claim]) -> RunRound:
    duels = tuple(_duel(each.line, each.span) for each in claims)
    configs = dict.fromkeys(name for duel in duels for name in (duel.incumbent, duel.challenger))
    number, lanes = len(evidence.rounds), tuple(dict.fromkeys(duel.lane for duel in duels))
    return RunRound(number, claims[0].phase, mirrored(list(configs), number), lanes, duels)


def _duel(line: Line, span: Span) -> Duel:
    return Duel(line.state.lane.id, line.names[span[1]], line.names[span[0]])


def _fit_before(line: Line, number: int) -> Fit:
    """Of earlier rounds alone, so that no later one can reopen a claim."""
    sheet = line.state.sheet
    return Fit.of(
        {
            name: [(r.block, r.score) for r in counted(sheet[name]) if r.block[0] < number]
            for name in line.commits
            if name in sheet
        }
    )
