"""A trial's command, made fit to serve: without what only measuring needs, and as fast."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from agents.models.libllama import build_holds_text
from agents.protocol.attempt import Setting
from agents.protocol.builds import Build
from agents.protocol.config import Config, Point
from agents.protocol.flags import REPEATABLE_FLAGS, bare, setting_of, settings_of, values_of
from agents.protocol.sizes import shares_cache, stretches_context
from agents.protocol.speculation import drafts_with_a_model, speculates
from agents.system.resources import Ram
from orchestrator.model import figures
from orchestrator.results.shell import quoted
from orchestrator.results.this_host import this_host

# Every other pin stays: it says where the layers go, or how many requests share the card.
_ONLY_FOR_MEASURING = ("cache-ram", "webui", "offline", "metrics", "slots", "verbosity")
# Paddock gives a trial these in place of a login's own.
_OF_THE_TRIAL = ("PATH", "LANG", "HOME", "XDG_CONFIG_HOME")
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")
# Builds whose `fit` logs this also count the host's RAM, a drafter, a projector and each slot.
_OF_A_THOROUGH_FIT = b"memory of the extra model"
_UPSET_A_FIT = ("fit", "kv-unified-per-slot", "ctx-size-draft", "rpc")
# Fields of a request that every build also takes as flags.
_SAMPLERS = ("top_k", "top_p", "min_p", "repeat_penalty", "presence_penalty", "frequency_penalty")
_ALL_LAYERS = re.compile(r"all|99|[1-9]\d\d+")


@dataclass(frozen=True)
class Serving:
    program: str
    arguments: tuple[str, ...]
    env: dict[str, str]
    values: frozenset[str] = frozenset()
    """The config's own, which may look like flags."""
    notes: tuple[str, ...] = ()
    """How it differs from the trial's command."""

    def by_flag(self) -> list[list[str]]:
        """Each flag with its values, to be written on a line of its own."""
        groups: list[list[str]] = []
        for word in self.arguments:
            is_value = bool(groups) and len(groups[-1]) == 1 and word in self.values
            if not groups or (_FLAG.fullmatch(word) and not is_value):
                groups.append([])
            groups[-1].append(word)
        return groups

    def settings(self) -> dict[str, list[str]]:
        """The last flag of each setting, with its values."""
        return {setting_in(group[0]): group for group in self.by_flag()}

    def without(self, *settings: str) -> Self:
        kept = (group for group in self.by_flag() if setting_in(group[0]) not in settings)
        return replace(self, arguments=tuple(word for group in kept for word in group))

    def with_words(self, *words: str) -> Self:
        """They take the place of flags of the same settings, but for those that add up."""
        kept = self.without(*(_settings_in(words) - REPEATABLE_FLAGS))
        return replace(kept, arguments=(*kept.arguments, *words))

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    @property
    def line(self) -> str:
        """For a shell."""
        variables = [f"{name}={quoted(value)}" for name, value in self.env.items()]
        words = map(quoted, (self.program, *self.arguments))
        return " ".join([*(["env", *variables] if variables else []), *words])


def served_like(
    config: Config,
    setting: Setting,
    server_start: int | None,
    extra: Sequence[str] = (),
    public: bool = False,
) -> Serving:
    """From a server of a good timed attempt. `extra` is the user's own words."""
    assert setting.prepared  # An attempt that was timed was prepared.
    build = setting.prepared.build
    measured = as_measured(config, build, setting.command_of(server_start), setting.env)
    return fit_to_serve(measured, config, build, None if public else setting.devices[0].host, extra)


def as_measured(
    config: Config, build: Build, command: Sequence[str], env: dict[str, str]
) -> Serving:
    """A trial's own command, but for its address and its stand-in for a login."""
    asked = config.env | build.run_env
    env = {name: value for name, value in env.items() if name not in _OF_THE_TRIAL or name in asked}
    values = frozenset(text for value in config.flags.values() for text in values_of(value))
    return Serving(command[0], tuple(command[1:]), env, values).without("host", "port")


def fit_to_serve(
    measured: Serving, config: Config, build: Build, host: str | None, extra: Sequence[str] = ()
) -> Serving:
    """`host` is where it will run: None if it is published, for any machine."""
    given, own = measured.settings(), settings_of(config.flags)
    pins = [setting for setting in _ONLY_FOR_MEASURING if setting in given and setting not in own]
    serving = measured.without(*pins)
    if pins:
        words = ", ".join(" ".join(given[setting]) for setting in pins)
        serving = serving.noting(f"Left out, since only measuring needs them: {words}.")
    if "ctx-size" in given and "ctx-size" not in {*own, *_settings_in(extra)}:
        serving = _with_room(serving, config, build, host)
    return serving.with_words(*extra)


def reminders(add_again: Sequence[str]) -> Iterator[str]:
    if add_again:
        flags = figures.listed([f"--{name}" for name in add_again])
        why = ": Paddock stores no key, and opens no server to others without its protection"
        yield f"Add your {flags} again{why * any('key' in name for name in add_again)}."


def sampling_as_measured(serving: Serving, config: Config, point: Point) -> Serving:
    """A trial asks for its sampling in each request. A server's clients may ask for none."""
    asked = {name: point.request[name] for name in _SAMPLERS if name in point.request}
    unserved = [name for name in point.request if name not in asked]
    unserved += [] if point.thinking is None else [f"thinking {'on' if point.thinking else 'off'}"]
    own = settings_of(config.flags)
    # Greedy sampling only makes trials comparable, unless drafts are accepted by it.
    if point.temperature or speculates(config):
        asked = {"temp": f"{point.temperature:g}", **asked}
    words: list[str] = []
    for name, value in asked.items():
        if (setting := name.replace("_", "-")) not in own:
            words += [f"--{setting}", str(value)]
        elif own[setting] != settings_of({setting: str(value)})[setting]:
            unserved.append(f"{name} {value}")
    if words:
        serving = serving.with_words(*words).noting(
            f"Added, since the record's requests asked for it: {' '.join(words)}."
        )
    if unserved:
        serving = serving.noting(
            f"The record's requests also set what your clients have to: {', '.join(unserved)}."
        )
    return serving


def _with_room(serving: Serving, config: Config, build: Build, host: str | None) -> Serving:
    """Untold, llama.cpp takes the whole trained context. Only `fit` keeps that within memory."""
    given = serving.settings()
    tokens, slots = _value(given, "ctx-size"), _value(given, "parallel")
    obstacle = _obstacle_to_fit(given, config, build)
    if build.backend == "cpu" and host is None:
        obstacle = "on a CPU the limit is the RAM of your machine, which is not known here"
    elif build.backend == "cpu" and host != this_host():
        obstacle = obstacle or "the RAM of its host is not known here"
    if obstacle:
        return serving.noting(
            f"--ctx-size {tokens} is what the workload needed. It stays, since a larger one may "
            f"not load: {obstacle}. For more, measure the config with the ctx-size that you want."
        )
    # Its least context is each slot's, unless they share one, as they do if their number is open.
    shared = not slots.isdecimal() or shares_cache(config.flags)
    least = int(tokens) // (1 if shared else max(1, int(slots)))
    # With the layers given, `fit` can change nothing but the context.
    words = ["--fit", "on", "--fit-ctx", str(least)]
    room = "the card's free memory"
    if build.backend == "cpu":
        # There it counts all of the RAM as free, whatever else runs and whatever limit is set.
        ram = Ram(Path("/"))
        words += ["--fit-target", str((ram.total_bytes - ram.allowed_bytes() // 2) >> 20)]
        room = "half of the RAM"
    return (
        serving.without("ctx-size")
        .with_words(*words)
        .noting(
            f"In place of the trial's --ctx-size {tokens}, llama.cpp takes as much of the model's "
            f"context as fits in {room}, and no less than the trial had. "
            "Only the context changes: the model's layers stay where they were measured."
        )
    )


def _obstacle_to_fit(given: dict[str, list[str]], config: Config, build: Build) -> str | None:
    own = settings_of(config.flags)
    if "fit" not in given:
        return "this build can't fit a context to the memory"
    if upsetting := [setting for setting in _UPSET_A_FIT if setting in own]:
        return f"the config sets {upsetting[0]}"
    if stretches_context(config.flags):
        return "the config may change the model's own context"
    if config.cards > 1 or own.get("split-mode") == "tensor":
        return "llama.cpp fits a context to the cards' total memory, not to each card's"
    on_cpu = build.backend == "cpu"
    layers = [_value(given, name) for name in ("n-gpu-layers", "spec-draft-ngl") if name in given]
    on_card = all(map(_ALL_LAYERS.fullmatch, layers)) and own.get("kv-offload") is not False
    if not on_cpu and (not on_card or "spec-draft-device" in own):
        return "some of its cache may be in the host's RAM, which llama.cpp would not count"
    has_more = drafts_with_a_model(config) or "mmproj" in own
    is_plain = not (on_cpu or has_more) and _value(given, "parallel") == "1"
    if not is_plain and not build_holds(build, _OF_A_THOROUGH_FIT):
        return "this build is not known to count all the memory that this config needs"
    return None


def build_holds(build: Build, text: bytes) -> bool | None:
    """None if its binaries can't be read here."""
    folders = [Path(folder) for folder in (build.bin_folder, *build.library_folders)]
    return None if build.image else build_holds_text(folders, text)


def _value(given: dict[str, list[str]], setting: str) -> str:
    return given[setting][-1] if setting in given else ""


def _settings_in(words: Sequence[str]) -> set[str]:
    return {setting_in(word) for word in words if _FLAG.fullmatch(word)}


def setting_in(flag: str) -> str:
    return setting_of(bare(flag))[0]
