"""Synthetic histories: no real capture holds throttling, a spill or an intruder's arrival."""

from agents.guards.sampler import History, Phase, Placement, Sample
from tests.support.synthetic_cards import SyntheticCard

SERVER = 4_000_000


def trace(*measured, arch="gfx906", before=None, loaded=None, step_s=0.5, allocated=None):
    """A healthy card's readings, changed by each mapping: idle, loaded, then in one window."""
    card, pids = SyntheticCard(arch), frozenset({SERVER})
    placement = allocated and Placement({card.device.id: allocated}, on_host=False)
    steps = [(Phase(), before), (Phase(0, pids, loaded=True), loaded)]
    steps += [
        (Phase(0, pids, loaded=True, window=1, placement=placement), changes)
        for changes in measured
    ]
    samples = tuple(
        Sample(n * step_s, phase, card.read(phase.pids).model_copy(update=changes))
        for n, (phase, changes) in enumerate(steps)
    )
    return History(card.device, card.traits, samples, (len(measured) - 1) * step_s)


def kinds(judgement):
    return [finding.kind for finding in judgement.findings]
