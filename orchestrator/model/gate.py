"""What `--fail-on` can ask."""

from collections.abc import Iterable
from enum import StrEnum

from agents.system.errors import InputError


class Condition(StrEnum):
    slower = "slower"
    alarm = "alarm"
    no_record = "no-record"


def conditions_in(options: Iterable[str] | None) -> list[Condition]:
    words = [word.strip() for option in options or () for word in option.split(",")]
    for word in words:
        if word not in list(Condition):
            raise InputError(f'--fail-on takes {", ".join(Condition)}, and not "{word}".')
    return list(map(Condition, words))
