"""The agent as a host's service: its actor, the head's client, and what it says of its host."""
