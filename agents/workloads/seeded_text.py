"""English prose from a seed, of any length, drawn from a model-written grammar.

A repeated phrase would be drafted by any n-gram table, so nearly every word here is a fresh draw.
Lanes name this text by its version: a change to what any seed gives needs a new one.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from random import Random

_SLOT = re.compile(r"<(\w+)>")
_A_BEFORE_A_VOWEL = re.compile(r"\ba (?=[aeiou])")


def prose(seed: str, characters: int) -> str:
    """At least that long. A longer text of the same seed begins with the shorter one."""
    paragraphs, length = [], 0
    for paragraph in _paragraphs(Random(f"prose/{seed}")):
        paragraphs.append(paragraph)
        if (length := length + len(paragraph)) >= characters:
            break
    return "".join(paragraphs)


def task(seed: str) -> str:
    """What to write after reading: something new, since a continuation would copy the style."""
    return _expand("task", Random(f"task/{seed}"))


def _paragraphs(dice: Random) -> Iterator[str]:
    while True:
        sentences = [_expand("sentence", dice) for _ in range(3 + _below(5, dice))]
        yield " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences) + "\n\n"


def _expand(name: str, dice: Random) -> str:
    choices = _grammar()[name]
    text = _SLOT.sub(lambda slot: _expand(slot[1], dice), choices[_below(len(choices), dice)])
    return _A_BEFORE_A_VOWEL.sub("an ", text)


def _below(limit: int, dice: Random) -> int:
    # Of Random's methods, only this one gives the same numbers in every Python.
    return int(dice.random() * limit)


@cache
def _grammar() -> dict[str, list[str]]:
    text = (files("agents.workloads") / "seeded-grammar.txt").read_text(encoding="utf-8")
    rules = (block.split(":", 1) for block in text.strip().split("\n\n"))
    return {name: [" ".join(one.split()) for one in body.split("|")] for name, body in rules}
