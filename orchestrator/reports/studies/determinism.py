"""Speculative configs' greedy output against plain decoding's, prompt by prompt."""

from collections import Counter
from collections.abc import Iterator, Sequence

from agents.frozen import Frozen
from orchestrator.decide.checks.greedy import Finding
from orchestrator.reports.measured import Measured
from orchestrator.reports.studies.layout import grouped, section, sentences, table
from orchestrator.reports.studies.sections import Cell, Section, Table
from orchestrator.reports.terminal import figures

_FINDINGS: dict[Finding, Cell] = {
    "identical": Cell("identical"),
    "near-tie": Cell("near-tie: benign"),
    "wide gap": Cell("wide gap: ALARM", "bad"),
    "unknown": Cell("gap unknown", "poor"),
}
_WHERE: dict[Finding, str] = {
    "near-tie": "at a near-tie",
    "wide gap": "at a wide gap",
    "unknown": "where the gap is unknown",
}


class GreedyOutput(Frozen):
    prompt: str
    prompt_sha256: str
    finding: Finding
    token: int | None
    char: int | None
    """The first of each that differs, from 0."""
    top2_gap_nats: float | None
    taken_gap_nats: float | None
    """From plain decoding's token down to the one that was taken; at least this."""


class Determinism(Frozen):
    device: str
    workload: str
    config: str
    plain: str
    wide_gap_nats: float
    prompts: tuple[GreedyOutput, ...]


def determinism_of(measured: Measured) -> Iterator[Determinism]:
    for pairing in measured.checks.greedy.pairings:
        compared = measured.checks.greedy.divergences(pairing)
        names = [ours.problem_id or ours.prompt_class for ours, _ in compared]
        repeated = {name for name, count in Counter(names).items() if count > 1}
        prompts = tuple(
            GreedyOutput(
                prompt=f"{name} {names[: at + 1].count(name)}" if name in repeated else name,
                prompt_sha256=ours.prompt_sha256,
                finding=found.finding,
                token=found.token,
                char=found.char,
                top2_gap_nats=found.top2_gap_nats,
                taken_gap_nats=found.taken_gap_nats,
            )
            for at, (name, (ours, found)) in enumerate(zip(names, compared, strict=True))
        )
        if prompts:
            yield Determinism(
                device=measured.device,
                workload=pairing.point,
                config=pairing.config,
                plain=pairing.control,
                wide_gap_nats=measured.plan.wide_gap_nats or 0.0,
                prompts=prompts,
            )


def sections(checks: Sequence[Determinism]) -> list[Section]:
    return [
        found
        for device, own in grouped(checks, lambda check: check.device).items()
        for found in section(
            f"Greedy output against plain decoding · {device}",
            sentences(_summaries(own)),
            _table([c for c in own if any(p.finding != "identical" for p in c.prompts)]),
        )
    ]


def _summaries(checks: Sequence[Determinism]) -> Iterator[str]:
    def outcome(check: Determinism) -> tuple[str, str]:
        counts = Counter(prompt.finding for prompt in check.prompts)
        total = figures.counted(len(check.prompts), "prompt")
        said = [f"identical to {check.plain} on {counts['identical']} of {total}"]
        said += [f"{counts[found]} {words}" for found, words in _WHERE.items() if counts[found]]
        return check.workload, said[0] + (
            f"; diverges on {', '.join(said[1:])}" if said[1:] else ""
        )

    for (workload, said), own in grouped(checks, outcome).items():
        yield f"{figures.listed([check.config for check in own])} at {workload}: {said}."


def _table(checks: Sequence[Determinism]) -> Table | None:
    several = len({check.workload for check in checks}) > 1
    rows: list[list[str | Cell]] = [
        [
            "" if at else check.config + (f" at {check.workload}" if several else ""),
            prompt.prompt,
            "" if prompt.char is None else str(prompt.char),
            _gap(prompt.top2_gap_nats),
            "" if prompt.taken_gap_nats == prompt.top2_gap_nats else _gap(prompt.taken_gap_nats),
            _FINDINGS[prompt.finding],
        ]
        for check in checks
        for at, prompt in enumerate(check.prompts)
    ]
    return table(
        ["config", "prompt", "diverges\nat char", "top-2\ngap", "taken\ngap", ""],
        rows,
        left=(0, 1, -1),
        footnotes=[
            "Gaps are in nats, under plain decoding's choice. Verifying drafts in a batch rounds "
            f"differently, which can flip a near-tie; a gap over {check.wide_gap_nats:g} blocks a "
            "record."
            for check in checks[:1]
        ],
    )


def _gap(nats: float | None) -> str:
    return "" if nats is None else f"{nats:.3f}"
