"""The `paddock` command, and the edge where errors become messages and exit statuses."""

import atexit
import gc
import os
import signal
import sys
import tempfile
import traceback
from typing import Annotated

import typer

from agents.errors import InputError, PaddockError
from orchestrator.cli import (
    cluster,
    comparing,
    exchange,
    hardware,
    publishing,
    records,
    results,
    running,
    specs,
    upkeep,
)
from orchestrator.cli.hang_up import expect_hang_up

app = typer.Typer(
    help="Tune llama.cpp with guarded trials, paired statistics and proven records.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    specs.init,
    specs.plan,
    running.run,
    running.submit,
    running.resume,
    running.cancel,
    results.status,
    results.show,
    results.logs,
    *records.COMMANDS,
    *comparing.COMMANDS,
    *publishing.COMMANDS,
    *exchange.COMMANDS,
    running.calibrate,
    running.rerun,
    *cluster.COMMANDS,
    specs.build,
    hardware.inspect,
    hardware.devices,
    hardware.doctor,
    specs.schema,
    *upkeep.COMMANDS,
):
    app.command()(command)


for name, group in (*exchange.GROUPS.items(), *upkeep.GROUPS.items()):
    app.add_typer(group, name=name)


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
    from orchestrator.reports.terminal.page import inert

    print(inert(message).plain, file=sys.stderr)
    sys.exit(status)
