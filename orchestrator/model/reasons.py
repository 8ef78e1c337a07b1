"""Kinds of reason. Code goes by the kind, and each is worded here, once."""

from enum import Enum
from typing import Literal

from agents.protocol.attempt import Cause

CARD_CAUSES: tuple[Cause, ...] = ("crash", "hang", "bad_reply", "load_failed")


# A record that fails by one of these each time is stale. Memory may be free again tomorrow.
BROKEN_CAUSES: tuple[Cause, ...] = (*CARD_CAUSES, "bad_flag", "no_speculation")


Loss = Literal[
    "moved",  # its card was lost, so its round began again on another
    "all_failed",  # every trial of its round failed, so the round sought a second opinion
    "quarantined",  # its card was, so the failure is not its config's
]
"""Why the scheduler gave an attempt up."""

_LOSSES: dict[Loss, str] = {
    "moved": "Its round began again on another card, since {}.",
    "all_failed": "Its round began again on another card, since every trial of it failed on {}.",
    "quarantined": "Its card was quarantined. {}",
}


def loss_in_words(loss: Loss, detail: str) -> str:
    return _LOSSES[loss].format(detail)


class FaultKind(Enum):
    """What keeps samples from counting."""

    SYNTHETIC_ACCEPTANCE = "its acceptance is synthetic (spec-synth flags)"
    NEVER_DRAFTED = "a drafter was asked for and never drafted; check spec-draft-n-min and p-min"
    DRAFTED_UNASKED = "the server drafted although no speculation was asked for"
    TOO_FEW_TOKENS = "too few tokens were produced to give {metric}"
    CACHED_TOO_MANY = "{cached} prompt tokens came from a cache, not {depth}"
    CACHED_TOO_FEW = f"{CACHED_TOO_MANY}; a sliding-window model may need swa-full"
    WRONG_PROMPT_LENGTH = "the server computed {computed} prompt tokens, not {asked}"
    TRUNCATED = "the context filled up and the reply was truncated; raise ctx-size"
    REPLY_TOO_SHORT = "a reply stopped after {written} of {asked} tokens"
    REPLY_TOO_LONG = "a reply ran to {written} tokens, not {asked}"
    MISCOUNTED_DRAFTS = "the server counted more accepted tokens than drafted ones"
    SERVER_CLOCK_AHEAD = "the server timed {server_ms:.0f} ms for a request that took {wall_ms:.0f}"
    LATE_TOKENS = "the server timed {server_ms:.0f} ms for tokens that took {seen_ms:.0f}"
    WRONG_BENCH_TEST = "llama-bench ran {ran}, not {asked}"
    NO_BENCH_FIGURE = "llama-bench gave no {metric}"
    WRONG_WAVE_SIZE = "{together} requests ran together, not {asked}"
    WAVE_SPREAD = "requests meant to start together were sent over {spread_ms:.0f} ms"
    PROMPT_REPEATED = "the server had seen a prompt before"


class Fault:
    def __init__(self, kind: FaultKind, **facts: object) -> None:
        self.kind, self.facts = kind, facts

    @property
    def may_be_a_stall(self) -> bool:
        """Whether a host that stood still for a moment would explain it."""
        return self.kind in (FaultKind.LATE_TOKENS, FaultKind.WAVE_SPREAD)

    def __str__(self) -> str:
        return self.kind.value.format(**self.facts)


# The claims of `decide.wording` are stored as made, and retold once a record has left its lane.
_IN_THE_PAST = {
    " takes the record from ": " took the record from ",
    " takes the empty lane: ": " took the empty lane: ",
    " holds the record: ": " held the record: ",
}


def in_the_past(reason: str) -> str:
    for present, past in _IN_THE_PAST.items():
        reason = reason.replace(present, past)
    return reason


def as_worded_now(reason: str) -> str:
    """Earlier releases stored "ties with", even of a config that was far behind."""
    return reason.replace(" ties with ", " shows no gain over ")
