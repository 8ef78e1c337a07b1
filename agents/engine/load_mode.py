"""How the model is loaded, in the terms of one build, whether older or newer."""

from collections.abc import Callable, Mapping

from agents.protocol.config import FlagValue
from agents.protocol.flags import settings_of, without_settings

LOAD_SWITCHES = ("mmap", "mlock", "direct-io")
_LOAD_MODES: dict[str, dict[str, FlagValue]] = {
    "auto": {},
    "none": {"mmap": False},
    "mmap": {"mmap": True},
    "mlock": {"mmap": False, "mlock": True},
    "mmap+mlock": {"mlock": True},
    "dio": {"direct-io": True},
}


def with_own_load_mode(
    flags: Mapping[str, FlagValue], has: Callable[[str], bool]
) -> dict[str, FlagValue]:
    """Three switches became `load-mode`. What has no equal is left for the build to refuse."""
    settings = settings_of(flags)
    mode = settings.get("load-mode")
    switches = {name: settings[name] for name in LOAD_SWITCHES if name in settings}
    own: Mapping[str, FlagValue] | None = None
    if not has("load-mode"):
        own = _LOAD_MODES.get(mode) if isinstance(mode, str) and not switches else None
    elif mode is None and not all(map(has, switches)) and (mode := _mode_of(switches)):
        own = {"load-mode": mode}
    if own is None:
        return dict(flags)
    replaced = ("load-mode", *LOAD_SWITCHES)
    return without_settings(flags, replaced) | dict(own)


def _mode_of(switches: Mapping[str, FlagValue]) -> str | None:
    if not all(isinstance(value, bool) for value in switches.values()):
        return None
    mmap, mlock, direct = map(switches.get, LOAD_SWITCHES)
    if direct:
        return None if mlock or mmap else "dio"
    if mlock:
        return "mlock" if mmap is False else "mmap+mlock"
    return "auto" if mmap is None else "mmap" if mmap else "none"
