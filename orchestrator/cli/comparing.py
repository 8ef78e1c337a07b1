"""The command that sets one source against another."""

COMMANDS = ()
