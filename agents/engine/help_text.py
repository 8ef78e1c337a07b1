"""The options in a llama-server's --help, in either of its two layouts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agents.protocol.flags import bare, setting_of

# Names, then after one space a value hint, then after several the description.
_OPTION = re.compile(r"(--?[A-Za-z][^\s,]*(?:,\s+--?[A-Za-z][^\s,]*)*)(?: (\S+(?: \S+)*))?(.*)")
# Forks that parted before llama.cpp's present parser indent their options, and write each by hand.
_INDENTED = re.compile(r"\n {2,12}(?=--?[A-Za-z])")
_GAP = re.compile(r"(?<=[^,\s]) {2,}")
_NAME = re.compile(r"(?:^|,\s*)(--?[A-Za-z][\w-]*)")
_CHOICES = re.compile(r"\[\w+(\|\w+)+\]")


@dataclass(frozen=True)
class Option:
    flag: str
    """With its dashes."""
    value_hint: str | None
    description: str

    @property
    def removed(self) -> bool:
        return "has been removed" in self.description


def is_handwritten(text: str) -> bool:
    return len(_INDENTED.findall(text)) > text.count("\n-")


def options_in(text: str) -> dict[str, Option]:
    """By each of their names, without dashes."""
    if not is_handwritten(text):
        return {bare(option.flag): option for option in _generated(text)}
    options: dict[str, Option] = {}
    # The sections of other programs come later, and list some flags again.
    for option in _handwritten(text):
        options.setdefault(bare(option.flag), option)
    # Built for the CPU, it lists none, yet takes and ignores this as any build does.
    return {"gpu-layers": Option("--gpu-layers", "N", "")} | options


def _generated(text: str) -> Iterator[Option]:
    for entry in re.split(r"\n(?=-)", text):
        first_line, _, rest = entry.partition("\n")
        if match := _OPTION.fullmatch(first_line):
            description = " ".join(f"{match[3]} {rest}".split())
            yield from (Option(flag, match[2], description) for flag in re.split(r",\s+", match[1]))


def _handwritten(text: str) -> Iterator[Option]:
    for entry in _INDENTED.split(text)[1:]:
        first_line, _, rest = entry.partition("\n")
        usage, *said = _GAP.split(first_line, maxsplit=1)
        description = " ".join(" ".join([*said, rest.partition("\n\n")[0]]).split())
        names = list(_NAME.finditer(usage))
        choices = _CHOICES.match(description)
        hint = usage[names[-1].end() :].partition(" ")[2].strip() or (choices and choices[0])
        flags = [name[1] for name in names]
        settings = {setting_of(bare(flag))[0] for flag in flags if flag.startswith("--")}
        for flag in flags:
            setting = setting_of(bare(flag))[0]
            # A short name may be upstream's for something else, as -draft is.
            if not settings or setting in settings or setting == bare(flag).removeprefix("no-"):
                yield Option(flag, hint, description)
