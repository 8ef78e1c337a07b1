"""Every table, for what handles the store as a whole."""

from orchestrator.store.columns import Row

METADATA = Row.metadata
