"""The `paddock` command, and the edge where errors become messages and exit statuses."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from typing import Annotated, Any, TextIO

import typer
from typer.core import TyperGroup

from agents.system.errors import InputError, PaddockError
from orchestrator.cli import (
    bisecting,
    cluster,
    comparing,
    database,
    exchange,
    exporting,
    host,
    publishing,
    records,
    results,
    running,
    specs,
    tuning,
    watching,
)

_BY_TASK: dict[str, list[Callable[..., None] | typer.Typer]] = {
    "Find an answer": [tuning.tune, comparing.compare, bisecting.bisect, watching.watch],
    "Run your own spec": [
        specs.init,
        specs.plan,
        running.run,
        running.submit,
        running.resume,
        running.cancel,
    ],
    "Read results": [results.status, results.show, results.logs],
    "Keep records": [
        records.leaderboard,
        records.history,
        records.diff,
        records.recheck,
        records.retract,
    ],
    "Share and import": [
        publishing.report,
        publishing.serve,
        exporting.export,
        exchange.import_files,
        exchange.imports,
    ],
    "Check a measurement": [running.calibrate, running.rerun],
    "Set up a host": [host.doctor, host.devices, host.inspect, specs.build, specs.schema],
    "Run a cluster": [cluster.up, cluster.join, cluster.down, cluster.drain, cluster.undrain],
    "Look after the store": [host.gc, database.db],
}


class _ListedByTask(TyperGroup):
    """Typer groups commands only in its rich help, which is slow to load."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for task in _BY_TASK:
            with formatter.section(task):
                formatter.write_dl(
                    (name.ljust(width), command.get_short_help_str(formatter.width))
                    for name, command in self.commands.items()
                    if getattr(command, "rich_help_panel", None) == task
                )


app = typer.Typer(
    cls=_ListedByTask,
    help="Find the fastest way to serve a model with llama.cpp, and prove it. "
    "Start with `paddock tune MODEL`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for task, commands in _BY_TASK.items():
    for command in commands:
        if isinstance(command, typer.Typer):
            app.add_typer(command, rich_help_panel=task)
        else:
            app.command(rich_help_panel=task)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"paddock {version('llama-paddock')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    # Collecting what the imports made would take a third of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # To look for them it reads the metadata of every installed package, and we use none.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # `kill` gets the same orderly stop as Ctrl-C.
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    expect_hang_up()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="paddock")
    except PaddockError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Check the path, its permissions and the disk.", 1)
    except Exception as error:  # noqa: BLE001 - the process's edge; the traceback is kept
        descriptor, path = tempfile.mkstemp(prefix="paddock-fault-", suffix=".txt")
        with os.fdopen(descriptor, "w") as file:
            traceback.print_exc(file=file)
        _fail(f"A fault in Paddock: {error!r}. Please report it, with {path}.", 1)


def _fail(message: str, status: int) -> None:
    from orchestrator.render.terminal.page import inert

    print(inert(message).plain, file=sys.stderr)
    sys.exit(status)


class _Terminal(io.FileIO):
    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            return len(content)


def expect_hang_up() -> None:
    """Only the signal ends a command, so one under nohup or disown goes on."""
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, _interrupt_once)
    sys.stdout, sys.stderr = _closable(sys.stdout), _closable(sys.stderr)


def _interrupt_once(*_: object) -> None:
    # The shell sends one and the kernel another, which would cut the orderly stop short.
    signal.signal(signal.SIGHUP, lambda *_: None)
    raise KeyboardInterrupt


def _closable(stream: TextIO) -> TextIO:
    if not stream.isatty():
        return stream
    terminal = io.BufferedWriter(_Terminal(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(terminal, stream.encoding, line_buffering=True)
