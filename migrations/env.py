"""Run by Alembic, on the connection and inside the transaction that the store hands it."""

from alembic import context

from orchestrator.store.schema import METADATA

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=METADATA,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
