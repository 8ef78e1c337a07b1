"""Errors whose message is written for the user: it names the cause and the way out."""


class PaddockError(Exception):
    """Something failed. The command line prints the message and exits with 1."""


class InputError(PaddockError):
    """The user's input is at fault. The command line exits with 2."""


class Gone(PaddockError):
    """What a config was made of has changed or vanished, so trying again later will not help."""


class Missing(Gone, InputError):
    """A mistake in a new spec, and a loss for a record."""


class Interrupted(Exception):
    """The work was asked to stop. It says nothing about the config being worked on."""
