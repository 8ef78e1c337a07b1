"""One row of a file, whatever its format, and the limits that all formats share."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from agents.system.errors import InputError

# The largest of the known sets, GSM8K's training split, is 4 MiB in 7,473 rows.
LARGEST_FILE_BYTES = 64 << 20
MOST_ROWS = 200_000
MOST_VALUES = 4_000_000


class BadFile(InputError):
    """The file is at fault. Whoever knows its name puts that in front."""

    def __init__(self, message: str, place: str = "") -> None:
        super().__init__(message)
        self.place = place
        """Such as ":14" or ", row 3"."""


def too_large(what: str) -> BadFile:
    return BadFile(f"{what}. Cut it down to the prompts that you need.")


def too_many_bytes(when: str = "") -> BadFile:
    return too_large(f"holds over {LARGEST_FILE_BYTES >> 20} MiB{when}")


def column_name(written: str) -> str:
    """People and spreadsheets vary a heading's case and spacing."""
    return re.sub(r"[\s_-]+", "_", written.strip()).casefold()


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    cells: Mapping[str, object]
    """By `column_name`."""
    has_decimal_commas: bool = False
    """Spreadsheets part cells by semicolons where the comma is the decimal mark."""

    def first_of(self, columns: Iterable[str]) -> str | None:
        return next((column for column in columns if column in self.cells), None)

    def has(self, *columns: str) -> bool:
        return all(column in self.cells for column in columns)

    def error(self, message: str) -> BadFile:
        return BadFile(message, self.place)

    def text(self, column: str) -> str:
        if (text := self.optional(column)) is None:
            if not self.has(column):
                raise self.error(f'has no "{column}", only: {", ".join(self.cells)[:200]}.')
            raise self.error(f'"{column}" is empty. Fill it in, or remove the row.')
        return text

    def optional(self, column: str | None) -> str | None:
        return self.as_text(column, self.cells.get(column)) if column else None

    def label(self, column: str | None) -> str:
        """A prompt's class. "Code" and "code." are one."""
        text = unicodedata.normalize("NFKC", self.optional(column) or "")
        return " ".join(text.casefold().split()).rstrip(".") or "custom"

    def texts(self, column: str) -> list[str]:
        """A list of texts; in a CSV file, a JSON one."""
        value = self.cells.get(column) or []
        if isinstance(value, str):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                value = None
        if not isinstance(value, list):
            raise self.error(f'"{column}" must be a list of texts, as JSON writes one.')
        return [text for item in value if (text := self.as_text(column, item))]

    def as_text(self, column: str, value: object) -> str | None:
        if value is None:
            return None
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise self.error(f'"{column}" must be one piece of text.')
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        # An escape such as "\ud800" gives text that no request or database can hold.
        if "\0" in text or text.encode(errors="ignore").decode() != text:
            raise self.error(f'"{column}" holds something that is not a character of text.')
        return text if text.strip() else None


def row_of(place: str, value: object) -> Row:
    """A bare text is a prompt."""
    if isinstance(value, str):
        return Row(place, {"prompt": value})
    if not isinstance(value, dict):
        raise BadFile('a row must be an object, such as {"prompt": "..."}, or a text.', place)
    cells = {column_name(key): cell for key, cell in value.items()}
    if len(cells) < len(value):
        raise BadFile("two columns have one name, but for case or spacing. Rename one.", place)
    return Row(place, cells)
