"""Every table, for what handles the store as a whole."""

from orchestrator.store import (  # noqa: F401 - they add tables
    cluster_tables,
    imports,
    record_tables,
    reply_tables,
    tables,
    watch_tables,
)
from orchestrator.store.columns import Row

METADATA = Row.metadata
