"""A shell's command line."""

import re
import shlex

from orchestrator.exchange.serving import Serving


def command_line(serving: Serving) -> str:
    variables = [f"{name}={_quoted(value)}" for name, value in serving.env.items()]
    words = map(_quoted, (serving.program, *serving.arguments))
    return " ".join([*(["env", *variables] if variables else []), *words])


def _quoted(word: str) -> str:
    """A home folder that was left out is written ~, which a shell does not expand in quotes."""
    first, *in_homes = re.split(r"(?:^|(?<=:))~(?=/)", word)
    start = shlex.quote(first) if first or not in_homes else ""
    return start + "".join(f'"$HOME"{shlex.quote(part)}' for part in in_homes)
