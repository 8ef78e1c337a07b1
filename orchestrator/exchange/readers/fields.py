"""Reading the fields of one row, whether JSON, a spreadsheet or a pasted table spelled them."""

import json
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from agents.system.decimal_commas import reads_either_way, with_decimal_point

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([, ])\d{3}(\1\d{3})*(\.\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
# ± as it comes out of every code page, and as people type it.
_PLUS_MINUS = re.compile(r"\+/?-|\?+|[^\x00-\x7f]+")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_SWITCHES = {"true": "1", "false": "0"}
# No count of tokens or rate comes near it, and sums of such numbers stay finite.
_LARGEST = 1e18
_LONGEST_NUMBER = 64


class BadLine(Exception):
    """The message names the cause and the fix. Whoever knows the file adds its name."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def without_terminal_codes(text: str) -> str:
    return _COLOUR.sub("", text).replace("\0", "")


@dataclass(frozen=True)
class Fields:
    line: int
    values: Mapping[str, object]

    def __contains__(self, name: str) -> bool:
        return self.values.get(name) not in (None, "")

    def refuse(self, name: str, expected: str) -> BadLine:
        if name not in self:
            return BadLine(self.line, f"{name} is missing. Restore it, or remove this result.")
        found = str(self.values[name])
        found = found if len(found) <= 40 else found[:40] + "…"
        return BadLine(
            self.line, f'{name} is "{found}", not {expected}. Correct it, or remove this result.'
        )

    def text(self, name: str) -> str | None:
        value = self.values.get(name)
        if value is None or type(value) is int:
            return None if value is None else str(value)
        text = _tidy(value if isinstance(value, str) else json.dumps(value))
        if "\N{REPLACEMENT CHARACTER}" in text:
            raise BadLine(self.line, f"{name} is not UTF-8 text. Save the file as UTF-8.")
        return text or None

    def number(self, name: str) -> float:
        """Zero or more."""
        return self._number(name, self.values.get(name))

    def rate(self, name: str) -> float:
        if not (value := self.number(name)):
            raise self.refuse(name, "a number above zero")
        return value

    def rates(self, name: str) -> tuple[float, ...]:
        items = self.values.get(name) or []
        if not isinstance(items, list):
            raise self.refuse(name, "a list of numbers")
        return tuple(Fields(self.line, {name: item}).rate(name) for item in items)

    def count(self, name: str, default: int | None = None) -> int:
        if name not in self.values and default is not None:
            return default
        written = self.values.get(name)
        if isinstance(written, str) and _THOUSANDS.fullmatch(written):
            # A count has no fraction, so the mark parts thousands.
            return int(re.sub(r"\D", "", written))
        if not (value := self.number(name)).is_integer():
            raise self.refuse(name, "a whole number")
        return int(value)

    def mean_and_deviation(self, name: str) -> tuple[float, float | None]:
        """Of a cell such as "37.69 ± 0.01"."""
        parts = _PLUS_MINUS.split(_tidy(str(self.values.get(name, ""))))
        if len(parts) > 2:
            raise self.refuse(name, "a figure like 37.69 ± 0.01")
        mean, *deviation = (self._number(name, part) for part in parts)
        return mean, next(iter(deviation), None)

    def moment(self, name: str) -> datetime | None:
        """The tools write UTC."""
        if not (written := self.text(name)):
            return None
        try:
            moment = datetime.fromisoformat(written)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            raise self.refuse(name, "a time like 2026-01-31T12:00:00Z") from None

    def part(self, name: str) -> "Fields":
        """A JSON object inside this one; empty if there is none."""
        value = self.values.get(name) or {}
        if not isinstance(value, dict):
            raise self.refuse(name, "an object")
        return Fields(self.line, value)

    def settings(self, *, but: Collection[str] = ()) -> dict[str, str]:
        """The other fields, spelled one way: JSON's true and 0.00 are a CSV's 1 and 0."""
        texts = {_tidy(name): self.text(name) for name in self.values if name not in but}
        return {name: _one_spelling(text) for name, text in texts.items() if name and text}

    def _number(self, name: str, written: object) -> float:
        if isinstance(written, int | float) and written is not True and 0 < written < _LARGEST:
            return float(written)
        text = _tidy(str(written)) if type(written) in (str, int, float) else ""
        if len(text) > _LONGEST_NUMBER:
            text = ""
        if reads_either_way(text):
            raise self.refuse(name, "clear: its comma may part thousands or decimals")
        text = re.sub("[, ]", "", text) if _GROUPED.fullmatch(text) else with_decimal_point(text)
        if not _PLAIN.fullmatch(text) or not 0 <= float(text) < _LARGEST:
            raise self.refuse(name, "a number of zero or more")
        return float(text)


def _tidy(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text.strip()
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return re.sub(r"\s", " ", without_terminal_codes(text)).strip()


@lru_cache(maxsize=1024)  # Row after row has the same settings.
def _one_spelling(text: str) -> str:
    # Exponents and 6.10 are left alone: a hand-added column may hold a commit or a version.
    if found := re.fullmatch(r"(-?\d+)[.,]0{1,2}|(-?\d+)\.0{4,}", text, re.ASCII):
        return found[1] or found[2]
    if re.fullmatch(r"-?\d\.\d{6}", text, re.ASCII):
        return text.rstrip("0")
    return _SWITCHES.get(text.lower(), text)
