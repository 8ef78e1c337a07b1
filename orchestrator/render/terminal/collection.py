"""What `paddock gc` removed and kept."""

from orchestrator.gc.collection import UNCLAIMED, Collection
from orchestrator.model.figures import counted, size
from orchestrator.render import cells
from orchestrator.render.tables import Table
from orchestrator.render.terminal.page import Page


def print_collection(page: Page, collection: Collection) -> None:
    done = "would remove" if collection.dry_run else "removed"
    shown = [*collection.kept, *collection.removed] if collection.dry_run else collection.removed
    if shown:
        page.table(
            Table.of(
                ["what", "size", "outcome", "path"],
                [
                    [
                        e.kind,
                        cells.size(e.size_bytes),
                        f"kept: {e.reason}" if e.reason else done,
                        e.path,
                    ]
                    for e in shown
                ],
                right=(1,),
                folds=(2, 3),
            )
        )
        page.line()
    kept_bytes = sum(entry.size_bytes for entry in collection.kept)
    page.line(
        f"{done.capitalize()} {counted(len(collection.removed), 'item')}, "
        f"{size(collection.freed_bytes)}. Kept {len(collection.kept)}, {size(kept_bytes)}"
        + ("; --dry-run says why." if collection.kept and not collection.dry_run else ".")
    )
    if unclaimed := [entry.size_bytes for entry in collection.kept if entry.reason == UNCLAIMED]:
        page.line(
            f"{size(sum(unclaimed))} of that may be another store's. If no other uses this cache, "
            "--unclaimed removes it."
        )
