"""The flags that one build accepts, read from its own --help."""

import re
import shlex
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

from agents.engine.help_text import Option, is_handwritten, options_in
from agents.engine.load_mode import LOAD_SWITCHES
from agents.protocol.config import FlagValue
from agents.protocol.flags import as_switch, setting_of, values_of
from agents.protocol.speculation import stages_in, type_of
from agents.system.errors import PaddockError

_TWO_VALUES = re.compile(r"[A-Z]+ [A-Z]+")
_NUMERIC_HINTS = ("N", "P", "F", "INDEX", "SECONDS", "<0...100>")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE]-\d+)?")
_STAGE_KEYS = {f"spec-draft-{key.replace('_', '-')}": key for key in ("n_max", "n_min", "p_min")}


class FlagError(PaddockError):
    pass


@dataclass(frozen=True)
class Dialect:
    options: dict[str, Option]
    handwritten: bool = False
    """Its help does not always say that a flag takes a value, so only its parser can tell."""

    @classmethod
    def from_help(cls, text: str) -> Self:
        return cls(options_in(text), is_handwritten(text))

    def find(self, setting: str, negated: bool = False) -> Option | None:
        """This build's flag for a setting, in its longest spelling."""
        found = [
            option
            for name, option in self.options.items()
            if setting_of(name) == (setting, negated) and not option.removed
        ]
        own = self.options.get(f"no-{setting}" if negated else setting)
        return own if own in found else max(found, key=lambda o: len(o.flag), default=None)

    def has(self, setting: str) -> bool:
        return bool(self.find(setting) or self.find(setting, negated=True))

    def speculation_types(self) -> tuple[str, ...]:
        """Under upstream's names."""
        if stages := self._stage_names():
            return tuple(stages)
        option = self.find("spec-type")
        return tuple(re.findall(r"[a-z][a-z0-9-]+", option.value_hint or "")) if option else ()

    def _stage_names(self) -> dict[str, str]:
        """Its own name for each type, if it takes one `spec-type NAME:KEY=VALUE` for each stage."""
        option = self.find("spec-type")
        listed = option and re.search(r"types: ((?:[\w-]+, )+[\w-]+)", option.description)
        if not (option and listed and "=" in (option.value_hint or "")):
            return {}
        return {type_of(name): name for name in listed[1].split(", ")}

    def _as_stages(self, value: FlagValue) -> FlagValue:
        stages = [stage for text in values_of(value) for stage in stages_in(text)]
        if not (names := self._stage_names()):
            for stage in stages:
                if self.speculation_types() and stage != type_of(stage):
                    raise FlagError(
                        f'This build does not take "spec-type: {stage}". Write {type_of(stage)}, '
                        "with its settings as flags of their own."
                    )
            return value
        if any(re.search(r"suffix[_-]corpus=", stage) for stage in stages):
            raise FlagError(
                "spec-type: a suffix_corpus could hold the replies, and its content would be in "
                "no result. Remove it."
            )
        parts = (stage.partition(":") for stage in stages)
        return tuple(names.get(type_of(name), name) + colon + rest for name, colon, rest in parts)

    def render(self, name: str, value: FlagValue) -> list[str]:
        """The arguments for one flag of a spec."""
        setting, negated = setting_of(name)
        option = self.options.get(name)
        # Each build gets its own spelling, so that one spec can compare old with new.
        if not option or option.removed:
            option = self.find(setting, negated)
        if setting == "spec-type" and values_of(value):
            value = self._as_stages(value)
        switch = as_switch(value)
        if option and option.value_hint:
            if isinstance(value, bool):
                return [option.flag, _word_for(value, name, option)]
            _check_numbers(name, values_of(value), option)
            two = _TWO_VALUES.fullmatch(option.value_hint)
            return [
                word
                for text in values_of(value)
                for word in (option.flag, *(_two_words(text, name) if two else [text]))
            ]
        if not option and (switch is None or not self.has(setting)):
            raise FlagError(self.no_such_flag(name))
        if option and switch is None and self.handwritten:
            return [word for text in values_of(value) for word in (option.flag, text)]
        if switch is None:
            raise FlagError(f'In this build "{name}" takes no value: write {name}: true or false.')
        wanted = option if switch else self.find(setting, not negated)
        if wanted is None and switch and (opposite := self.find(setting, not negated)):
            return [opposite.flag, _word_for(False, name, opposite)] if opposite.value_hint else []
        # A switch without an opposite is turned off by leaving it out.
        return [wanted.flag] if wanted else []

    def no_such_flag(self, name: str) -> str:
        setting = setting_of(name)[0]
        message = f'This build has no flag "{name}".'
        if removed := self.options.get(name):
            return f"{message} Its help says: {removed.description.partition(' (env:')[0]}."
        if setting in LOAD_SWITCHES and self.has("load-mode"):
            return f'{message} It was replaced: use "load-mode" alone.'
        if setting in _STAGE_KEYS and self._stage_names():
            example = f"draft:{_STAGE_KEYS[setting]}=..."
            return f'{message} It belongs to a stage, as in "spec-type: {example}".'
        live = [known for known, option in self.options.items() if not option.removed]
        if near := get_close_matches(name, live, n=1, cutoff=0.7):
            return f'{message} Did you mean "{near[0]}"?'
        return f"{message} Its llama-server --help lists those it has."


def _word_for(value: bool, name: str, option: Option) -> str:
    hint = option.value_hint or ""
    if "on|off" in hint:
        return "on" if value else "off"
    if "0|1" in hint:
        return "1" if value else "0"
    if not value and "- none: disable" in option.description:
        return "none"
    raise FlagError(f'In this build "{name}" needs a value: {option.flag} {hint}.')


def _check_numbers(name: str, texts: tuple[str, ...], option: Option) -> None:
    """llama.cpp reads a number up to the first odd character, so 1k would run as 1."""
    for text in texts if option.value_hint in _NUMERIC_HINTS else ():
        if not _NUMBER.fullmatch(text) and f"'{text}'" not in option.description:
            raise FlagError(
                f'"{name}" takes one plain number, not "{text}". To try several, list them under '
                "sweep, with commas between them."
            )


def _two_words(text: str, name: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError:
        words = []
    if len(words) != 2:
        raise FlagError(f'In this build "{name}" needs two values, separated by a space.')
    return words
