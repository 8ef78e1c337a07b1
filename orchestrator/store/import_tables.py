"""The table of figures that other tools measured. Nothing links it to lanes or records."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from orchestrator.exchange.measurement import ImportedMeasurement
from orchestrator.store.columns import Document, Prose
from orchestrator.store.row import Row


class ImportRow(Row):
    __tablename__ = "imports"

    id: Mapped[str] = mapped_column(primary_key=True)
    """From its content, so that two imports at once store it once."""
    content: Mapped[str] = mapped_column(index=True)
    batch: Mapped[str | None] = mapped_column(index=True)
    """Shared by the rows without a time that came in one file."""
    path: Mapped[str] = mapped_column(Prose)
    position: Mapped[int]
    imported_at: Mapped[datetime]
    measurement: Mapped[ImportedMeasurement] = mapped_column(Document(ImportedMeasurement))
