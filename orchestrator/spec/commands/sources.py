"""From text or a file, of any of the kinds that hold a command, to the launches in it."""

import os
import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from agents.system.errors import InputError
from agents.system.folders import expand_home
from orchestrator.spec.commands import compose, llama_swap, presets, units
from orchestrator.spec.commands.launch import Launch, text_of
from orchestrator.spec.commands.scripts import launches_in
from orchestrator.spec.document import Document

Entry = TypeVar("Entry")

_FENCED = re.compile(r"(?ms)^[ \t>]*(```+|~~~+)[^\n`]*\n(.*?)(?:^[ \t>]*\1|\Z)")
_INLINE = re.compile(r"\A\s*(`+)([^`]+)\1\s*\Z")


def launches_from(given: str) -> list[Launch]:
    text, file = given, Path("--from")
    start = Launch(folders=(Path.cwd(),))
    if "\n" not in given and _is_text_file(path := expand_home(given).absolute()):
        text, file = text_of(path), path
        start = replace(start, folders=(Path.cwd(), path.parent))
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).replace("\xa0", " ")
    if "\0" in text:
        raise InputError("--from holds a NUL, which no command can.")
    if blocks := [textwrap.dedent(block) for _, block in _FENCED.findall(text)]:
        # A post may set variables in one block and start the server in the next.
        own = [block for block in blocks if _kind_is_not_shell(block)]
        texts = [*own, "\n".join(block for block in blocks if block not in own)]
    else:
        texts = [textwrap.dedent(_INLINE.sub(r"\2", text))]
    found = [launch for each in texts for launch in _launches(each, file, start)]
    if not found:
        is_word = re.fullmatch(r"\S+", given) and file.name == "--from"
        raise InputError(
            f"There is no file {given}. Give --from a llama-server command, or a file with one."
            if is_word
            else "--from holds no llama-server command. It takes a command, a launch script, a "
            "systemd unit, a Compose file, a llama-swap config or a preset."
        )
    return found


class Choice:
    """The user's `--entry`, which may be needed among a file's entries or a router's models."""

    def __init__(self, wanted: str | None) -> None:
        self._wanted = wanted
        self._offered: list[str] = []

    def among(self, entries: Sequence[tuple[str, Entry]]) -> Entry:
        names = [name for name, _ in entries]
        self._offered += names
        for number, (name, entry) in enumerate(entries, 1):
            is_named = name == self._wanted and names.count(name) == 1
            if is_named or (
                self._wanted == str(number) and self._wanted not in names and names[1:]
            ):
                self._wanted = None
                return entry
        if len(entries) == 1:
            return entries[0][1]
        listed = "".join(f"\n  {number}  {name}" for number, name in enumerate(names, 1))
        fault = f'There is no single entry "{self._wanted}". ' if self._wanted else ""
        raise InputError(
            f"{fault}--from holds {len(names)} servers. Choose one by its number or its name, with "
            f"--entry:{listed}"
        )

    def require_used(self) -> None:
        if self._wanted not in (None, "1"):
            raise InputError(
                f'There is no entry "{self._wanted}". --from holds only {self._offered[-1]}.'
            )


def _is_text_file(path: Path) -> bool:
    """A program's path is a command, which variables may complete."""
    if not os.path.exists(path) or os.path.isdir(path):  # noqa: PTH110, PTH112
        return False
    if path.is_file() and os.access(path, os.X_OK | os.R_OK):
        with path.open("rb") as file:
            return file.read(4) != b"\x7fELF"
    return True


def _kind_is_not_shell(text: str) -> bool:
    kinds = (units.is_unit, compose.is_compose, llama_swap.is_llama_swap, presets.is_preset)
    return any(is_kind(text) for is_kind in kinds)


def _launches(text: str, file: Path, start: Launch) -> list[Launch]:
    if re.search(r"(?m)^\[Container\]\s*$", text) and re.search(r"(?m)^Image *=", text):
        raise InputError(
            "Paddock does not read a Quadlet. Give it the unit that podman makes of it: "
            "`systemctl cat NAME | paddock init --from -`."
        )
    if units.is_unit(text):
        return units.launches_in_unit(text, start)
    if compose.is_compose(text):
        return list(compose.launches_in_compose(Document.parse(file, text).data, start))
    if llama_swap.is_llama_swap(text):
        return list(llama_swap.launches_in_llama_swap(Document.parse(file, text).data, start))
    if presets.is_preset(text):
        return [replace(start, preset=text, inherits=False)]
    return launches_in(text, start, [str(start.folders[-1] / file.name)])
