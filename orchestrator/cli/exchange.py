"""Commands that read and write other tools' formats."""

import typer

COMMANDS = ()
GROUPS: dict[str, typer.Typer] = {}
