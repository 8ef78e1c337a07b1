"""A search's answer: what it changes, and what it costs."""

from collections.abc import Iterator

from agents.protocol.config import Metric
from orchestrator.model import figures
from orchestrator.model.figures import Estimate
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.studies.verdicts import gain_cell
from orchestrator.render.tables import Row, Table, table
from orchestrator.results.recommendation import Candidate, Effect, Recommendation

# Peaks of one config differ by less.
_MORE_MEMORY = 1.05


def search_sections(found: Recommendation, metric: Metric) -> list[Section]:
    """For the answer. Where quality is traded for speed, the table is of that trade."""
    overall = None
    if found.changed and found.gain and metric not in ("prefill_tps", "decode_tps"):
        whole = ", which times the whole request" * (metric == "wall_tps")
        overall = f"The gain of {found.gain:.0%} is in {METRICS[metric].in_words}{whole}."
    return section(
        f"{found.workload} · {found.device}",
        _frontier(found) or _speeds(found, overall),
        sentences(_remarks(found)),
    )


def recommendation_sections(found: Recommendation) -> list[Section]:
    passed_over = (
        f"Passed over {each.config}. {each.why_not}"
        for each in found.candidates
        if each.why_not and not each.is_lossy
    )
    return section(
        f"Recommendation · {found.device}",
        _speeds(found),
        sentences([*_remarks(found), *passed_over]),
        _frontier(found),
    )


def _speeds(found: Recommendation, note: str | None = None) -> Table | None:
    sides = {"prefill t/s": found.prefill, "decode t/s": found.decode}
    if not (found.changed and found.gain):
        return table(["", "now"], ([name, cells.number(x.after)] for name, x in sides.items()))
    rows: list[Row] = [
        [name, cells.number(speed.before), cells.number(speed.after), cells.gain(speed.gain)]
        for name, speed in sides.items()
    ]
    memory: Row = [
        "memory",
        cells.size(found.start_memory_bytes),
        cells.size(found.memory_bytes),
        "",
    ]
    return table(["", "before", "after", "change"], [*rows, memory], footnotes=[note])


def _remarks(found: Recommendation) -> Iterator[str]:
    changes = sorted((x for x in found.effects if x.after), key=lambda x: -(x.gain or 0))
    if changes:
        yield f"What mattered, roughly: {', '.join(map(_change, changes))}."
    if kept := [effect.knob for effect in found.effects if not effect.after]:
        yield f"Tried, and left as it was: {', '.join(kept)}."
    if found.changed and found.gain:
        yield f"What got worse: {figures.listed(list(_losses(found))) or 'nothing measured'}."
    if found.changed and found.context_tokens:
        yield f"It has filled its context of {found.context_tokens:,} tokens once."
    if record := found.faster_record:
        doubt = "" if _is_clear(record.gain) else ", which could be noise"
        yield (
            f"An earlier record, {record.config}, ran faster than this command: "
            f"{figures.gain_with_interval(record.gain)} over {found.start}{doubt}. It may have "
            "another context than yours, so it is not the answer. "
            f"`paddock export command {record.record_id}` prints it."
        )


def _is_clear(gain: Estimate | None) -> bool:
    return bool(gain and ((gain.low or 0) > 0 or (gain.high or 0) < 0))


def _change(effect: Effect) -> str:
    gain = "" if effect.gain is None else f" ({effect.gain:+.0%})"
    return f"{effect.knob} {effect.before} → {effect.after}{gain}"


def _losses(found: Recommendation) -> Iterator[str]:
    for name, speed in (("prefill", found.prefill), ("decode", found.decode)):
        if speed.gain and speed.gain.value < 0:
            is_proven = speed.gain.high is not None and speed.gain.high < 0
            doubt = "" if is_proven else ", within noise"
            yield f"{name} ({figures.gain(speed.gain.value)}{doubt})"
    before, after = found.start_memory_bytes, found.memory_bytes
    if before and after and after > _MORE_MEMORY * before:
        yield f"memory ({figures.size(after - before)} more)"
    if any(each.is_lossy and each.config == found.config for each in found.candidates):
        yield f"the output (a KL of {found.kl:.2g})"


def _frontier(found: Recommendation) -> Table | None:
    if not any(each.is_lossy for each in found.candidates):
        return None

    def note(each: Candidate) -> str:
        return "recommended" if each.config == found.config else each.why_not or ""

    reference = found.reference or found.start
    own_kl = "reference" if reference == found.start else ""
    start: Row = [found.start, "", cells.size(found.start_memory_bytes), own_kl, ""]
    rows: Iterator[Row] = (
        [
            x.config,
            gain_cell(x.shown_gain, beyond_noise=_is_clear(x.shown_gain)),
            cells.size(x.memory_bytes),
            cells.fixed(x.kl, 4),
            note(x),
        ]
        for x in sorted(found.candidates, key=lambda each: each.kl or 0)
    )
    unclear = [
        x.shown_gain for x in found.candidates if x.shown_gain and not _is_clear(x.shown_gain)
    ]
    once = " A gain with no interval rests on one round." * any(x.low is None for x in unclear)
    footnotes = [
        f"Gains are over {found.start}. KL is in nats; less is closer to {reference}.",
        f"~ marks what could be noise.{once}" if unclear else None,
    ]
    return table(["config", "gain", "memory", "KL", ""], [start, *rows], footnotes=footnotes)
