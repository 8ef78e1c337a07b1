"""What the checks found in the configs' output, and what a quantisation costs in quality."""

from collections import Counter
from collections.abc import Iterator, Sequence

from orchestrator.decide.checks.greedy import Finding
from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.cells import Cell
from orchestrator.render.studies.verdicts import ACROSS_LANES
from orchestrator.render.tables import Row, Table, table
from orchestrator.results.studies.determinism import Determinism
from orchestrator.results.studies.quality import Price, by_reference

_FINDINGS: dict[Finding, Cell] = {
    "identical": cells.text("identical"),
    "near-tie": cells.text("near-tie: benign"),
    "wide gap": cells.text("wide gap: ALARM", "bad"),
    "unknown": cells.text("gap unknown", "poor"),
}
_WHERE: dict[Finding, str] = {
    "near-tie": "at a near-tie",
    "wide gap": "at a wide gap",
    "unknown": "where the gap is unknown",
}


def determinism_sections(checks: Sequence[Determinism]) -> list[Section]:
    return [
        found
        for device, own in grouped(checks, lambda check: check.device).items()
        for found in section(
            f"Greedy output against plain decoding · {device}",
            sentences(_summaries(own)),
            _divergences([c for c in own if any(p.finding != "identical" for p in c.prompts)]),
        )
    ]


def _summaries(checks: Sequence[Determinism]) -> Iterator[str]:
    def outcome(check: Determinism) -> tuple[str, str]:
        counts = Counter(prompt.finding for prompt in check.prompts)
        total = figures.counted(len(check.prompts), "prompt")
        said = f"identical to {check.plain} on {counts['identical']} of {total}"
        parts = [f"on {counts[found]} {words}" for found, words in _WHERE.items() if counts[found]]
        return check.workload, said + (f", and diverges {figures.listed(parts)}" if parts else "")

    for (workload, said), own in grouped(checks, outcome).items():
        names = figures.listed([check.config for check in own])
        yield f"At {workload}, the greedy output of {names} is {said}."


def _divergences(checks: Sequence[Determinism]) -> Table | None:
    several = len({check.workload for check in checks}) > 1
    rows: list[Row] = [
        [
            "" if at else check.config + (f" at {check.workload}" if several else ""),
            prompt.prompt,
            "" if prompt.char is None else cells.fixed(prompt.char),
            _gap(prompt.top2_gap_nats),
            "" if prompt.taken_gap_nats == prompt.top2_gap_nats else _gap(prompt.taken_gap_nats),
            _FINDINGS[prompt.finding],
        ]
        for check in checks
        for at, prompt in enumerate(check.prompts)
    ]
    return table(
        ["config", "prompt", "diverges\nat char", "gap to\nrunner-up", "gap to\ntoken taken", ""],
        rows,
        left=(0, 1, -1),
        footnotes=[
            "A gap is how much less likely a token was than plain decoding's choice, in nats. "
            "Drafts are verified in a batch, which rounds differently and can flip a near-tie. A "
            f"gap over {check.wide_gap_nats:g} is more than rounding, and blocks a record."
            for check in checks[:1]
        ],
    )


def _gap(nats: float | None) -> Cell | str:
    return "" if nats is None else cells.fixed(nats, 3)


def quality_sections(prices: Sequence[Price]) -> list[Section]:
    return [
        found
        for (device, workload, reference), own in by_reference(prices).items()
        for found in section(
            f"Speed, memory and quality · {workload} · {device}",
            table(
                ["config", METRICS[own[0].metric].label, "gain", "memory", "KL", "same top\ntoken"],
                map(_price_row, sorted(own, key=lambda price: price.kl)),
                footnotes=[
                    f"KL is how far the output is from {reference}'s, in nats, so less is better. "
                    f"Rounding alone gives {own[0].floor:.4f}.",
                    ACROSS_LANES,
                ],
            ),
        )
    ]


def _price_row(price: Price) -> Row:
    is_reference = price.config == price.reference
    return [
        price.config,
        cells.number(price.value),
        cells.gain(price.gain.value).followed_by("*") if price.gain else "",
        cells.size(price.memory_bytes),
        "reference" if is_reference else cells.fixed(price.kl, 4),
        "" if is_reference else cells.share(price.same_top_token),
    ]
