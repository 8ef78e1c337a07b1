"""The `builds` section of a host's settings."""

from agents.frozen import Frozen


class BuildSettings(Frozen):
    pass
