"""The tables of what servers replied. They are append-only, by triggers."""

from pydantic import JsonValue
from sqlalchemy import (
    BigInteger,
    ForeignKey,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column

from agents.protocol.attempt import Agreement, ReferenceReply, Rivals, Tool
from orchestrator.store.columns import Document, Prose, Row


class SampleRow(Row):
    """The columns are the fields of `agents.protocol.attempt.Sample`, which explains them."""

    __tablename__ = "samples"

    measurement_id: Mapped[int] = mapped_column(ForeignKey("measurements.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    prompt_class: Mapped[str] = mapped_column(Prose)
    prompt_sha256: Mapped[str]
    seed: Mapped[int] = mapped_column(BigInteger)
    server_start: Mapped[int]
    started_s: Mapped[float]
    prompt_tokens: Mapped[int]
    cached_tokens: Mapped[int]
    prompt_ms: Mapped[float]
    output_tokens: Mapped[int]
    decode_ms: Mapped[float]
    drafted_tokens: Mapped[int | None]
    accepted_tokens: Mapped[int | None]
    verify_steps: Mapped[int | None]
    stop_type: Mapped[str | None]
    truncated: Mapped[bool]
    ttft_ms: Mapped[float]
    last_token_ms: Mapped[float]
    wall_ms: Mapped[float]
    text: Mapped[str] = mapped_column(Prose)
    token_ids: Mapped[tuple[int, ...]] = mapped_column(Document(tuple[int, ...]))
    timings: Mapped[dict[str, JsonValue]] = mapped_column(Document(dict[str, JsonValue]))
    tool: Mapped[Tool] = mapped_column(server_default="llama-server")
    problem_id: Mapped[str | None] = mapped_column(Prose)
    copied_share: Mapped[float | None]
    looped: Mapped[bool] = mapped_column(server_default=false())
    wave: Mapped[int | None]


class AnswerRow(Row):
    """The columns are the fields of `agents.protocol.attempt.Answer`."""

    __tablename__ = "answers"

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    point: Mapped[str]
    problem_id: Mapped[str] = mapped_column(Prose)
    prompt_class: Mapped[str] = mapped_column(Prose)
    prompt_sha256: Mapped[str]
    correct: Mapped[bool | None]
    output_tokens: Mapped[int]
    finished: Mapped[bool]
    copied_share: Mapped[float | None]
    looped: Mapped[bool]
    text: Mapped[str] = mapped_column(Prose)


class TranscriptRow(Row):
    """The columns are the fields of `agents.protocol.attempt.Transcript`."""

    __tablename__ = "transcripts"

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    point: Mapped[str]
    problem_id: Mapped[str | None] = mapped_column(Prose)
    prompt_class: Mapped[str] = mapped_column(Prose)
    prompt_sha256: Mapped[str]
    text: Mapped[str] = mapped_column(Prose)
    token_ids: Mapped[tuple[int, ...]] = mapped_column(Document(tuple[int, ...]))
    rivals: Mapped[tuple[Rivals, ...]] = mapped_column(Document(tuple[Rivals, ...]))


class OutputRow(Row):
    """What came of one task of the output check."""

    __tablename__ = "outputs"

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    """Among its config's tasks in that round."""
    agreement: Mapped[Agreement] = mapped_column(Document(Agreement))
    """For a reference, its floor."""
    replies: Mapped[tuple[ReferenceReply, ...]] = mapped_column(
        Document(tuple[ReferenceReply, ...])
    )
    """Only a reference has them."""
