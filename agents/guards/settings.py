"""The `guards` and `services` sections of a host's settings."""

from agents.frozen import Frozen


class GuardSettings(Frozen):
    pass


class Service(Frozen):
    pass
