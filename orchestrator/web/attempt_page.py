"""What the page of one attempt shows."""

from dataclasses import dataclass

from agents.protocol.attempt import Sample
from orchestrator.model import figures
from orchestrator.model.metrics import figure, speculation
from orchestrator.render.blocks import Block, Listing, Section
from orchestrator.render.document import provenance
from orchestrator.results import commands
from orchestrator.results.attempts import AttemptLog
from orchestrator.results.report_data import distinct_commands


@dataclass(frozen=True)
class Reply:
    point: str
    sample: Sample
    decode_tps: float | None
    prefill_tps: float | None
    acceptance: float | None


@dataclass(frozen=True)
class UntimedReply:
    name: str
    correct: bool | None
    text: str


def peaks(attempt: AttemptLog) -> list[tuple[str, str]]:
    """Names and figures, of those that are known."""
    read = attempt.telemetry
    rounded = (
        ("peak temperature", read.peak_temperature_c, "°C"),
        ("mean clock", read.mean_clock_mhz, "MHz"),
        ("mean power", read.mean_power_w, "W"),
    )
    known = [("duration", f"{figures.number(attempt.duration_s)} s")]
    known += [(name, f"{value:.0f} {unit}") for name, value, unit in rounded if value is not None]
    if read.peak_memory_bytes is not None:
        known.append(("peak memory", figures.size(read.peak_memory_bytes)))
    return known


def replies(attempt: AttemptLog) -> list[Reply]:
    return [
        Reply(
            point=measurement.point,
            sample=sample,
            decode_tps=figure("decode_tps", [sample]),
            prefill_tps=figure("prefill_tps", [sample]),
            acceptance=drafting.acceptance if (drafting := speculation([sample])) else None,
        )
        for measurement in attempt.measurements
        for sample in measurement.samples
    ]


def untimed(attempt: AttemptLog) -> dict[str, list[UntimedReply]]:
    """By heading."""
    return {
        "Scored answers": [
            UntimedReply(f"{a.point} {a.problem_id}", a.correct, a.text) for a in attempt.answers
        ],
        "Greedy replies": [
            UntimedReply(f"{t.point} {t.problem_id or t.prompt_class}", None, t.text)
            for t in attempt.transcripts
        ],
        "Canary": [UntimedReply(c.task, c.passed, c.reply) for c in attempt.canary],
    }


def setting(attempt: AttemptLog) -> list[Section]:
    server: list[Block] = []
    if started := distinct_commands(attempt.command, attempt.commands):
        text = "\n\n".join(commands.server_command(each, attempt.env) for each in started)
        server.append(Listing("Command", "sh", text))
    if attempt.log.strip():
        server.append(Listing("Log", "sh", attempt.log))
    parts: list[Block | None] = [provenance.hardware(attempt.devices)]
    if prepared := attempt.prepared:
        parts.append(provenance.build_facts("Build", None, prepared.build))
        files = (("Model", prepared.model), ("Drafter", prepared.draft))
        parts += [provenance.model_facts(role, None, file) for role, file in files if file]
    sections = (
        Section("Server", tuple(server)),
        Section("Hardware, build and models", tuple(filter(None, parts))),
    )
    return [section for section in sections if section.blocks]
