"""Answers in LaTeX, as MATH-500's are. Math-Verify says whether two expressions are equal."""

import json
import re
import subprocess
import sys
from functools import lru_cache

from agents.errors import PaddockError
from agents.workloads.scoring.latex import last_boxed
from agents.workloads.scoring.numbers import as_number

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
