"""Commands that look after the store and the caches."""

import typer

COMMANDS = ()
GROUPS: dict[str, typer.Typer] = {}
