"""What a quantisation or a KV type costs in quality, beside its speed and memory."""

from collections.abc import Iterator, Sequence

from agents.protocol.config import Metric
from agents.system.frozen import Frozen
from orchestrator.decide.checking import priced_lanes
from orchestrator.model import figures
from orchestrator.model.figures import Estimate, Speed
from orchestrator.model.grouping import grouped
from orchestrator.results.footing import footings_of
from orchestrator.results.measured import Measured, as_gain
from orchestrator.results.result import Result, Results


class Price(Frozen):
    device: str
    workload: str
    config: str
    reference: str
    """The config that stands for the most exact lane."""
    metric: Metric
    value: Speed | None
    gain: Estimate | None
    """Over the reference, in paired rounds."""
    memory_bytes: int | None
    kl: float
    same_top_token: float
    floor: float
    scaled: bool = False


def prices_of(measured: Measured, results: Results) -> Iterator[Price]:
    checks, footings = measured.checks, footings_of(measured, results)

    def is_priced(result: Result) -> bool:
        gave_the_reference = result.quality is not None and not result.quality.positions
        found = checks.output.finding("price", result.config, result.lane or "")
        return result.value is not None and (gave_the_reference or bool(found and found.quality))

    by_lane = grouped(filter(is_priced, results.values()), lambda result: result.lane or "")
    others = grouped(priced_lanes(checks.replies, set(by_lane)), lambda lanes: lanes[1])
    for exact, pairs in others.items():
        base = by_lane[exact][0]
        priced = [
            r for lane, _ in pairs for r in by_lane[lane] if r.quality and r.quality.positions
        ]
        for result in [base, *priced] if priced else ():
            gain = footings[base.workload].gain(result.config, base.config, base.metric)
            assert result.quality
            yield Price(
                device=result.device,
                workload=result.workload,
                config=result.config,
                reference=base.config,
                metric=result.metric,
                value=result.figure.value if result.figure else None,
                gain=as_gain(gain),
                memory_bytes=result.memory_bytes,
                kl=result.quality.kl,
                same_top_token=result.quality.same_top_token,
                floor=result.quality.floor,
                scaled=result.shown.scaled,
            )


def summaries(prices: Sequence[Price]) -> Iterator[str]:
    """At the first point. A gain across lanes is never told without its price."""
    for (_, workload, reference), own in list(by_reference(prices).items())[:1]:
        others = sorted((p for p in own if p.config != reference), key=lambda price: price.kl)
        said = [
            f"{price.config} has a KL of {price.kl:.2g}"
            + (
                ""
                if price.gain is None
                else f" and changes speed by {figures.gain_with_interval(price.gain)}"
            )
            for price in others
        ]
        yield f"Against {reference} at {workload}, {figures.listed(said, 4)}."


def by_reference(prices: Sequence[Price]) -> dict[tuple[str, str, str], list[Price]]:
    return grouped(prices, lambda price: (price.device, price.workload, price.reference))
