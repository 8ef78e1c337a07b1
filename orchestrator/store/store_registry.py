"""Each store leaves its address in the cache, so that `gc` can ask all that share it."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL

from agents.system import folders
from agents.system.frozen import content_hash

# Enough to find the database again. Other options may be secrets.
_PLACE_OPTIONS = ("host", "port", "dbname", "user", "service", "options", "sslmode")


def note_of(url: URL) -> Path:
    return folders.cache() / "stores" / content_hash(address_of(url))[:16]


def leave_note(url: URL) -> None:
    note = note_of(url)
    with suppress(OSError):
        if not note.exists() or not note.stat().st_size:
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(address_of(url), errors="surrogateescape")


def notes() -> list[Path]:
    return sorted((folders.cache() / "stores").glob("[0-9a-f]" * 16))


def address_of(url: URL) -> str:
    query = {name: value for name, value in url.query.items() if name in _PLACE_OPTIONS}
    bare = URL.create(url.drivername, url.username, None, url.host, url.port, url.database, query)
    return bare.render_as_string()
