"""A shell's command line."""

from orchestrator.exchange.shell import quoted
from orchestrator.results.serving import Serving


def command_line(serving: Serving) -> str:
    variables = [f"{name}={quoted(value)}" for name, value in serving.env.items()]
    words = map(quoted, (serving.program, *serving.arguments))
    return " ".join([*(["env", *variables] if variables else []), *words])
