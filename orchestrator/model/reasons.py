"""Kinds of reason. Code goes by the kind, and each is worded here, once."""

from agents.protocol.attempt import Cause

CARD_CAUSES: tuple[Cause, ...] = ("crash", "hang", "bad_reply", "load_failed")


# A record that fails by one of these each time is stale. Memory may be free again tomorrow.
BROKEN_CAUSES: tuple[Cause, ...] = (*CARD_CAUSES, "bad_flag", "no_speculation")
