"""Every table, for what handles the store as a whole."""

from orchestrator.store import cluster_tables, import_tables, tables  # noqa: F401 - they add tables

METADATA = tables.Row.metadata
