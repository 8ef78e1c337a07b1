"""The flags that one build accepts, read from its own --help."""

import re
import shlex
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

from agents.protocol.config import FlagValue
from agents.protocol.flags import as_switch, bare, setting_of, values_of
from agents.system.errors import PaddockError

# Names, then after one space a value hint, then after several the description.
_OPTION = re.compile(r"(--?[A-Za-z][^\s,]*(?:,\s+--?[A-Za-z][^\s,]*)*)(?: (\S+(?: \S+)*))?(.*)")
_TWO_VALUES = re.compile(r"[A-Z]+ [A-Z]+")
_NUMERIC_HINTS = ("N", "P", "F", "INDEX", "SECONDS", "<0...100>")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE]-\d+)?")
_REPLACEMENTS = {
    "mmap": 'use "load-mode: none"',
    "mlock": 'use "load-mode"',
    "direct-io": 'use "load-mode"',
}


class FlagError(PaddockError):
    pass


@dataclass(frozen=True)
class Option:
    flag: str
    """With its dashes."""
    value_hint: str | None
    description: str

    @property
    def removed(self) -> bool:
        return "has been removed" in self.description


@dataclass(frozen=True)
class Dialect:
    options: dict[str, Option]

    @classmethod
    def from_help(cls, text: str) -> Self:
        options = {}
        for entry in re.split(r"\n(?=-)", text):
            first_line, _, rest = entry.partition("\n")
            if not (match := _OPTION.fullmatch(first_line)):
                continue
            description = " ".join(f"{match[3]} {rest}".split())
            for flag in re.split(r",\s+", match[1]):
                options[bare(flag)] = Option(flag, match[2], description)
        return cls(options)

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
        option = self.find("spec-type")
        return tuple(re.findall(r"[a-z][a-z0-9-]+", option.value_hint or "")) if option else ()

    def render(self, name: str, value: FlagValue) -> list[str]:
        """The arguments for one flag of a spec."""
        setting, negated = setting_of(name)
        option = self.options.get(name)
        if option and option.removed:
            raise FlagError(self._no_such_flag(name))
        # An older build gets its own spelling, so that one spec can compare old with new.
        option = option or self.find(setting, negated)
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
            raise FlagError(self._no_such_flag(name))
        if switch is None:
            raise FlagError(f'In this build "{name}" takes no value: write {name}: true or false.')
        wanted = option if switch else self.find(setting, not negated)
        if wanted is None and switch and (opposite := self.find(setting, not negated)):
            return [opposite.flag, _word_for(False, name, opposite)] if opposite.value_hint else []
        # A switch without an opposite is turned off by leaving it out.
        return [wanted.flag] if wanted else []

    def _no_such_flag(self, name: str) -> str:
        setting, negated = setting_of(name)
        message = f'This build has no flag "{name}".'
        if renamed := self.find(setting, negated):
            return f'{message} It was renamed: use "{bare(renamed.flag)}".'
        if removed := self.options.get(name):
            return f"{message} Its help says: {removed.description.partition(' (env:')[0]}."
        if setting in _REPLACEMENTS and self.has("load-mode"):
            return f"{message} It was replaced: {_REPLACEMENTS[setting]}."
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
