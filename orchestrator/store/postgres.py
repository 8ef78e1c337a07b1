"""Connections to PostgreSQL that never wait for ever, and never make others wait for ever."""

import re
import time
from collections.abc import Generator, Iterable, Sequence
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, select
from sqlalchemy.exc import DBAPIError

from orchestrator.store.columns import strict_json

CONNECT_TIMEOUT_S = 10
# The same wait as for SQLite's lock.
LOCK_TIMEOUT_S = 60
# The server ends a writer that has been idle for this long, which frees a frozen process's locks.
IDLE_WRITER_TIMEOUT_S = 45
# A reader holds up only migrations, and may be feeding a slow consumer.
IDLE_READER_TIMEOUT_S = 900
# TCP can't tell that a server hangs, since its kernel still answers. Above the wait for a lock.
SILENCE_TIMEOUT_S = 120
# For a migration or a copy: indexing a large store is one long statement.
PATIENT_TIMEOUT_S = 3600

# A host that vanishes is noticed within 30 s. The URL's query overrides any of these.
LIBPQ_DEFAULTS = {
    "connect_timeout": str(CONNECT_TIMEOUT_S),
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
    "client_encoding": "UTF8",
    "fallback_application_name": "paddock",
}

# Connection lost, deadlock, out of resources, lock timeout, shutting down, I/O, ended for idling.
_PASSING_STATES = ("08", "40", "53", "55P03", "57", "58", "25P03")
# libpq gives no state for a failure to connect.
_REFUSED = re.compile(r"authentication|password|pg_hba|(database|role) .* does not exist|invalid ")


class _Impatient(psycopg.Connection[Any]):
    silence_timeout_s: float | None = None

    def wait(self, gen: Any, *args: Any, **kwargs: Any) -> Any:
        return super().wait(self._until_silent(gen), *args, **kwargs)

    def _until_silent(self, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """psycopg sends its exchanges the socket's readiness, or nothing ten times a second."""
        limit_s = self.silence_timeout_s or SILENCE_TIMEOUT_S
        heard_at = time.monotonic()
        try:
            wanted = next(exchange)
            while True:
                if ready := (yield wanted):
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > limit_s:
                    self.pgconn.finish()
                    raise psycopg.OperationalError(f"it has not answered for {limit_s:g} s")
                wanted = exchange.send(ready)
        except StopIteration as finished:
            return finished.value


def postgres_engine(url: URL) -> Engine:
    defaults = {name: value for name, value in LIBPQ_DEFAULTS.items() if name not in url.query}
    engine = create_engine(
        url, pool_pre_ping=True, json_serializer=strict_json, connect_args=defaults
    )

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: Any, _record: Any, args: Any, options: Any) -> _Impatient:
        connection = _Impatient.connect(*args, **options)
        connection.execute(
            f"SET lock_timeout = {LOCK_TIMEOUT_S * 1000:.0f};"
            f"SET idle_in_transaction_session_timeout = {IDLE_READER_TIMEOUT_S * 1000:.0f}"
        )
        connection.commit()
        return connection

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        options = connection.get_execution_options()
        if options.get("patient"):
            _driver(connection).silence_timeout_s = PATIENT_TIMEOUT_S
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
        elif options.get("writes"):
            idle_ms = IDLE_WRITER_TIMEOUT_S * 1000
            connection.exec_driver_sql(
                f"SET LOCAL idle_in_transaction_session_timeout = {idle_ms:.0f}"
            )

    @event.listens_for(engine, "checkin")
    def lose_patience(driver: _Impatient | None, _record: Any) -> None:
        if driver:
            driver.silence_timeout_s = None

    return engine


def load_table(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Fill an empty table, and make its ids go on from the last.

    COPY is one statement, so a row may refer to a later one.
    """
    names = connection.dialect.identifier_preparer
    quoted = names.format_table(table)
    statement = f"COPY {quoted} ({', '.join(names.quote(c.name) for c in table.c)}) FROM STDIN"
    try:
        with _driver(connection).cursor().copy(statement.encode()) as copy:
            for row in rows:
                copy.write_row(row)
    except psycopg.Error as error:
        raise DBAPIError(statement, None, error) from error
    if (serial := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(quoted, serial.name)
        connection.execute(select(func.setval(sequence, func.max(serial))))


def _driver(connection: Connection) -> _Impatient:
    driver = connection.connection.driver_connection
    assert isinstance(driver, _Impatient)
    return driver


def may_pass(error: BaseException | None) -> bool:
    """Whether the same work could succeed later, with nothing changed on this side."""
    if not isinstance(error, psycopg.Error):
        return False
    if error.sqlstate:
        return error.sqlstate.startswith(_PASSING_STATES)
    return isinstance(error, psycopg.OperationalError) and not _REFUSED.search(str(error))
