"""Every table, for what handles the store as a whole."""

from orchestrator.store import (  # noqa: F401 - they add tables
    cluster_tables,
    import_tables,
    record_tables,
    reply_tables,
    tables,
)
from orchestrator.store.row import Row

METADATA = Row.metadata
