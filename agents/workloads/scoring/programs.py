"""Answers that are Python, as MBPP's and HumanEval's are: pass@1 on the problem's tests."""

import ast
import re
import textwrap
import warnings

from agents.protocol.config import Problem
from agents.workloads.scoring.sandbox import run_confined

_FENCE = re.compile(r"^[ \t]*```[ \t]*([\w+#-]*)[ \t]*\r?$", re.MULTILINE)
_DEFINITION = re.compile(r"^[ \t]*def (\w+) ?\(", re.MULTILINE)
# A syntax tree takes a hundred times the room of its source.
_LONGEST_CHECKED = 1 << 20
_PYTHON = ("", "py", "python", "python3")


def why_it_fails(reply: str, problem: Problem) -> str | None:
    prelude, tests = problem.prelude or "", problem.tests or ""
    code = code_of(reply, tests)
    if not code.strip():
        return "no code in the reply"
    # A bare body continues the signature that the prelude ends with.
    continues = code.lstrip("\r\n")[0].isspace() and not _defines_what_is_tested(code, tests)
    parts = [f"{prelude}\n{code}"] if continues else [prelude, textwrap.dedent(code)]
    return run_confined([*parts, tests])


def why_unusable(problem: Problem) -> str | None:
    """Tests that are not Python would make every reply wrong."""
    for code in filter(None, (problem.prelude, problem.tests)):
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(code if len(code) <= _LONGEST_CHECKED else "")
        except (SyntaxError, RecursionError, MemoryError) as error:
            return (
                f"its own code is not valid Python: {getattr(error, 'msg', 'too deep')}. Mend it."
            )
    return None


def code_of(reply: str, tests: str) -> str:
    """The last Python block that defines what is tested; else the first; else the whole reply."""
    pieces = _FENCE.split(reply)
    # Text, language, code, and the closing fence's empty language, over and over.
    fenced = zip(pieces[1::4], pieces[2::4], strict=True)
    blocks = [code for language, code in fenced if language.lower() in _PYTHON]
    defining = [code for code in blocks if _defines_what_is_tested(code, tests)]
    return defining[-1] if defining else blocks[0] if blocks else reply


def _defines_what_is_tested(code: str, tests: str) -> bool:
    return not set(_DEFINITION.findall(code)).isdisjoint(re.findall(r"\w+", tests))
