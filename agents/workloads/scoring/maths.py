"""Answers that are one number, as GSM8K's are, or LaTeX, as MATH-500's are."""

import json
import re
import subprocess
import sys
from fractions import Fraction
from functools import lru_cache

from agents.system.errors import PaddockError

_BOX = re.compile(r"\\(?:boxed|fbox) ?\{")
_BRACE_OR_ESCAPE = re.compile(r"\\.|[{}]")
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
# No answer is longer; a loop inside a box can be.
_LONGEST_EXPRESSION = 500
_PATIENCE_S = 120
_LOOKS_ONLY = re.compile(r"\\(?:left|right)(?![a-z])|\\[,;! ]|\s")
# In a process of its own: Math-Verify's time limits need a main thread, and 9^9^9 needs a cap.
_COMPARE = """
import json, resource, sys
from math_verify import LatexExtractionConfig, parse, verify
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
boxed = ("\\\\boxed{" + text + "}" for text in json.load(sys.stdin))
print(verify(*(parse(text, [LatexExtractionConfig()]) for text in boxed)))
"""


def last_boxed(text: str) -> str | None:
    """What the last box holds. None if there is none, or if it was cut off."""
    boxes = list(_BOX.finditer(text))
    if not boxes:
        return None
    start, depth = boxes[-1].end(), 1
    for mark in _BRACE_OR_ESCAPE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if depth == 0:
            return text[start : mark.start()].strip()
    return None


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


def boxes_answer(reply: str, answer: str) -> bool:
    given = last_boxed(reply)
    if not given or len(given) > _LONGEST_EXPRESSION:
        return False
    if _LOOKS_ONLY.sub("", given) == _LOOKS_ONLY.sub("", answer):
        return True
    ours, theirs = as_number(answer), as_number(given)
    if ours is not None and theirs is not None:
        return ours == theirs
    return _equivalent(answer, given)


# Configs mostly give the same answers, and each comparison starts SymPy.
@lru_cache(maxsize=4096)
def _equivalent(answer: str, given: str) -> bool:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _COMPARE],
            input=json.dumps([answer, given]),
            capture_output=True,
            text=True,
            timeout=_PATIENCE_S,
        )
    except subprocess.TimeoutExpired:
        return False
    if done.returncode > 0:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise PaddockError(f"Math-Verify could not run: {cause}. Install Paddock again.")
    return done.stdout.strip() == "True"
