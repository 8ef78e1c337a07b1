"""Commands that put results before other people."""

COMMANDS = ()
