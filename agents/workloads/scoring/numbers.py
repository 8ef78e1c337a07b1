"""Answers that are one number, as GSM8K's are."""

import re
from fractions import Fraction

from agents.workloads.scoring.latex import last_boxed

_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,40})(?:\.\d{1,40})?|(?<![\w.])\.\d{1,40}"
# A hyphen after a word or a number is a range or a subtraction, and no sign.
_NUMBER = re.compile(
    rf"(?P<minus>(?<![\w)])-)?[$€£]?(?<!\d)(?P<digits>(?:{_DIGITS})(?:[eE][-+]?\d\d?)?)(?!\d)"
    r"(?:/(?P<under>[1-9]\d{0,9}))?",
    re.ASCII,
)
_MARKED = re.compile(r"####(?=[ *$€£-]{0,8}\d)|answer(?: is\b|\**:)", re.IGNORECASE)
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")
_LATEX_SPACING = re.compile(r"\\[,!]|\\(?=\$)")


def states_number(reply: str, answer: str) -> bool:
    found = _final_number(reply)
    return found is not None and _value(found) == as_number(answer)


def as_number(text: str) -> Fraction | None:
    """None unless the whole text is one number."""
    found = _NUMBER.fullmatch(_plain(text).strip())
    return _value(found) if found else None


def _final_number(reply: str) -> re.Match[str] | None:
    """The boxed one, else the one after "####" or "the answer is", else the last."""
    stated = last_boxed(reply) or ""
    if not _NUMBER.search(stated) and (marks := list(_MARKED.finditer(reply))):
        stated = reply[marks[-1].end() :].lstrip("*: \n").partition("\n")[0]
    # "The answer is 9 * 2 = 18" states 18.
    stated = _plain(stated).partition(". ")[0].rpartition("=")[2]
    return _NUMBER.search(stated) or next(reversed(list(_NUMBER.finditer(_plain(reply)))), None)


def _plain(text: str) -> str:
    text = _LATEX_SPACING.sub("", text.replace("−", "-").replace("{,}", ","))
    return _LATEX_FRACTION.sub(r"\1/\2", text)


def _value(found: re.Match[str]) -> Fraction:
    size = Fraction(found["digits"].replace(",", "")) / int(found["under"] or 1)
    return -size if found["minus"] else size
